@tool
extends "creature_suite.gd"
## Makes single legs for tests of the solver. Bones are named B0, B1 and so on.

const ARCH := [Vector3.ZERO, Vector3(0.15, 0.02, 0), Vector3(0.45, 0.25, 0), Vector3(0.65, -0.3, 0)]

var bones: Bones
var solver: SpiderLegIK3D
var target: Node3D


## A leg through `joints`, in metres, whatever the skeleton's scale. Each bone is turned at random.
func make_leg(joints: Array = ARCH, size := 1.0, rolls := 1):
	var random := RandomNumberGenerator.new()
	random.seed = rolls
	var skeleton := Skeleton3D.new()
	skeleton.scale = Vector3.ONE * size
	var last := Transform3D()
	for i in joints.size():
		var rest := Transform3D(
			Basis.from_euler(Vector3(random.randf(), random.randf(), random.randf()) * TAU),
			joints[i] / size
		)
		skeleton.add_bone("B%d" % i)
		skeleton.set_bone_parent(i, i - 1)
		skeleton.set_bone_rest(i, last.inverse() * rest)
		last = rest
	skeleton.reset_bone_poses()
	target = add(Node3D.new())
	target.position = joints[-1]
	solver = SpiderLegIK3D.new()
	solver.name = "Legs"
	solver.add_leg("B0", "B%d" % (joints.size() - 1), target.get_path())
	skeleton.add_child(solver)
	bones = Bones.new(add(skeleton))


## Moves the target, and returns how far the last bone is from it one frame later.
func miss(at: Vector3, tip = -1) -> float:
	target.position = at
	await frames()
	return bones.at(tip).distance_to(at)
