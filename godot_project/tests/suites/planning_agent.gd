extends "../support/planning_suite.gd"


func test_an_action_that_succeeds_at_once_is_called_once_in_a_tick():
	await frames()
	var it := actor(a_or_b(), HTNAgent.UPDATE_MODE_PHYSICS)
	it.status = HTNAgent.SUCCESS
	for count in [1, 2, 3]:
		await frames()
		same([it.news(), it.agent.get_fact("n")], ["a()", count], "calls and effects")


func test_hooks_and_signals_come_in_order():
	var go := {"name": "Go", "do": "go", "args": ["home", 2]}
	var it := actor(
		domain({"select": [{"if": "x", "do": "b"}, {"sequence": [go, {"do": "a"}]}]}, {"x": false})
	)
	it.listen()
	same(it.tick(), "plan Go a, start go to home, Go started, go(0.25, home, 2.0)", "a start")
	same([it.agent.get_task(), it.agent.get_task_time()], [&"Go", 0.25], "the task")
	it.agent.set_fact("x", true)
	same(it.tick(), "stop go to home, Go stopped, plan stopped, plan b, b started, b()", "a change")
	it.status = false
	same(it.tick(), "b(), b failed, plan failed", "a failure")
	it.status = true
	same(it.tick(), "plan b, b started, b(), b succeeded, plan succeeded", "a success")
	same([it.agent.get_task(), it.agent.get_plan().size()], [&"", 0], "what is left")


func test_an_earlier_branch_takes_over_and_a_later_one_never_does():
	var option := func(fact): return {"name": fact, "if": fact, "do": "a"}
	var never := {"if": "false", "do": "b"}
	var first := {"select": [never, option.call("early")]}
	var fourth := {"select": [option.call("start"), option.call("late")]}
	var root := {"select": [{"select": [first, never, never, fourth]}, option.call("late")]}
	var it := actor(domain(root, {"early": false, "start": true, "late": false}))
	it.tick()
	it.agent.set_fact("start", false)
	it.agent.set_fact("late", true)
	same([it.tick(), it.agent.get_task()], ["a()", &"start"], "with a later branch")
	it.agent.set_fact("early", true)
	same([it.tick(), it.agent.get_task()], ["stop a, a()", &"early"], "with an earlier one")


func test_a_pause_and_a_dead_end_are_signalled():
	var steps := [{"do": "a"}, {"pause": true}, {"do": "b", "effects": "not x"}]
	var it := actor(domain({"if": "x", "sequence": steps}, {"x": true}))
	it.status = true
	it.tick()
	it.listen()
	same(it.tick(), "resume b, b started, b(), b succeeded, plan succeeded", "the rest")
	same([it.tick(), it.tick()], ["no plan", ""], "the end")


func test_facts_keep_their_types_and_agents_their_own_facts():
	var shared := domain(
		{"do": "a"}, {"on": false, "count": 1, "level": 0.5, "who": "", "m": ["x", "y"]}
	)
	var one := actor(shared).agent
	var other := actor(shared).agent
	one.set_fact("m", &"y")
	same([one.get_fact("m"), other.get_fact("m")], [&"y", &"x"], "a choice")
	for row in [["on", true, true], ["count", 7, 7], ["level", 2, 2.0], ["who", "Zoë", &"Zoë"]]:
		one.set_fact(row[0], row[1])
		check(is_same(one.get_fact(row[0]), row[2]), row[0])
		check(other.get_fact(row[0]) != row[2], "the other's " + row[0])


func test_callables_stand_in_for_methods():
	var it := actor(domain({"do": "go", "args": "home"}))
	var update := func(_delta, place, how):
		it.told.append(how + " " + place)
		return HTNAgent.RUNNING
	it.agent.bind_action("go", update.bind("fly"))
	it.agent.bind_hooks("go", func(_place): it.told.append("up"), Callable())
	same(it.tick(), "up, fly home", "bound")
	it.agent.bind_action("go", Callable())
	it.agent.abort_plan()
	same(it.tick(), "stop go to home, up, go(0.25, home, 1.0)", "unbound")


