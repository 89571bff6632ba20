extends RefCounted
## Judges a person's legs from the drawn bones and the real ground alone, whatever is playing.

## A foot touches the ground within this share of a leg's length of it.
const TOUCHING := 0.015
## Degrees. A joint jumps if its turn in one frame differs by more than this from that in the last.
## Our people's bare clips come to 28 at their own rate, and to more at a faster one.
const MAX_JOINT_JUMP := 45.0

## The length of a leg, in metres.
var length := 0.0
## In metres, how far the foot went over the ground in each step while it touched that.
var slides := []
## The least distance from a shin to the other leg, and the most between the feet.
var nearest_legs := INF
var widest := 0.0
## The deepest that an ankle or a toe has been under its height over the ground.
var sink := 0.0
## In degrees: the most that a hip, knee or ankle has jumped, and a thigh has turned in a frame.
var joint_jump := 0.0
var thigh_turn := 0.0
## How many times a joint has jumped by more than the most that it should.
var jump_count := 0
## Frames: all of them, and those in which a foot touched the ground.
var frames := 0
var frames_down := 0

var _bones
var _model: Node3D
var _legs: Array[Leg] = []


class Leg:
	## Hip, knee and ankle.
	var joints: Array
	## The ankle, and the toe if there is one, with their heights at rest and their last places.
	var points: Array
	var heights: Array
	var last_points := []
	var last_rotations := []
	var last_turns := []
	var was_touching := false
	## Negative while the foot is in the air.
	var slide := -1.0


## Each of `legs` has the names of a hip, an ankle and a toe.
func _init(bones, model: Node3D, legs: Array):
	_bones = bones
	_model = model
	var skeleton: Skeleton3D = bones.skeleton
	var at_rest := func(bone): return skeleton.to_global(skeleton.get_bone_global_rest(bone).origin)
	for names in legs:
		var found: Array = names.map(skeleton.find_bone)
		var leg := Leg.new()
		leg.joints = [found[0], skeleton.get_bone_parent(found[1]), found[1]]
		leg.points = found.slice(1).filter(func(bone): return bone >= 0)
		leg.heights = leg.points.map(func(bone): return at_rest.call(bone).y - model.position.y)
		var rest: Array = leg.joints.map(at_rest)
		length = rest[0].distance_to(rest[1]) + rest[1].distance_to(rest[2])
		_legs.append(leg)


## The median speed of the first foot while it is lowest, in the bare clip.
func speed_of(player: AnimationPlayer, clip: String) -> float:
	var skeleton: Skeleton3D = _bones.skeleton
	var track := []
	player.play(clip)
	for _sample in ceili(player.current_animation_length * 120.0):
		player.advance(1.0 / 120.0)
		track.append(skeleton.to_global(skeleton.get_bone_global_pose(_legs[0].points[-1]).origin))
	var lowest: float = track.map(func(point): return point.y).min()
	var speeds := []
	for sample in range(1, track.size()):
		if track[sample].y < lowest + TOUCHING * length:
			speeds.append(track[sample].distance_to(track[sample - 1]) * 120.0)
	speeds.sort()
	return speeds[speeds.size() >> 1]


func forget():
	slides.clear()
	nearest_legs = INF
	widest = 0.0
	sink = 0.0
	joint_jump = 0.0
	thigh_turn = 0.0
	jump_count = 0
	frames = 0
	frames_down = 0
	for leg in _legs:
		leg.slide = minf(leg.slide, 0.0)


func worst_slide() -> float:
	return (slides + _legs.map(func(leg): return maxf(leg.slide, 0.0))).max()


func hips() -> Vector3:
	return (_bones.at(_legs[0].joints[0]) + _bones.at(_legs[1].joints[0])) / 2.0


func ankles() -> Array:
	return _legs.map(func(leg): return _bones.at(leg.joints[2]))


func summary() -> String:
	var text := "%d steps, down %.0f%%, slide %.1f cm, sink %.1f cm, legs %.1f cm apart, jump %.0f°"
	var down := 100.0 * frames_down / maxi(frames, 1)
	var lengths := [worst_slide(), sink, nearest_legs].map(func(metres): return 100.0 * metres)
	return text % ([slides.size(), down] + lengths + [joint_jump])


## Call after each frame.
func look():
	var places := []
	for leg in _legs:
		places.append(leg.joints.map(_bones.at))
		_look_at_foot(leg)
		_look_at_joints(leg)
	frames += 1
	frames_down += int(_legs[0].was_touching or _legs[1].was_touching)
	widest = maxf(widest, places[0][2].distance_to(places[1][2]))
	for pair in [Vector2i(1, 1), Vector2i(0, 1), Vector2i(1, 0)]:
		var ends := Geometry3D.get_closest_points_between_segments(
			places[0][pair.x], places[0][pair.x + 1], places[1][pair.y], places[1][pair.y + 1]
		)
		nearest_legs = minf(nearest_legs, ends[0].distance_to(ends[1]))


func _look_at_foot(leg: Leg):
	var points := leg.points.map(_bones.at)
	var gap := INF
	var moved := INF
	for index in points.size():
		gap = minf(gap, _height_over_ground(points[index]) - leg.heights[index])
		if leg.last_points:
			moved = minf(moved, (points[index] - leg.last_points[index]).slide(Vector3.UP).length())
	sink = maxf(sink, -gap)
	var is_touching := gap < TOUCHING * length
	if is_touching:
		leg.slide = maxf(leg.slide, 0.0) + (moved if leg.was_touching else 0.0)
	elif leg.slide >= 0.0 and gap > 2.0 * TOUCHING * length:
		slides.append(leg.slide)
		leg.slide = -1.0
	leg.was_touching = is_touching
	leg.last_points = points


func _look_at_joints(leg: Leg):
	var rotations := leg.joints.map(
		func(bone): return _bones.locals[bone].basis.get_rotation_quaternion()
	)
	var turns := []
	for joint in leg.last_rotations.size():
		turns.append(rotations[joint] * leg.last_rotations[joint].inverse())
		if leg.last_turns:
			var jump := rad_to_deg(turns[joint].angle_to(leg.last_turns[joint]))
			joint_jump = maxf(joint_jump, jump)
			jump_count += int(jump > MAX_JOINT_JUMP)
	if turns:
		thigh_turn = maxf(thigh_turn, rad_to_deg(turns[0].angle_to(Quaternion.IDENTITY)))
	leg.last_rotations = rotations
	leg.last_turns = turns


## Along the ground's normal.
func _height_over_ground(point: Vector3) -> float:
	var ray := PhysicsRayQueryParameters3D.create(
		point + Vector3.UP * 0.5 * length, point + Vector3.DOWN * length, 1
	)
	var hit := _model.get_world_3d().direct_space_state.intersect_ray(ray)
	return (point - hit.position).dot(hit.normal) if hit else INF
