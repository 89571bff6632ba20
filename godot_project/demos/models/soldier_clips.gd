extends RefCounted
## The soldier's clips. They play on any skeleton with Mixamo's names and axes.

const Poser := preload("soldier_poser.gd")
const FPS := 30.0
## The chest stands this far side-on to the line of fire, in radians.
const SIDE_ON := -0.7

var _skeleton: Skeleton3D
var _poser: Poser


func _init(skeleton: Skeleton3D) -> void:
	_skeleton = skeleton
	_poser = Poser.new(skeleton)


func library() -> AnimationLibrary:
	var clips := AnimationLibrary.new()
	clips.add_animation("idle", _record(4.0, _idle))
	clips.add_animation("aim", _record(3.0, _aim))
	clips.add_animation("crouch", _record(3.0, _crouch))
	clips.add_animation("walk", _record(1.0, _walk))
	clips.add_animation("run", _record(0.7, _run))
	clips.add_animation("reload", _record(1.8, _reload, Animation.LOOP_NONE))
	_skeleton.reset_bone_poses()
	return clips


## `pose` is called with the share of the clip that has passed.
func _record(length: float, pose: Callable, loop := Animation.LOOP_LINEAR) -> Animation:
	var clip := Animation.new()
	clip.length = length
	clip.loop_mode = loop
	var bones := _skeleton.get_bone_count()
	for track in bones + 1:
		clip.add_track(Animation.TYPE_ROTATION_3D if track < bones else Animation.TYPE_POSITION_3D)
		clip.track_set_path(track, "Skeleton3D:" + _skeleton.get_bone_name(track % bones))
	var keys := roundi(length * FPS)
	for key in keys + 1:
		pose.call(float(key) / keys)
		for bone in bones:
			clip.rotation_track_insert_key(bone, key / FPS, _skeleton.get_bone_pose_rotation(bone))
		clip.position_track_insert_key(bones, key / FPS, _skeleton.get_bone_pose_position(0))
	clip.optimize(0.001, 0.001, 4)
	return clip


func _idle(phase: float) -> void:
	var breath := sin(TAU * phase)
	var hips := Vector3(0.012 * cos(TAU * phase), 0.975, 0)
	var head := Vector3(0.03, 0.12 * breath, 0)
	_poser.trunk(hips, Vector3(0, -0.4, 0), Vector3(0.03 + 0.012 * breath, -0.5, 0), head)
	_stand(0.0)
	_hold(_shouldered(Vector3(0.5, 0.38, 0), Vector3(0, -0.05, 0.03)))


func _aim(phase: float) -> void:
	var breath := sin(TAU * phase)
	var hips := Vector3(0.006 * cos(TAU * phase), 0.96 + 0.003 * breath, 0)
	_brace(hips, Vector3(0.05, -0.45, 0), 0.14 + 0.01 * breath)
	_stand(0.0)
	_hold(_shouldered(Vector3(0.008 * breath, 0, 0)))


func _crouch(phase: float) -> void:
	var breath := sin(TAU * phase)
	_brace(Vector3(0, 0.62 + 0.003 * breath, -0.08), Vector3(0.3, -0.45, 0), 0.36 + 0.01 * breath)
	_stand(0.75)
	_hold(_shouldered(Vector3(0.008 * breath, 0, 0)))


## Covers 1.3 m in a cycle.
func _walk(phase: float) -> void:
	var swing := TAU * phase
	var hips := Vector3(0.018 * sin(swing - 0.3), 0.94 - 0.016 * cos(2.0 * swing - 0.6), 0)
	_brace(hips, Vector3(0.06, -0.2 - 0.1 * cos(swing), 0.03 * sin(swing)), 0.16)
	_step("Left", phase, 1.3, 0.6, 0.075)
	_step("Right", phase + 0.5, 1.3, 0.6, 0.075)
	_hold(_shouldered(Vector3(0.012 * sin(2.0 * swing), 0.012 * sin(swing), 0)))


