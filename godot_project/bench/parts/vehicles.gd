extends "../part.gd"

const TankCrowd := preload("../tank_crowd.gd")
## Each kind of tread, and the recipe that it is compared with.
const KINDS: Dictionary[String, Vector2i] = {
	"scroll": Vector2i(TankCrowd.Kind.SCROLL, TankCrowd.Kind.RECIPE_SCROLL),
	"links": Vector2i(TankCrowd.Kind.LINKS, TankCrowd.Kind.RECIPE_LINKS),
}


func speed() -> Dictionary:
	var figures := {}
	for tread in KINDS:
		for count: int in [100, 1000]:
			var kinds := KINDS[tread]
			var crowds: Array[Callable] = [_tanks.bind(count, kinds.x), _tanks.bind(count, kinds.y)]
			var times := await compare(crowds, 5 if count == 100 else 1)
			figures["tank_%s_us_at_%d" % [tread, count]] = times[0]
			figures["tank_%s_baseline_us_at_%d" % [tread, count]] = times[1]
			figures["tank_%s_speedup_at_%d" % [tread, count]] = times[1] / times[0]
	var parked := (await compare([_tanks.bind(1000, TankCrowd.Kind.PARKED)], 1))[0]
	figures["tank_parked_us"] = parked
	figures["tank_parked_cost"] = parked / figures["tank_links_us_at_1000"]
	return figures


func memory() -> Dictionary:
	var ours := await kb_per_member(_tanks.bind(TankCrowd.Kind.LINKS), 200)
	var recipe := await kb_per_member(_tanks.bind(TankCrowd.Kind.RECIPE_LINKS), 200)
	return {
		"tank_memory_kb": ours,
		"tank_baseline_memory_kb": recipe,
		"tank_memory_ratio": ours / recipe
	}


func _tanks(count: int, kind: TankCrowd.Kind) -> Node:
	var crowd := TankCrowd.new(count, kind)
	# Crowds that are alive together must not drive into each other.
	crowd.position.y = 10.0 * get_child_count()
	return crowd
