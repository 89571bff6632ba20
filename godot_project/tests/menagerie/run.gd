extends SceneTree
## Command line and report; see README.md.

const Trial := preload("trial.gd")
const Paddock := preload("../paddock/trial.gd")
const VERDICTS := ["agile", "sound", "warned", "refused", "silent"]


func _initialize() -> void:
	var options := {}
	for argument in OS.get_cmdline_user_args():
		options[argument.get_slice("=", 0).trim_prefix("--")] = argument.get_slice("=", 1)
	var trial := Trial.new()
	trial.keeps_clips = not options.has("no-clips")
	root.add_child(trial)
	await process_frame
	var keys := Paddock.keys_in(options.key)
	var results := {}
	for model: String in keys:
		if options.get("only", model) == model:
			results[model] = await trial.judge(keys[model])
			print("%-20s %s" % [model, " ".join(results[model].values().map(str))])
	if options.has("json"):
		FileAccess.open(options.json, FileAccess.WRITE).store_string(JSON.stringify(results))
	var verdicts := results.values().map(func(result): return result.verdict)
	var counts := VERDICTS.map(func(verdict): return "%d %s" % [verdicts.count(verdict), verdict])
	print("Of %d: %s" % [results.size(), ", ".join(counts)])
	quit(0 if results and verdicts.count("agile") == results.size() else 1)
