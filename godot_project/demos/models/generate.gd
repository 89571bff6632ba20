extends SceneTree
## Writes the .glb files in this folder. Run it with `cargo xtask models`.

const SpiderBotModel := preload("spider_bot_model.gd")
const BugModels := preload("bug_models.gd")


func _initialize() -> void:
	var errors: Array[Error] = [
		SpiderBotModel.new().build().save("SpiderBot", "res://demos/models/spider_bot.glb"),
		BugModels.new().hexapod().save("Hexapod", "res://demos/models/hexapod.glb"),
		BugModels.new().octopod().save("Octopod", "res://demos/models/octopod.glb"),
	]
	quit(errors.size() - errors.count(OK))
