extends "../support/animal_suite.gd"
# run with: godot_physics
# run with: jolt
## A SkitterRig keeps a reading, and takes corrections.

const SAVED := "user://rigging_resource.tscn"


func test_it_is_saved_with_the_scene_and_shared_by_its_instances():
	var horse := animal("horse", {"build": "upright"})
	var bytes := SkitterRig.of(horse).bytes
	ResourceSaver.save(packed(horse), SAVED)
	var scene: PackedScene = ResourceLoader.load(SAVED, "", ResourceLoader.CACHE_MODE_IGNORE)
	DirAccess.remove_absolute(SAVED)
	var rig := SkitterRig.of(add(scene.instantiate()))
	same(SkitterRig.of(add(scene.instantiate())), rig, "the other instance's rig")
	check(rig.bytes == bytes, "it holds the same")
	same([rig.get_build(), rig.options], ["upright", {"build": "upright"}], "what was said")
	same([rig.get_part("Head"), rig.get_part("Pelvis")], ["head", "other"], "its parts")
	same(rig.get_part("Flipper"), "", "the part of a bone that it lacks")


func test_each_instance_of_a_model_is_read_for_what_it_is_now():
	var sizes := []
	for change in ["none", "scale", "rest"]:
		var model: Node3D = add(load("res://demos/models/horse.glb").instantiate())
		var skeleton: Skeleton3D = part(model, "Skeleton3D")
		if change == "scale":
			model.scale *= 2.0
		elif change == "rest":
			skeleton.set_bone_rest(0, skeleton.get_bone_rest(0).scaled(Vector3.ONE * 3.0))
		sizes.append(SkitterRigger.rig_walker_with_report(model).size)
	below(absf(sizes[1] / sizes[0] - 2.0), 0.001, "the error in a scaled horse's size")
	below(absf(sizes[2] / sizes[0] - 3.0), 0.01, "the error in that of one with longer bones")


func test_a_server_with_no_meshes_has_the_same_ragdoll_and_a_swarm():
	ground()
	var whole := packed(animal("horse"))
	var masses := []
	for scene in [whole, _without_meshes(whole)]:
		var horse: Node3D = add(scene.instantiate())
		SkitterRigger.rig_whole_body(horse)
		await frames(3)
		var bodies := horse.find_children("*", "PhysicalBone3D", true, false)
		masses.append(bodies.reduce(func(sum, body): return sum + body.mass, 0.0))
		horse.free()
	above(masses[0], 300.0, "a horse's mass")
	below(absf(masses[1] / masses[0] - 1.0), 0.001, "the change without meshes")

	var swarm := CrawlerSwarm3D.new()
	swarm.creature = _without_meshes(whole)
	swarm.count = 0
	add(swarm)
	await frames(2)
	var id := swarm.spawn(Transform3D())
	swarm.drive(id, Vector3.FORWARD, 0.0)
	await seconds(2.0)
	below(swarm.get_creature_transform(id).origin.z, -1.0, "the swarm's walk")


func test_a_correction_changes_the_walk_and_can_be_taken_back():
	ground()
	var bug := animal("octopod")
	var hip: String = part(bug, "SpiderLegIK3D").get("legs/0/root_bone")
	gait_of(bug).step_height = 0.123
	var report := SkitterRigger.correct(bug, {"parts": {hip: " Other"}})
	same(report.legs.size(), 6, "the legs, less that one and its twin")
	same(SkitterRig.of(bug).get_part(hip), "other", "its part")
	same(await _stepping_legs(bug), 6, "the legs that step")
	below(absf(gait_of(bug).step_height - 0.123), 0.0001, "the change in the user's own setting")
	same(SkitterRigger.correct(bug, {"parts": {hip: null}}).legs.size(), 8, "the legs again")
	same(await _stepping_legs(bug), 8, "the legs that step again")


func test_corrections_add_up():
	var horse := animal("horse")
	SkitterRigger.correct(horse, {"build": "sprawling"})
	var report := SkitterRigger.correct(horse, {"forward": Vector3.FORWARD})
	same(report.build, "sprawling", "the build that was stated first")
	var bones := Bones.new(horse)
	await frames(2)
	above(horse.to_local(bones.at("Head")).z, 0.0, "its head, toward its rear")
	report = SkitterRigger.correct(horse, {"build": null, "forward": null})
	same([report.build, SkitterRig.of(horse).options], ["upright", {}], "with both taken back")


