extends "../part.gd"
## Agents on the gunner's domain, which is loaded from its JSON file in the export.

enum Kind {
	## An action is running, and no fact changes.
	IDLE,
	## A fact changes in every tick, and the search finds nothing better.
	SEARCH,
	## The plan is replaced in every tick, with all its signals.
	REPLAN,
	## As REPLAN, but with the agents not ticking: what the script that sets the facts costs.
	FACTS,
}

const DOMAIN := preload("res://demos/gunner/guard.htn.json")


class Actor:
	extends Node
	var updates := 0

	func idle(_delta: float, _seconds: float) -> int:
		updates += 1
		return HTNAgent.RUNNING

	func hold(_delta: float, _seconds: float) -> int:
		updates += 1
		return HTNAgent.RUNNING


class Crowd:
	extends Node
	var count: int
	var _kind: Kind
	var _agents: Array[HTNAgent] = []
	var _ticks := 0

	func _init(size: int, kind: Kind) -> void:
		count = size
		_kind = kind
		for _member in count:
			var actor := Actor.new()
			var agent := HTNAgent.new()
			agent.domain = DOMAIN
			if kind == Kind.FACTS:
				agent.update_mode = HTNAgent.UPDATE_MODE_MANUAL
			actor.add_child(agent)
			add_child(actor)
			_agents.append(agent)

	func _physics_process(_delta: float) -> void:
		_ticks += 1
		if _kind == Kind.IDLE:
			return
		var fact := &"ammo" if _kind == Kind.SEARCH else &"mood"
		var values := [11, 12] if _kind == Kind.SEARCH else [&"calm", &"alarmed"]
		var value: Variant = values[_ticks % 2]
		for agent in _agents:
			agent.set_fact(fact, value)

	func verify() -> void:
		for actor: Actor in get_children():
			var agent: HTNAgent = actor.get_child(0)
			var is_new := agent.get_task_time() < 0.02
			var has_worked := actor.updates >= _ticks - 1 and is_new == (_kind == Kind.REPLAN)
			if _kind != Kind.FACTS and not has_worked:
				push_error("an agent did not do what was measured")
				return


func speed() -> Dictionary:
	var crowds: Array[Callable] = []
	for kind: Kind in [Kind.IDLE, Kind.REPLAN]:
		crowds.append_array([_crowd.bind(1000, kind), _crowd.bind(10000, kind)])
	crowds.append_array([_crowd.bind(1000, Kind.SEARCH), _crowd.bind(1000, Kind.FACTS)])
	var times := await compare(crowds, 7)
	var scalings := Vector2(times[1] / times[0], times[3] / times[2])
	return {
		"htn_idle_us_at_1000": times[0],
		"htn_idle_us_at_10000": times[1],
		"htn_replan_us_at_1000": times[2],
		"htn_replan_us_at_10000": times[3],
		"htn_search_us_at_1000": times[4],
		"htn_set_fact_us_at_1000": times[5],
		"htn_scaling": maxf(scalings.x, scalings.y),
	}


## An agent comes with a node whose script has its actions, which is measured apart.
func memory() -> Dictionary:
	var both := await kb_per_member(_crowd.bind(Kind.IDLE), 10000)
	var actor := await kb_per_member(_actors, 10000)
	return {"htn_memory_kb": both - actor, "htn_memory_with_actor_kb": both}


func _crowd(count: int, kind: Kind) -> Node:
	return Crowd.new(count, kind)


func _actors(count: int) -> Node:
	var actors := Node.new()
	for _member in count:
		actors.add_child(Actor.new())
	return actors
