extends SceneTree
## Command line and report; see README.md.

const Trial := preload("trial.gd")


func _initialize() -> void:
	var options := {"key": "res://tests/paddock/own_models.json"}
	for argument in OS.get_cmdline_user_args():
		options[argument.get_slice("=", 0).trim_prefix("--")] = argument.get_slice("=", 1)
	var trial := Trial.new()
	trial.size = float(options.get("size", 1))
	trial.plays_clips = options.has("clips")
	trial.keeps_clips = options.has("keep-clips")
	trial.clip_style = float(options.get("clip-style", 1))
	root.add_child(trial)
	await process_frame
	var keys := Trial.keys_in(options.key)
	var results := {}
	for model in keys:
		var has_clips: bool = keys[model].gaits.values().any(func(clip): return clip != "")
		if options.get("only", model) == model and (has_clips or not trial.plays_clips):
			results[model] = await trial.judge(model, keys[model])
	if options.has("json"):
		FileAccess.open(options.json, FileAccess.WRITE).store_string(JSON.stringify(results))
	var sound := results.values().filter(func(result): return result.unsound.is_empty())
	var natural := sound.filter(func(result): return result.unnatural.is_empty())
	print("%d of %d sound, %d natural" % [sound.size(), results.size(), natural.size()])
	quit(0 if results and natural.size() == results.size() else 1)
