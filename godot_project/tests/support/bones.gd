@tool
extends RefCounted
## A skeleton's final pose, which can be read only while it emits `skeleton_updated`.

var skeleton: Skeleton3D
## In the skeleton's space, and in each bone's parent's.
var poses: Array[Transform3D] = []
var locals: Array[Transform3D] = []


func _init(under: Node):
	skeleton = (
		under if under is Skeleton3D else under.find_children("*", "Skeleton3D", true, false)[0]
	)
	skeleton.skeleton_updated.connect(_read)
	_read()


## A bone's global transform as it is drawn. `bone` is an index or a name.
func pose(bone) -> Transform3D:
	var is_interpolated := skeleton.is_physics_interpolated_and_enabled()
	var drawn := (
		skeleton.get_global_transform_interpolated()
		if is_interpolated
		else skeleton.global_transform
	)
	return drawn * poses[bone if bone is int else skeleton.find_bone(bone)]


func at(bone) -> Vector3:
	return pose(bone).origin


func all() -> Array:
	return range(poses.size()).map(at)


## The bones that have no children.
func feet() -> Array:
	return (
		range(poses.size())
		. filter(func(bone): return skeleton.get_bone_children(bone).is_empty())
		. map(at)
	)


func is_finite() -> bool:
	return poses.all(func(transform): return transform.is_finite())


func _read():
	poses.assign(range(skeleton.get_bone_count()).map(skeleton.get_bone_global_pose))
	locals.assign(range(skeleton.get_bone_count()).map(skeleton.get_bone_pose))
