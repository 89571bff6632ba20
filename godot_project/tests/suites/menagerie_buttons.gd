extends "../support/menagerie_suite.gd"
## Every way of rigging takes every model that it applies to.

const Picture := preload("../support/swarm_picture.gd")


func test_every_whole_body_falls_and_stays_in_one_piece():
	var trial := menagerie()
	var keys := menagerie_keys()
	ground()
	for model in keys:
		# Neither physics engine can hold a body of a few millimetres together.
		var key: Dictionary = keys[model].merged({"height": maxf(keys[model].height, 0.3)}, true)
		var loaded := trial.load_model(key, self)
		var scene: Node3D = loaded.model
		if check(SkitterRigger.rig_whole_body(scene) != null, "it takes " + model):
			scene.position.y += loaded.size
			await frames(3)
			part(scene, "SkitterRagdoll").go_limp()
			await seconds(2.5)
			var skin: PackedVector3Array = loaded.skin.posed()
			var lowest: float = Menagerie.SkinOf.bounds(skin).position.y
			below(lowest / loaded.size, 0.1, "the gap under " + model)
			below(loaded.skin.stretch(skin) / loaded.size, 0.5, "the stretch of " + model)
		scene.free()


func test_every_walker_with_clips_is_a_character_with_its_own_number_of_feet():
	var trial := menagerie()
	var keys := menagerie_keys()
	ground()
	for model in keys.keys().filter(func(it): return keys[it].build == "upright"):
		var scene: Node3D = trial.load_model(keys[model], self).model
		# A pigeon's legs are one bone each, with no knee for a grounder to bend.
		if scene.find_children("*", "AnimationPlayer", true, false) and model != "pigeon_a":
			if check(SkitterRigger.rig_character(scene) != null, "it takes " + model):
				await frames(3)
				var feet: int = part(scene, "FootGrounder").get_feet().size()
				same(feet, int(keys[model].legs), "the feet of " + model)
		scene.free()


func test_every_walker_bakes_a_walk():
	var trial := menagerie()
	var keys := menagerie_keys()
	for model in keys.keys().filter(func(it): return keys[it].legs > 0):
		var report := SkitterRigger.rig_walker_with_report(
			trial.load_model(keys[model], self).model
		)
		var clip := SkitterRigger.bake_walk(report.creature, speed_at(0.2, report.size))
		check(clip and clip.get_track_count() >= report.legs.size(), "the clip of " + model)
		report.creature.free()


func test_every_walker_keeps_its_shape_in_a_swarm_and_walks():
	var trial := menagerie()
	var keys := menagerie_keys()
	ground()
	for model in keys.keys().filter(func(it): return keys[it].legs > 0):
		var loaded := trial.load_model(keys[model], self)
		# A swarm draws the rest pose, and a file may open in another.
		part(loaded.model, "Skeleton3D").reset_bone_poses()
		var creature: Node3D = SkitterRigger.rig_walker_with_report(loaded.model).creature
		var swarm := CrawlerSwarm3D.new()
		creature.transform = Transform3D()
		await seconds(0.5)
		var alone: AABB = Menagerie.SkinOf.bounds(loaded.skin.posed())
		swarm.creature = packed(creature)
		swarm.count = 0
		add(swarm)
		await frames(2)
		var id := swarm.spawn(Transform3D())
		swarm.drive(id, Vector3.ZERO, 0.0)
		await seconds(0.5)
		var drawn := _drawn_bounds(swarm)
		var error := maxf(
			drawn.position.distance_to(alone.position), drawn.end.distance_to(alone.end)
		)
		below(error / loaded.size, 0.2, "the change in the bounds of " + model)
		swarm.drive(id, Vector3.FORWARD * loaded.size, 0.0)
		await seconds(1.0)
		below(swarm.get_creature_transform(id).origin.z / loaded.size, -0.1, "the walk of " + model)
		swarm.free()


func _drawn_bounds(swarm: CrawlerSwarm3D) -> AABB:
	var picture := Picture.new(swarm)
	var mesh := Picture.levels(swarm)[0].multimesh.mesh
	var points := []
	for surface in mesh.get_surface_count():
		points.append_array(picture.vertices(0, mesh.surface_get_arrays(surface)))
	return Menagerie.SkinOf.bounds(points)
