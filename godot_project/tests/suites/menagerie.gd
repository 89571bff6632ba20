extends "../support/menagerie_suite.gd"
## One call rigs every model soundly.


func test_with_their_clips():
	await _judge_all(menagerie())


func test_without_their_clips():
	await _judge_all(menagerie(false))


func _judge_all(trial: Menagerie):
	var keys := menagerie_keys()
	for model in keys:
		check_sound(model, await trial.judge(keys[model]))
