extends "../support/shooter_suite.gd"
## Two minutes of seeded random play over stairs and slopes, by each hero.
## It does not pass yet, so it is not among the suites. docs/measurements.md says how to run it.
##
## With a folder of Mixamo's files in SKITTER_MIXAMO, each hero plays with those too.

const StepJudge := preload("../support/step_judge.gd")
## A hero who is farther than this from the hill's middle turns back, in metres.
const RANGE := 5.0
const MIDDLE := Vector3(0, 0, -3.9)


func test_with_their_own_clips_or_none():
	await _play({})


func test_with_mixamos_clips():
	var folder := OS.get_environment("SKITTER_MIXAMO")
	if folder:
		await _play({"clips": folder})
	else:
		check(true, "Mixamo's files cannot be redistributed")


func _play(options: Dictionary):
	_build_hill()
	var players := []
	for rig in HEROES:
		var hero := shooter(rig, options)
		if hero:
			players.append(_player(rig, hero, players.size()))
	await seconds(0.5)
	await seconds(120.0, func(): players.map(_tick).is_empty())
	for player in players:
		var judge: StepJudge = player.judge
		print("  %s: %s" % [player.rig, judge.summary()])
		below(judge.worst_slide(), 0.03, "the slide of a step of " + player.rig)
		above(judge.nearest_legs, 0.03, "the gap between the legs of " + player.rig)
		below(judge.joint_jump, StepJudge.MAX_JOINT_JUMP, "the jump of a joint of " + player.rig)
		above(judge.slides.size(), 150, "the steps of " + player.rig)
		above(player.highest, 1.3, "how high %s got" % player.rig)


func _player(rig: String, hero: SkitterShooter, index: int) -> Dictionary:
	# They pass through each other.
	hero.collision_layer = 2
	var legs := leg_bones(rig).map(func(leg): return [leg[0], leg[2], leg[3]])
	var judge := StepJudge.new(Bones.new(hero), hero, legs)
	hero.teleport(Transform3D(Basis(), Vector3(index, 0, 1)))
	var random := RandomNumberGenerator.new()
	random.seed = index
	return {"rig": rig, "hero": hero, "judge": judge, "random": random, "wait": 0.0, "highest": 0.0}


## Stairs to the north and the south, and slopes to the east and the west.
func _build_hill():
	ground()
	staircase(0.0, 0.17, 0.3, 8)
	var slopes := ConvexPolygonShape3D.new()
	slopes.margin = 0.001
	var corners := PackedVector3Array()
	for side in [Vector3(1, 1, 1), Vector3(1, 1, -1), Vector3(-1, 1, 1), Vector3(-1, 1, -1)]:
		corners.append(MIDDLE + Vector3(2.0, 1.36, 1.5) * side)
		corners.append(MIDDLE + Vector3(4.6, 0.0, 3.7) * side)
	slopes.points = corners
	solid(slopes)


func _tick(player: Dictionary):
	var hero: SkitterShooter = player.hero
	var random: RandomNumberGenerator = player.random
	player.judge.look()
	player.highest = maxf(player.highest, hero.position.y)
	player.wait -= get_process_delta_time()
	if player.wait > 0.0:
		return
	player.wait = random.randf_range(0.2, 1.6)
	var direction := Vector3.BACK.rotated(Vector3.UP, random.randf() * TAU)
	if hero.position.distance_to(MIDDLE) > RANGE:
		direction = (MIDDLE - hero.position).normalized()
	hero.move(direction if random.randf() < 0.8 else Vector3.ZERO)
	hero.running = random.randf() < 0.35
	hero.crouching = random.randf() < 0.12
	var choice := random.randf()
	if choice < 0.3:
		hero.relax()
	elif choice < 0.65:
		hero.aim_at(Vector3(30, random.randf_range(-8, 12), 0).rotated(Vector3.UP, choice * 100.0))
	if random.randf() < 0.08:
		hero.jump()
