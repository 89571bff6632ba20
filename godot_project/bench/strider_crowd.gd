extends Node3D
## Soldiers who walk sideways over a floor, on the legs of a forward clip.

enum Kind { BARE, ENGINE, SKITTER }

const MODEL := preload("res://demos/models/soldier.glb")
const CLIPS := preload("res://demos/models/soldier_clips.res")
const FootRay := preload("recipe/foot_ray.gd")
const VELOCITY := Vector3(1.0, 0.0, 1.0)
const FLOOR := 0.05

var count: int
var _kind: Kind
var _models: Array[Node3D] = []
var _lowest_ankle := INF


func _init(soldiers: int, kind: Kind) -> void:
	count = soldiers
	_kind = kind


func _ready() -> void:
	var ground := StaticBody3D.new()
	var shape := CollisionShape3D.new()
	shape.shape = BoxShape3D.new()
	(shape.shape as BoxShape3D).size = Vector3(400.0, 2.0 * FLOOR, 400.0)
	ground.add_child(shape)
	add_child(ground)
	var clips := _legs_only()
	for i in count:
		var model: Node3D = MODEL.instantiate()
		var player := AnimationPlayer.new()
		player.add_animation_library("", clips)
		model.add_child(player)
		model.position = Vector3(i % 25, 0.0, floorf(i / 25.0)) * 2.0
		add_child(model)
		player.play("walk")
		player.seek(float(i) / count)
		if _kind == Kind.SKITTER:
			SkitterRigger.rig_character(model)
		elif _kind == Kind.ENGINE:
			_add_engine_stack(model.get_node("Skeleton3D") as Skeleton3D)
		_models.append(model)
	var first: Skeleton3D = _models[0].get_node("Skeleton3D")
	first.skeleton_updated.connect(_measure.bind(first))


func _physics_process(delta: float) -> void:
	for model in _models:
		model.position += VELOCITY * delta
	_lowest_ankle = INF if _models[0].position.x < 0.5 else _lowest_ankle


func verify() -> void:
	if _kind != Kind.BARE and absf(_lowest_ankle - 0.1 - FLOOR) > 0.02:
		push_error("The ankles came down to %f m, so the timing means nothing." % _lowest_ankle)


func _measure(skeleton: Skeleton3D) -> void:
	var ankle := skeleton.get_bone_global_pose(skeleton.find_bone("mixamorig_LeftFoot"))
	_lowest_ankle = minf(_lowest_ankle, ankle.origin.y)


## The rest of the clip would only add to what every crowd pays.
static func _legs_only() -> AnimationLibrary:
	var clip: Animation = CLIPS.get_animation("walk").duplicate()
	var legs := RegEx.create_from_string("Hips|Leg|Foot|Toe")
	for track in range(clip.get_track_count() - 1, -1, -1):
		if not legs.search(clip.track_get_path(track)):
			clip.remove_track(track)
	var library := AnimationLibrary.new()
	library.add_animation("walk", clip)
	return library


func _add_engine_stack(skeleton: Skeleton3D) -> void:
	var legs := TwoBoneIK3D.new()
	skeleton.add_child(legs)
	legs.setting_count = 2
	for leg in 2:
		var side: String = ["mixamorig_Left", "mixamorig_Right"][leg]
		var target := FootRay.new(skeleton, side + "Foot")
		var pole := Node3D.new()
		pole.position = Vector3(0.1 - 0.2 * leg, 0.5, 2.0)
		skeleton.add_child(target)
		skeleton.add_child(pole)
		legs.set_root_bone_name(leg, side + "UpLeg")
		legs.set_middle_bone_name(leg, side + "Leg")
		legs.set_end_bone_name(leg, side + "Foot")
		legs.set_target_node(leg, target.get_path())
		legs.set_pole_node(leg, pole.get_path())