## Covers 2.3 m in a cycle.
func _run(phase: float) -> void:
	var swing := TAU * phase
	var hips := Vector3(0.012 * sin(swing), 0.925 - 0.03 * cos(2.0 * swing - 2.0), 0.03)
	_brace(hips, Vector3(0.16, -0.18 - 0.13 * cos(swing), 0.04 * sin(swing)), 0.27)
	_step("Left", phase, 2.3, 0.36, 0.24)
	_step("Right", phase + 0.5, 2.3, 0.36, 0.24)
	_hold(_shouldered(Vector3(0.035 * sin(2.0 * swing), 0.04 * sin(swing), 0)))


## The left hand goes to the magazine, down to a pouch, and back by the same way.
func _reload(phase: float) -> void:
	var lowered := smoothstep(0.0, 0.18, phase) - smoothstep(0.82, 1.0, phase)
	_brace(Vector3(0, 0.96, 0), Vector3(0.05, -0.45, 0), 0.14)
	_stand(0.0)
	var rifle := _shouldered(Vector3(-0.2, 0.3, 0.45) * lowered, Vector3(0, -0.15, 0.07) * lowered)
	var magazine := Poser.hand(Vector3(-0.06, -0.13, -0.02), Vector3(0.4, 0.2, -1), Vector3.RIGHT)
	var pouch := Poser.hand(Vector3(0.08, 0.03, 0.2), Vector3(-1, -0.5, -0.1), Vector3.FORWARD)
	var at_magazine := smoothstep(0.02, 0.2, phase) - smoothstep(0.78, 0.98, phase)
	var at_pouch := smoothstep(0.25, 0.45, phase) - smoothstep(0.52, 0.72, phase)
	var hand := rifle * Poser.support_hand().interpolate_with(magazine, at_magazine)
	_hold(rifle, hand.interpolate_with(_poser.global_pose("Spine1") * pouch, at_pouch))


func _brace(at: Vector3, hips: Vector3, lean: float) -> void:
	_poser.trunk(at, hips, Vector3(lean, SIDE_ON, 0), Vector3(0.06, -0.05, 0.2))


func _stand(rear_heel: float) -> void:
	_poser.leg("Left", Vector3(0.14, 0, 0.15), -0.12, 0.0)
	_poser.leg("Right", Vector3(-0.14, 0, -0.19), -0.7, rear_heel)


## The foot lands at phase 0, and is down for `duty` of the cycle.
func _step(side: String, phase: float, stride: float, duty: float, height: float) -> void:
	phase = fposmod(phase, 1.0)
	var front := stride * duty * 0.42
	var ground := Vector3(0.085 if side == "Left" else -0.085, 0, front - stride * phase)
	var roll := (
		-0.2 * smoothstep(0.2, 0.0, phase / duty) + 0.7 * smoothstep(0.55, 1.1, phase / duty)
	)
	if phase > duty:
		var swung := (phase - duty) / (1.0 - duty)
		ground.z += stride * smoothstep(0.0, 1.0, swung)
		ground.y = height * sin(PI * pow(swung, 0.8))
		roll = lerpf(roll, -0.2, smoothstep(0.2, 0.95, swung))
	_poser.leg(side, ground, signf(ground.x) * 0.06, roll)


## The rifle with its butt in the right shoulder, turned down, left and over from straight ahead.
func _shouldered(turn: Vector3, shift := Vector3.ZERO) -> Transform3D:
	var butt := _poser.global_pose("Spine2") * Vector3(-0.11, 0.125, 0.075) + shift
	var axes := Basis.from_euler(turn) * Basis(Vector3.UP, PI)
	return Transform3D(axes, butt - axes * Vector3(0, 0.02, 0.25))


func _hold(rifle: Transform3D, left := rifle * Poser.support_hand()) -> void:
	_poser.arm("Right", rifle * Poser.trigger_hand(), Vector3(-0.7, -1, -0.2), 1.0)
	_poser.arm("Left", left, Vector3(0.45, -1, 0), 0.7)
