extends "../support/path_suite.gd"
# run with: godot_physics
# run with: jolt

const Levels := preload("../support/levels.gd")
const PAIRS := 200
## In m/s.
const SPEED := 4.0


func test_zdm2():
	await _try("zdm2/zdm2.glb")


func test_recasts_dungeon():
	await _try("recast/dungeon.obj")


func test_recasts_nav_test():
	await _try("recast/nav_test.obj")


func test_kaykit_dungeon():
	await _try("kaykit_dungeon")


func _try(level: String):
	var spider := real_spider()
	if not spider:
		return
	var faces := PackedVector3Array()
	for part in Levels.parts(level):
		mesh_body(part[0], part[1])
		faces.append_array(part[1] * part[0])
	var map := map_of()
	var spots := _spots(map, faces)
	await frames(2)
	await _send_between(spider, map, spots, level)
	await _roam(spider, map, spots, level)


## Returns a function that gives random places on the map, evenly by area.
func _spots(map: SkitterSurfaceMap3D, faces: PackedVector3Array) -> Callable:
	var random := RandomNumberGenerator.new()
	var sums := PackedFloat64Array([0.0])
	random.seed = 1
	for at in range(0, faces.size(), 3):
		var normal := (faces[at + 2] - faces[at]).cross(faces[at + 1] - faces[at])
		sums.append(sums[-1] + normal.length())
	return func():
		var at := 3 * (sums.bsearch(random.randf() * sums[-1]) - 1)
		var point := faces[at + 1].lerp(faces[at + 2], random.randf())
		var normal := Plane(faces[at], faces[at + 1], faces[at + 2]).normal
		return map.find_nearest(faces[at].lerp(point, sqrt(random.randf())) + 0.3 * normal)


## Legs play no part in where it goes, so they are left still.
func _legless(spider: PackedScene, spot: Dictionary) -> SurfaceCrawler3D:
	var creature := place(spider, standing(spot.position, spot.normal))
	creature.get_children().map(func(child): child.process_mode = Node.PROCESS_MODE_DISABLED)
	creature.set_meta("length", gait_of(creature).get_leg_length())
	return creature


func _send_between(spider: PackedScene, map: SkitterSurfaceMap3D, spots: Callable, level: String):
	var trips := []
	while trips.size() < PAIRS:
		var ends := [spots.call(), spots.call()]
		var path := map.query_path(ends[0].position, ends[1].position)
		if path.reachable:
			var creature := _legless(spider, ends[0])
			var wander := send(creature, map, marker(ends[1].position))
			wander.speed = SPEED / creature.get_meta("length")
			trips.append([creature, wander, ends, 10.0 + 2.5 * path.length / SPEED])
	var missed := []
	var time := 0.0
	while trips:
		await seconds(0.25)
		time += 0.25
		for trip in trips.duplicate():
			var has_arrived: bool = trip[0].position.distance_to(trip[2][1].position) < 1.0
			if has_arrived and "arrived" in trip[1].get_meta("news") or time > trip[3]:
				if not has_arrived:
					missed.append(trip[0].position)
					print("  missed ", trip[2], " at ", trip[0].position, trip[1].get_meta("news"))
				trip[0].free()
				trips.erase(trip)
	print("  %s: %d of %d arrive" % [level, PAIRS - missed.size(), PAIRS])
	below(missed.size(), 0.02 * PAIRS + 0.5, "the spiders that do not arrive")


## Wherever a spider walks by itself, the map must have a way that is not much longer.
func _roam(spider: PackedScene, map: SkitterSurfaceMap3D, spots: Callable, level: String):
	var creatures := range(40).map(func(_index): return _legless(spider, spots.call()))
	var legs := [0, 0]
	for creature in creatures:
		creature.drive(Vector3.FORWARD * SPEED, 0.2)
		creature.left_surface.connect(creature.set_meta.bind("has_fallen", true))
	await seconds(0.5)
	for _leg in 10:
		var starts := creatures.map(_centre_of)
		await seconds(1.0)
		for index in creatures.size():
			if creatures[index].is_on_surface() and not creatures[index].has_meta("has_fallen"):
				var path := map.query_path(starts[index], _centre_of(creatures[index]))
				legs[0] += 1
				legs[1] += int(path.reachable and path.length < 3.0 * SPEED)
	print("  %s: the map has %d of %d stretches" % [level, legs[1], legs[0]])
	above(legs[1], 0.98 * legs[0], "the stretches that the map has")


func _centre_of(creature: Node3D) -> Vector3:
	return creature.position + creature.basis.y.normalized() * RIDE_HEIGHT
