extends Node3D
## Four-legged robots that walk in circles on a floor or over hills.

enum Kind { RECIPE, SKITTER, FAR, UNSEEN }

const Hills := preload("hills.gd")
const RecipeWalker := preload("recipe/walker.gd")
const ROBOT := preload("res://demos/creatures/spider_bot.tscn")
const SPEED := 1.5
const TURN_RATE := 0.3

var count: int
var warm_up_frames: int
var _is_direct: bool
var _first: Node3D
var _first_foot: Vector3
var _hills: Hills


func _init(walkers: int, kind: Kind, is_hilly := false) -> void:
	count = walkers
	warm_up_frames = warm_up_for(count)
	_is_direct = kind != Kind.RECIPE
	_hills = Hills.new(128) if is_hilly else null
	add_child(_hills if is_hilly else level_floor())
	for i in count:
		var walker := RecipeWalker.new(SPEED, TURN_RATE) if kind == Kind.RECIPE else _robot()
		walker.position = Vector3(i % 32, 0.0, floorf(i / 32.0)) * 3.0
		walker.position.y = _ground_under(walker.position)
		walker.rotation.y = i
		add_child(walker)
	if kind == Kind.FAR or kind == Kind.UNSEEN:
		var camera := Camera3D.new()
		camera.position = Vector3(48.0, 2.0, 200.0 if kind == Kind.FAR else -100.0)
		add_child(camera)


func _ready() -> void:
	_first = get_child(1)
	var skeleton: Skeleton3D = _first.find_child("Skeleton3D", true, false)
	skeleton.skeleton_updated.connect(_read_foot.bind(skeleton))


func verify() -> void:
	if _is_direct:
		verify_direct(get_child(count))
	var is_walking := _first.position.length() > 1.0 and _is_down(_first.position, 0.3)
	var keeps_up := _first_foot.distance_to(_first.position) < 1.5 and _is_down(_first_foot, 0.35)
	if not is_walking or not keeps_up:
		push_error(
			(
				"A robot at %s has a foot at %s, so the timing means nothing."
				% [_first.position, _first_foot]
			)
		)


func _is_down(point: Vector3, within: float) -> bool:
	return absf(point.y - _ground_under(point)) < within


func _ground_under(point: Vector3) -> float:
	return _hills.height_under(point) if _hills else 0.0


func _read_foot(skeleton: Skeleton3D) -> void:
	_first_foot = skeleton.to_global(skeleton.get_bone_global_pose(4).origin)


func _robot() -> Node3D:
	var robot: SurfaceCrawler3D = ROBOT.instantiate()
	robot.drive(Vector3.FORWARD * SPEED, TURN_RATE)
	return robot


## Skeletons are taken for direct skin a few at a time.
static func warm_up_for(skeletons: int) -> int:
	return 45 + ceili(skeletons / 10.0)


static func verify_direct(creature: Node) -> void:
	if creature.find_child("Skeleton3D", true, false).is_processing_internal():
		push_error("A creature is not drawn directly, so the timing is not of the usual case.")


static func level_floor() -> StaticBody3D:
	var body := StaticBody3D.new()
	var collision := CollisionShape3D.new()
	var box := BoxShape3D.new()
	box.size = Vector3(300.0, 1.0, 300.0)
	collision.shape = box
	collision.position.y = -0.5
	body.add_child(collision)
	return body
