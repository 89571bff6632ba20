extends "../part.gd"

const BigHorse := preload("../big_horse.gd")
const HorseCrowd := preload("../horse_crowd.gd")
const SwarmCrowd := preload("../swarm_crowd.gd")
## It has 65 bones and 11,520 vertices.
const PERSON := preload("res://demos/models/soldier.glb")
const CLIPS := preload("res://demos/models/soldier_clips.res")

var _model := BigHorse.scene()
var _rigged: PackedScene
var _clips := AnimationLibrary.new()


func _ready() -> void:
	var horse := _rigged_horse(_model)
	var skeleton: Skeleton3D = horse.find_child("Skeleton3D", true, false)
	for gait: String in ["walk", "trot"]:
		var clip := SkitterRigger.bake_walk(horse, 1.5 if gait == "walk" else HorseCrowd.SPEED)
		_clips.add_animation(gait, BigHorse.key_all(clip, skeleton))
	_rigged = BigHorse.pack(horse)


func counted_crowds() -> Dictionary[String, Callable]:
	return _horses(50)


func drawn_crowds() -> Dictionary[String, Callable]:
	return _horses(300)


func speed() -> Dictionary:
	var horses := await compare(_horses(300).values(), 7)
	var herds := await compare(_horses(1000, true).values(), 3)
	var whole := BigHorse.pack(_rigged_horse(BigHorse.MODEL))
	var horse := _rigged_horse(BigHorse.MODEL)
	horse.find_child("SkitterBody", true, false).free()
	var swarms := await compare(
		[SwarmCrowd.new.bind(3000, BigHorse.pack(horse)), SwarmCrowd.new.bind(3000, whole)], 5
	)
	return {
		"herd_baseline_us": herds[0],
		"herd_us": herds[1],
		"herd_cost": herds[1] / herds[0],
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


func _horses(count: int, is_herd := false) -> Dictionary[String, Callable]:
	return {
		"horse_baseline": HorseCrowd.new.bind(count, _model, _clips, is_herd),
		"horse": HorseCrowd.new.bind(count, _rigged, null, is_herd),
	}


func _rigged_horse(scene: PackedScene) -> Node3D:
	var model: Node3D = scene.instantiate()
	add_child(model)
	return SkitterRigger.rig_walker(model)