func test_it_ticks_before_scripts_and_not_while_paused_or_out_of_the_tree():
	await frames()
	var it := actor(a_or_b(), HTNAgent.UPDATE_MODE_PHYSICS)
	var script := GDScript.new()
	script.source_code = (
		"extends HTNAgent\nfunc _ready() -> void: pass\n"
		+ "func _physics_process(_delta: float) -> void: get_parent().told.append('script')"
	)
	script.reload()
	it.agent.set_script(script)
	it.agent.set_physics_process(true)
	await frames()
	same(it.news(), "a(), script", "a tick")
	for halt in [[get_tree(), "paused", true], [it, "process_mode", PROCESS_MODE_DISABLED]]:
		var before = halt[0].get(halt[1])
		halt[0].set(halt[1], halt[2])
		await frames(2)
		halt[0].set(halt[1], before)
		await frames()
		same(it.news(), "a(), script", "after a halt")
	for wait in [0, 2]:
		remove_child(it)
		await frames(wait)
		add_child(it)
		await frames()
		same(it.news(), "a(), script", "added again")
	it.agent.update_mode = HTNAgent.UPDATE_MODE_MANUAL
	await frames()
	same(it.news(), "script", "when manual")


func test_an_action_may_set_facts_and_call_back():
	var it := actor(a_or_b())
	it.meanwhile = func():
		it.agent.set_fact("x", false)
		it.agent.explain()
		it.agent.save_state()
	same([it.tick(), it.tick()], ["a()", "stop a, b()"], "after setting a fact")
	it.agent.set_fact("x", true)
	it.status = HTNAgent.SUCCESS
	it.meanwhile = func():
		it.agent.abort_plan()
		it.told.append("returning")
	same([it.tick(), it.agent.get_fact("n")], ["a(), returning, stop a", 0], "after aborting")
	it.meanwhile = func(): it.agent.domain = domain({"do": "b"})
	same([it.tick(), it.tick()], ["a(), stop a", "b()"], "after a change of domain")


func test_any_call_from_any_signal_leaves_starts_and_ends_paired():
	for called in ["abort_plan", "restore_state", "set_domain", "set_slot", "set_fact"]:
		for signalled in ["plan_started", "plan_ended", "task_started", "task_ended"]:
			var root := {"select": [{"slot": "s"}, {"sequence": [{"do": "a"}, {"do": "b"}]}]}
			var it := actor(domain(root, {"x": true, "n": 0}))
			var open := {"plan": 0, "task": 0}
			for what in open:
				it.agent.connect(what + "_started", func(..._any): open[what] += 1)
				it.agent.connect(what + "_ended", func(..._any): open[what] -= 1)
			it.tick()
			var state := it.agent.save_state()
			var arguments := {
				"abort_plan": func(): return [],
				"restore_state": func(): return [state],
				"set_domain": func(): return [domain(root, {"x": true, "n": 0})],
				"set_slot": func(): return ["s", a_or_b()],
				"set_fact": func(): return ["x", not it.agent.get_fact("x")],
			}
			var handler := func(..._any): it.agent.callv(called, arguments[called].call())
			it.agent.connect(signalled, handler)
			for status in [HTNAgent.SUCCESS, HTNAgent.RUNNING, HTNAgent.FAILURE, HTNAgent.RUNNING]:
				it.status = status
				below(it.tick().count("()"), 2, "updates in a tick")
			it.agent.abort_plan()
			same(open, {"plan": 0, "task": 0}, "%s from %s" % [called, signalled])


func test_an_action_may_free_its_agent_or_its_neighbours():
	await frames()
	var all := range(4).map(func(_i): return actor(a_or_b(), HTNAgent.UPDATE_MODE_PHYSICS))
	all[0].meanwhile = all[0].queue_free
	all[1].meanwhile = func():
		all[1].agent.free()
		all[2].free()
	await frames(3)
	check(not is_instance_valid(all[0]), "the first is gone")
	same([all[1].news(), all[3].news()], ["a()", "a(), a(), a()"], "the calls")


func test_a_slot_takes_and_drops_a_domain():
	var it := actor(domain({"select": [{"slot": "toy"}, {"do": "b"}]}, {"n": 0, "x": true}))
	var toy := a_or_b()
	it.tick()
	same([it.agent.set_slot("toy", toy), it.agent.get_slot("toy")], [OK, toy], "filled")
	same(it.tick(), "a()", "the tick after")
	toy.root.subtasks[0].effects = ["n += 5"]
	it.status = true
	same([it.tick(), it.agent.get_fact("n")], ["stop a, a()", 5], "after an edit")
	it.status = HTNAgent.RUNNING
	it.tick()
	it.agent.set_slot("toy", null)
	same(
		[it.news(), it.agent.get_slot("toy") == null, it.tick()], ["stop a", true, "b()"], "emptied"
	)


