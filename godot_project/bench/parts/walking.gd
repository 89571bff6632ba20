extends "../part.gd"

const LegCrowd := preload("../leg_crowd.gd")
const ModelCrowd := preload("../model_crowd.gd")
const WalkerCrowd := preload("../walker_crowd.gd")


func speed() -> Dictionary:
	var legs := await compare([LegCrowd.new.bind(500, false), LegCrowd.new.bind(500, true)], 9)
	var robots := _walkers.bind(WalkerCrowd.Kind.SKITTER)
	var recipes := _walkers.bind(WalkerCrowd.Kind.RECIPE)
	var walkers := await compare([recipes.bind(500), robots.bind(500)], 9)
	var hilly := await compare(
		[
			WalkerCrowd.new.bind(500, WalkerCrowd.Kind.RECIPE, true),
			WalkerCrowd.new.bind(500, WalkerCrowd.Kind.SKITTER, true)
		],
		5
	)
	var sizes := await compare([robots.bind(100), robots.bind(1000)], 9)
	var recipe_sizes := await compare([recipes.bind(100), recipes.bind(1000)], 3)
	var models := await compare([ModelCrowd.new.bind(100), ModelCrowd.new.bind(1000)], 3)
	var far := _walkers.bind(500, WalkerCrowd.Kind.FAR)
	var unseen := _walkers.bind(500, WalkerCrowd.Kind.UNSEEN)
	var details := await compare([robots.bind(500), far, unseen], 5)
	return {
		"leg_ik_baseline_us": legs[0],
		"leg_ik_us": legs[1],
		"leg_ik_speedup": legs[0] / legs[1],
		"walker_baseline_us": walkers[0],
		"walker_us": walkers[1],
		"walker_speedup": walkers[0] / walkers[1],
		"walker_hills_baseline_us": hilly[0],
		"walker_hills_us": hilly[1],
		"walker_hills_speedup": hilly[0] / hilly[1],
		"walker_us_at_100": sizes[0],
		"walker_us_at_1000": sizes[1],
		"walker_scaling": sizes[1] / sizes[0],
		"walker_baseline_scaling": recipe_sizes[1] / recipe_sizes[0],
		"model_alone_scaling": models[1] / models[0],
		"walker_far_ratio": details[1] / details[0],
		"walker_unseen_ratio": details[2] / details[0],
	}


func memory() -> Dictionary:
	var ours := await kb_per_member(_walkers.bind(WalkerCrowd.Kind.SKITTER), 1000)
	var recipe := await kb_per_member(_walkers.bind(WalkerCrowd.Kind.RECIPE), 1000)
	return {
		"walker_memory_kb": ours,
		"walker_baseline_memory_kb": recipe,
		"walker_memory_ratio": ours / recipe
	}


func counted_crowds() -> Dictionary[String, Callable]:
	return {
		"leg_ik_baseline": LegCrowd.new.bind(50, false),
		"leg_ik": LegCrowd.new.bind(50, true),
		"walker_baseline": _walkers.bind(100, WalkerCrowd.Kind.RECIPE),
		"walker": _walkers.bind(100, WalkerCrowd.Kind.SKITTER),
	}


func drawn_crowds() -> Dictionary[String, Callable]:
	return {
		"walker_baseline": _walkers.bind(500, WalkerCrowd.Kind.RECIPE),
		"walker": _walkers.bind(500, WalkerCrowd.Kind.SKITTER),
	}


func calls() -> Dictionary:
	return {
		"walker_engine_calls": await calls_per_member(_walkers(500, WalkerCrowd.Kind.SKITTER)),
		"walker_hills_engine_calls":
		await calls_per_member(WalkerCrowd.new(500, WalkerCrowd.Kind.SKITTER, true)),
	}


func _walkers(count: int, kind: WalkerCrowd.Kind) -> Node:
	return WalkerCrowd.new(count, kind)
