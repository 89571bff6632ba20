extends "../support/menagerie_suite.gd"
## What a user can see of a model and say in the options rigs it rightly, with no clips to help.

## Where a key allows several builds, the first of these is stated.
const BUILDS := ["flying", "swimming", "long", "sprawling", "upright"]


func test_its_build_its_number_of_legs_and_its_facing():
	var trial := menagerie(false)
	var keys := menagerie_keys()
	for model in keys:
		var key: Dictionary = keys[model]
		var loaded: Node3D = trial.load_model(key, self).model
		var options := {
			"build": BUILDS.filter(func(it): return it in key.build.split("|"))[0],
			"forward": loaded.global_basis.inverse() * Menagerie.facing(key),
		}
		loaded.free()
		if key.legs > 0:
			options.legs = key.legs
		var stated := key.merged({"build": options.build}, true)
		check_sound(model, await trial.judge(stated, options))


func test_any_bone_of_each_leg_names_it():
	var trial := menagerie(false)
	var keys := menagerie_keys()
	for model in keys.keys().filter(func(it): return keys[it].legs > 0):
		var found := SkitterRigger.rig_walker_with_report(trial.load_model(keys[model], self).model)
		var solver: SpiderLegIK3D = part(found.creature, "SpiderLegIK3D")
		var tips := range(solver.leg_count).map(
			func(leg): return solver.get("legs/%d/tip_bone" % leg)
		)
		found.creature.free()
		for bones in [Array(found.legs), tips]:
			var scene: Node3D = trial.load_model(keys[model], self).model
			var report := SkitterRigger.rig_walker_with_report(scene, {"leg_bones": bones})
			same(report.get("legs"), found.legs, "the legs of %s, from %s" % [model, bones])
			same(report.problem, "", "the problem of " + model)
			(report.creature if report.creature else scene).free()
