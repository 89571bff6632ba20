extends Node3D
## Horses that trot in circles on a floor: rigged ones, or ones that blend two clips and are moved
## by a script.

const WalkerCrowd := preload("walker_crowd.gd")
const MODEL := preload("res://demos/models/horse.glb")
const SPEED := 3.0
const TURN_RATE := 0.3

var count: int
var _played: Array[Node3D] = []
var _first: Node3D
## The poses that the first horse's last bone has had.
var _poses := {}


## With no `clips`, they are copies of `rigged`.
func _init(horses: int, rigged: PackedScene, clips: AnimationLibrary = null) -> void:
	count = horses
	add_child(WalkerCrowd.level_floor())
	for i in count:
		var horse: Node3D = _with_tree(clips) if clips else rigged.instantiate()
		horse.position = Vector3(i % 25, 0.0, floorf(i / 25.0)) * 4.0
		horse.rotation.y = i
		add_child(horse)
		if not clips:
			(horse as SurfaceCrawler3D).drive(Vector3.FORWARD * SPEED, TURN_RATE)
	_first = get_child(1)
	var skeleton: Skeleton3D = _first.find_child("Skeleton3D", true, false)
	skeleton.skeleton_updated.connect(_read_pose.bind(skeleton))


func _physics_process(delta: float) -> void:
	for horse in _played:
		horse.translate(Vector3.BACK * SPEED * delta)
		horse.rotate_y(TURN_RATE * delta)


func verify() -> void:
	if _first.position.length() < 1.0 or _poses.size() < 20:
		push_error("The horses did not trot, so the timing means nothing.")


func _read_pose(skeleton: Skeleton3D) -> void:
	_poses[skeleton.get_bone_pose_rotation(skeleton.get_bone_count() - 2)] = true


func _with_tree(clips: AnimationLibrary) -> Node3D:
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
	_played.append(MODEL.instantiate())
	_played[-1].add_child(tree)
	return _played[-1]
