extends "demo_creature.gd"
## One creature of a swarm. What is drawn of it is copied onto a plain skeleton, for the judges.

const Picture := preload("../support/swarm_picture.gd")


class Copier:
	extends Node
	var copy: Callable

	func _process(_delta: float) -> void:
		copy.call()


var needs_static_ground := true
var _swarm: CrawlerSwarm3D
var _id: int
var _parts := {}  ## For each bone that has vertices, the part that the swarm binds them to.


func spawn(parent: Node, at: Transform3D) -> void:
	_swarm = CrawlerSwarm3D.new()
	_swarm.creature = _scene
	_swarm.count = 0
	parent.add_child(_swarm)
	_id = _swarm.spawn(at)
	var creature := _scene.instantiate()
	var model: Node = load(creature.get_node("Model").scene_file_path).instantiate()
	creature.free()
	_skeleton = model.find_child("Skeleton3D")
	_body = BoneAttachment3D.new()
	_body.bone_name = "Body"
	_skeleton.add_child(_body)
	var copier := Copier.new()
	copier.copy = _copy
	copier.process_priority = 1000
	model.add_child(copier)
	parent.add_child(model)


func drive(forward: float, turn: float) -> void:
	_swarm.drive(_id, Vector3.FORWARD * forward, turn)


func _copy() -> void:
	var picture := Picture.new(_swarm)
	if picture.count() == 0:
		return
	if _parts.is_empty():
		_match_parts()
	_skeleton.global_transform = picture.pose(0)
	var into_body := picture.pose(0).affine_inverse()
	for bone in _skeleton.get_bone_count():
		if _parts.has(bone):
			var moved := into_body * picture.pose(0, _parts[bone])
			_skeleton.set_bone_global_pose(bone, moved * _skeleton.get_bone_global_rest(bone))


func _match_parts() -> void:
	var model: MeshInstance3D = _skeleton.find_children("*", "MeshInstance3D")[0]
	var drawn := Picture.levels(_swarm)[0].multimesh.mesh
	for surface in drawn.get_surface_count():
		var binds: PackedInt32Array = model.mesh.surface_get_arrays(surface)[Mesh.ARRAY_BONES]
		var bindings: PackedFloat32Array = drawn.surface_get_arrays(surface)[Mesh.ARRAY_CUSTOM0]
		for at in range(0, binds.size(), 4):
			_parts[_skeleton.find_bone(model.skin.get_bind_name(binds[at]))] = int(bindings[at])
