extends "../../../support/suite.gd"
## A game for 0.1.0, with that release's own scenes. `motion.txt` is what `play` returned there.

const SECONDS := 6
const HERE := "res://tests/promises/0.1.0/game/"


## For each actor, a list of points every half second.
func play() -> Dictionary:
	# Starts at the same point in a frame, whoever calls it.
	await frames()
	ground()
	block(Vector3(-20, 0, -9), Vector3(-2, 6, -5))
	block(Vector3(8, 0, -9), Vector3(16, 0.25, -7))
	var actors := {
		"spider_bot": _crawler("spider_bot", -5.0, 0.0),
		"hexapod": _crawler("hexapod", -10.0, 0.1),
		"octopod": _crawler("octopod", -30.0, 0.6),
		"tank": _tank(),
		"soldier": _soldier(),
		"swarm": _swarm(),
	}
	var motion := {}
	for _sample in 2 * SECONDS:
		await seconds(0.5)
		for actor in actors:
			motion.get_or_add(actor, []).append(actors[actor].call())
	return motion


func _crawler(kind: String, x: float, turn_rate: float) -> Callable:
	var creature: SurfaceCrawler3D = load(HERE + kind + ".tscn").instantiate()
	creature.position.x = x
	add(creature).drive(Vector3.FORWARD * 1.4, turn_rate)
	var bones := Bones.new(creature)
	return func(): return [creature.position] + bones.feet()


func _tank() -> Callable:
	var tank: TrackedVehicle3D = load(HERE + "linked_tank.tscn").instantiate()
	var turret: TurretAim3D = tank.get_node("TurretAim3D")
	tank.position.x = 12.0
	turret.target = _marker(Vector3(40, 5, 0)).get_path()
	add(tank).throttle = 0.5
	tank.brake_right = 0.05
	var parts := [tank, turret.get_node(turret.muzzle), tank.find_child("LeftRoad2")]
	return func(): return parts.map(func(part): return part.to_global(Vector3.UP * 0.3))


func _soldier() -> Callable:
	var model: Node3D = load("res://demos/models/soldier.glb").instantiate()
	model.position = Vector3(25, 0, 0)
	var bones := Bones.new(add(model))
	var player: AnimationPlayer = add(AnimationPlayer.new(), model)
	player.add_animation_library("", load("res://demos/models/soldier_clips.res"))
	player.play("aim")
	block(Vector3(25, 0, -1), Vector3(26, 0.1, 1))
	add(FootGrounder.new(), bones.skeleton)
	var hand := BoneAttachment3D.new()
	hand.bone_name = "mixamorig_RightHand"
	var muzzle: Node3D = add(Node3D.new(), add(hand, bones.skeleton))
	muzzle.transform = Transform3D(Basis.looking_at(Vector3.UP, Vector3.BACK), Vector3.UP * 0.5)
	var aim := WeaponAim.new()
	aim.aim_target = _marker(Vector3(29, 3, 8)).get_path()
	aim.muzzle = muzzle.get_path()
	add(aim, bones.skeleton)
	return func(): return [muzzle.global_position] + bones.feet()


func _swarm() -> Callable:
	var swarm := CrawlerSwarm3D.new()
	swarm.creature = load(HERE + "spider_bot.tscn")
	swarm.count = 0
	add(swarm)
	for x in [-14.0, -18.0]:
		var id := swarm.spawn(Transform3D(Basis(), Vector3(x, 0, 0)))
		swarm.drive(id, Vector3.FORWARD * 1.4, 0.0)
	return func(): return Array(swarm.get_positions())


func _marker(at: Vector3) -> Node3D:
	var marker := Node3D.new()
	marker.position = at
	return add(marker)
