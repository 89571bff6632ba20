extends Node
## One feature's benchmarks. Each measure runs in a process of its own and returns named figures.
##
## A crowd is a node with a `count` of members and a `verify()` that fails if they did no work.
## It may ask for more time to warm up, in `warm_up_frames`.

const WARM_UP_FRAMES := 45
const FRAMES := 60
## The frames that are measured under Callgrind or in a software renderer, both of which are slow.
const SLOW_FRAMES := 20


func speed() -> Dictionary:
	return {}


## Measured on Linux only.
func memory() -> Dictionary:
	return {}


## Runs in an export whose library counts its calls into the engine.
func calls() -> Dictionary:
	return {}


## The crowds whose instructions are counted, by name.
func counted_crowds() -> Dictionary[String, Callable]:
	return {}


## The crowds that are timed under Forward+, by name.
func drawn_crowds() -> Dictionary[String, Callable]:
	return {}


## Runs under Callgrind, which starts a new count at each mark. Every second count is a crowd's, and
## what is returned is what to divide that by.
func instructions() -> Dictionary:
	var divisors := {}
	var crowds := counted_crowds()
	for figure in crowds:
		var crowd := await _warmed_up(crowds[figure].call())
		await _instrument("on")
		_mark()
		await frames(SLOW_FRAMES)
		_mark()
		await _instrument("off")
		divisors["%02d %s_instructions" % [divisors.size(), figure]] = (
			SLOW_FRAMES * crowd.get("count")
		)
		await _finish(crowd)
	return divisors


## Runs under Forward+. It gives the time that the main thread works for, without its waits for the
## graphics card, in microseconds for each member. A camera has the whole crowd in view.
func drawn() -> Dictionary:
	var figures := {}
	var crowds := drawn_crowds()
	var camera := Camera3D.new()
	add_child(camera)
	camera.look_at_from_position(Vector3(48.0, 90.0, 48.0), Vector3(48.0, 0.0, 24.0))
	for figure in crowds:
		RenderingServer.render_loop_enabled = false
		var crowd: Node = crowds[figure].call()
		for gait in crowd.find_children("*", "LegGaitController", true, false):
			(gait as LegGaitController).detail_error = 0.0
		await _warmed_up(crowd)
		RenderingServer.render_loop_enabled = true
		await frames(SLOW_FRAMES)
		var start := _main_thread_usec()
		await frames(SLOW_FRAMES)
		var spent := _main_thread_usec() - start
		figures["%s_forward_us" % figure] = spent / SLOW_FRAMES / crowd.get("count")
		await _finish(crowd)
	return figures


## Runs each crowd in turn, round after round. Returns each one's median over the rounds of its
## mean frame, in microseconds per member.
func compare(crowds: Array[Callable], rounds: int) -> PackedFloat64Array:
	var times: Array[PackedFloat64Array] = []
	times.resize(crowds.size())
	for _round in rounds:
		for i in crowds.size():
			var crowd := await _warmed_up(crowds[i].call())
			var start := Time.get_ticks_usec()
			await frames(FRAMES)
			times[i].append(float(Time.get_ticks_usec() - start) / FRAMES / crowd.get("count"))
			await _finish(crowd)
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
	await _warmed_up(crowd)
	var before: float = Performance.get_custom_monitor("Skitter/engine_calls")
	await frames(FRAMES)
	var made: float = Performance.get_custom_monitor("Skitter/engine_calls") - before
	var count: int = crowd.get("count")
	await _finish(crowd)
	return made / FRAMES / count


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


func _warmed_up(crowd: Node) -> Node:
	add_child(crowd)
	await frames(crowd.get("warm_up_frames") if "warm_up_frames" in crowd else WARM_UP_FRAMES)
	return crowd


func _finish(crowd: Node) -> void:
	crowd.call("verify")
	crowd.queue_free()
	await frames(2)


## Callgrind would take many minutes over the engine's start, so it counts only when it is asked to.
func _instrument(state: String) -> void:
	var arguments := ["--pid=%d" % OS.get_process_id(), "instrumentation", state]
	var request := OS.create_process("vgdb", arguments)
	while OS.is_process_running(request):
		OS.delay_msec(10)
	await frames(2)


## Callgrind is told to start a count at `chmod`, which nothing else calls.
func _mark() -> void:
	var game := OS.get_executable_path()
	FileAccess.set_unix_permissions(game, FileAccess.get_unix_permissions(game))


func _main_thread_usec() -> float:
	var line := FileAccess.open("/proc/thread-self/schedstat", FileAccess.READ).get_line()
	return line.get_slice(" ", 0).to_int() / 1000.0
