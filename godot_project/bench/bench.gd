extends Node
## Measures whole frames, or memory, and prints the figures as JSON. Run by `cargo xtask bench`.

const LegCrowd := preload("leg_crowd.gd")
const WalkerCrowd := preload("walker_crowd.gd")
const ROUNDS := 5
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
	var legs := await _compare([LegCrowd.new.bind(500, false), LegCrowd.new.bind(500, true)])
	var walkers := await _compare(
		[
			WalkerCrowd.new.bind(500, WalkerCrowd.Kind.RECIPE),
			WalkerCrowd.new.bind(500, WalkerCrowd.Kind.SKITTER),
			WalkerCrowd.new.bind(100, WalkerCrowd.Kind.SKITTER),
			WalkerCrowd.new.bind(1000, WalkerCrowd.Kind.SKITTER),
			WalkerCrowd.new.bind(500, WalkerCrowd.Kind.FAR),
			WalkerCrowd.new.bind(500, WalkerCrowd.Kind.UNSEEN),
			WalkerCrowd.new.bind(100, WalkerCrowd.Kind.RECIPE),
			WalkerCrowd.new.bind(1000, WalkerCrowd.Kind.RECIPE),
		]
	)
	return {
		"leg_ik_baseline_us": legs[0],
		"leg_ik_us": legs[1],
		"leg_ik_speedup": legs[0] / legs[1],
		"walker_baseline_us": walkers[0],
		"walker_us": walkers[1],
		"walker_speedup": walkers[0] / walkers[1],
		"walker_us_at_100": walkers[2],
		"walker_us_at_1000": walkers[3],
		"walker_scaling": walkers[3] / walkers[2],
		"walker_baseline_scaling": walkers[7] / walkers[6],
		"walker_far_us": walkers[4],
		"walker_unseen_us": walkers[5],
	}


## Runs each crowd in turn, round after round. Returns each one's median over the rounds of its
## mean frame, in microseconds per member.
func _compare(crowds: Array[Callable]) -> PackedFloat64Array:
	var times: Array[PackedFloat64Array] = []
	times.resize(crowds.size())
	for _round in ROUNDS:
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
	for rounds in times:
		rounds.sort()
		medians.append(rounds[ROUNDS >> 1])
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
