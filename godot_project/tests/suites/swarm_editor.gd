@tool
extends "../support/swarm_suite.gd"
# run with: editor


func test_in_the_editor_it_runs_nothing_and_keeps_its_settings():
	check(Engine.is_editor_hint(), "this is the editor")
	var swarm := swarm_of("hexapod", {"count": 5000, "collision_root": ^"Nowhere"})
	await frames(10)
	same(swarm.get_child_count(true), 0, "nodes that draw")
	above(swarm.get_leg_length(), 0.5, "the creature is measured")
	var copy: CrawlerSwarm3D = add(packed(swarm).instantiate())
	same([copy.count, copy.collision_root], [5000, ^"Nowhere"], "what is saved")
