extends "suite.gd"
## Opens the gunner demo with one guard, and measures that guard from its bones and its body.

## Behind the screen that the player starts at, and in the open south of the middle sandbags.
const HIDDEN := Vector3(0, 0, 9.5)
const OPEN := Vector3(0, 0, 6)
## The side of the middle sandbags that is away from there.
const COVER := Vector3(0, 0, -2.8)

var demo
var guard
var player
var bones: Bones
## For each of the guard's shots: where it started and ended, where the muzzle was drawn, where the
## guard stood and how fast it went.
var shots := []

var _grip: Vector3


## The guard is put at `at`, facing south, unless it is to stay on its route.
func open(at = null, kept := "Middle"):
	build()
	guard = demo.get_node("Guards/" + kept)
	for other in demo.get_node("Guards").get_children():
		if other != guard:
			other.free()
	if at:
		guard.transform = Transform3D(Basis(Vector3.UP, PI), at)
	await start()
	bones = Bones.new(guard)
	guard.fired.connect(_note_shot)
	await frames(2)
	_grip = on_rifle("ForegripPoint").inverse() * bones.at("mixamorig_LeftHand")
	below(_grip.length(), 0.12, "the wrist's distance from the foregrip")


## The whole demo, not yet in the tree.
func build():
	demo = load("res://demos/gunner/gunner.tscn").instantiate()
	player = demo.get_node("Player")


## The navigation map is built on another thread, which fixed frames would outrun.
func start():
	add(demo)
	var map := get_world_3d().navigation_map
	demo.process_mode = PROCESS_MODE_DISABLED
	demo.get_node("Navigation").process_mode = PROCESS_MODE_ALWAYS
	var region: RID = demo.get_node("Navigation").get_rid()
	while not (
		NavigationServer3D.map_get_iteration_id(map) > 0
		and NavigationServer3D.map_get_closest_point_owner(map, OPEN) == region
	):
		OS.delay_msec(1)
		await frames()
	demo.process_mode = PROCESS_MODE_INHERIT


## A guard that has seen the player in the open and has run to cover.
func open_in_cover():
	await open(Vector3(2, 0, -3.5))
	put_player(OPEN)
	await until(8.0, func(): return is_at(COVER) and speed() < 0.05, "it takes cover")


func put_player(at: Vector3):
	player.global_position = at
	player.reset_physics_interpolation()


func until(limit: float, has_happened: Callable, what: String) -> bool:
	var last := {"answer": false}
	var ask := func():
		last.answer = has_happened.call()
		return last.answer
	await seconds(limit, ask)
	var state: String = guard.agent.explain().replace("\n", " | ").left(400)
	return check(last.answer, "%s: at %v, %s" % [what, guard.position, state])


func speed() -> float:
	return guard.get_real_velocity().slide(Vector3.UP).length()


func is_at(place: Vector3, within := 0.4) -> bool:
	return guard.position.distance_to(place) < within


func is_crouching() -> bool:
	return bones.at("mixamorig_Head").y - guard.position.y < 1.25


## A node on the rifle, as it is drawn.
func on_rifle(node: String) -> Transform3D:
	var rifle: Node3D = guard.get_weapon_holder().get_weapon()
	var from_bones := bones.skeleton.global_transform.affine_inverse()
	var drawn := bones.skeleton.get_global_transform_interpolated()
	return (drawn * from_bones * rifle.get_node(node).global_transform).orthonormalized()


## In degrees.
func miss(point: Vector3) -> float:
	var muzzle := on_rifle("Muzzle")
	return degrees(-muzzle.basis.z, point - muzzle.origin)


func is_aiming_at(feet: Vector3) -> bool:
	return miss(feet + Vector3.UP * 1.35) < 3.0


## How far the left hand is from where it held the rifle at first.
func grip_gap() -> float:
	return bones.at("mixamorig_LeftHand").distance_to(on_rifle("ForegripPoint") * _grip)


## Whether the level stands between a standing player at `feet` and the guard's chest.
func is_shielded_from(feet: Vector3) -> bool:
	var chest := bones.at("mixamorig_Spine1")
	var ray := PhysicsRayQueryParameters3D.create(feet + Vector3.UP * 1.4, chest, 1)
	return not get_world_3d().direct_space_state.intersect_ray(ray).is_empty()


func _note_shot(from: Vector3, end: Vector3):
	var shot := {"from": from, "to": end, "drawn": on_rifle("Muzzle")}
	shots.append(shot.merged({"place": guard.position, "speed": speed()}))
