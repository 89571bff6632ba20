extends "../support/menagerie_suite.gd"
## One call rigs every model soundly, and each upright one is agile.


func test_with_their_clips():
	await _judge_all(menagerie())


func test_without_their_clips():
	await _judge_all(menagerie(false))


func _judge_all(trial: Menagerie):
	var keys := menagerie_keys()
	trial.plays = true
	for model in keys:
		var result := await trial.judge(keys[model])
		same([result.verdict, result.misses], ["agile", []], "the verdict on %s" % model)
