extends "../support/animal_suite.gd"
## Each model is rigged as well when it is renamed, reordered, rescaled or mirrored, when its feet
## hang from nothing, and when it has limbs to spare.

const Variants := preload("../support/model_variants.gd")
const CHANGES := ["rename", "reorder", "shrink", "grow", "mirror", "detach", "add_limbs"]


func test_our_own_models():
	await _vary(own_keys())


func test_third_party_models():
	await _vary(third_party_keys())


func _vary(keys: Dictionary):
	block(Vector3(-500, -1, -500), Vector3(500, 0, 500))
	for model in keys:
		var key: Dictionary = keys[model]
		var original := life_size(key)
		remove_child(original)
		var plain := SkitterRigger.rig_walker_with_report(original.duplicate())
		for change in CHANGES:
			var variant := Variants.new(add(original.duplicate()))
			var size: float = {"shrink": 0.1, "grow": 8.0}.get(change, 1.0)
			match change:
				"detach":
					variant.detach(_feet_of(plain.creature))
				"add_limbs":
					variant.add_limbs(plain.spine[-1], key.hip_height)
				"shrink", "grow":
					variant.model.transform = variant.model.transform.scaled(Vector3.ONE * size)
				_:
					variant.call(change)
			variant.apply()
			await _walk(variant.model, plain, key, size, "%s after %s" % [model, change])
		plain.creature.free()
		original.free()


func _feet_of(creature: Node) -> Array:
	var legs: SpiderLegIK3D = part(creature, "SpiderLegIK3D")
	var feet := range(legs.leg_count).map(func(leg): return legs.get("legs/%d/foot_bone" % leg))
	return feet.filter(func(foot): return foot != "")


func _walk(model: Node3D, plain: Dictionary, key: Dictionary, size: float, what: String):
	var skin := SkinOf.new(model)
	var found := SkitterRigger.rig_walker_with_report(model)
	if not same(found.problem, "", "the problem of " + what):
		(found.creature if found.creature else model).free()
		return
	same(found.legs.size(), plain.legs.size(), "the legs of " + what)
	same(found.build, plain.build, "the build of " + what)
	above(-found.creature.global_basis.z.z, 0.99, "the facing of " + what)
	below(absf(found.size / plain.size / size - 1.0), 0.1, "the change in the size of " + what)
	var height: float = key.hip_height * size
	found.creature.drive(Vector3.FORWARD * speed_at(0.2, height), 0.0)
	for glance in 2:
		await seconds(2.7 * sqrt(height / 9.8))
		var worst := skin.depth_and_stretch() / height
		below(worst.x, 0.05, "the deepest skin of " + what)
		below(worst.y, key.get("limits", {}).get("stretch", [0, 0.25])[1], "the stretch of " + what)
	found.creature.free()
