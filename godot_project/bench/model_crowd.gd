extends Node3D
## The robot's model alone, moved and reposed in every frame with no solver at all.
## It shows how much of a walker's cost is the engine's.

const MODEL := preload("res://demos/models/spider_bot.glb")

var count: int
var _models: Array[Node3D] = []
var _skeletons: Array[Skeleton3D] = []


func _init(models: int) -> void:
	count = models
	for i in count:
		_models.append(MODEL.instantiate())
		_skeletons.append(_models[i].find_child("Skeleton3D"))
		add_child(_models[i])


func _physics_process(delta: float) -> void:
	for model in _models:
		model.translate(Vector3.FORWARD * delta)


func _process(_delta: float) -> void:
	for skeleton in _skeletons:
		skeleton.reset_bone_pose(0)


func verify() -> void:
	if _models[0].position.z > -1.0:
		push_error("The models did not move, so the timing means nothing.")
