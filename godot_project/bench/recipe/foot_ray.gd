extends Node3D
## The usual target for a clip's foot: where the clip has it, raised by the ground that a ray finds.

var _skeleton: Skeleton3D
var _bone: int
var _ray := PhysicsRayQueryParameters3D.new()


func _init(skeleton: Skeleton3D, bone: String) -> void:
	_skeleton = skeleton
	_bone = skeleton.find_bone(bone)


func _physics_process(_delta: float) -> void:
	var ankle := _skeleton.get_bone_global_pose(_bone).origin
	var at := _skeleton.to_global(ankle)
	_ray.from = at + Vector3.UP * 0.5
	_ray.to = at + Vector3.DOWN
	var hit := get_world_3d().direct_space_state.intersect_ray(_ray)
	if hit:
		global_position = hit["position"] + Vector3.UP * ankle.y
