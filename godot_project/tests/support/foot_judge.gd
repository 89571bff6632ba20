extends RefCounted
## Walks a figure up and down stairs or a ramp, and judges its feet from its bones.
##
## The bare clip on level ground says when each foot is planted, and how high its points then are.

## Planted is within this share of a leg's length of the lowest that the foot gets.
const PLANTED := 0.015

## Metres: the leg, the walk, the mean foot's whole slide, and the worst sink and hover of a planted
## foot. `jolt` is the most that the pelvis's rise changes from one frame to the next.
var length := 0.0
var walked := 0.0
var slide := 0.0
var sink := 0.0
var hover := 0.0
var jolt := 0.0

var _who
## Hip, ankle and toe.
var _legs: Array
var _speed := 0.0
var _lowest := []
var _frames_down := {}
var _planted := 0
var _samples := 0


func _init(who, legs: Array):
	_who = who
	_legs = legs


func study_clip(suite):
	var bone: int = _who.skeleton.find_bone(_legs[0][1])
	await suite.frames()
	while bone != _who.skeleton.find_bone(_legs[0][0]):
		var above: int = _who.skeleton.get_bone_parent(bone)
		length += _who.bones.at(bone).distance_to(_who.bones.at(above))
		bone = above
	var track := []
	for _frame in ceili(_who.player.current_animation_length * 60.0) + 1:
		await suite.frames()
		track.append(_clip_points())
	for leg in _legs.size():
		_lowest.append([0, 1].map(func(i): return track.map(func(at): return at[leg][i].y).min()))
	var speeds := []
	for frame in range(1, track.size()):
		for leg in _legs.size():
			if _is_planted(leg, track[frame - 1][leg], track[frame][leg]):
				speeds.append((track[frame - 1][leg][1].z - track[frame][leg][1].z) * 60.0)
	speeds.sort()
	_speed = speeds[speeds.size() >> 1]


## A hill along +Z. Returns its height, given z.
func build(suite, terrain: String) -> Callable:
	var run := 0.36 * length
	var rise := run * tan(deg_to_rad(30))
	var middle := 18.0 * run
	suite.ground()
	if terrain == "stairs":
		for step in 12:
			var half := (15 - step) * run
			suite.block(Vector3(-2, 0, middle - half), Vector3(2, (step + 1) * rise, middle + half))
		return func(z): return clampf(ceilf(15.0 - absf(z - middle) / run), 0.0, 12.0) * rise
	var hill := ConvexPolygonShape3D.new()
	hill.margin = 0.001
	var corners := PackedVector3Array()
	for x in [-2, 2]:
		for at in [Vector2(-15, 0), Vector2(-3, 12), Vector2(3, 12), Vector2(15, 0)]:
			corners.append(Vector3(x, at.y * rise, middle + at.x * run))
	hill.points = corners
	suite.solid(hill)
	return func(z): return clampf(15.0 - absf(z - middle) / run, 0.0, 12.0) * rise


## Goes 7% faster than the clip, as a game will, so that feet which are not held slide.
func walk(suite, height: Callable):
	var last := []
	var hips := []
	var model: Node3D = _who.model
	while model.position.z < 13.0 * length:
		model.position.z += _speed * 1.07 / 60.0
		model.position.y = 0.0
		for sample in 36:
			model.position.y += (
				height.call(model.position.z + (sample - 17.5) * 0.02 * length) / 36.0
			)
		await suite.frames()
		var now := [_clip_points(), _legs.map(func(leg): return leg.slice(1).map(_who.bones.at))]
		hips.append(_who.bones.at(_legs[0][0]).y)
		if hips.size() > 10:
			walked += _speed * 1.07 / 60.0
			jolt = maxf(jolt, absf(hips[-1] - 2.0 * hips[-2] + hips[-3]))
			for leg in _legs.size():
				_judge(leg, last, now, height)
		last = now


func planted_share() -> float:
	return float(_planted) / _samples


func summary() -> String:
	var shares := [slide / walked, sink / length, hover / length, jolt / length, planted_share()]
	var text := "slide %.2f%%, sink %.2f%%, hover %.2f%%, jolt %.2f%%, planted %.0f%%"
	return text % shares.map(func(share): return share * 100.0)


## `last` and `now` hold the clip's points and the final ones.
func _judge(leg: int, last: Array, now: Array, height: Callable):
	_samples += 1
	_frames_down[leg] = _frames_down.get(leg, 0) + 1
	if not _is_planted(leg, last[0][leg], now[0][leg]):
		_frames_down[leg] = 0
		return
	_planted += 1
	var moves := []
	var gaps := []
	for i in 2:
		var point: Vector3 = now[1][leg][i]
		moves.append((point - last[1][leg][i]).slide(Vector3.UP).length())
		gaps.append(point.y - height.call(point.z) - _lowest[leg][i])
	slide += moves.min() / _legs.size()
	sink = maxf(sink, -gaps.min())
	# Heel or tip may rest on a higher stair, and a foot just over an edge needs time to come down.
	var span: Vector3 = now[1][leg][1] - now[1][leg][0]
	for i in 2:
		var end: Vector3 = now[1][leg][i] + span * (i - 0.5)
		gaps.append(now[1][leg][i].y - height.call(end.z) - _lowest[leg][i])
	if _frames_down[leg] > 3:
		hover = maxf(hover, gaps.min() - (1.0 / cos(deg_to_rad(30)) - 1.0) * _lowest[leg][0])


## Low in both frames, and going backward under the body.
func _is_planted(leg: int, before: Array, now: Array) -> bool:
	var is_low := func(at):
		return minf(at[0].y - _lowest[leg][0], at[1].y - _lowest[leg][1]) < PLANTED * length
	return is_low.call(before) and is_low.call(now) and before[1].z - now[1].z > 0.5 * _speed / 60.0


## Between updates the skeleton holds the bare clip. These are against the model's origin.
func _clip_points() -> Array:
	var skeleton: Skeleton3D = _who.skeleton
	var point := func(bone):
		var pose := skeleton.get_bone_global_pose(skeleton.find_bone(bone))
		return skeleton.to_global(pose.origin) - _who.model.position
	return _legs.map(func(leg): return leg.slice(1).map(point))
