extends Node3D
## Soldiers in a pose from the aiming clip, with a rifle, and a target that moves in every frame.

enum Kind { BARE, ENGINE, SKITTER }

const MODEL := preload("res://demos/models/soldier.glb")
const CLIPS := preload("res://demos/models/soldier_clips.res")
const MOUNTED := preload("res://demos/aiming/soldier.tscn")

var count: int
var _kind: Kind
var _targets := Node3D.new()
var _skeletons: Array[Skeleton3D] = []
var _time := 0.0
## How far the first soldier's off hand was from the grip, in metres, and its chest's last heading.
var _gap := INF
var _headings := {}


func _init(soldiers: int, kind: Kind) -> void:
	count = soldiers
	_kind = kind
	add_child(_targets)


func _ready() -> void:
	var sample := MOUNTED.instantiate()
	var rifle: Node3D = sample.find_child("Rifle")
	for i in count:
		var model: Node3D = MODEL.instantiate()
		var target := _node(_targets, "Target%d" % i, Transform3D())
		model.position = Vector3(i % 25, 0.0, floorf(i / 25.0)) * 2.0
		target.position = model.position + Vector3(0.0, 1.4, 5.0)
		add_child(model)
		var skeleton: Skeleton3D = model.get_node("Skeleton3D")
		_hold_pose(skeleton)
		var hand := BoneAttachment3D.new()
		hand.name = "Hand"
		hand.bone_name = "mixamorig_RightHand"
		skeleton.add_child(hand)
		for marker: String in ["Muzzle", "Foregrip"]:
			_node(hand, marker, rifle.transform * (rifle.get_node(marker) as Node3D).transform)
		if _kind == Kind.SKITTER:
			_add_weapon_aim(skeleton, target)
		elif _kind == Kind.ENGINE:
			_add_engine_stack(skeleton, target)
		_skeletons.append(skeleton)
	sample.free()
	_skeletons[0].skeleton_updated.connect(_measure)


## Every skeleton is posed anew, as a playing clip does, so the bare crowd pays for its update too.
func _process(delta: float) -> void:
	_time += delta
	_targets.position = Vector3(3.0 * sin(2.0 * _time), sin(3.0 * _time), 0.0)
	for skeleton in _skeletons:
		skeleton.set_bone_pose_position(0, skeleton.get_bone_pose_position(0))


func verify() -> void:
	if _kind != Kind.BARE and (_gap > 0.1 or _headings.size() < 10):
		push_error("The soldiers did not aim (a gap of %f m), so the timing means nothing." % _gap)


func _measure() -> void:
	var skeleton := _skeletons[0]
	var grip: Node3D = skeleton.get_node("Hand/Foregrip")
	var right := skeleton.get_bone_global_pose(skeleton.find_bone("mixamorig_RightHand"))
	var left := skeleton.get_bone_global_pose(skeleton.find_bone("mixamorig_LeftHand"))
	_gap = minf(_gap, left.origin.distance_to(right * grip.position))
	_headings[snappedf(right.origin.x, 0.001)] = true


func _hold_pose(skeleton: Skeleton3D) -> void:
	var clip := CLIPS.get_animation("aim")
	for track in clip.get_track_count():
		if clip.track_get_type(track) == Animation.TYPE_ROTATION_3D:
			var bone := skeleton.find_bone(clip.track_get_path(track).get_subname(0))
			skeleton.set_bone_pose_rotation(bone, clip.rotation_track_interpolate(track, 0.0))


func _add_weapon_aim(skeleton: Skeleton3D, target: Node3D) -> void:
	var aim := WeaponAim.new()
	aim.aim_target = target.get_path()
	aim.muzzle = "../Hand/Muzzle"
	aim.foregrip = "../Hand/Foregrip"
	skeleton.add_child(aim)


func _add_engine_stack(skeleton: Skeleton3D, target: Node3D) -> void:
	for bone: String in ["Spine2", "Head", "RightHand"]:
		var look := LookAtModifier3D.new()
		skeleton.add_child(look)
		look.bone_name = "mixamorig_" + bone
		look.target_node = target.get_path()
		look.use_angle_limitation = true
		if bone == "RightHand":
			look.forward_axis = SkeletonModifier3D.BONE_AXIS_PLUS_Y
			look.primary_rotation_axis = Vector3.AXIS_Z
	var wrist := ModifierBoneTarget3D.new()
	skeleton.add_child(wrist)
	wrist.bone_name = "mixamorig_RightHand"
	var grip := _node(wrist, "Grip", (skeleton.get_node("Hand/Foregrip") as Node3D).transform)
	var pole := _node(skeleton, "Pole", Transform3D(Basis(), Vector3(0.5, 0.8, 0.2)))
	var arm := TwoBoneIK3D.new()
	skeleton.add_child(arm)
	arm.setting_count = 1
	arm.set_root_bone_name(0, "mixamorig_LeftArm")
	arm.set_middle_bone_name(0, "mixamorig_LeftForeArm")
	arm.set_end_bone_name(0, "mixamorig_LeftHand")
	arm.set_target_node(0, grip.get_path())
	arm.set_pole_node(0, pole.get_path())
	var copy := CopyTransformModifier3D.new()
	skeleton.add_child(copy)
	copy.setting_count = 1
	copy.set_apply_bone_name(0, "mixamorig_LeftHand")
	copy.set_reference_type(0, BoneConstraint3D.REFERENCE_TYPE_NODE)
	copy.set_reference_node(0, grip.get_path())
	copy.set_copy_flags(0, CopyTransformModifier3D.TRANSFORM_FLAG_ROTATION)


func _node(parent: Node, node_name: String, at: Transform3D) -> Node3D:
	var node := Node3D.new()
	node.name = node_name
	node.transform = at
	parent.add_child(node)
	return node
