extends "../support/suite.gd"
## Third-party rigs, with no tuning, over the obstacle course at 1.5 L/s.

const Stage := preload("../course/stage.gd")
const Trial := preload("../course/trial.gd")


func test_the_robot_completes_every_stage():
	await _run("rigged_robot", Stage.NAMES)


func test_the_hexapod_completes_every_stage():
	await _run("rigged_mjolnir", Stage.NAMES)


func test_the_spider_completes_every_stage():
	await _run("rigged_spider", Stage.NAMES)


func test_the_spider_on_anchor_bones_completes_every_stage():
	await _run("rigged_m2m_spider", Stage.NAMES)


func _run(adapter: String, stages):
	if OS.get_environment("SKITTER_RIGS").is_empty():
		return skip("it needs the third-party rigs. Set SKITTER_RIGS to their folder")
	for stage in stages:
		await get_tree().physics_frame
		var trial := Trial.new()
		trial.adapter = load("res://tests/adapters/%s.gd" % adapter).new()
		trial.stage = Stage.new(stage, trial.adapter.leg_length(), 0)
		var result: Dictionary = await add(trial).run(1.5)
		check(result.completed, "%s is completed, not %s" % [stage, result.faults])
		below(result.slide_pct, 2.0, "the slide on " + stage)
		below(result.penetration_l, 0.02, "the deepest foot on " + stage)
		trial.queue_free()
