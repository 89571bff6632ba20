extends "foot_judge.gd"
## Moves a figure in any way, and judges each step from its bones.

## Metres: each step's slide, the least gap between the ankles across the hips, and the most that
## the pelvis has been under the clip's.
var slides := []
var narrowest := INF
var drop := 0.0
## For each step: the leg, and where ankle and toe were at its flattest.
var prints := []

var _open := {}
## Where the clip was in the last frame, and the seconds of it that have played since.
var _clip_time := 0.0
var _played := 0.0


func clip_speed() -> float:
	return _speed


## Moves the model at `velocity` in each physics tick. With a `height`, given z, it follows that.
func travel(suite, velocity: Vector3, duration: float, height := Callable()):
	var model: Node3D = _who.model
	var move := func():
		model.position += velocity / Engine.physics_ticks_per_second
		if height:
			model.position.y = height.call(model.position.z)
	suite.get_tree().physics_frame.connect(move)
	var last := [[]]
	await suite.seconds(duration, func(): _look(last))
	suite.get_tree().physics_frame.disconnect(move)


func forget():
	slides.clear()
	prints.clear()
	_open.clear()
	narrowest = INF
	drop = 0.0


func _look(last: Array):
	var half: float = _who.player.current_animation_length / 2.0
	_played = wrapf(_who.player.current_animation_position - _clip_time, -half, half)
	_clip_time = _who.player.current_animation_position
	var now := [_clip_points(), _legs.map(func(leg): return leg.slice(1).map(_who.bones.at))]
	var hips := _legs.map(func(leg): return _who.bones.at(leg[0]))
	var across: Vector3 = (hips[0] - hips[1]).slide(Vector3.UP).normalized()
	narrowest = minf(narrowest, (now[1][0][0] - now[1][1][0]).dot(across))
	var skeleton: Skeleton3D = _who.skeleton
	var in_clip := skeleton.get_bone_global_pose(skeleton.find_bone(_legs[0][0])).origin
	drop = maxf(drop, skeleton.to_global(in_clip).y - hips[0].y)
	for leg in _legs.size() if last[0] else 0:
		if _is_down(leg, last[0][0][leg], now[0][leg]):
			var moves := [0, 1].map(func(i): return now[1][leg][i] - last[0][1][leg][i])
			var step: Dictionary = _open.get_or_add(leg, {"slide": 0.0, "heel": INF})
			step.slide += moves.map(func(it): return it.slide(Vector3.UP).length()).min()
			if absf(now[0][leg][0].y - _lowest[leg][0]) <= step.heel:
				step.heel = absf(now[0][leg][0].y - _lowest[leg][0])
				step.at = now[1][leg]
		elif _open.has(leg) and _lift(leg, now[0][leg]) > 2.0 * PLANTED * length:
			slides.append(_open[leg].slide)
			prints.append([leg] + _open[leg].at)
			_open.erase(leg)
	last[0] = now


## Low in both frames, and going against the clip's travel.
func _is_down(leg: int, before: Array, now: Array) -> bool:
	var speed: float = (before[1].z - now[1].z) / _played
	return maxf(_lift(leg, before), _lift(leg, now)) < PLANTED * length and speed > 0.5 * _speed


func _lift(leg: int, points: Array) -> float:
	return minf(points[0].y - _lowest[leg][0], points[1].y - _lowest[leg][1])
