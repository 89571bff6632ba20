extends "../support/striders.gd"
# run with: godot_physics
# run with: jolt
## Two minutes of seeded random play over stairs and slopes, on a blend space and on a player.
##
## The goal is that no step slides 3 cm, no joint jumps and the legs keep 3 cm apart. That is not
## met yet, so these limits only keep it from getting worse. The rogue's legs are hardly twice as
## long as a riser is high, and its slides and jumps are printed and not judged.

const RISER := 0.17
const TREAD := 0.3
const STEPS := 8
## From the hill's middle to the edge of its top, in metres.
const TOP := 1.5
## A player who is farther than this from the middle turns back.
const RANGE := 5.0
## The most that an adult's joint may jump, in degrees.
const WORST_JUMP := 60.0


## What a player holds the stick and the camera at.
class Controls:
	var random := RandomNumberGenerator.new()
	var time_left := 0.0
	var wanted := Vector3.ZERO
	var velocity := Vector3.ZERO
	var yaw := 0.0
	var jumps := 0


func test_two_minutes_on_a_blend_space():
	await _play_at_random(true)


func test_two_minutes_on_a_player_that_cuts_between_clips():
	await _play_at_random(false)


func _play_at_random(has_tree: bool):
	_build_hill()
	var everyone := people()
	var inputs := {}
	for who in everyone:
		who.model.position = Vector3(5.0, 0.0, 5.0)
		give_body(who)
		if has_tree:
			give_tree(who, speed_line(who))
		rig_up(who)
		inputs[who] = Controls.new()
		inputs[who].random.seed = inputs.size() + 10 * int(has_tree)
	await play(everyone, 0.5, func(who): move(who, Vector3.ZERO))
	forget(everyone)
	await play(everyone, 120.0, func(who): _tick(who, inputs[who]))
	for who in everyone:
		var judge := who.judge
		var long_slides := judge.slides.filter(func(slide): return slide >= 0.03).size()
		var counts := [who.rig, judge.summary(), long_slides, judge.jump_count]
		print("  %s: %s; %d long slides, %d jumps" % counts)
		check(who.bones.is_finite(), "the pose is finite for " + who.rig)
		above(judge.nearest_legs, 0.01, "the gap between the legs of " + who.rig)
		if who.rig != "rogue":
			below(long_slides, 3, "the steps that slide 3 cm of " + who.rig)
			below(judge.joint_jump, WORST_JUMP, "the worst jump of a joint of " + who.rig)
			below(judge.jump_count, 6, "the jumps of joints of " + who.rig)
		above(who.judge.slides.size(), 150, "the steps of " + who.rig)
		above(who.judge.frames_down, 0.4 * who.judge.frames, "the frames on foot of " + who.rig)
		above(inputs[who].jumps, 2, "the jumps of " + who.rig)


## One half of it is a pyramid of stairs, and the other a pyramid of 30° slopes.
func _build_hill():
	ground()
	for step in STEPS:
		var half := TOP + (STEPS - step - 1) * TREAD
		block(Vector3(-half, 0, -half), Vector3(0, (step + 1) * RISER, half))
	var slopes := ConvexPolygonShape3D.new()
	slopes.margin = 0.001
	var corners := PackedVector3Array()
	var foot := TOP + (STEPS - 0.5) * TREAD
	var top := TOP - 0.5 * TREAD
	for side in [Vector3(1, 1, 1), Vector3(1, 1, -1), Vector3(0, 1, 1), Vector3(0, 1, -1)]:
		corners.append(Vector3(top, STEPS * RISER, top) * side)
		corners.append(Vector3(foot, 0.0, foot) * side)
	slopes.points = corners
	solid(slopes)


func _tick(who: Person, input: Controls):
	var body: CharacterBody3D = who.root
	input.time_left -= 1.0 / 60.0
	if input.time_left < 0.0:
		_choose(who, input)
	input.velocity = input.velocity.move_toward(input.wanted, 20.0 / 60.0)
	body.rotation.y = rotate_toward(body.rotation.y, input.yaw, TAU / 60.0)
	move(who, input.velocity)
	var speed := input.velocity.length()
	if who.tree:
		who.tree["parameters/blend_position"] = speed
	elif speed < 0.1:
		who.player.play(who.idle)
	else:
		who.player.play(who.run if speed > 1.6 * who.walk_speed else who.walk)


func _choose(who: Person, input: Controls):
	var random := input.random
	var body: CharacterBody3D = who.root
	input.time_left = random.randf_range(0.2, 1.6)
	var direction := Vector3.BACK.rotated(Vector3.UP, random.randf() * TAU)
	var from_middle := body.position.slide(Vector3.UP)
	if from_middle.length() > RANGE:
		direction = -from_middle.normalized()
	elif random.randf() < 0.2 and input.wanted:
		direction = -input.wanted.normalized()
	var speeds := [0.0, who.walk_speed, who.walk_speed, 1.7, minf(who.run_speed, 4.0)]
	input.wanted = direction * speeds[random.randi() % speeds.size()]
	var faces := random.randf()
	if faces < 0.5:
		input.yaw = atan2(direction.x, direction.z)
	elif faces < 0.7:
		input.yaw = random.randf() * TAU
	if random.randf() < 0.08 and body.is_on_floor():
		body.velocity.y = 4.0
		input.jumps += 1
