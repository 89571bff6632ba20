extends "../support/path_suite.gd"
# run with: godot_physics
# run with: jolt fps=144

const Manual := preload("../support/manual.gd")


func test_it_comes_from_the_ceiling_of_the_next_room_and_chases():
	two_rooms()
	var prey := marker(Vector3(-2, 0.9, -6))
	var creature := spawn("octopod", standing(Vector3(2, 4, 6), Vector3.DOWN))
	var news: Array = send(creature, map_of(), prey).get_meta("news")
	await seconds(20.0, func(): return not news.is_empty())
	same(news, ["arrived"], "the news")
	below(creature.position.distance_to(prey.position), 1.2, "its distance")
	var run := create_tween()
	for stop in [Vector3(0, 0.9, -2), Vector3(0, 0.9, 2), Vector3(2.5, 0.9, 5)]:
		run.tween_property(prey, "position", stop, 1.5)
	await seconds(10.0)
	below(creature.position.distance_to(prey.position), 1.4, "its distance after a chase")
	check(news.size() > 1 and "path_failed" not in news, "it arrives again")


func test_it_flees_through_the_door():
	two_rooms()
	var creature := spawn("octopod", standing(Vector3(0, 0, 3)))
	var wander := send(creature, map_of(), marker(Vector3(0, 0, 6.5)))
	wander.mode = CrawlerWander.MODE_FLEE
	wander.flee_distance = 9.0
	await seconds(12.0, func(): return not wander.get_meta("news").is_empty())
	same(wander.get_meta("news"), ["arrived"], "the news")
	below(creature.position.z, -3.0, "where it has fled to")


func test_it_says_once_that_there_is_no_way():
	two_rooms(0.4)
	var creature := spawn("octopod", standing(Vector3(2, 0, 6)))
	var wander := send(creature, map_of(), marker(Vector3(2, 0, -4)))
	await seconds(12.0)
	same(wander.get_meta("news"), ["path_failed"], "the news")
	below(creature.position.z, 1.2, "how near it has come")


func test_it_gets_round_what_the_map_does_not_know():
	two_rooms()
	var map := map_of()
	var post := CylinderShape3D.new()
	post.radius = 0.6
	post.height = 4.0
	solid(post, Transform3D(Basis(), Vector3(0, 2, 3.5))).collision_layer = 2
	var creature := spawn("octopod", standing(Vector3(0, 0, 6.5)))
	creature.collision_mask = 3
	creature.climb_mask = 1
	var wander := send(creature, map, marker(Vector3(0, 0, -4)))
	await seconds(20.0, func(): return not wander.get_meta("news").is_empty())
	same(wander.get_meta("news"), ["arrived"], "the news")


func test_the_manuals_ambusher_waits_overhead_and_drops():
	two_rooms()
	var map := map_of({"max_drop": 5.0})
	var creature := build("octopod", standing(Vector3(2, 0, 5)))
	var prey := marker(Vector3(0, 0.9, 7))
	creature.set_script(Manual.scripts("paths")[0])
	creature.prey = prey
	creature.lair = marker(Vector3(0, 4, -4))
	send(creature, map, prey).name = "CrawlerWander"
	var agent: HTNAgent = add(HTNAgent.new(), creature)
	agent.name = "HTNAgent"
	agent.domain = HTNDomain.new()
	agent.domain.parse_json(Manual.blocks("paths", "json")[0])
	var bites := []
	creature.bit.connect(func(): bites.append(creature.position))
	creature.position.z = -6.0
	add(creature)
	await seconds(14.0)
	below(creature.position.distance_to(creature.lair.position), 0.9, "its distance from its lair")
	prey.position = Vector3(0.5, 0.9, -3)
	await seconds(2.5, func(): return not bites.is_empty())
	check(bites and bites[0].distance_to(prey.position) < 1.5, "it falls on its prey")
