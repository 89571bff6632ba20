extends "../part.gd"

const SwarmCrowd := preload("../swarm_crowd.gd")
const WalkerCrowd := preload("../walker_crowd.gd")
const ROBOT := preload("res://demos/creatures/spider_bot.tscn")
const SPIDER := preload("res://demos/creatures/octopod.tscn")


func speed() -> Dictionary:
	var robots := _swarm.bind(10_000, ROBOT, 0)
	var recipe := WalkerCrowd.new.bind(500, WalkerCrowd.Kind.RECIPE)
	var one_thread := _swarm.bind(10_000, ROBOT, 1)
	var main := await compare([recipe, robots, one_thread, _watched_swarm], 5)
	var legs := await compare([robots, _swarm.bind(10_000, SPIDER, 0)], 3)
	var sizes := await compare([robots, _swarm.bind(100_000, ROBOT, 0)], 3)
	return {
		"swarm_baseline_us": main[0],
		"swarm_us_on_one_thread": main[2],
		"swarm_speedup_on_one_thread": main[0] / main[2],
		"swarm_us": main[1],
		"swarm_speedup": main[0] / main[1],
		"swarm_in_view_ratio": main[3] / main[2],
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


func counted_crowds() -> Dictionary[String, Callable]:
	return {"swarm": _swarm.bind(1000, ROBOT, 1)}


## A camera stands at the edge of the hills, and has default detail.
func _watched_swarm() -> Node:
	var crowd := _swarm(10_000, ROBOT, 1)
	var screen := SubViewport.new()
	var camera := Camera3D.new()
	screen.size = Vector2i(1920, 1080)
	camera.position = Vector3(0.0, 20.0, 220.0)
	screen.add_child(camera)
	crowd.add_child(screen)
	return crowd


func _swarm(count: int, creature: PackedScene, threads: int) -> Node:
	return SwarmCrowd.new(count, creature, threads)
