extends "../support/shooter_suite.gd"
## What a game does with a shooter: it fires, plays clips, falls, and is saved.
# run with: godot_physics
# run with: jolt physics_thread

const Manual := preload("../support/manual.gd")


func test_every_hero_shoots_another_in_the_head():
	for rig in HEROES:
		ground()
		var hero := shooter(rig)
		if not hero:
			clear()
			continue
		var victim := shooter("soldier", {}, Vector3(3, 0, -6))
		var bones := Bones.new(victim)
		var taken := []
		victim.hit_taken.connect(func(hit): taken.append(hit))
		await seconds(0.3)
		same(await in_tick(hero.fire), null, "a shot at ease")
		var head := bones.at("mixamorig_Head") + Vector3.UP * 0.08
		hero.aim_at(head)
		await seconds(1.0)
		var hit = await in_tick(hero.fire)
		if check(hit != null, "%s hits" % rig):
			same([hit.victim, hit.part], [victim, SkitterHit.PART_HEAD], "what %s hits" % rig)
			below(hit.position.distance_to(head), 0.2, "where %s hits" % rig)
			same(taken, [hit], "what the victim is told")
			await seconds(0.1)
			var flinch := (bones.at("mixamorig_Head") + Vector3.UP * 0.08).distance_to(head)
			above(flinch, 0.03, "the flinch")
		clear()


func test_it_hits_an_enemy_who_is_touching_it():
	ground()
	var hero := shooter()
	var victim := shooter("soldier", {}, Vector3(0, 0, -1.5))
	hero.move(Vector3.FORWARD)
	await seconds(2.0)
	hero.move(Vector3.ZERO)
	hero.aim_at(victim.position + Vector3.UP * 1.35)
	await seconds(1.0)
	var hit = await in_tick(hero.fire)
	check(hit != null and hit.victim == victim, "the shot hits")


func test_it_cannot_fire_until_it_has_turned_to_a_target_behind_it():
	ground()
	var hero := shooter()
	hero.aim_at(Vector3(0, 1.4, -30))
	await seconds(1.0)
	check(hero.can_fire(), "it can fire ahead")
	hero.aim_at(Vector3(1, 1.4, 30))
	await seconds(0.1)
	check(not hero.can_fire(), "it cannot fire as it turns")
	await seconds(1.5)
	check(hero.can_fire(), "it can fire once it has turned")


func test_a_rider_stays_in_the_saddle_over_a_fence_and_shoots_past_the_mount():
	ground()
	block(Vector3(-9, 0, -14), Vector3(9, 0.9, -13.9))
	var horse: SurfaceCrawler3D = add(
		SkitterRigger.rig_walker(load("res://demos/models/horse.glb").instantiate())
	)
	horse.teleport(Transform3D())
	SkitterRigger.rig_whole_body(horse)
	var hero := shooter("soldier", {}, Vector3.RIGHT * 2.0)
	hero.move(Vector3.RIGHT)
	await seconds(0.3)
	SkitterRider.seat(hero, horse)
	var seated := hero.position
	horse.auto_jump = true
	horse.drive(Vector3.FORWARD * 6.0, 0.0)
	hero.aim_at(Vector3(0, 0.5, -60))
	hero.jump()
	await seconds(5.0)
	below(horse.position.z, -18.0, "the horse's place")
	below(hero.position.distance_to(seated), 0.001, "the rider's drift")
	await get_tree().physics_frame
	var from := horse.position + Vector3(3, 1.2, 0)
	var to := horse.position + Vector3(-3, 1.2, 0)
	check(SkitterHit.cast_ray(get_world_3d(), from, to, null) != null, "another's shot hits it")
	same(SkitterHit.cast_ray(get_world_3d(), from, to, hero), null, "its rider's shot")


func test_a_clip_on_the_upper_body_leaves_the_legs_walking_and_ends():
	ground()
	var hero := shooter()
	var bones := Bones.new(hero)
	var finished := []
	hero.clip_finished.connect(func(clip): finished.append(clip))
	hero.aim_at(Vector3(0, 1.4, -100))
	hero.move(Vector3.FORWARD)
	await seconds(1.0)
	var grip: Node3D = hero.find_child("Foregrip", true, false)
	var gap := func(): return bones.at("mixamorig_LeftHand").distance_to(grip.global_position)
	hero.play_clip("reload", true)
	var gaps := []
	await seconds(1.5, func(): gaps.append(gap.call()))
	check(not hero.can_fire() and finished.is_empty(), "it is still reloading")
	above(gaps.max(), 0.25, "the left hand goes to the pouch")
	below(hero.position.z, -2.8, "its walk")
	await seconds(1.0)
	check(hero.can_fire() and finished == ["reload"], "it has reloaded once: %s" % [finished])
	expect_error('it has no clip "sleep"')
	hero.play_clip("sleep")


func test_a_roll_carries_the_body_and_a_death_is_held():
	ground()
	var hero := shooter("ual_rigify")
	if not hero:
		return
	var bones := Bones.new(hero)
	await seconds(0.3)
	hero.play_clip("Roll_RM")
	var keeps_up := func():
		var hips := bones.at("DEF-hips") - hero.position
		below(hips.slide(Vector3.UP).length(), 0.4, "the hips' distance from the body")
	await seconds(2.5, keeps_up)
	below(hero.position.z, -2.0, "how far it has rolled")
	hero.move(Vector3.FORWARD)
	hero.play_clip("Death01")
	var at := hero.position
	await seconds(4.0)
	below(bones.at("DEF-head").y, 0.4, "its head")
	below(hero.position.distance_to(at), 0.01, "its movement")
	same(PhysicsServer3D.body_get_collision_layer(hero.get_rid()), 0, "its layers as it lies")
	hero.stop_clip()
	await seconds(1.0)
	above(bones.at("DEF-head").y, 1.3, "its head afterwards")
	same(PhysicsServer3D.body_get_collision_layer(hero.get_rid()), 1, "its layers afterwards")


