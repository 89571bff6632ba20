extends "../support/humanoid_suite.gd"
# run with: godot_physics
# run with: jolt
## Clips at any speed and heading, on stairs and on the spot, after one call of `rig_character`.

const StrideJudge := preload("../support/stride_judge.gd")
const StandIn := preload("res://tests/support/stand_in.gd")
const PEOPLE := ["soldier", "soldier_cm", "ual_rigify", "mannequiny", "rogue"]


func test_any_heading_on_a_forward_clip():
	await _each(PEOPLE, WALK, _headings)


func test_half_to_one_and_a_half_times_the_clips_speed():
	await _each(PEOPLE + ["fox"], WALK, _speeds)


func test_turning_on_the_spot_takes_steps_and_ends_in_the_clips_stance():
	await _each(PEOPLE, STAND, _turns)


func test_stairs_are_taken_upright_on_their_treads():
	await _each(PEOPLE, WALK, _stairs)


func test_stairs_are_taken_upright_by_a_body_that_jumps_from_tread_to_tread():
	await _each(PEOPLE, WALK, _jerky_stairs)


func test_the_pelvis_rises_smoothly_as_the_body_steps_up_at_once():
	await _each(PEOPLE, WALK, _step_up)


func test_toes_stay_under_a_bench():
	await _each(PEOPLE, WALK, _bench)


## Calls `trial` with each rig's name, its figure and a judge that has studied the bare clip.
func _each(rigs: Array, clip: int, trial: Callable):
	for rig in rigs:
		var who := _mannequiny(clip) if rig == "mannequiny" else figure(rig, clip)
		if not who:
			return
		who.model.scale *= 0.01 if rig == "fox" else 1.0
		block(Vector3(-99, -1, -99), Vector3(99, 0, 99))
		var judge := StrideJudge.new(who, legs_of(rig))
		if clip != STAND:
			await judge.study_clip(self)
		check(SkitterRigger.rig_character(who.model) is SkitterStride, "it is rigged")
		await trial.call(rig, who, judge)
		get_children().map(func(child): child.free())


## Its own clips leave its right thigh at rest, so that foot goes through the floor. It gets ours.
func _mannequiny(clip: int) -> Figure:
	var character := third_party(RIGS.mannequiny[0])
	if not character:
		return null
	var ours := soldier()
	var dressed := StandIn.new(character, ours.get_node("Skeleton3D"))
	var who := Figure.new()
	who.model = dressed.model
	who.player = add(AnimationPlayer.new(), who.model)
	who.player.add_animation_library("", dressed.clips())
	ours.free()
	who.bones = Bones.new(add(who.model))
	who.skeleton = who.bones.skeleton
	who.player.play(RIGS.soldier[clip])
	who.player.advance(0.0)
	return who


func legs_of(rig: String) -> Array:
	return super("soldier" if rig == "mannequiny" else rig)


func _steadily(what: String, judge, velocity: Vector3):
	await judge.travel(self, velocity, 2.5)
	judge.forget()
	await judge.travel(self, velocity, 4.0)
	var figures := [what, 100.0 * judge.slides.max(), 100.0 * judge.drop, 100.0 * judge.narrowest]
	print("  %s: slide %.1f cm, drop %.1f cm, gap %.1f cm" % figures)
	above(judge.slides.size(), 3, "the steps of " + what)
	below(judge.slides.max(), 0.02, "the slide of " + what)
	below(judge.drop, 0.03, "the pelvis's drop of " + what)
	above(judge.narrowest, 0.0, "the gap between the feet of " + what)


func _headings(rig: String, who: Figure, judge):
	for heading in [45, 90, 135, 180, -135, -90, -45]:
		who.model.position = Vector3.ZERO
		var way := Vector3.BACK.rotated(Vector3.UP, deg_to_rad(heading))
		await _steadily("%s at %d°" % [rig, heading], judge, way * judge.clip_speed())


func _speeds(rig: String, who: Figure, judge):
	for share in [0.5, 1.0, 1.25, 1.6]:
		who.model.position = Vector3.ZERO
		await _steadily(
			"%s at %s×" % [rig, share], judge, Vector3.BACK * share * judge.clip_speed()
		)


func _turns(rig: String, who: Figure, _judge):
	who.player.pause()
	var legs := legs_of(rig)
	var ankles := func(): return legs.map(func(leg): return who.bones.at(leg[1]))
	await seconds(0.5)
	var stance: Array = ankles.call()
	var length: float = stance[0].distance_to(who.bones.at(legs[0][0]))
	for angle in [90.0, -180.0]:
		var skating := 0.0
		var highest := 0.0
		for frame in 180:
			var last: Array = ankles.call()
			var toes := legs.map(func(leg): return who.bones.at(leg[2]))
			who.model.rotate_y(deg_to_rad(angle) / 60.0 if frame < 60 else 0.0)
			await frames()
			for leg in 2:
				var now: Vector3 = ankles.call()[leg]
				var moved := minf(
					now.distance_to(last[leg]), who.bones.at(legs[leg][2]).distance_to(toes[leg])
				)
				highest = maxf(highest, now.y - stance[leg].y)
				skating += moved if maxf(now.y, last[leg].y) < stance[leg].y + 0.005 else 0.0
		below(skating, 0.02, "the skating of %s through %d°" % [rig, angle])
		above(highest, 0.04 * length, "the lift of " + rig)
		below(farthest(ankles.call().map(who.model.to_local), stance), 0.03, "the stance of " + rig)


