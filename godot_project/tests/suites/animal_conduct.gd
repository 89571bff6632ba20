extends "../support/living_suite.gd"
# run with: godot_physics
# run with: jolt
## What a creature does besides walking: idling, postures and its own clips.

## The head's height in each posture, as fractions of that when it stands: the least and the most.
const HEAD_HEIGHTS := {
	"horse":
	{
		"sit": [0.85, 1.3],
		"lie": [0.3, 0.7],
		"sleep": [0, 0.35],
		"graze": [0, 0.4],
		"rear": [1.25, 2]
	},
	"soldier":
	{
		"sit": [0.35, 0.6],
		"lie": [0, 0.25],
		"sleep": [0, 0.25],
		"graze": [0.3, 0.7],
		"rear": [0.9, 1.1]
	},
	"dinosaur":
	{
		"sit": [0.3, 0.75],
		"lie": [0.3, 0.75],
		"sleep": [0, 0.45],
		"graze": [0, 0.45],
		"rear": [1.05, 2]
	},
}


func test_a_standing_creature_moves_but_takes_no_step_and_no_two_are_alike():
	ground()
	var herd := [beast("horse"), beast("horse")]
	herd[1].root.teleport(Transform3D(Basis(), Vector3.RIGHT * 4.0))
	await seconds(1.0)
	var steps := steps_of(herd[0].root)
	var heads := [[], []]
	var tails := []
	var watch := func():
		tails.append(herd[0].bones.at("Tail5").x)
		for i in 2:
			heads[i].append(herd[i].root.to_local(herd[i].bones.at("Head")))
	await seconds(20.0, watch)
	same(steps.size(), 0, "its steps")
	above(Hide.bounds(heads[0]).size.x, 0.15, "how far it looks about")
	above(tails.max() - tails.min(), 0.1, "how far its tail flicks")
	above(farthest(heads[0], heads[1]), 0.1, "the difference between two")
	part(herd[0].root, "SkitterBody").fidget = 0.0
	await seconds(2.0)
	heads[0].clear()
	await seconds(10.0, watch)
	below(Hide.bounds(heads[0]).size.x, 0.03, "how far its head sways with no fidget")


func test_each_posture_is_reached_smoothly_on_a_hillside():
	var normal := hillside(12.0, 8.0)
	for model in HEAD_HEIGHTS:
		var it := beast(model)
		var head: String = own_keys()[model].head
		var reached := heard(it.root.posture_reached)
		await seconds(1.0)
		var standing := it.bones.at(head).dot(normal)
		var last := [it.bones.all()]
		var watch := func():
			below(farthest(it.bones.all(), last[0]), 0.12, "a joint's jump, on the " + model)
			last[0] = it.bones.all()
			if Engine.get_process_frames() % 10 == 0:
				below(it.depth_under(normal), 0.09 * it.size, "the %s in the ground" % model)
			return not reached.is_empty()
		for posture in HEAD_HEIGHTS[model].keys() + ["stand"]:
			it.root.set_posture(posture)
			await seconds(10.0, watch)
			same(reached.pop_back(), posture, "the posture that is reached")
			var band: Array = HEAD_HEIGHTS[model].get(posture, [0.9, 1.1])
			var height := it.bones.at(head).dot(normal) / standing
			check(height > band[0] and height < band[1], "%s %s: %f" % [model, posture, height])
			above(it.depth_under(normal), -0.03 * it.size, "the %s off the ground" % model)
		it.root.free()


func test_every_upright_download_lies_down_on_the_ground_and_gets_up():
	var keys := menagerie_keys()
	ground()
	for model in keys.keys().filter(func(it): return keys[it].build == "upright"):
		if keys[model].legs <= 0:
			continue
		var it := beast(keys[model])
		await seconds(0.3)
		var standing := it.hips()
		it.root.set_posture("sleep")
		await it.root.posture_reached
		below(it.hips(), standing, "the hips of " + model)
		below(absf(it.depth_under()), 0.06 * it.size, "the depth of " + model)
		it.go(0.2)
		await seconds(4.0)
		above(it.hips(), 0.7 * standing, "the hips of %s as it walks off" % model)
		above(it.root.position.length(), it.height, "the walk of " + model)
		it.root.free()


func test_a_grazing_mouth_is_at_the_ground_however_short_the_neck():
	var keys := downloads(["tiger_a", "m2m_horse", "quat_cow", "farm_pug", "quat_deer"])
	ground()
	for model in keys:
		var it := beast(keys[model])
		await seconds(0.3)
		it.root.set_posture("graze")
		await it.root.posture_reached
		await seconds(0.5)
		var points := Array(it.skin.posed())
		var front: float = Hide.bounds(points).position.z
		var nose := points.filter(func(point): return point.z < front + 0.25 * it.height)
		below(absf(Hide.bounds(nose).position.y), 0.08 * it.size, "the mouth of " + model)
		it.root.free()


func test_eyes_that_no_bone_moves_go_with_the_head():
	ground()
	var model := unrigged("horse")
	var skeleton: Skeleton3D = model.find_children("*", "Skeleton3D")[0]
	var head := skeleton.to_global(skeleton.get_bone_global_rest(skeleton.find_bone("Head")).origin)
	var parts := []
	for place in [head + Vector3(0.07, -0.05, 0.1), Vector3(2, 0, 0)]:
		var mesh := MeshInstance3D.new()
		mesh.mesh = BoxMesh.new()
		mesh.mesh.size = Vector3.ONE * 0.05
		model.add_child(mesh)
		mesh.owner = model
		mesh.global_position = place
		parts.append(mesh)
	var distance := head.distance_to(parts[0].global_position)
	var root: SurfaceCrawler3D = SkitterRigger.rig_walker(model)
	var bones := Bones.new(skeleton)
	root.set_posture("graze")
	await root.posture_reached
	await seconds(0.5)
	below(bones.at("Head").y, 0.5 * head.y, "the head's height")
	var now := bones.at("Head").distance_to(parts[0].global_position)
	below(absf(now - distance), 0.02, "the eye's drift from the head")
	below(parts[1].position.distance_to(Vector3(2, 0, 0)), 0.001, "the drift of what lies apart")