func test_it_lies_where_it_falls_and_walks_on_when_it_is_up():
	ground()
	var hero := shooter()
	var bones := Bones.new(hero)
	hero.running = true
	hero.move(Vector3.FORWARD)
	await seconds(1.0)
	hero.get_ragdoll().go_limp()
	await seconds(3.0)
	var hips := bones.at("mixamorig_Hips")
	below(hips.y, 0.4, "its hips")
	hero.get_ragdoll().recover()
	await hero.get_ragdoll().recovered
	below((hero.position - hips).slide(Vector3.UP).length(), 0.8, "where it gets up")
	await seconds(1.0)
	below(hero.position.z, hips.z - 1.5, "its run")
	above(bones.at("mixamorig_Head").y, 1.3, "its head")


func test_it_is_saved_as_a_scene_whose_instances_are_independent():
	ground()
	for rig in ["imported", "rogue"]:
		var model: Node3D = load(SOLDIER).instantiate() if rig == "imported" else model_of(rig)
		if not model:
			continue
		var made := SkitterRigger.rig_shooter(
			model, load(RIFLE).instantiate(), {"clips": soldier_files()}
		)
		var packed := PackedScene.new()
		same(packed.pack(made), OK, "packing")
		made.free()
		ResourceSaver.save(packed, "user://hero.scn")
		packed = ResourceLoader.load("user://hero.scn", "", ResourceLoader.CACHE_MODE_IGNORE)
		DirAccess.remove_absolute("user://hero.scn")
		var heroes := [packed.instantiate(), packed.instantiate()]
		heroes[1].position.x = 3.0
		heroes.map(func(hero): add(hero))
		var bones := heroes.map(func(hero): return Bones.new(hero))
		var hip: String = leg_bones("soldier" if rig == "imported" else rig)[0][0]
		heroes[0].play_clip("crouch")
		heroes[1].play_clip("aim")
		await seconds(1.0)
		below(bones[0].at(hip).y, 0.85 * bones[1].at(hip).y, "the hips of %s" % rig)
		heroes[1].stop_clip()
		heroes[1].aim_at(Vector3(3, 0, -5))
		await seconds(1.5)
		var hit = await in_tick(heroes[1].fire)
		check(hit and hit.position.distance_to(Vector3(3, 0, -5)) < 0.1, "the shot of %s" % rig)
		heroes.map(func(hero): hero.free())


func test_a_body_of_ones_own_is_used_and_keeps_its_settings():
	ground()
	var body := SkitterShooter.new()
	body.walk_speed = 2.0
	var model: Node3D = add(soldier(), body)
	model.scale = Vector3.ONE * 0.5
	same(SkitterRigger.rig_shooter(model, null), body, "the body")
	var bones := Bones.new(add(body))
	body.move(Vector3.FORWARD)
	await seconds(1.0)
	below(absf(body.velocity.z + 2.0), 0.01, "its speed")
	below(absf(bones.at("mixamorig_Head").y - 0.75), 0.1, "its head")


func test_bad_calls_are_reported_once():
	ground()
	var hero := shooter()
	for method in ["move", "aim_at", "watch"]:
		expect_error("`%s` was given NaN" % method)
		hero.call(method, Vector3(NAN, 0, 0))
		hero.call(method, Vector3(NAN, 0, 0))
	await seconds(0.3)
	check(hero.position.is_finite(), "it is still somewhere")
	expect_error("it has no AnimationTree from the rigger")
	hero.get_node("AnimationTree").free()
	hero.find_child("SkitterStride", true, false).free()
	hero.move(Vector3.FORWARD)
	await seconds(1.0)
	below(hero.position.z, -1.0, "its walk with no tree")


func test_the_manuals_script():
	ground()
	var crate = block(Vector3(-3, 0, -9), Vector3(3, 4, -8))
	var hero := shooter()
	var camera: Camera3D = add(Camera3D.new())
	camera.position = Vector3(0.5, 1.6, 3)
	hero.set_script(Manual.scripts("shooter")[0])
	hero.set_physics_process(true)
	var ends := []
	hero.fired.connect(func(_from, to): ends.append(to))
	Input.action_press("ui_up")
	await seconds(1.0)
	Input.action_release("ui_up")
	below(hero.position.z, -1.0, "its walk")
	var click := InputEventMouseButton.new()
	click.button_index = MOUSE_BUTTON_LEFT
	for is_pressed in [true, false]:
		click.pressed = is_pressed
		Input.parse_input_event(click.duplicate())
		await seconds(0.1)
	check(
		ends.size() == 1 and absf(ends[0].z - crate.position.z - 0.5) < 0.01,
		"it shoots: %s" % [ends]
	)
	var spawner: Node3D = add(Manual.scripts("shooter")[1].new())
	var made: SkitterShooter = spawner.make_hero(load(SOLDIER), load(RIFLE), CLIPS)
	check(made.is_inside_tree() and "reload" in made.get_clip_names(), "a hero is made in code")


func soldier_files() -> Array:
	return [SOLDIER, CLIPS]
