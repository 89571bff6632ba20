extends "../support/victim_suite.gd"
# run with: godot_physics
# run with: jolt
## How a living person falls, and how anyone gets up on stairs.

const RISE := 0.17
const TREAD := 0.3
const STEPS := 14


## What has been seen of one fall.
class Fall:
	## How often a foot has come down ahead of where it stood, while the hips were high.
	var steps := 0
	## How far the lower hand was under the head, as that came within reach of the floor.
	var hand_lead := 0.0
	## The nearest that a hand came to the head.
	var hand_gap := INF
	## The fastest that the head went down near the floor, in m/s.
	var head_speed := 0.0


func test_the_living_step_and_put_their_hands_out_and_the_dead_do_not():
	for kind in ["soldier", "ual_rigify", "quat_woman"]:
		var living := await _fall(kind, Vector3.BACK, true)
		var dead := await _fall(kind, Vector3.BACK, false)
		if living:
			above(living.steps, 1, "the steps of " + kind)
			below(dead.steps, 2, "how often a foot of a dead %s is flung ahead" % kind)
			above(living.hand_lead, 0.25, "how far the hands of %s lead the head" % kind)
			below(living.head_speed, 0.6 * dead.head_speed, "the head's landing of " + kind)


func test_one_who_falls_backward_or_sideways_guards_the_head():
	for way in [Vector3.FORWARD, Vector3.RIGHT]:
		var living := await _fall("soldier", way, true)
		above(living.steps, 0, "the steps along %s" % way)
		below(living.hand_gap, 0.3, "the gap between a hand and the head, along %s" % way)


func test_anyone_who_is_knocked_down_comes_to_rest_and_gets_up():
	await each(_knock_down)


func test_one_who_is_knocked_down_with_no_push_does_not_balance():
	ground()
	var who := await victim("soldier")
	who.ragdoll.knock_down()
	await seconds(1.5)
	below(who.head().y, 0.45, "his head")


func test_a_wall_ends_a_stumble_and_death_ends_the_reflexes():
	ground()
	block(Vector3(-3, 0, 0.8), Vector3(3, 3, 0.9))
	var who := await victim("soldier")
	who.ragdoll.knock_down(Vector3.BACK * 3.0)
	await seconds(2.0, func(): below(who.hips().z, 0.8, "the hips before the wall"))
	who.model.free()
	who = await victim("soldier")
	who.ragdoll.knock_down(Vector3.FORWARD * 1.5)
	await seconds(0.1)
	who.ragdoll.go_limp()
	await seconds(0.55)
	below(who.hips().y, 0.4, "the hips of a man who has died in mid-step")


func test_getting_up_on_stairs_neither_pops_nor_floats():
	await each(_get_up_on_stairs)


func test_one_who_lies_on_the_back_with_the_head_downhill_sits_up():
	var tilt := Basis(Vector3.LEFT, deg_to_rad(55.0))
	for kind in CAST:
		var slope: Node = solid(box_shape(Vector3(9, 1, 40)), Transform3D(tilt, tilt.y * -0.5))
		var who := await victim(kind)
		if who:
			who.model.transform = Transform3D(tilt * Basis(Vector3.LEFT, PI / 2.0), tilt.y * 0.25)
			await frames(3)
			who.ragdoll.go_limp()
			await seconds(0.3)
			var height := func(): return who.head().y - who.hips().y
			var lying: float = height.call()
			who.ragdoll.recover(1.5)
			var watch := func(): above(height.call(), lying - 0.1, "the head of " + kind)
			await seconds(1.5, watch)
			who.model.free()
		slope.free()


func test_a_capsule_does_not_drop_a_man_who_gets_up_on_stairs():
	ground()
	var body := capsule(Vector3.ZERO)
	var fall := func():
		body.velocity = Vector3(0, body.velocity.y - 9.8 / 60.0, 0)
		body.move_and_slide()
	body.get_child(0).shape.radius = 0.3
	var who := await victim("soldier", body)
	get_tree().physics_frame.connect(fall)
	await _get_up_on_stairs(who, body)
	get_tree().physics_frame.disconnect(fall)


