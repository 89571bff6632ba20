extends Node
## One feature's benchmarks. Each measure runs in a process of its own and returns named figures.
##
## A crowd is a node with a `count` of members and a `verify()` that fails if they did no work.

const WARM_UP_FRAMES := 45
const FRAMES := 60


func speed() -> Dictionary:
	return {}


## Measured on Linux only.
func memory() -> Dictionary:
	return {}


## Runs in an export whose library counts its calls into the engine.
func calls() -> Dictionary:
	return {}


## Runs each crowd in turn, round after round. Returns each one's median over the rounds of its
## mean frame, in microseconds per member.
func compare(crowds: Array[Callable], rounds: int) -> PackedFloat64Array:
	var times: Array[PackedFloat64Array] = []
	times.resize(crowds.size())
	for _round in rounds:
		for i in crowds.size():
			var crowd: Node = crowds[i].call()
			add_child(crowd)
			await frames(WARM_UP_FRAMES)
			var start := Time.get_ticks_usec()
			await frames(FRAMES)
			times[i].append(float(Time.get_ticks_usec() - start) / FRAMES / crowd.get("count"))
			crowd.call("verify")
			crowd.queue_free()
			await frames(2)
	var medians := PackedFloat64Array()
	for samples in times:
		samples.sort()
		medians.append(samples[rounds >> 1])
	return medians


## How much the process's resident memory grows for each member, which counts the engine's share and
## Rust's. `crowd` takes a count. A small crowd goes first, to load what all members share.
func kb_per_member(crowd: Callable, count: int) -> float:
	add_child(crowd.call(20))
	await frames(FRAMES)
	var before := resident_kb()
	add_child(crowd.call(count))
	await frames(FRAMES)
	return (resident_kb() - before) / count


## The library's calls into the engine, for each member and frame.
func calls_per_member(crowd: Node) -> float:
	add_child(crowd)
	await frames(WARM_UP_FRAMES)
	var before: float = Performance.get_custom_monitor("Skitter/engine_calls")
	await frames(FRAMES)
	var made: float = Performance.get_custom_monitor("Skitter/engine_calls") - before
	crowd.call("verify")
	crowd.queue_free()
	return made / FRAMES / crowd.get("count")


## Zero where there is no /proc.
static func resident_kb() -> float:
	var status := FileAccess.open("/proc/self/status", FileAccess.READ)
	while status and not status.eof_reached():
		var line := status.get_line()
		if line.begins_with("VmRSS:"):
			return line.get_slice(":", 1).to_int()
	return 0.0


func frames(count: int) -> void:
	for _frame in count:
		await get_tree().process_frame
