@tool
extends "suite.gd"
## Agents whose actions write down what is done to them.


class Actor:
	extends Node
	var agent := HTNAgent.new()
	## Calls and signals, in order.
	var told := []
	var status = HTNAgent.RUNNING
	## Called from within the action `a`.
	var meanwhile := Callable()

	func a(_delta):
		told.append("a()")
		if meanwhile:
			meanwhile.call()
		return status

	func _stop_a():
		told.append("stop a")

	func b(_delta):
		told.append("b()")
		return status

	func go(delta, place, speed := 1.0):
		told.append("go(%s, %s, %s)" % [delta, place, speed])
		return status

	func _start_go(place, _speed := 1.0):
		told.append("start go to " + place)

	func _stop_go(place, _speed := 1.0):
		told.append("stop go to " + place)

	## What has been told since this was last called.
	func news() -> String:
		var text := ", ".join(told)
		told.clear()
		return text

	func tick(delta := 0.25) -> String:
		agent.advance(delta)
		return news()

	func listen():
		var words := {
			HTNAgent.SUCCESS: "succeeded", HTNAgent.FAILURE: "failed", HTNAgent.STOPPED: "stopped"
		}
		agent.plan_started.connect(func(): told.append("plan " + " ".join(agent.get_plan())))
		agent.plan_resumed.connect(func(): told.append("resume " + " ".join(agent.get_plan())))
		agent.plan_ended.connect(func(how): told.append("plan " + words[how]))
		agent.planning_failed.connect(func(): told.append("no plan"))
		agent.task_started.connect(func(task): told.append(task + " started"))
		agent.task_ended.connect(func(task, how): told.append(task + " " + words[how]))


func domain(root, facts := {}) -> HTNDomain:
	var made := HTNDomain.new()
	var text := JSON.stringify({"version": 1, "facts": facts, "root": root})
	same(made.parse_json(text), OK, "the domain is read")
	return made


## `a` while the fact `x` holds, and otherwise `b`.
func a_or_b() -> HTNDomain:
	return domain(
		{"select": [{"while": "x", "do": "a", "effects": "n += 1"}, {"do": "b"}]},
		{"x": true, "n": 0}
	)


func actor(with: HTNDomain, mode := HTNAgent.UPDATE_MODE_MANUAL) -> Actor:
	var made := Actor.new()
	made.agent.name = "Agent"
	made.agent.domain = with
	made.agent.update_mode = mode
	made.add_child(made.agent)
	return add(made)


func task(properties: Dictionary) -> HTNTask:
	var made := HTNTask.new()
	for property in properties:
		made.set(property, properties[property])
	return made


## Writes text or bytes to a file that no other run uses, which is removed with the suite.
func scratch_file(file: String, content, folder := "user://") -> String:
	var path := folder.path_join("%d_%s" % [OS.get_process_id(), file])
	FileAccess.open(path, FileAccess.WRITE).store_buffer(
		content.to_utf8_buffer() if content is String else content
	)
	tree_exited.connect(func(): DirAccess.remove_absolute(path))
	return path
