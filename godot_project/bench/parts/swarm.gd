extends "../part.gd"

const SwarmCrowd := preload("../swarm_crowd.gd")
const WalkerCrowd := preload("../walker_crowd.gd")
const ROBOT := preload("res://demos/creatures/spider_bot.tscn")
const SPIDER := preload("res://demos/creatures/octopod.tscn")


func speed() -> Dictionary:
	var robots := _swarm.bind(10_000, ROBOT, 0)
	var main := await compare([WalkerCrowd.new.bind(500, WalkerCrowd.Kind.RECIPE), robots], 5)
	var threads := await compare([_swarm.bind(10_000, ROBOT, 1), _swarm.bind(10_000, ROBOT, 2)], 3)
	var legs := await compare([robots, _swarm.bind(10_000, SPIDER, 0)], 3)
	var sizes := await compare([robots, _swarm.bind(100_000, ROBOT, 0)], 3)
	return {
		"swarm_baseline_us": main[0],
		"swarm_us": main[1],
		"swarm_speedup": main[0] / main[1],
		"swarm_us_on_one_thread": threads[0],
		"swarm_speedup_on_one_thread": main[0] / threads[0],
		"swarm_us_on_two_threads": threads[1],
		"swarm_two_thread_speedup": threads[0] / threads[1],
		"swarm_eight_legs_ratio": legs[1] / legs[0],
		"swarm_us_at_100000": sizes[1],
		"swarm_scaling": sizes[1] / sizes[0],
	}


## The ground is baked before the count is taken. A headless renderer keeps one copy of the
## MultiMesh and of the texture, which stand in for those on the graphics card.
func memory() -> Dictionary:
	var crowd := SwarmCrowd.new(20, ROBOT, 0, 10_000)
	add_child(crowd)
	await frames(FRAMES)
	var before := resident_kb()
	(crowd.get_child(1) as CrawlerSwarm3D).count += 10_000
	await frames(FRAMES)
	return {"swarm_memory_kb": (resident_kb() - before) / 10_000}


func _swarm(count: int, creature: PackedScene, threads: int) -> Node:
	return SwarmCrowd.new(count, creature, threads)
