extends Node
## Rigs the model that is dropped on the window or named on the command line, and reports on it.

const PlayerInput := preload("../common/player_input.gd")
const FollowCamera := preload("../common/follow_camera.gd")
const Hud := preload("../common/hud.gd")
const PARTS: Array[String] = ["legs", "spine", "neck", "tail", "hands", "wings"]
## A model's longest side is scaled into this range, in metres, so that it suits the course.
## The second range is for the length of a tank's tracks.
const SIZES := Vector2(1.2, 3.6)
const TANK_SIZES := Vector2(3.0, 4.5)

@export var example: PackedScene
@export var input: PlayerInput
@export var camera: FollowCamera
@export var hud: Hud
@export var report: Label

var creature: Node3D


func _ready() -> void:
	get_window().files_dropped.connect(_on_files_dropped)
	_rig(example.instantiate(), "Drop a .glb, .gltf or .fbx on this window")
	var named := Array(OS.get_cmdline_args() + OS.get_cmdline_user_args()).filter(_is_model)
	if named:
		open(named[0])


func _physics_process(_delta: float) -> void:
	if creature and creature.position.y < -20.0:
		creature.position = Vector3.ZERO
	var tank := creature as TrackedVehicle3D
	if tank:
		tank.throttle = Input.get_axis("move_back", "move_forward")
		tank.brake_left = Input.get_action_strength("turn_left")
		tank.brake_right = Input.get_action_strength("turn_right")


## If the file cannot be used, the last model stays.
func open(path: String) -> void:
	if not _is_model(path):
		report.text = "%s is not a .glb, a .gltf or an .fbx." % path.get_file()
		return
	var is_fbx := path.get_extension().to_lower() == "fbx"
	var document := FBXDocument.new() if is_fbx else GLTFDocument.new()
	var state := FBXState.new() if is_fbx else GLTFState.new()
	var error := (
		document.append_from_file(path, state)
		if FileAccess.file_exists(path)
		else ERR_FILE_NOT_FOUND
	)
	var model := document.generate_scene(state) as Node3D if error == OK else null
	if model:
		_rig(model, path.get_file())
	else:
		report.text = "Godot cannot read %s: %s." % [path, error_string(error)]


func _on_files_dropped(paths: PackedStringArray) -> void:
	var models := Array(paths).filter(_is_model)
	open(models[0] if models else paths[0])


func _rig(model: Node3D, title: String) -> void:
	if not _rig_tank(model, title):
		_rig_walker(model, title)


## Returns false, and leaves the model as it is, if it is no tank.
func _rig_tank(model: Node3D, title: String) -> bool:
	var found := SkitterRigger.rig_vehicle_with_report(model)
	var tank: TrackedVehicle3D = found.vehicle
	if not tank:
		return false
	tank.scale *= clampf(tank.track_length, TANK_SIZES.x, TANK_SIZES.y) / tank.track_length
	tank.max_speed *= sqrt(tank.scale.y)
	tank.max_reverse_speed *= sqrt(tank.scale.y)
	tank.max_turn_rate /= sqrt(tank.scale.y)
	tank.turn_acceleration /= tank.scale.y
	tank.turn_in_place = true
	tank.collision_layer = 2
	_take(tank, title, 2.2 * tank.track_length, 0.35 * tank.track_length)
	report.text = "A tank with %d wheels. Treads: %s." % [found.wheels, found.tread]
	report.text += "\nBut " + found.problem if found.problem else ""
	return true


func _rig_walker(model: Node3D, title: String) -> void:
	add_child(model)
	var span := _span_of(model)
	var size := clampf(span, SIZES.x, SIZES.y)
	model.scale *= size / span if span > 0.0 else 1.0
	remove_child(model)
	var found := SkitterRigger.rig_walker_with_report(model)
	if not found.creature:
		report.text = "%s cannot be rigged: %s" % [title, found.problem]
		model.free()
		return
	found.creature.basis = Basis()
	_take(found.creature, title, 1.6 * size, 0.8 * found.size)
	report.text = _describe(found)


## The camera's `distance` and `height` are before the model's scale.
func _take(rigged: Node3D, title: String, distance: float, height: float) -> void:
	if creature:
		creature.queue_free()
	creature = rigged
	creature.position = Vector3.ZERO
	add_child(creature)
	input.crawler = creature as SurfaceCrawler3D
	camera.target = creature
	camera.distance = distance
	camera.height = height
	hud.status = title


static func _is_model(path: String) -> bool:
	return path.get_extension().to_lower() in ["glb", "gltf", "fbx"]


## The longest side of the box round a model's bones.
static func _span_of(model: Node3D) -> float:
	var span := 0.0
	for skeleton: Skeleton3D in model.find_children("*", "Skeleton3D", true, false):
		var box := AABB(skeleton.global_position, Vector3.ZERO)
		for bone in skeleton.get_bone_count():
			box = box.expand(skeleton.to_global(skeleton.get_bone_global_rest(bone).origin))
		span = maxf(span, box.get_longest_axis_size())
	return span


static func _describe(found: Dictionary) -> String:
	var lines: PackedStringArray = ["Build: %s, on %d legs" % [found.build, found.legs.size()]]
	for part in PARTS:
		var bones: PackedStringArray = found[part]
		if bones.size() > 4:
			bones = [bones[0], bones[1], "and %d more" % (bones.size() - 2)]
		if bones:
			lines.append("%s: %s" % [part.capitalize(), ", ".join(bones)])
	lines.append("But " + found.problem if found.problem else "Its trial walk was sound.")
	return "\n".join(lines)
