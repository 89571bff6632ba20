extends Node3D
## Horses that trot in circles on a floor: rigged ones, or ones that blend two clips and are moved
## by a script.

const WalkerCrowd := preload("walker_crowd.gd")
const SPEED := 3.0
const TURN_RATE := 0.3
## A herd stands on a square of this side, in metres, which a camera looks over.
const HERD_SIDE := 200.0
const SCREEN := Vector2i(1920, 1080)

var count: int
## Skeletons are taken for direct skin a few at a time.
var warm_up_frames: int
var _played: Array[Node3D] = []
var _first: Node3D
## The poses that the first horse's last bone has had.
var _poses := {}


## With no `clips`, `scene` is a rigged horse. Otherwise it is a bare model.
func _init(
	horses: int, scene: PackedScene, clips: AnimationLibrary = null, is_herd := false
) -> void:
	count = horses
	warm_up_frames = WalkerCrowd.warm_up_for(count)
	add_child(WalkerCrowd.level_floor())
	var side := ceili(sqrt(count))
	for i in count:
		var horse: Node3D = scene.instantiate()
		if clips:
			_add_tree(horse, clips)
		horse.position = Vector3(i % 25, 0.0, floorf(i / 25.0)) * 4.0
		if is_herd:
			var place := Vector3(i % side, 0.0, floorf(float(i) / side)) / side
			horse.position = (place - Vector3(0.5, 0.0, 0.5)) * HERD_SIDE
		horse.rotation.y = i
		add_child(horse)
		if not clips:
			(horse as SurfaceCrawler3D).drive(Vector3.FORWARD * SPEED, TURN_RATE)
	_first = get_child(1)
	var skeleton: Skeleton3D = _first.find_child("Skeleton3D", true, false)
	skeleton.skeleton_updated.connect(_read_pose.bind(skeleton))
	if is_herd:
		_add_camera()


func _physics_process(delta: float) -> void:
	for horse in _played:
		horse.translate(Vector3.BACK * SPEED * delta)
		horse.rotate_y(TURN_RATE * delta)


func verify() -> void:
	if _first.position.length() < 1.0 or _poses.size() < 20:
		push_error("The horses did not trot, so the timing means nothing.")
	if _played.is_empty():
		WalkerCrowd.verify_direct(get_child(count))


## It is as near as it can be with the whole herd in view.
func _add_camera() -> void:
	var screen := SubViewport.new()
	var camera := Camera3D.new()
	screen.size = SCREEN
	var eye := Vector3(0.0, 0.1, 0.9) * HERD_SIDE
	camera.transform = Transform3D(Basis.looking_at(-eye), eye)
	screen.add_child(camera)
	add_child(screen)


func _read_pose(skeleton: Skeleton3D) -> void:
	_poses[skeleton.get_bone_pose_rotation(skeleton.find_bone("Head"))] = true


func _add_tree(horse: Node3D, clips: AnimationLibrary) -> void:
	var graph := AnimationNodeBlendTree.new()
	graph.add_node("Blend", AnimationNodeBlend2.new())
	graph.connect_node("output", 0, "Blend")
	for input in 2:
		var player := AnimationNodeAnimation.new()
		player.animation = clips.get_animation_list()[input]
		graph.add_node(player.animation, player)
		graph.connect_node("Blend", input, player.animation)
	var tree := AnimationTree.new()
	tree.add_animation_library("", clips)
	tree.tree_root = graph
	tree.set("parameters/Blend/blend_amount", 0.5)
	horse.add_child(tree)
	_played.append(horse)