func test_one_more_leg_leaves_the_others_and_the_stance_as_they_were():
	ground()
	var horse := animal("horse")
	var before := SkitterRigger.correct(horse)
	var place: Basis = part(horse, "Skeleton3D").global_basis
	var legs := Array(SkitterRigger.correct(horse, {"parts": {"Tail2": "leg"}}).legs)
	same(legs.size(), 5, "its legs")
	same(Array(before.legs).map(SkitterRig.of(horse).get_part).count("leg"), 4, "its old legs")
	check(part(horse, "Skeleton3D").global_basis.is_equal_approx(place), "it is not turned")
	same(
		SkitterRigger.correct(horse, {"parts": {"Tail2": null}}).legs, before.legs, "its legs again"
	)
	await frames(3)


func test_saying_what_is_true_changes_nothing_and_two_legs_are_the_hind_ones():
	var horse := animal("horse")
	var before := SkitterRigger.correct(horse)
	for truth in [{"parts": {"Head": "head", "Tail2": "tail"}}, {"legs": 4}, {"build": "upright"}]:
		same(SkitterRigger.correct(horse, truth), before, "the report after %s" % truth)
	same(SkitterRigger.correct(horse, {"legs": 2}).legs, before.legs.slice(2), "the two legs")


func test_a_corpse_is_not_corrected():
	ground()
	var horse := animal("horse")
	SkitterRigger.rig_whole_body(horse)
	part(horse, "SkitterRagdoll").go_limp()
	await seconds(0.5)
	check("limp" in SkitterRigger.correct(horse, {"build": "sprawling"}).problem, "it is refused")
	await frames(3)
	check(part(horse, "SkitterRagdoll").is_limp(), "it stays down")


func test_a_correction_that_cannot_hold_changes_nothing_and_says_why():
	var horse := animal("horse")
	var rig := SkitterRig.of(horse)
	var wrongs := {
		"Pelvis": {"parts": {"Pelvis": "leg"}},
		"Flipper": {"parts": {"Flipper": "fin"}},
		"option `parts` is": {"parts": {"Head": "nose"}},
		"option `build` is": {"build": "hopping"},
		"`carrier`": {"carrier": "character_body"},
		"`legs`": {"build": "swimming", "legs": 4},
	}
	for words in wrongs:
		var report := SkitterRigger.correct(horse, wrongs[words])
		check(words in report.problem, "the reason for %s: %s" % [wrongs[words], report.problem])
		same([report.creature, SkitterRig.of(horse)], [null, rig], "the result and the rig")


func test_a_rig_that_no_longer_fits_or_cannot_be_read_does_not_stop_the_walk():
	ground()
	var changed := animal("horse")
	part(changed, "Skeleton3D").add_bone("Saddle")
	same(await _stepping_legs(changed), 4, "the legs that step with a new bone")
	changed.free()

	var horse := animal("horse")
	var damaged := SkitterRig.of(horse).bytes.slice(0, 100)
	expect_error("Press Read Again")
	SkitterRig.of(horse).bytes = damaged
	check(SkitterRig.of(horse).bytes == damaged, "the bytes are kept")
	same(await _stepping_legs(horse), 4, "the legs that step with a damaged rig")
	same(SkitterRigger.correct(horse).legs.size(), 4, "the legs that are read again")


func _stepping_legs(creature: Node3D) -> int:
	var steps := steps_of(creature)
	creature.drive(Vector3.FORWARD, 0.0)
	await seconds(3.0)
	var legs := {}
	for step in steps:
		legs[step[1]] = true
	return legs.size()


## As the export for a dedicated server leaves a scene.
func _without_meshes(scene: PackedScene) -> PackedScene:
	var creature := scene.instantiate()
	for mesh in creature.find_children("*", "MeshInstance3D", true, false):
		mesh.mesh = mesh.mesh.create_placeholder()
	return packed(creature)
