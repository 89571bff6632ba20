extends "../support/humanoid_suite.gd"
# run with: godot_physics
# run with: jolt physics_thread
## Turning, raising, lowering and levelling a weapon, and other characters in the soldier's place.

const PEOPLE := ["soldier", "soldier_cm", "ual_rigify", "mannequiny", "rogue"]


func test_the_body_turns_smoothly_and_the_aim_is_kept():
	var who := figure("soldier")
	var aim := weapon_aim(who)
	aim.turn_node = who.model.get_path()
	aim.instant_tracking = true
	var headings := [0.0]
	var watch := func():
		headings.append(who.model.rotation.y)
		below(absf(headings[-1] - headings[-2]), deg_to_rad(4.1), "the body's turn in a frame")
		below(who.miss(), 1.0, "the miss")
	await frames(2)
	await follow(who, 0.3, func(_time): return bearing(0.0, 0.0, 8.0))
	await follow(who, 2.5, func(time): return bearing(minf(90.0 * time, 100.0), 0.0, 8.0), watch)
	below(absf(rad_to_deg(headings[-1]) - 100.0), 3.0, "how far it ends from facing the target")


func test_a_target_under_the_character_is_faced_and_not_chased():
	var who := figure("soldier")
	who.target.reparent(who.model)
	weapon_aim(who).turn_node = who.model.get_path()
	var place := bearing(100.0, 0.0, 8.0)
	who.target.position = place
	await seconds(3.0)
	below(absf(rad_to_deg(who.model.rotation.y) - 100.0), 3.0, "how far it ends from facing it")
	below(who.target.global_position.distance_to(place), 0.001, "how far the target has moved")
	below(who.miss(), 0.1, "the miss")

	# One that a script or a camera holds to the side can never be faced.
	var heading := who.model.basis
	await follow(who, 1.0, func(_time): return place)
	who.target.reparent(add(Node3D.new(), who.model))
	await seconds(1.0)
	below(degrees_between(heading, who.model.basis), 1.0, "the turn after such a target")


func test_with_aiming_off_the_off_arm_stays_out_of_the_trunk():
	var trunks := {
		"ual_rigify": ["DEF-hips", "DEF-neck", "DEF-forearm.L"],
		"mannequiny": ["pelvis", "neck_01", "lowerarm.l"]
	}
	for rig in trunks:
		var who := figure(rig)
		if not who:
			return
		var aim := weapon_aim(who)
		var watch := func():
			var joints: Array = trunks[rig].map(who.bones.at)
			var pair := Geometry3D.get_closest_points_between_segments(
				joints[0], joints[1], joints[2], who.bones.at(who.hands[1])
			)
			above(pair[0].distance_to(pair[1]), 0.13, "the gap between spine and forearm of " + rig)
			above(pair[1].z - pair[0].z, 0.0, "how far ahead of the spine it is")
		for clip in [WALK, RUN]:
			who.player.get_animation(RIGS[rig][clip]).loop_mode = Animation.LOOP_LINEAR
			who.player.play(RIGS[rig][clip])
			aim.aiming = true
			await seconds(0.5)
			aim.aiming = false
			await seconds(2.5, watch)
			check_grip(who)
		who.model.free()


func test_a_sudden_turn_of_the_root_does_not_throw_the_aim():
	var who := figure("soldier")
	weapon_aim(who)
	who.target.position = bearing(66.0, 0.0, 8.0)
	await seconds(1.0)
	for turn in [66.0, 50.0, -100.0]:
		who.model.rotate_y(deg_to_rad(turn))
		await seconds(0.3, func(): below(who.miss(), 1.0, "the miss after %d°" % turn))


func test_a_moving_target_is_followed_with_no_lag():
	var who := figure("soldier", WALK)
	weapon_aim(who).instant_tracking = true
	await frames(2)
	await follow(who, 1.0, func(_time): return bearing(-60.0, 0.0, 6.0))
	var path := func(time): return bearing(90.0 * time - 60.0, 15.0 * time, 6.0)
	await follow(who, 1.3, path, func(): below(who.miss(), 0.1, "the lag"))
	await torment(who)


func test_it_is_raised_from_any_clip_held_level_and_gripped():
	for rig in PEOPLE:
		var who := _armed(rig)
		if not who:
			return
		var aim: WeaponAim = who.skeleton.get_node("WeaponAim")
		for job in [[0.0, 0.0, 0.0], [60.0, 30.0, 20.0], [-60.0, -35.0, -20.0]]:
			aim.cant = deg_to_rad(job[2])
			who.target.position = bearing(job[0], job[1], 10.0)
			await seconds(1.0)
			await seconds(1.0, _check_hold.bind(who, "%s at %s" % [rig, job], job[2]))
		get_children().map(func(child): child.free())


