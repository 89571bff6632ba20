extends SceneTree
## Command line and report; see README.md.

const Stage := preload("stage.gd")
const Trial := preload("trial.gd")
const CONTRACT: PackedStringArray = [
	"leg_length", "spawn", "drive", "body", "skeleton", "foot_bones"
]
const USAGE := "--adapter=SCRIPT [--model=NAME] [--only=NAME] [--seed=N] [--speed=X] [--json=FILE]"

var _options := {"adapter": "", "model": "", "only": "", "seed": "0", "speed": "1.5", "json": ""}


func _initialize() -> void:
	await process_frame
	var problem := _parse()
	if problem:
		printerr("%s\nUsage: %s" % [problem, USAGE])
		quit(2)
		return
	var speed := float(_options.speed)
	var results := {}
	var completed := 0
	await create_timer(1.0).timeout  # The first frames have uneven deltas, even with --fixed-fps.
	print(
		"stage          goal  slide%  support%  pen L  rot deg  jump L  knee L  knee%  stretch%  result"
	)
	var stages = _new_adapter().get("stages")
	for name in [_options.only] if _options.only else stages if stages else Stage.NAMES:
		await physics_frame
		var trial := Trial.new()
		trial.adapter = _new_adapter()
		trial.stage = Stage.new(name, trial.adapter.leg_length(), int(_options.seed))
		if trial.stage.moving and trial.adapter.get("needs_static_ground"):
			trial.stage.terrain.node.free()
			trial.free()
			continue
		root.add_child(trial)
		var result: Dictionary = await trial.run(speed)
		trial.queue_free()
		if result.is_empty():
			printerr("The adapter raised a script error.")
			quit(2)
			return
		results[name] = result
		completed += int(result.completed)
		_print_row(name, result)
	print("%d of %d stages completed" % [completed, results.size()])
	if _options.json:
		var document := {"speed": speed, "seed": int(_options.seed), "stages": results}
		FileAccess.open(_options.json, FileAccess.WRITE).store_string(
			JSON.stringify(document, "\t", false)
		)
	quit(0 if completed == results.size() else 1)


## Reads the arguments. Returns what is wrong with them, if anything.
func _parse() -> String:
	for argument in OS.get_cmdline_user_args():
		var pair := argument.trim_prefix("--").split("=", true, 1)
		if pair.size() != 2 or not _options.has(pair[0]):
			return "Unknown argument: " + argument
		_options[pair[0]] = pair[1]
	if _options.only and _options.only not in Stage.NAMES:
		return "Unknown stage. Stages: " + ", ".join(Stage.NAMES)
	if (
		not _options.seed.is_valid_int()
		or not _options.speed.is_valid_float()
		or float(_options.speed) <= 0.0
	):
		return "The seed must be an integer and the speed a positive number."
	if _options.json and FileAccess.open(_options.json, FileAccess.WRITE) == null:
		return "Cannot write " + _options.json
	return _check_adapter()


## Returns what is wrong with the adapter, if anything.
func _check_adapter() -> String:
	var script := (
		load(_options.adapter) as Script if ResourceLoader.exists(_options.adapter) else null
	)
	if script == null or not script.can_instantiate():
		return "Cannot load the adapter '%s'." % _options.adapter
	var adapter := _new_adapter()
	for method in CONTRACT:
		if not adapter.has_method(method):
			return "The adapter lacks %s()." % method
	if not adapter.leg_length() > 0.0:
		return "leg_length() must be positive, even before spawn()."
	return ""


func _new_adapter() -> Object:
	return load(_options.adapter).callv("new", [_options.model] if _options.model else [])


func _print_row(name: String, r: Dictionary) -> void:
	var faults := PackedStringArray()
	for kind: String in r.faults:
		faults.append("%s@%.1fs" % [kind, r.faults[kind]])
	print(
		(
			"%-14s %-4s %7.1f %9.0f %6.3f %8.1f %7.3f %7.3f %6.1f %9.3f  %s"
			% [
				name,
				"yes" if r.reached else "no",
				r.slide_pct,
				r.support_pct,
				r.penetration_l,
				r.rotation_deg,
				r.jump_l,
				r.knee_depth_l,
				r.knee_inside_pct,
				r.stretch_pct,
				" ".join(faults) if faults else "completed"
			]
		)
	)
