@tool
extends "creature_suite.gd"
## Makes swarms, and looks at what they draw.

const Picture := preload("swarm_picture.gd")


## A swarm of a demo creature, or of a scene, with these properties. It is added to the suite.
func swarm_of(creature = "spider_bot", properties := {}) -> CrawlerSwarm3D:
	var swarm := CrawlerSwarm3D.new()
	swarm.name = "Swarm"
	swarm.creature = (
		load("res://demos/creatures/%s.tscn" % creature) if creature is String else creature
	)
	swarm.count = 0
	swarm.seed = 1
	for property in properties:
		swarm.set(property, properties[property])
	return add(swarm)


## Where a robot's toes are drawn.
func toes(picture: Picture, creature := 0) -> Array:
	var corners := [Vector3(-1, 0, -1), Vector3(1, 0, -1), Vector3(-1, 0, 1), Vector3(1, 0, 1)]
	var toe := func(leg):
		return picture.pose(creature, 3 * leg + 3) * (corners[leg] * Vector3(0.702, 0, 0.604))
	return range(4).map(toe)


func mesh_of(swarm: CrawlerSwarm3D, level := 0) -> Mesh:
	return Picture.levels(swarm)[level].multimesh.mesh
