extends "../part.gd"

const HorseCrowd := preload("../horse_crowd.gd")
const SwarmCrowd := preload("../swarm_crowd.gd")
## It has 65 bones and 11,520 vertices.
const PERSON := preload("res://demos/models/soldier.glb")
const CLIPS := preload("res://demos/models/soldier_clips.res")


func speed() -> Dictionary:
	var horse := _rigged_horse()
	var clips := AnimationLibrary.new()
	clips.add_animation("walk", SkitterRigger.bake_walk(horse, 1.5))
	clips.add_animation("trot", SkitterRigger.bake_walk(horse, HorseCrowd.SPEED))
	var whole := _packed(horse)
	var crowds: Array[Callable] = [
		HorseCrowd.new.bind(300, null, clips), HorseCrowd.new.bind(300, whole)
	]
	var horses := await compare(crowds, 9)
	horse = _rigged_horse()
	horse.find_child("SkitterBody", true, false).free()
	var swarms := await compare(
		[SwarmCrowd.new.bind(3000, _packed(horse)), SwarmCrowd.new.bind(3000, whole)], 5
	)
	return {
		"horse_baseline_us": horses[0],
		"horse_us": horses[1],
		"horse_cost": horses[1] / horses[0],
		"horse_swarm_rigid_us": swarms[0],
		"horse_swarm_us": swarms[1],
		"horse_swarm_body_cost": swarms[1] / swarms[0],
		"rigging_ms": _rigging_ms(),
	}


## The slowest of five times, each with the model's clips to read and the trial walk.
func _rigging_ms() -> float:
	var slowest := 0.0
	for _round in 5:
		var model: Node3D = PERSON.instantiate()
		var player := AnimationPlayer.new()
		player.add_animation_library("", CLIPS)
		model.add_child(player)
		add_child(model)
		var start := Time.get_ticks_usec()
		var creature := SkitterRigger.rig_walker(model)
		slowest = maxf(slowest, (Time.get_ticks_usec() - start) / 1000.0)
		creature.free()
	return slowest


func _rigged_horse() -> Node3D:
	var model: Node3D = HorseCrowd.MODEL.instantiate()
	add_child(model)
	return SkitterRigger.rig_walker(model)


## Frees the creature.
func _packed(creature: Node3D) -> PackedScene:
	for node in creature.find_children("*", "", true, false):
		node.scene_file_path = ""
		node.owner = creature
	var scene := PackedScene.new()
	scene.pack(creature)
	creature.free()
	return scene
