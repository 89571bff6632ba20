extends Node
## Measures whole frames, or memory, and prints the figures as JSON. Run by `cargo xtask bench`.

const LegCrowd := preload("leg_crowd.gd")
const ModelCrowd := preload("model_crowd.gd")
const WalkerCrowd := preload("walker_crowd.gd")
const WARM_UP_FRAMES := 45
const FRAMES := 60


func _ready() -> void:
	await get_tree().create_timer(0.5).timeout
	var is_memory := "memory" in OS.get_cmdline_user_args()
	var figures: Dictionary = await _memory() if is_memory else await _speed()
	for figure: String in figures:
		figures[figure] = snappedf(figures[figure], 0.01)
	print("@figures ", JSON.stringify(figures, "", false))
	get_tree().quit()


func _speed() -> Dictionary:
	var legs := await _compare([LegCrowd.new.bind(500, false), LegCrowd.new.bind(500, true)], 9)
	var robots := _walkers.bind(WalkerCrowd.Kind.SKITTER)
	var recipes := _walkers.bind(WalkerCrowd.Kind.RECIPE)
	var walkers := await _compare([recipes.bind(500), robots.bind(500)], 9)
	var sizes := await _compare([robots.bind(100), robots.bind(1000)], 9)
	var recipe_sizes := await _compare([recipes.bind(100), recipes.bind(1000)], 3)
	var models := await _compare([ModelCrowd.new.bind(100), ModelCrowd.new.bind(1000)], 3)
	var far := _walkers.bind(500, WalkerCrowd.Kind.FAR)
	var unseen := _walkers.bind(500, WalkerCrowd.Kind.UNSEEN)
	var details := await _compare([robots.bind(500), far, unseen], 5)
	return {
		"leg_ik_baseline_us": legs[0],
		"leg_ik_us": legs[1],
		"leg_ik_speedup": legs[0] / legs[1],
		"walker_baseline_us": walkers[0],
		"walker_us": walkers[1],
		"walker_speedup": walkers[0] / walkers[1],
		"walker_us_at_100": sizes[0],
		"walker_us_at_1000": sizes[1],
		"walker_scaling": sizes[1] / sizes[0],
		"walker_baseline_scaling": recipe_sizes[1] / recipe_sizes[0],
		"model_alone_scaling": models[1] / models[0],
		"walker_far_ratio": details[1] / details[0],
		"walker_unseen_ratio": details[2] / details[0],
	}


func _walkers(count: int, kind: WalkerCrowd.Kind) -> Node:
	return WalkerCrowd.new(count, kind)


## Runs each crowd in turn, round after round. Returns each one's median over the rounds of its
## mean frame, in microseconds per member.
func _compare(crowds: Array[Callable], rounds: int) -> PackedFloat64Array:
	var times: Array[PackedFloat64Array] = []
	times.resize(crowds.size())
	for _round in rounds:
		for i in crowds.size():
			var crowd: Node = crowds[i].call()
			add_child(crowd)
			await _frames(WARM_UP_FRAMES)
			var start := Time.get_ticks_usec()
			await _frames(FRAMES)
			times[i].append(float(Time.get_ticks_usec() - start) / FRAMES / crowd.get("count"))
			crowd.call("verify")
			crowd.queue_free()
			await _frames(2)
	var medians := PackedFloat64Array()
	for samples in times:
		samples.sort()
		medians.append(samples[rounds >> 1])
	return medians


## The growth of the process's resident memory, which counts the engine's share and Rust's.
func _memory() -> Dictionary:
	if _resident_kb() == 0.0:
		return {}
	var kinds: Array[WalkerCrowd.Kind] = [WalkerCrowd.Kind.SKITTER, WalkerCrowd.Kind.RECIPE]
	var sizes := PackedFloat64Array()
	for kind in kinds:
		add_child(WalkerCrowd.new(20, kind))
		await _frames(FRAMES)
		var before := _resident_kb()
		add_child(WalkerCrowd.new(1000, kind))
		await _frames(FRAMES)
		sizes.append((_resident_kb() - before) / 1000.0)
	return {
		"walker_memory_kb": sizes[0],
		"walker_baseline_memory_kb": sizes[1],
		"walker_memory_ratio": sizes[0] / sizes[1]
	}


## 0 on systems other than Linux.
func _resident_kb() -> float:
	var status := FileAccess.open("/proc/self/status", FileAccess.READ)
	while status and not status.eof_reached():
		var line := status.get_line()
		if line.begins_with("VmRSS:"):
			return line.get_slice(":", 1).to_int()
	return 0.0


func _frames(count: int) -> void:
	for _frame in count:
		await get_tree().process_frame