func test_only_an_edit_to_its_own_domain_stops_it_and_facts_outlast_that():
	var it := actor(a_or_b())
	it.agent.set_fact("n", 3)
	it.tick()
	a_or_b().root.task_name = "Other"
	same(it.tick(), "a()", "after another domain's edit")
	it.agent.domain.root.subtasks[0].conditions = ["n < 3"]
	same([it.tick(), it.agent.get_fact("n")], ["stop a, b()", 3], "after its own")


func test_a_restored_agent_goes_on_as_the_first_does():
	var steps := [{"random": [{"do": "a"}, {"do": "b"}]}, {"do": "a", "effects": "n += 1"}]
	var shared := domain({"sequence": steps}, {"n": 0})
	var pair := [actor(shared), actor(shared)]
	pair[0].status = true
	_told(pair[0], 101)
	pair[0].status = HTNAgent.RUNNING
	pair[0].tick()
	same(pair[1].agent.restore_state(pair[0].agent.save_state()), OK, "it is restored")
	same(pair[1].agent.get_task_time(), 0.25, "the task's time")
	pair[0].status = true
	pair[1].status = true
	same(_told(pair[1], 100), _told(pair[0], 100), "what follows")
	same(pair[1].agent.save_state(), pair[0].agent.save_state(), "the states")


func test_a_seed_repeats_and_copies_without_one_differ():
	var shared := domain({"random": [{"do": "a"}, {"do": "b"}]})
	var runs := [7, 7, 0, 0].map(
		func(number):
			var it := actor(shared)
			it.agent.seed = number
			it.status = true
			return _told(it, 40)
	)
	check(runs[0] == runs[1] and runs[2] != runs[3], "the choices")


func test_it_explains_itself():
	var it := actor(a_or_b())
	it.agent.set_fact("x", false)
	it.tick()
	same(
		it.agent.explain(),
		(
			"Facts: n = 0, x = false\nPlan: b\nselect: running\n"
			+ "  a: rejected, it needs `x` (x = false)\n  b: running\n"
		),
		"the text"
	)


func test_it_can_be_copied_and_made_on_a_thread():
	if not OS.has_feature("threads"):
		skip("this engine has no threads")
		return
	var scene := PackedScene.new()
	scene.pack(actor(a_or_b()).agent)
	var make := func():
		var made: HTNAgent = scene.instantiate()
		made.set_fact("x", false)
		return made
	var thread := Thread.new()
	thread.start(make)
	var it := actor(null)
	it.agent = add(thread.wait_to_finish(), it)
	same(it.tick(), "b()", "the one from a thread")
	it.agent = add(it.agent.duplicate(), it)
	same(it.tick(), "a()", "its copy, which starts afresh")


func _told(it: Actor, ticks: int) -> Array:
	return range(ticks).map(func(_tick): return it.tick())


func test_an_int_fact_takes_a_whole_number_from_json():
	var agent := HTNAgent.new()
	agent.domain = domain({"do": "rest"}, {"ammo": 3})
	agent.set_fact("ammo", JSON.parse_string("12"))
	check(is_same(agent.get_fact("ammo"), 12), "it is the int 12")
	agent.free()


## A change in place is not noticed by itself, so it shows whether a domain has been read again.
func test_editing_a_task_reads_only_the_domains_that_hold_it():
	var agents := [HTNAgent.new(), HTNAgent.new()]
	for agent in agents:
		agent.domain = domain({"do": "rest"}, {"ammo": 3})
		agent.get_fact("ammo")
		agent.domain.facts["added"] = 7
	HTNTask.new().action = "deliver"
	agents[0].domain.root.note = "edited"
	same(agents[0].get_fact("added"), 7, "the edited domain's new fact")
	expect_error("there is no fact `added`")
	same(agents[1].get_fact("added"), null, "the other's")
	agents.map(func(agent): agent.free())
