@tool
extends "suite.gd"
## What the vehicle suites share: the demo's tanks, and rigs made from primitives.

const TreadJudge := preload("tread_judge.gd")
const GAUGE := 2.4
const KINDS := ["tank", "linked_tank"]
## Each wheel's z, y and radius.
const WHEELS := [
	Vector3(-1, 0.4, 0.35),
	Vector3(0, 0.4, 0.35),
	Vector3(1, 0.4, 0.35),
	Vector3(1.8, 0.8, 0.2),
	Vector3(-1.8, 0.8, 0.25)
]


func make_tank(kind := "tank") -> TrackedVehicle3D:
	return load("res://demos/tank/%s.tscn" % kind).instantiate()


func spawn(kind := "tank", at := Transform3D(), parent: Node = self) -> TrackedVehicle3D:
	var tank := make_tank(kind)
	tank.transform = at
	return add(tank, parent)


func steer(tank: TrackedVehicle3D, throttle: float, left := 0.0, right := 0.0):
	tank.throttle = throttle
	tank.brake_left = left
	tank.brake_right = right


## The point on the ground under the middle of a track. `side` is -1 for the left.
func track_at(tank: Node3D, side: float) -> Vector3:
	return tank.to_global(Vector3.RIGHT * side * GAUGE / 2.0)


## A large slab whose top passes through the origin. Returns that plane.
func slope(pitch_degrees: float) -> Plane:
	var axes := Basis(Vector3.RIGHT, deg_to_rad(pitch_degrees))
	solid(box_shape(Vector3(120, 1, 120)), Transform3D(axes, axes.y * -0.5))
	return Plane(axes.y)


func cylinder(radius: float, width := 0.3) -> CylinderMesh:
	var mesh := CylinderMesh.new()
	mesh.top_radius = radius
	mesh.bottom_radius = radius
	mesh.height = width
	mesh.radial_segments = 15
	mesh.rings = 0
	return mesh


func mesh_node(mesh: Mesh, at := Transform3D(), parent: Node = self) -> MeshInstance3D:
	var node := MeshInstance3D.new()
	node.mesh = mesh
	node.transform = at
	return add(node, parent)


## One track under `hull`, on cylinders that are laid on their sides and named Wheel0 and so on.
func make_track(hull: Node3D, wheels := WHEELS) -> TrackAnimator3D:
	var track := TrackAnimator3D.new()
	track.name = "Track"
	for i in wheels.size():
		var at := Transform3D(Basis(Vector3.BACK, PI / 2.0), Vector3(0, wheels[i].y, wheels[i].x))
		mesh_node(cylinder(wheels[i].z), at, hull).name = "Wheel%d" % i
		track.wheel_nodes.append(NodePath("../Wheel%d" % i))
	return add(track, hull)


## Watches a wheel. The result returns how far it has rolled forward in all, in radians; call that
## at least once in every half turn.
func spin_of(wheel: Node3D, hull: Node3D) -> Callable:
	var axes := func():
		return (hull.global_transform.affine_inverse() * wheel.global_transform).basis
	var state := {"axes": axes.call(), "angle": 0.0}
	return func():
		var spoke: Vector3 = axes.call() * state.axes.inverse() * Vector3.UP
		state.axes = axes.call()
		state.angle += atan2(-spoke.z, spoke.y)
		return state.angle


## Every local transform under a node, with its bones and links, to tell whether anything moved.
func everything_in(root: Node) -> Array:
	var all := []
	for node in root.find_children("*", "Node3D", true, false):
		if node is Skeleton3D:
			all.append_array(range(node.get_bone_count()).map(node.get_bone_pose))
		elif node is MultiMeshInstance3D and node.multimesh:
			all.append_array(TreadJudge.links_of(node))
		if not node is RayCast3D:
			all.append(node.transform)
	return all + [root.transform]