## Null if the test has been skipped.
func _fall(kind: String, way: Vector3, is_alive: bool) -> Fall:
	var level: Node = ground()
	var who := await victim(kind)
	if not who:
		return null
	if is_alive:
		who.ragdoll.knock_down(way * 2.0)
	else:
		who.ragdoll.go_limp()
		who.ragdoll.hit(who.chest(), way * 2.0 * who.reaction.get_body_mass())
	var fall := Fall.new()
	var standing := who.hips().y
	var places := who.pair("foot")
	for frame in 120:
		var head := who.head()
		await frames()
		for side in 2:
			var foot: Vector3 = who.pair("foot")[side]
			var has_stepped: bool = (foot - places[side]).dot(way) > 0.3
			if has_stepped and foot.y < places[side].y + 0.07 and who.hips().y > 0.7 * standing:
				fall.steps += 1
				places[side] = Vector3(foot.x, places[side].y, foot.z) + way * 0.1
		var hands := who.pair("hand")
		fall.hand_gap = minf(fall.hand_gap, hands.map(who.head().distance_to).min())
		if head.y > 0.7 and who.head().y <= 0.7:
			fall.hand_lead = who.head().y - minf(hands[0].y, hands[1].y)
		if who.head().y < 0.3:
			fall.head_speed = maxf(fall.head_speed, (head.y - who.head().y) * 60.0)
	who.model.free()
	level.free()
	return fall


func _knock_down(who: Victim):
	var standing := who.head().y
	who.ragdoll.knock_down(Vector3(1, 0, -1))
	await seconds(5.0)
	check(who.ragdoll.is_down(), who.kind + " is down")
	below(who.head().y, 0.5 * standing, "the head of " + who.kind)
	var lying := who.bones.all()
	await seconds(0.3)
	below(farthest(lying, who.bones.all()), 0.02, "the stirring of " + who.kind)
	who.ragdoll.recover(1.0)
	await seconds(0.9, func(): check(who.ragdoll.is_down(), "it is down while it gets up"))
	await seconds(0.3)
	check(not who.ragdoll.is_down(), who.kind + " is up")
	below(absf(who.head().y - standing), 0.03, "the standing height of " + who.kind)


func _get_up_on_stairs(who: Victim, root := who.model):
	for step in STEPS:
		var depth := 3.0 if step == STEPS - 1 else TREAD
		block(Vector3(-9, 0, TREAD * step), Vector3(9, RISE * (step + 1), TREAD * step + depth))
	root.position = Vector3(0, RISE * STEPS, TREAD * STEPS + 0.15)
	await seconds(0.5)
	who.ragdoll.go_limp()
	who.reaction.hit(who.chest(), Vector3.FORWARD * 2.5 * who.reaction.get_body_mass())
	await seconds(6.0)
	below(who.hips().y, RISE * STEPS, "where %s lies" % who.kind)
	var gaps := [_gap_to_stairs(who)]
	var ends := func(): return [who.head(), who.hips()] + who.pair("hand") + who.pair("foot")
	who.ragdoll.recover(1.5)
	for frame in 100:
		var last: Array = ends.call()
		await frames()
		var limit := 0.04 if frame < 4 else 0.1
		below(farthest(last, ends.call()), limit, "the move in a frame of " + who.kind)
		if frame % 5 == 0:
			gaps.append(_gap_to_stairs(who))
	below(gaps.max(), 0.07, "how far %s floats" % who.kind)
	# A cape, or a toe in a riser, is in the stairs while it lies or stands too.
	above(gaps.min(), minf(minf(gaps[0], gaps[-1]), 0.0) - 0.13, "how far %s sinks" % who.kind)


## The least distance from the skin to the stairs. It is negative for skin that is inside them.
func _gap_to_stairs(who: Victim) -> float:
	var least := INF
	for point in who.skin.posed():
		var step := clampi(floori(point.z / TREAD) + 1, 0, STEPS)
		var side_on := Vector2(point.z, point.y)
		var distance := INF
		for near in range(maxi(step - 1, 0), mini(step + 1, STEPS) + 1):
			var nose := Vector2(TREAD * (near - 1), RISE * near)
			var tread_start := nose - Vector2(9.0 if near == 0 else 0.0, 0.0)
			var tread_end := nose + Vector2(3.0 if near == STEPS else TREAD, 0.0)
			var riser_foot := nose - Vector2(0.0, RISE if near > 0 else 0.0)
			for edge in [[tread_start, tread_end], [riser_foot, nose]]:
				var nearest := Geometry2D.get_closest_point_to_segment(side_on, edge[0], edge[1])
				distance = minf(distance, side_on.distance_to(nearest))
		least = minf(least, distance if point.y > RISE * step else -distance)
	return least