## Risers of 17 cm and treads of 28, up and then down, at a pace that allows a tread a step.
func _stairs(rig: String, who: Figure, judge):
	var rise := 0.17
	var run := 0.28
	var middle := 40.0 * run
	for step in 14:
		var half := (20 - step) * run
		block(Vector3(-2, 0, middle - half), Vector3(2, (step + 1) * rise, middle + half))
	var ramp := func(z): return clampf(20.5 - absf(z - middle) / run, 0.0, 14.0) * rise
	var speed := minf(judge.clip_speed(), 0.95)
	for flight in [[23.0, 32.0], [49.0, 58.0]]:
		var until := func(tread): return (tread * run - who.model.position.z) / speed
		await judge.travel(self, Vector3.BACK * speed, until.call(flight[0]), ramp)
		judge.forget()
		await judge.travel(self, Vector3.BACK * speed, until.call(flight[1]), ramp)
		var what := "%s from tread %d" % [rig, flight[0]]
		var treads: Array = judge.prints.map(func(it): return (it[1].z + it[2].z) / 2.0 / run)
		print(
			(
				"  %s: drop %.1f cm, slide %.1f cm, %s"
				% [
					what,
					100.0 * judge.drop,
					100.0 * judge.slides.max(),
					treads.map(snappedf.bind(0.1))
				]
			)
		)
		above(treads.size(), 6, "the steps of " + what)
		for step in treads.size():
			same(floori(treads[step]), floori(treads[0]) + step, "the tread of " + what)
			same(
				floori(judge.prints[step][1].z / run),
				floori(judge.prints[step][2].z / run),
				"the toe's tread of " + what
			)
		below(judge.drop, rise, "the crouch of " + what)
		below(judge.slides.max(), 0.02, "the slide of " + what)


func _jerky_stairs(rig: String, who: Figure, judge):
	for step in 20:
		block(Vector3(-2, 0, 2.0 + 0.3 * step), Vector3(2, 0.17 * (step + 1), 20))
	var hip: String = legs_of(rig)[0][0]
	var heights := []
	var speed := minf(judge.clip_speed(), 1.0)
	var treads := func(z): return 0.17 * maxf(ceilf((z - 2.0) / 0.3), 0.0)
	var mean := func(list): return list.reduce(func(sum, it): return sum + it) / list.size()
	var over_slope := func():
		var slope: float = maxf(who.model.position.z - 1.85, 0.0) * 0.17 / 0.3
		heights.append(who.bones.at(hip).y - slope)
	who.skeleton.skeleton_updated.connect(over_slope)
	await judge.travel(self, Vector3.BACK * speed, 1.2 / speed)
	var on_floor: float = mean.call(heights)
	await judge.travel(self, Vector3.BACK * speed, 2.3 / speed, treads)
	heights.clear()
	await judge.travel(self, Vector3.BACK * speed, 3.0 / speed, treads)
	print("  %s: %.1f cm lower" % [rig, 100.0 * (on_floor - mean.call(heights))])
	below(on_floor - mean.call(heights), 0.12, "the crouch of " + rig)


func _step_up(rig: String, who: Figure, judge):
	var speed: float = judge.clip_speed()
	block(Vector3(-2, 0, 2.0 * speed), Vector3(2, 0.17, 50))
	var hip: String = legs_of(rig)[0][0]
	var heights := []
	await judge.travel(self, Vector3.BACK * speed, 1.0)
	who.skeleton.skeleton_updated.connect(func(): heights.append(who.bones.at(hip).y))
	await judge.travel(
		self, Vector3.BACK * speed, 2.5, func(z): return 0.17 * float(z > 2.0 * speed - 0.1)
	)
	for frame in heights.size() - 1:
		below(
			absf(heights[frame + 1] - heights[frame]),
			0.04,
			"the pelvis's move in a frame of " + rig
		)
	above(heights[-1] - heights[0], 0.1, "the climb of " + rig)


func _bench(rig: String, who: Figure, judge):
	var speed: float = judge.clip_speed()
	var edge: float = 2.0 * speed + 0.1 * judge.length
	block(Vector3(-2, 0.4 * judge.length, edge), Vector3(2, 0.5 * judge.length, edge + 1.0))
	await judge.travel(self, Vector3.BACK * speed, 2.0)
	who.player.play(RIGS["soldier" if rig == "mannequiny" else rig][STAND], 0.2)
	who.model.position.z = edge
	await seconds(1.5)
	for leg in legs_of(rig):
		below(who.bones.at(leg[2]).y, 0.15 * judge.length, "the toes of " + rig)
