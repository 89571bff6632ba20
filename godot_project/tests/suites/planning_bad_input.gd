extends "../support/planning_suite.gd"


func test_no_domain_is_reported_once():
	expect_error('/Agent": it has no `domain`')
	var it := actor(null, HTNAgent.UPDATE_MODE_PHYSICS)
	await frames(3)
	it.agent.set_fact("x", true)
	it.agent.abort_plan()
	same([it.agent.get_fact("x"), it.agent.save_state().size()], [null, 0], "what it returns")
	check("no `domain`" in it.agent.explain(), "the explanation")
	it.agent.domain = a_or_b()
	same(it.tick(), "a()", "with one")


func test_a_domain_that_breaks_stops_the_task_and_keeps_the_facts():
	var it := actor(a_or_b())
	it.agent.set_fact("n", 4)
	it.tick()
	expect_error("its domain cannot run: in select > a: in `y`, there is no fact `y`")
	it.agent.domain.root.subtasks[0].conditions = ["y"]
	same([it.tick(), it.tick()], ["stop a", ""], "broken")
	it.agent.domain.root.subtasks[0].conditions = []
	same([it.tick(), it.agent.get_fact("n")], ["a()", 4], "mended")


func test_wrong_facts_are_reported_once_and_change_nothing():
	var agent := (
		actor(domain({"do": "a"}, {"ammo": 1, "level": 0.5, "mood": ["calm"], "on": true})).agent
	)
	expect_error("there is no fact `amo`. Did you mean `ammo`?")
	expect_error("`ammo` is an int, and 0.5 is a float")
	expect_error("`level` cannot be NaN or infinite")
	expect_error("'cross0' is not one of the choices of `mood`")
	expect_error("`on` cannot hold a Vector3")
	var before := agent.save_state()
	for turn in 3:
		agent.set_fact("amo", 1)
		same(agent.get_fact("amo"), null, "an unknown fact")
		agent.set_fact("ammo", 0.5 + turn)
		agent.set_fact("level", [NAN, INF, "x"][turn])
		agent.set_fact("mood", "cross%d" % turn)
		agent.set_fact("on", [Vector3.ONE, null, self][turn])
	same(agent.save_state(), before, "the state")


func test_actions_that_cannot_be_called_fail_with_one_message():
	expect_error("there is nothing to call for the action `fly`")
	expect_error("`a` cannot be called. Give it the parameters (delta, int).")
	expect_error("`b` cannot be called. Give it the parameters (delta).")
	for root in [{"do": "fly"}, {"do": "a", "args": 1}, {"do": "b"}]:
		var it := actor(domain(root))
		it.agent.bind_action("b", func(): return true)
		it.listen()
		for _tick in 3:
			check(it.tick().ends_with("failed, plan failed"), root.do)


func test_an_action_that_returns_no_status_fails():
	for row in [
		[null, "nothing"], [0, "an int that is not"], ["x", "a String"], [self, "an object"]
	]:
		expect_error("the action `a` returned " + row[1])
		var it := actor(a_or_b())
		it.status = row[0]
		same([it.tick(), it.tick(), it.agent.get_fact("n")], ["a()", "a()", 0], "the ticks")


func test_an_actor_that_is_freed_fails_its_task():
	var other := actor(a_or_b())
	var it := actor(a_or_b())
	it.agent.actor = other.get_path()
	it.tick()
	same(other.news(), "a()", "the other's calls")
	other.free()
	it.listen()
	expect_error("there is nothing to call for the action `a`")
	same(it.tick(), "a failed, plan failed", "the tick after")
	it.tick()


func test_a_bad_or_nested_advance_does_nothing():
	var it := actor(a_or_b())
	expect_error("`advance` was given a time that is negative or not finite")
	for delta in [-1.0, NAN, INF]:
		same(it.tick(delta), "", "a bad time")
	expect_error("`advance` was called from one of its own actions")
	it.meanwhile = it.agent.advance.bind(1.0)
	same([it.tick(), it.tick(0.0), it.agent.get_task_time()], ["a()", "a()", 0.25], "nested")


func test_endless_recursion_is_reported_once():
	var it := actor(domain({"name": "Loop", "sequence": [{"do": "a"}, "Loop"]}, {"n": 0}))
	expect_error("planning went more than 128 tasks deep")
	for turn in 3:
		it.agent.set_fact("n", turn)
		same(it.tick(), "", "the calls")


func test_bad_slots_and_states_are_refused():
	var it := actor(domain({"select": [{"slot": "toy"}, {"do": "a"}]}))
	it.tick()
	expect_error("there is no slot `tyo`. Did you mean `toy`?")
	expect_error("the domain for slot `toy` has `n` as an int")
	expect_error("the domain for slot `toy` cannot run: it has no `root`")
	for row in [["tyo", a_or_b()], ["toy", a_or_b()], ["toy", HTNDomain.new()]]:
		same(it.agent.set_slot(row[0], row[1]), ERR_INVALID_PARAMETER, "a slot")
	expect_error("the data is not a snapshot of an agent")
	expect_error("the snapshot is cut short or damaged")
	for state in [PackedByteArray(), it.agent.save_state().slice(0, -1)]:
		same(it.agent.restore_state(state), ERR_INVALID_DATA, "a state")
	same([it.tick(), it.agent.get_slot("toy") == null], ["a()", true], "afterwards")


func test_faulty_resources_say_what_is_wrong():
	var select := HTNTask.KIND_SELECT
	var doubling := task({"action": "a"})
	for _level in 30:
		doubling = task({"kind": select, "subtasks": [doubling, doubling]})
	var looped := task({"kind": select, "task_name": "Loop"})
	looped.subtasks = [looped]
	for row in [
		[{"root": null}, "it has no `root`"],
		[{"root": HTNTask.new()}, "it does nothing"],
		[{"root": looped}, "in Loop: a task is one of its own subtasks"],
		[{"root": doubling}, "more than 4096 tasks"],
		[{"root": task({"kind": select, "subtasks": [7]})}, "entry 0 of `subtasks` is empty"],
		[{"root": task({"action": "a", "arguments": [self]})}, "an argument has the type Object"],
		[{"root": task({"action": "a", "arguments": [NAN]})}, "cannot be NaN"],
		[{"root": task({"action": "a", "weight": NAN})}, "`weight` is out of range"],
		[{"tasks": [task({"action": "a"})]}, "entry 0 of `tasks` has no name"],
		[{"facts": {1: 2}}, "a key of `facts` is not text"],
		[{"facts": {"at": Vector3.ONE}}, "the fact `at` cannot start as this Vector3"],
		[{"facts": {"at": []}}, "the fact `at` cannot start as this Array"],
		[{"facts": {"level": INF}}, "`level` cannot be NaN or infinite"],
	]:
		var made := domain({"do": "a"})
		for property in row[0]:
			made.set(property, row[0][property])
		check(row[1] in made.get_problem(), "%s: %s" % [row[1], made.get_problem()])
	looped.subtasks = []
