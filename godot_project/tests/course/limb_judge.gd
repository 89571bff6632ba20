extends RefCounted
## Scores what lies between hip and foot: knees inside solids, and bones that change length.

const Terrain := preload("terrain.gd")
const BAND := 0.02  ## A knee deeper than this, in leg lengths, is inside.

## Every bone of every leg. Of these, the knees are all but the first and the last of a leg.
var bones: Array[int] = []
var _knees: Array[int] = []  ## Indices into `bones`.
var _segments: Array[Vector2i] = []  ## Likewise, in pairs.
var _rest_lengths: Array[float] = []
var _samples := 0
var _inside := 0
var _depth := 0.0
var _stretch := 0.0


## Lengths are taken from the pose that the model stands in, before any modifier.
## A leg runs up from its foot bone to just below the first bone that another foot hangs from.
func _init(skeleton: Skeleton3D, feet: PackedInt32Array) -> void:
	var feet_below := {}
	for bone in feet:
		while bone >= 0:
			feet_below[bone] = feet_below.get(bone, 0) + 1
			bone = skeleton.get_bone_parent(bone)
	for foot in feet:
		var bone := foot
		bones.append(bone)
		while feet_below.get(skeleton.get_bone_parent(bone), 0) == 1:
			if bone != foot:
				_knees.append(bones.size() - 1)
			var lower := skeleton.get_bone_global_pose(bone).origin
			bone = skeleton.get_bone_parent(bone)
			_rest_lengths.append(lower.distance_to(skeleton.get_bone_global_pose(bone).origin))
			_segments.append(Vector2i(bones.size() - 1, bones.size()))
			bones.append(bone)


## `joints` are the final positions of `bones`, in the skeleton's space.
func sample(joints: Array[Vector3], skeleton: Skeleton3D, terrain: Terrain) -> void:
	for i in _segments.size():
		var length := joints[_segments[i].x].distance_to(joints[_segments[i].y])
		_stretch = maxf(_stretch, absf(length / _rest_lengths[i] - 1.0))
	for knee in _knees:
		var depth := -terrain.distance(terrain.to_stage(skeleton.to_global(joints[knee])), 0.0)
		_depth = maxf(_depth, depth)
		_inside += int(depth > BAND)
		_samples += 1


func report() -> Dictionary:
	return {
		"knee_depth_l": _depth,
		"knee_inside_pct": 100.0 * _inside / maxi(_samples, 1),
		"stretch_pct": 100.0 * _stretch
	}
