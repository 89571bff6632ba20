extends Node3D
## Skeletons with eight two-bone legs, whose targets move in every frame.

const WalkerCrowd := preload("walker_crowd.gd")
const LEGS := 8

var count: int
var warm_up_frames: int
var _target_groups: Array[Node3D] = []
var _time := 0.0
## How far the first skeleton's last tip was from its target, in metres.
var _miss := INF


func _init(skeletons: int, use_skitter: bool) -> void:
	count = skeletons
	warm_up_frames = WalkerCrowd.warm_up_for(count)
	var sample := _skeleton()
	var skin := sample.create_skin_from_rest_transforms()
	sample.free()
	for i in count:
		var skeleton := _skeleton()
		var targets := Node3D.new()
		skeleton.position = Vector3(i % 25, 0.0, floorf(i / 25.0)) * 4.0
		targets.name = "Targets"
		skeleton.add_child(targets)
		for leg in LEGS:
			_mark(targets, "Foot%d" % leg, _outward(leg) * 0.95 + Vector3.DOWN * 0.4)
		skeleton.add_child(_skitter() if use_skitter else _engine(skeleton))
		# It has no triangles, but its matrices are sent to the renderer as any skin's are.
		var mesh := MeshInstance3D.new()
		mesh.skin = skin
		mesh.skeleton = ^".."
		skeleton.add_child(mesh)
		_target_groups.append(targets)
		add_child(skeleton)
	(get_child(0) as Skeleton3D).skeleton_updated.connect(_measure_miss)


## One move of their parent moves all eight targets, which keeps the script's share small.
func _process(delta: float) -> void:
	_time += delta
	var offset := Vector3(sin(3.0 * _time), sin(5.0 * _time), cos(3.0 * _time)) * 0.12
	for targets in _target_groups:
		targets.position = offset


func verify() -> void:
	if _miss > 0.001:
		push_error("A leg missed its target by %f m, so the timing means nothing." % _miss)


func _measure_miss() -> void:
	var skeleton: Skeleton3D = get_child(0)
	var tip := skeleton.to_global(skeleton.get_bone_global_pose(3 * LEGS).origin)
	_miss = tip.distance_to((_target_groups[0].get_child(-1) as Node3D).global_position)


func _skeleton() -> Skeleton3D:
	var skeleton := Skeleton3D.new()
	skeleton.add_bone("Body")
	for leg in LEGS:
		var out := _outward(leg)
		var offsets: Array[Vector3] = [
			out * 0.3, out * 0.4 + Vector3.UP * 0.3, out * 0.25 + Vector3.DOWN * 0.7
		]
		for part in 3:
			var bone := skeleton.add_bone(["Hip%d", "Knee%d", "Tip%d"][part] % leg)
			skeleton.set_bone_parent(bone, bone - 1 if part else 0)
			skeleton.set_bone_rest(bone, Transform3D(Basis(), offsets[part]))
	skeleton.reset_bone_poses()
	return skeleton


func _skitter() -> SkeletonModifier3D:
	var solver := SpiderLegIK3D.new()
	for leg in LEGS:
		solver.add_leg("Hip%d" % leg, "Tip%d" % leg, "../Targets/Foot%d" % leg)
	return solver


## One modifier for all legs, as for Skitter. It cannot work without a pole for each.
func _engine(skeleton: Skeleton3D) -> SkeletonModifier3D:
	var solver := TwoBoneIK3D.new()
	solver.setting_count = LEGS
	for leg in LEGS:
		_mark(skeleton, "Pole%d" % leg, _outward(leg) + Vector3.UP)
		solver.set_root_bone_name(leg, "Hip%d" % leg)
		solver.set_middle_bone_name(leg, "Knee%d" % leg)
		solver.set_end_bone_name(leg, "Tip%d" % leg)
		solver.set_target_node(leg, "../Targets/Foot%d" % leg)
		solver.set_pole_node(leg, "../Pole%d" % leg)
	return solver


func _mark(parent: Node, marker_name: String, at: Vector3) -> void:
	var marker := Node3D.new()
	marker.name = marker_name
	marker.position = at
	parent.add_child(marker)


func _outward(leg: int) -> Vector3:
	return Vector3.RIGHT.rotated(Vector3.UP, TAU * leg / LEGS)