func test_a_posture_stops_a_walk_and_is_in_snapshots():
	ground()
	var horse := beast("horse")
	horse.go(1.0)
	await seconds(2.0)
	horse.root.set_posture("lie")
	await seconds(3.0)
	var saved := horse.root.save_state()
	await seconds(4.0)
	var lying := horse.bones.all()
	below(horse.hips(), 0.6, "its hips")
	horse.root.free()
	var other := beast("horse")
	var reached := heard(other.root.posture_reached)
	other.root.restore_state(saved)
	await seconds(4.0)
	below(farthest(other.bones.all(), lying), 0.001, "the replay's difference")
	same(reached, [&"lie"], "what it has reached")


func test_an_action_plays_on_its_parts_fades_and_ends():
	ground()
	var horse := _nodding_horse()
	var finished := heard(horse.root.action_finished)
	await seconds(0.5)
	var standing := horse.bones.at("Head").y
	check(horse.root.play_action("nod", ["tail"]), "it plays on the tail")
	await seconds(0.5)
	below(absf(horse.bones.at("Head").y - standing), 0.02, "the head's movement")
	horse.root.play_action("nod", ["neck"], 0.2, true)
	await seconds(2.0)
	below(horse.bones.at("Head").y, standing - 0.3, "the head that is held down")
	same([finished, horse.gait.get_action()], [[&"nod", &"nod"], &"nod"], "the ends")
	var saved := horse.root.save_state()
	horse.root.stop_action()
	await seconds(1.0)
	below(absf(horse.bones.at("Head").y - standing), 0.02, "the head afterwards")
	horse.root.restore_state(saved)
	horse.go(0.3)
	await seconds(2.0)
	below(horse.bones.at("Head").y, standing - 0.3, "the head that was restored, in a walk")


func test_a_whole_action_that_is_held_keeps_it_in_place():
	ground()
	var horse := _nodding_horse()
	await frames(2)
	horse.root.play_action("nod", [], 0.2, true)
	horse.go(0.3)
	await seconds(2.0)
	below(horse.root.position.length(), 0.01, "its walk while it holds")
	horse.root.stop_action()
	await seconds(2.0)
	above(horse.root.position.length(), 1.0, "its walk afterwards")


func test_it_rears_no_higher_than_a_roof():
	ground()
	var box := AABB(Vector3(-9, 2.5, -9), Vector3(18, 1, 18))
	obstacle(box)
	var horse := beast("horse")
	horse.root.set_posture("rear")
	await seconds(3.0, func(): below(horse.depth_in(box), 0.05, "its head in the roof"))


func test_a_grazing_clip_is_fitted_to_a_hill():
	var normal := hillside(15.0)
	for key in downloads(["m2m_horse"]).values():
		var horse := beast(key)
		await seconds(0.5)
		horse.root.play_action("Eating")
		await seconds(1.5, func(): below(horse.depth_under(normal), 0.05, "its skin's depth"))
		below(horse.bones.at("head_leaf").dot(normal), 0.2, "the nose's height")
		for hoof in ["front_leg_leaf_l", "back_leg_leaf_l"]:
			below(absf(horse.bones.at(hoof).dot(normal)), 0.06, "a hoof's height")


func test_a_clip_that_has_the_neck_takes_the_head_down():
	ground()
	for key in downloads(["m2m_horse"]).values():
		var horse := beast(key)
		part(horse.root, "SkitterBody").neck_influence = 0.0
		part(horse.root, "AnimationPlayer").play("Eating")
		await seconds(1.0)
		below(horse.bones.at("head").y, 0.7, "the head's height")


func test_bad_arguments_get_one_message_each():
	ground()
	var horse := _nodding_horse()
	var spider := spawn()
	await frames(2)
	expect_error('no posture "dance"')
	horse.root.set_posture("dance")
	expect_error("needs upright legs")
	spider.set_posture("lie")
	expect_error('no clip "kick"')
	check(not horse.root.play_action("kick"), "an unknown clip is refused")
	expect_error('no part "ears"')
	check(not horse.root.play_action("nod", ["ears"]), "an unknown part is refused")
	expect_error("fade_time")
	check(not horse.root.play_action("nod", [], NAN), "a bad fade is refused")
	await seconds(0.5)
	same([horse.root.get_posture(), horse.gait.get_action()], [&"stand", &""], "what it does")


## Our horse, with a clip of one second that lowers its neck.
func _nodding_horse() -> Beast:
	var horse := beast("horse")
	part(horse.root, "SkitterBody").fidget = 0.0
	var skeleton := horse.bones.skeleton
	var neck := skeleton.find_bone(horse.report.neck[0])
	var axis := (skeleton.global_basis * skeleton.get_bone_global_rest(neck).basis).inverse().x
	var rest := skeleton.get_bone_rest(neck).basis.get_rotation_quaternion()
	var clip := Animation.new()
	var track := clip.add_track(Animation.TYPE_ROTATION_3D)
	var path := "%s:%s" % [horse.model.get_path_to(skeleton), horse.report.neck[0]]
	clip.track_set_path(track, path)
	clip.rotation_track_insert_key(track, 0.0, rest * Quaternion(axis.normalized(), -0.8))
	var library := AnimationLibrary.new()
	library.add_animation("nod", clip)
	add(AnimationPlayer.new(), horse.model).add_animation_library("", library)
	return horse