func test_it_is_lowered_and_raised_smoothly():
	var who := _armed("soldier")
	var aim: WeaponAim = who.skeleton.get_node("WeaponAim")
	var ahead := func(_time): return bearing(30.0, 20.0, 10.0)
	await seconds(1.0)
	aim.lowered = true
	await follow(who, 1.0, ahead, check_grip.bind(who))
	above(who.on_rifle("Muzzle").basis.z.y, 0.45, "how far it points down")
	aim.lowered = false
	await follow(who, 1.0, ahead, check_grip.bind(who))
	below(who.miss(), 0.1, "the miss")


func test_it_gives_way_to_a_wall_and_stays_out_of_the_trunk():
	block(Vector3(-5, 0, 2), Vector3(5, 3, 2.2))
	var who := _armed("soldier")
	who.skeleton.get_node("WeaponAim").wall_mask = 1
	await seconds(0.5)
	for frame in 240:
		who.model.position.z = 1.68 * sin(PI * frame / 239.0)
		await frames()
		var muzzle := who.on_rifle("Muzzle").origin
		below(muzzle.z, 2.0, "the muzzle's place")
		var trunk := ["mixamorig_Hips", "mixamorig_Neck", "mixamorig_RightHand"].map(who.bones.at)
		var pair := Geometry3D.get_closest_points_between_segments(
			trunk[0], trunk[1], trunk[2], muzzle
		)
		above(pair[0].distance_to(pair[1]), 0.12, "the gap between rifle and spine")
	below(who.miss(), 0.1, "the miss afterwards")


func test_with_nothing_set_it_is_raised_and_level_over_a_clip_that_holds_no_weapon():
	for rig in ["ual_rigify", "mannequiny"]:
		var who := figure(rig)
		if not who:
			return
		weapon_aim(who)
		who.player.get_animation(RIGS[rig][WALK]).loop_mode = Animation.LOOP_LINEAR
		who.player.play(RIGS[rig][WALK])
		await seconds(1.0)
		await seconds(2.0, _check_hold.bind(who, rig, 0.0))
		who.model.free()


func test_no_shot_starts_beyond_a_wall_and_an_enemy_is_no_wall():
	var who := figure("soldier")
	var aim := weapon_aim(who)
	var enemy = block(Vector3(-1, 0, 0.5), Vector3(1, 2, 0.6), CharacterBody3D.new())
	await seconds(0.5)
	below(who.miss(), 0.1, "the miss with an enemy at arm's length")
	enemy.free()
	block(Vector3(-5, 0, 2), Vector3(5, 3, 2.05))
	await frames(3)
	for _frame in 20:
		await get_tree().physics_frame
		who.model.position.z = 1.65
		below(aim.get_muzzle_transform().origin.z, 2.0, "the shot's start after a dash")


func test_a_new_target_is_faded_to():
	var who := figure("soldier")
	var hand := "mixamorig_LeftHand"
	var marks := [Vector3(0.55, 1.3, 0.1), Vector3(0.1, 1.65, 0.35)].map(_mark)
	var arm = modifier(who, TwoBoneIK.new(), {"tip_bone": hand, "fade_time": 0.5})
	var look = modifier(who, LookAt.new(), {"bone": "mixamorig_Head", "fade_time": 0.8})
	await frames(2)
	var from_clip := who.bones.at(hand)
	for mark in marks + [null]:
		arm.target = mark.get_path() if mark else ^""
		look.target = arm.target
		for frame in 60:
			var last := [who.bones.at(hand), who.bones.pose("mixamorig_Head").basis]
			await frames()
			below(who.bones.at(hand).distance_to(last[0]), 0.05, "the hand's move in a frame")
			below(
				degrees_between(last[1], who.bones.pose("mixamorig_Head").basis),
				5.0,
				"the head's turn"
			)
			check(frame > 20 or not arm.is_reached(), "it is not reached on the way")
		below(who.bones.at(hand).distance_to(mark.position if mark else from_clip), 0.02, "the end")


func _mark(at: Vector3) -> Node3D:
	var mark: Node3D = add(Node3D.new())
	mark.position = at
	return mark


## With a rifle that was mounted in its standing clip, and is now swung about by its walk.
func _armed(rig: String) -> Figure:
	var who := figure(rig)
	if who:
		var aim := weapon_aim(who)
		aim.raise = true
		aim.level = true
		who.player.get_animation(RIGS[rig][WALK]).loop_mode = Animation.LOOP_LINEAR
		who.player.play(RIGS[rig][WALK])
	return who


func _check_hold(who: Figure, what: String, cant: float):
	var axes := who.on_rifle("Muzzle").basis
	below(who.miss(), 0.1, "the miss of " + what)
	var roll := Vector3.UP.slide(axes.z).signed_angle_to(axes.y, axes.z)
	below(absf(rad_to_deg(roll) - cant), 2.0, "the roll of " + what)
	var gap := who.bones.at(who.hands[1]).distance_to(who.on_rifle("Foregrip").origin)
	below(gap, 0.002, "the grip of " + what)
