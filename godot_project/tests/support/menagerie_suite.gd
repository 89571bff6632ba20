extends "animal_suite.gd"
## The menagerie's models, which are in SKITTER_RIGS. See ../menagerie/README.md.

const Menagerie := preload("../menagerie/trial.gd")


## Empty, after skipping the test, without SKITTER_RIGS.
func menagerie_keys() -> Dictionary:
	return third_party_keys("menagerie.json")


func menagerie(keeps_clips := true) -> Menagerie:
	var trial: Menagerie = add(Menagerie.new())
	trial.keeps_clips = keeps_clips
	trial.plays = false
	return trial


func check_sound(model: String, result: Dictionary):
	check(
		result.verdict == "sound", "%s: it is %s, with %s" % [model, result.verdict, result.misses]
	)
