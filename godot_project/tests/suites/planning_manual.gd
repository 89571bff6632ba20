extends "../support/planning_suite.gd"
## Runs the examples in the manual, as they are written there.

const Manual := preload("../support/manual.gd")


func test_every_example_loads():
	for page in ["planning", "planning-json"]:
		for text in Manual.blocks(page, "json"):
			same(HTNDomain.new().parse_json(text), OK, "a domain in " + page)


func test_it_eats_when_hungry():
	var node := _example(0, 0)
	await seconds(3.5)
	same(node.agent.get_task(), &"eat", "what it does when hungry")
	await seconds(1.2)
	check(node.hunger < 0.5 and node.agent.get_task() == &"rest", "it has eaten, and rests")


func test_it_looks_ahead_and_explains_itself():
	var node := _example(1, 1)
	await node.agent.plan_started
	same(", ".join(node.agent.get_plan()), "forage, forage, wait, cook", "the plan")
	await seconds(1.0)
	check(node.is_stove_lit, "it cooks")
	node.agent.set_fact("safe", false)
	await frames()
	check(not node.is_stove_lit, "the stop hook has run")
	same(node.agent.explain(), Manual.blocks("planning", "text")[0], "the explanation")


func test_it_runs_an_errand():
	var node := _example(1, 2)
	var started := []
	node.agent.task_started.connect(func(name_given): started.append(name_given))
	node.accept_errand()
	same(await node.agent.plan_ended, HTNAgent.SUCCESS, "how the plan ends")
	await frames()
	check(started == [&"deliver"] and node.agent.get_slot("errand") == null, "it is done")


func test_the_references_conditions_and_effects_are_understood():
	var made := HTNDomain.new()
	made.parse_json(Manual.blocks("planning-json", "json")[0])
	var property := ""
	var section := Manual.page("planning-json").get_slice("## Conditions and effects", 1)
	for line in section.get_slice("## ", 0).split("\n"):
		var cell := line.get_slice("|", 1).strip_edges()
		property = {"Condition": "conditions", "Effect": "effects"}.get(cell, property)
		if cell.begins_with("`"):
			made.root = task({"action": "a", property: cell.remove_chars("`").split(", ")})
			same(made.get_problem(), "", cell)


func test_the_references_error_is_the_real_one():
	var text: String = Manual.blocks("planning-json", "json")[0].replace("stock > 0", "stok > 0")
	var path := scratch_file("day.htn.json", text)
	var problem: String = load(path).get_problem().replace(path, "res://day.htn.json")
	same(problem + "\n", Manual.blocks("planning-json", "text")[0], "the message")


func _example(json: int, gdscript: int) -> Node:
	var agent := HTNAgent.new()
	agent.name = "HTNAgent"
	agent.domain = load(
		scratch_file("%d.htn.json" % gdscript, Manual.blocks("planning", "json")[json])
	)
	var node: Node = Manual.scripts("planning")[gdscript].new()
	node.add_child(agent)
	return add(node)
