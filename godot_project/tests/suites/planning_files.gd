extends "../support/planning_suite.gd"

const TEXT := """{
  "version": 1,
  "note": "Où est le café ?",
  "facts": { "at": "", "énergie": 1.0, "food": 0, "hungry": true, "mood": ["calm", "cross"] },
  "root": {
    "name": "Live",
    "select": [
      { "slot": "toy" },
      { "name": "Dine", "if": "hungry", "sequence": ["Shop", { "pause": true }, "Eat"] },
      { "while": "not hungry", "random": [{ "weight": 2.0, "do": "go", "args": ["café", 1.5] }] }
    ]
  },
  "tasks": {
    "Shop": { "do": "a", "plan_effects": "food += 1", "permanent_effects": "at = 'café'" },
    "Eat": { "do": "b", "effects": ["food -= 1", "not hungry"] }
  }
}
"""


func test_a_file_loads_as_a_domain_and_saves_as_it_was():
	var path := scratch_file("live.htn.json", TEXT)
	var loaded: HTNDomain = load(path)
	var it := actor(loaded)
	same([it.tick(), it.agent.get_fact("at")], ["a()", &"café"], "what it does")
	same(loaded.root.subtasks[1].conditions, PackedStringArray(["hungry"]), "a task's conditions")
	loaded.root.task_name = "Exist"
	same(ResourceSaver.save(loaded), OK, "it saves")
	same(FileAccess.get_file_as_string(path), TEXT.replace("Live", "Exist"), "the file")


func test_the_engines_own_formats_keep_everything():
	var first := HTNDomain.new()
	first.parse_json(TEXT)
	for file in ["live.tres", "live.res"]:
		var path := scratch_file(file, "")
		same(ResourceSaver.save(first, path), OK, "it saves")
		same(JSON.parse_string(load(path).to_json()), JSON.parse_string(TEXT), file)
	same(first.duplicate_deep(Resource.DEEP_DUPLICATE_ALL).to_json(), TEXT, "a copy")


func test_files_from_other_editors_load_the_same():
	var windows := TEXT.replace("\n", "\r\n")
	for bytes in [
		PackedByteArray([0xEF, 0xBB, 0xBF]) + windows.to_utf8_buffer(),
		PackedByteArray([0xFF, 0xFE]) + windows.to_utf16_buffer(),
	]:
		same(load(scratch_file("%d.HTN.json" % bytes[0], bytes)).to_json(), TEXT, "the domain")


func test_other_json_files_are_left_to_the_engine_but_can_be_asked_for():
	var path := scratch_file("plain.json", TEXT)
	check(load(path) is JSON, "what it loads as")
	var made := HTNDomain.new()
	same([made.load_json(path), made.save_json(path), made.to_json()], [OK, OK, TEXT], "by hand")


func test_files_load_on_threads():
	var paths := range(4).map(func(i): return scratch_file("thread%d.htn.json" % i, TEXT))
	for path in paths:
		ResourceLoader.load_threaded_request(path)
	for path in paths:
		same(ResourceLoader.load_threaded_get(path).get_problem(), "", "its problem")


func test_a_mistake_is_reported_with_its_file_and_line_when_it_is_used():
	for row in [
		[
			"fact",
			'"if": "hungry"',
			'"if": "hungy"',
			"line 9, in Live > Dine: in `hungy`, there is no"
		],
		["key", '"effects"', '"efects"', "line 15, in Eat: there is no key `efects`"],
		["comma", '"Eat"]', '"Eat",]', "line 9: this is not JSON"],
	]:
		var file: String = row[0] + ".htn.json"
		var it := actor(load(scratch_file(file, TEXT.replace(row[1], row[2]))))
		expect_error("%s: %s" % [file, row[3]])
		same([it.tick(), it.tick()], ["", ""], "the calls")


func test_a_file_that_could_not_be_read_is_not_saved_over():
	var path := scratch_file("typo.htn.json", TEXT + ",")
	var loaded: HTNDomain = load(path)
	loaded.root = task({"action": "a"})
	expect_error("it is not saved over")
	check(ResourceSaver.save(loaded) != OK, "it is refused")
	same(FileAccess.get_file_as_string(path), TEXT + ",", "the file")


func test_what_is_refused_changes_nothing():
	var made := HTNDomain.new()
	made.parse_json(TEXT)
	expect_error("line 9, in Live > Dine: there is no task `Ate`")
	same(made.parse_json(TEXT.replace('"Eat"]', '"Ate"]')), ERR_PARSE_ERROR, "a wrong name")
	expect_error("it is nested too deeply")
	same(made.parse_json("[".repeat(100000)), ERR_PARSE_ERROR, "deep brackets")
	expect_error('huge.json": it has more than 1048576 bytes')
	same(made.load_json(scratch_file("huge.json", " ".repeat(3000000))), ERR_PARSE_ERROR, "size")
	expect_error('missing.json": the file cannot be opened')
	same(made.load_json("user://missing.json"), ERR_FILE_CANT_OPEN, "no file")
	expect_error("the file cannot be written")
	same(made.save_json("user://no/such/folder.json"), ERR_FILE_CANT_WRITE, "no folder")
	same(made.to_json(), TEXT, "the domain")


func test_unfinished_work_is_written_unless_it_could_not_be_read_back():
	var made := HTNDomain.new()
	made.root = task({"action": "a", "conditions": ["later"]})
	check('"if": "later"' in made.to_json(), "an unknown fact")
	made.tasks = range(2).map(func(_i): return task({"task_name": "Twin", "action": "a"}))
	expect_error("`Twin` names two")
	same(made.to_json(), "", "two of one name")


func test_a_domain_can_be_built_from_typed_or_untyped_collections():
	var facts: Dictionary[StringName, bool] = {&"x": true}
	var arguments: Array[String] = ["home"]
	var made := HTNDomain.new()
	made.facts = facts
	made.root = task({"kind": HTNTask.KIND_SEQUENCE, "conditions": ["x", ""]})
	made.root.subtasks.append(task({"action": "go", "arguments": arguments}))
	made.root.effects = ["a sequence ignores these"]
	var subtasks: Array[HTNTask] = made.root.subtasks
	same(subtasks[0].resource_name, "go", "its name in the inspector")
	same(actor(made).tick(), "start go to home, go(0.25, home, 1.0)", "what it does")
