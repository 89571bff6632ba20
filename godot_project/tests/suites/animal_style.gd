extends "../support/living_suite.gd"
## A gait has the style of its model's clips.

const MODELS := [
	"m2m_horse",
	"quat_cow",
	"quat_deer",
	"quat_husky",
	"quat_zombie",
	"ual_rigify",
	"quat_trex",
	"quat_raptor"
]
## The number of poses of a clip that a gait is compared with.
const CLIP_POSES := 60


func test_at_a_clips_own_speed_joints_are_within_ten_degrees_and_feet_do_not_slide():
	ground()
	var keys := downloads(MODELS)
	for model in keys:
		var it := beast(keys[model])
		var speeds := it.gait.get_clip_speeds()
		above(speeds.size(), 0, "the clips learnt from " + model)
		for clip in speeds:
			var what := "%s in %s" % [model, clip]
			var got := await _compare(it, await _poses_of(keys[model], clip), speeds[clip])
			print("  %s: %.1f degrees, %.2f%% slide" % [what, got.degrees, 100.0 * got.slide])
			below(got.degrees, 10.0, "the difference of " + what)
			below(got.slide, 0.01, "the slide of " + what)
		it.root.free()


func test_the_dial_blends_the_style_out_and_a_saved_scene_keeps_it():
	ground()
	for key in downloads(["quat_zombie"]).values():
		var it := beast(key)
		var clip: String = it.gait.get_clip_speeds().keys()[0]
		var speed: float = it.gait.get_clip_speeds()[clip]
		var poses := await _poses_of(key, clip)
		part(it.root, "AnimationPlayer").free()
		remove_child(it.root)
		it.root = add(packed(it.root).instantiate())
		it.gait = gait_of(it.root)
		it.bones = Bones.new(it.root)
		it.skin = null
		var differences := []
		for weight in [1.0, 0.5, 0.0]:
			part(it.root, "SkitterBody").clip_style = weight
			differences.append((await _compare(it, poses, speed)).degrees)
		below(differences[0], 10.0, "the difference with no clips left in the scene")
		check(differences[0] < differences[1] and differences[1] < differences[2], "it fades")
		above(differences[2], 1.5 * differences[0], "the difference with no style")


## The local rotation of every bone, at even times through a clip.
func _poses_of(key: Dictionary, clip: String) -> Array:
	var model := unrigged(key)
	var bones := Bones.new(model)
	var player: AnimationPlayer = part(model, "AnimationPlayer")
	player.play(clip)
	player.speed_scale = 0.0
	var poses := []
	for i in CLIP_POSES:
		player.seek(player.current_animation_length * i / CLIP_POSES, true)
		await frames()
		poses.append(_rotations(bones))
	model.free()
	return poses


## The RMS angle between each frame of a walk and the nearest of `poses`, over the joints below the
## top two. Also the median speed of the stillest skin on the ground, against the body's.
func _compare(it: Beast, poses: Array, speed: float) -> Dictionary:
	it.root.teleport(Transform3D(Basis(), Vector3.BACK * 55.0))
	it.root.drive(Vector3.FORWARD * speed, 0.0)
	await seconds(3.5)
	var skeleton := it.bones.skeleton
	var is_joint := func(bone): return skeleton.get_bone_parent(skeleton.get_bone_parent(bone)) >= 0
	var joints := (
		range(skeleton.get_bone_count())
		. filter(func(bone): return skeleton.get_bone_parent(bone) >= 0)
		. filter(is_joint)
	)
	var total := 0.0
	var slips := []
	var count := 30
	for sample in count:
		await seconds(1.0 / (count * it.gait.get_cadence()))
		var own := _rotations(it.bones)
		var squares := func(pose):
			return joints.reduce(
				func(sum, bone): return sum + own[bone].angle_to(pose[bone]) ** 2, 0.0
			)
		total += poses.map(squares).min() / joints.size()
		if it.skin:
			slips.append_array(await _slip(it, speed))
	slips.sort()
	return {
		"degrees": rad_to_deg(sqrt(total / count)),
		"slide": slips[slips.size() / 2] if slips else INF
	}


## The speed of the stillest skin on the ground over one frame, or nothing if none is there.
func _slip(it: Beast, speed: float) -> Array:
	var before := it.skin.posed()
	await frames()
	var now := it.skin.posed()
	var low := range(now.size()).filter(
		func(i): return maxf(now[i].y, before[i].y) < 0.01 * it.height
	)
	var along := func(i): return ((now[i] - before[i]) * Vector3(1, 0, 1)).length()
	return [low.map(along).min() / (speed * get_process_delta_time())] if low else []


func _rotations(bones: Bones) -> Array:
	return bones.locals.map(func(local): return local.basis.get_rotation_quaternion())
