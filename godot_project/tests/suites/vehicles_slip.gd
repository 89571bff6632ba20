extends "../support/vehicle_suite.gd"
# run with: godot_physics
# run with: jolt

const Hills := preload("res://demos/tank/hills.gd")
## The throttle and the two brakes.
const MOVES := {
	"forward": [0.5, 0, 0],
	"reverse": [-0.8, 0, 0],
	"braked turn": [1, 1, 0],
	"wide turn": [0.5, 0, 0.4],
	"in place": [0, 0, 1]
}


func test_on_level_ground():
	await _judge_moves(0.0)


func test_on_a_slope():
	await _judge_moves(20.0)


func test_on_the_demos_hills():
	add(Hills.new())
	var gap := func(point: Vector3):
		var ray := PhysicsRayQueryParameters3D.create(
			point + Vector3.UP, point + Vector3.DOWN * 9.0, 1
		)
		var hit := get_world_3d().direct_space_state.intersect_ray(ray)
		return (point - hit.position).dot(hit.normal) if hit else INF
	for kind in KINDS:
		var tank := spawn(kind, Transform3D(Basis(), Vector3(28, Hills.height(28, 15) + 0.5, 15)))
		await seconds(1.5)
		for move in [[0.45, 0, 0], [0.45, 0.3, 0], [-0.8, 0, 0]]:
			steer(tank, move[0], move[1], move[2])
			var judge := TreadJudge.new(tank, gap)
			await seconds(5.0, judge.look)
			print(
				(
					"%s on hills, %s: slip %.3f%%, sunk %.1f mm"
					% [kind, move, judge.slip() * 100.0, judge.sunk * 1000.0]
				)
			)
			below(judge.slip(), 0.01, "%s's slip at %s" % [kind, move])
			below(judge.sunk, 0.03, "%s's depth in the ground" % kind)
		tank.free()


func test_the_judge_notices_a_tread_that_runs_two_percent_slow():
	var plane := slope(0.0)
	var tank := spawn()
	for side in ["Left", "Right"]:
		tank.get_node("Track" + side).scroll_length = 0.1735
	await frames(3)
	var judge := TreadJudge.new(tank, plane.distance_to)
	tank.throttle = 0.5
	await seconds(2.0, judge.look)
	check(judge.slip() > 0.012 and judge.slip() < 0.03, "the slip: %f" % judge.slip())


func _judge_moves(pitch: float):
	var plane := slope(pitch)
	for kind in KINDS:
		var tank := spawn(kind)
		tank.turn_in_place = true
		var worst := 0.0
		for move in MOVES:
			steer(tank, 0.0)
			tank.teleport(Transform3D(Basis(Vector3.RIGHT, deg_to_rad(pitch)), Vector3.ZERO))
			await frames(3)
			steer(tank, MOVES[move][0], MOVES[move][1], MOVES[move][2])
			var judge := TreadJudge.new(tank, plane.distance_to)
			await seconds(2.5, judge.look)
			below(judge.slip(), 0.01, "%s's slip in %s" % [kind, move])
			below(judge.sunk, 0.005, "%s's depth in the ground" % kind)
			worst = maxf(worst, judge.slip())
		print("%s at %d°: worst slip %.3f%%" % [kind, pitch, worst * 100.0])
		tank.free()
