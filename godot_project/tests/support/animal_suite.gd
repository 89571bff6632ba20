extends "creature_suite.gd"
## Two- and four-legged models at life size: our own, and those in SKITTER_RIGS.

const Paddock := preload("../paddock/trial.gd")
const SkinOf := preload("../paddock/skin.gd")


func own_keys() -> Dictionary:
	return Paddock.keys_in("res://tests/paddock/own_models.json")


## Empty, after skipping the test, without SKITTER_RIGS.
func third_party_keys(list := "paddock.json") -> Dictionary:
	var folder := OS.get_environment("SKITTER_RIGS")
	if folder.is_empty():
		skip("it needs the third-party rigs. Set SKITTER_RIGS to their folder")
		return {}
	return Paddock.keys_in(folder.path_join(list))


## In the tree, on y = 0 and facing +Z.
func life_size(key: Dictionary, keeps_clips := false) -> Node3D:
	var paddock := Paddock.new()
	paddock.keeps_clips = keeps_clips
	var model := paddock.load_model(key, self)
	paddock.free()
	return model


## One of the demos' models, rigged and at the origin.
func animal(model: String, options := {}) -> Node3D:
	var scene: Node3D = load("res://demos/models/%s.glb" % model).instantiate()
	var report := SkitterRigger.rig_walker_with_report(scene, options)
	same(report.problem, "", "the rigger's problem")
	report.creature.transform = Transform3D()
	return report.creature if report.creature.get_parent() else add(report.creature)


static func speed_at(froude: float, hip_height: float) -> float:
	return sqrt(froude * 9.8 * hip_height)
