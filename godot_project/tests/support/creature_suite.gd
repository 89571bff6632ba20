@tool
extends "suite.gd"
## Spawns the demos' creatures, and finds their parts.


## A demo creature, not yet in the tree.
func build(kind := "spider_bot", at := Transform3D()) -> SurfaceCrawler3D:
	var creature = load("res://demos/creatures/%s.tscn" % kind).instantiate()
	creature.transform = at
	return creature


func spawn(kind := "spider_bot", at := Transform3D()) -> SurfaceCrawler3D:
	return add(build(kind, at))


## A demo creature under a plain Node3D instead of its crawler.
func spawn_without_crawler(kind := "spider_bot") -> Node3D:
	var root := Node3D.new()
	var creature := build(kind)
	creature.replace_by(root)
	creature.free()
	return add(root)


func gait_of(creature: Node) -> LegGaitController:
	return creature.get_node("LegGaitController")


func part(creature: Node, type: String):
	return creature.find_children("*", type, true, false)[0]


## Collects a creature's foot signals as [planted, leg, position, normal, collider].
func steps_of(creature: Node) -> Array:
	var steps := []
	gait_of(creature).foot_lifted.connect(
		func(leg, at, normal, on): steps.append([false, leg, at, normal, on])
	)
	gait_of(creature).foot_planted.connect(
		func(leg, at, normal, on): steps.append([true, leg, at, normal, on])
	)
	return steps


## A scene of a creature that has been changed. The creature is freed.
func packed(creature: Node) -> PackedScene:
	for node in creature.find_children("*", "", true, false):
		node.owner = creature
		node.scene_file_path = ""
	var scene := PackedScene.new()
	scene.pack(creature)
	creature.free()
	return scene
