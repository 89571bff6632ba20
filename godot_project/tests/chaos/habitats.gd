extends "../support/creature_suite.gd"
## A working scene for each public class, and a trial of whether it still works.

const Guns := preload("../support/guns.gd")
const SOLDIER := "res://demos/models/soldier.glb"
const DOMAIN := """{"version": 1, "facts": {"hungry": true}, "root": {"select": [{"slot": "errand"},
	{"if": "hungry", "do": "eat", "effects": "not hungry"}, {"do": "rest"}]}}"""
const SCENES := {
	"res://demos/creatures/spider_bot.tscn":
	[
		"SurfaceCrawler3D",
		"LegGaitController",
		"StepTargetRay",
		"SpiderLegIK3D",
		"BodyAligner",
		"CrawlerWander",
		"GaitPattern",
		"SkitterRigger"
	],
	"res://demos/aiming/soldier.tscn": ["WeaponAim", "FootGrounder", "SkitterStride"],
	"res://demos/aiming/classic_soldier.tscn": ["LookAt", "TwoBoneIK"],
	"res://demos/tank/tank.tscn": ["TrackedVehicle3D", "TrackAnimator3D", "TurretAim3D"],
	"shooting soldier": ["SkitterShooter"],
	"armed": ["SkitterWeaponHolder"],
	"horse": ["SkitterBody", "SkitterRig"],
	"ridden horse": ["SkitterRider"],
	"whole horse": ["SkitterFullBodyIK", "SkitterReaction", "SkitterRagdoll", "SkitterHit"],
	"planner": ["HTNAgent", "HTNDomain", "HTNTask"],
	"swarm": ["CrawlerSwarm3D"],
	"map": ["SkitterSurfaceMap3D", "SkitterSurfaceMapData"],
}

var meals := 0


## Not yet in the tree. It can be called on any thread.
func habitat(type: String) -> Node3D:
	var scene: String = SCENES.keys().filter(func(key): return type in SCENES[key])[0]
	var root: Node3D = load(scene).instantiate() if scene.begins_with("res") else Node3D.new()
	if scene.ends_with("horse"):
		root.free()
		root = SkitterRigger.rig_walker(load("res://demos/models/horse.glb").instantiate())
	if scene == "shooting soldier":
		var trooper: Node = add(load("res://demos/gunner/trooper.scn").instantiate(), root)
		part(trooper, "SkitterWeaponHolder").get_child(0).free()
		add(Guns.make("rifle"), part(trooper, "SkitterWeaponHolder"))
	if scene == "armed":
		_arm(add(load(SOLDIER).instantiate(), root))
	if scene == "ridden horse":
		var person: Node3D = add(load(SOLDIER).instantiate(), root)
		var rider: SkitterRider = add(SkitterRider.new(), part(person, "Skeleton3D"))
		rider.mount = rider.get_path_to(root)
	if scene == "whole horse":
		var ik: SkitterFullBodyIK = add(SkitterFullBodyIK.new(), part(root, "Skeleton3D"))
		add(SkitterReaction.new(), ik.get_parent())
		add(SkitterRagdoll.new(), ik.get_parent())
		var target: Node3D = add(Node3D.new(), root)
		target.position = Vector3(0.1, 1.8, -1.1)
		ik.add_effector("Head", ik.get_path_to(target))
	if root is SurfaceCrawler3D:
		add(CrawlerWander.new(), root).pause_chance = 0.0
		gait_of(root).patterns = [GaitPattern.new()]
	elif scene == "planner":
		var agent: HTNAgent = add(HTNAgent.new(), root)
		agent.domain = HTNDomain.new()
		agent.domain.parse_json(DOMAIN)
		_feed(agent)
	elif scene == "swarm":
		var swarm: CrawlerSwarm3D = add(CrawlerSwarm3D.new(), root)
		swarm.creature = load(SCENES.keys()[0])
		swarm.count = 3
		swarm.collision_root = ^"/root/Suite"
	elif scene == "map":
		var collision: CollisionShape3D = add(CollisionShape3D.new(), add(StaticBody3D.new(), root))
		collision.shape = box_shape(Vector3(4, 1, 4))
		add(SkitterSurfaceMap3D.new(), root).data = SkitterSurfaceMapData.new()
		root.move_child(root.get_child(1), 0)
	elif "soldier" in scene:
		# The demo's scripts rightly expect their nodes to stay where they are.
		for node in root.find_children("*", "", true, false) + [root]:
			node.set_script(null)
	return root


## The object of that class in its habitat.
func subject(type: String, root: Node) -> Object:
	match type:
		"GaitPattern":
			return gait_of(root).patterns[0]
		"HTNDomain":
			return part(root, "HTNAgent").domain
		"HTNTask":
			return part(root, "HTNAgent").domain.root.subtasks[1]
		"SkitterSurfaceMapData":
			root.get_child(0).bake()
			return root.get_child(0).data
		"SkitterHit", "SkitterRig", "SkitterRigger":
			return _hit() if type == "SkitterHit" else {"SkitterRig": SkitterRig.of(root)}.get(type)
	return root if root.is_class(type) else part(root, type)


## With physics on its own thread, no ray can be cast outside a tick.
func _hit() -> SkitterHit:
	if ProjectSettings.get_setting_with_override("physics/3d/run_on_separate_thread"):
		return SkitterHit.new()
	return SkitterHit.cast_ray(get_world_3d(), Vector3.UP * 5.0, Vector3.DOWN, null)


func prove_it_works(root: Node3D, when: String):
	if root is SurfaceCrawler3D:
		await _prove_walker(root, when)
	elif root is TrackedVehicle3D:
		await _prove_tank(root, when)
	elif root.has_node("Trooper"):
		await _prove_shooter(root.get_node("Trooper"), when)
	elif root.has_node("Armed"):
		await _prove_holder(root, when)
	elif root.has_node("AimTarget"):
		await _prove_soldier(root, when)
	elif root.get_child(0) is SkitterSurfaceMap3D:
		root.get_child(0).bake()
		var path: Dictionary = root.get_child(0).query_path(Vector3.UP, Vector3.DOWN)
		check(path.reachable and path.length > 4.0, "the path " + when)
	elif root.get_child(0) is HTNAgent:
		var agent: HTNAgent = root.get_child(0)
		_feed(agent)
		agent.set_slot("errand", null)
		agent.set_fact("hungry", true)
		meals = 0
		await frames(4)
		same(meals, 1, "the meals " + when)
	else:
		var swarm: CrawlerSwarm3D = root.get_child(0)
		await frames(2)
		var id := swarm.spawn(Transform3D())
		swarm.drive(id, Vector3.FORWARD, 0.0)
		await seconds(1.0)
		below(swarm.get_creature_transform(id).origin.z, -0.5, "the swarm's walk " + when)


func _prove_walker(creature: SurfaceCrawler3D, when: String):
	var bones := Bones.new(creature)
	if creature.find_children("*", "SkitterRagdoll", true, false):
		part(creature, "SkitterRagdoll").recover(0.0)
		part(creature, "SkitterReaction").heal()
		await frames(3)
	creature.teleport(Transform3D())
	await seconds(1.5)
	above(creature.position.length(), 0.3, "the walk " + when)
	if creature.find_children("*", "SkitterRider", true, false):
		var person := Bones.new(part(creature, "SkitterRider").get_parent())
		await frames(2)
		below(absf(person.at("mixamorig_Hips").y - 1.65), 0.2, "the rider's hips " + when)
	if creature.find_children("*", "SkitterBody", true, false):
		var hooves := ["LeftForePastern", "RightHindPastern", "RightForePastern"].map(bones.at)
		below(absf(hooves.map(func(hoof): return hoof.y).min() - 0.17), 0.04, "the hooves " + when)
		below(absf(bones.at("Head").y - 1.85), 0.25, "the head " + when)
		return
	var heights := bones.feet().map(func(foot): return foot.y)
	check(absf(heights.min()) < 0.002 and heights.max() < 0.3, "the feet are down " + when)


func _prove_tank(tank: TrackedVehicle3D, when: String):
	var bones := Bones.new(tank)
	var turret: TurretAim3D = part(tank, "TurretAim3D")
	var target: Node3D = add(Node3D.new())
	target.position = Vector3(10, 2, -40)
	turret.target = target.get_path()
	tank.teleport(Transform3D())
	tank.throttle = 1.0
	await frames(2)
	var animator: TrackAnimator3D = part(tank, "TrackAnimator3D")
	var travel := animator.get_travel()
	await seconds(1.0)
	below(tank.position.z, -0.5, "the drive " + when)
	above(animator.get_travel() - travel, 0.5, "the travel " + when)
	tank.throttle = 0.0
	await seconds(6.0, turret.is_on_target)
	check(turret.is_on_target() and bones.is_finite(), "the turret is on target " + when)
	turret.target = ^""
	target.free()


func _prove_soldier(soldier: Node3D, when: String):
	var bones := Bones.new(soldier)
	var target: Node3D = soldier.get_node("AimTarget")
	target.position = Vector3(3, 2, -6)
	await seconds(1.5)
	var muzzle: Node3D = soldier.find_child("Muzzle", true, false)
	var miss := degrees(-muzzle.global_basis.z, target.global_position - muzzle.global_position)
	below(miss, 0.1, "the miss " + when)
	var grip: Vector3 = soldier.find_child("Foregrip", true, false).global_position
	below(bones.at("mixamorig_LeftHand").distance_to(grip), 0.001, "the grip " + when)
	below(absf(bones.at("mixamorig_LeftFoot").y - 0.1), 0.01, "the foot " + when)


func _prove_shooter(shooter: SkitterShooter, when: String):
	var bones := Bones.new(shooter)
	shooter.stop_clip()
	shooter.teleport(Transform3D())
	shooter.move(Vector3.FORWARD)
	await seconds(1.5)
	below(shooter.position.z, -1.0, "the walk " + when)
	below(absf(bones.at("mixamorig_Head").y - 1.55), 0.15, "the head " + when)


func _arm(person: Node3D):
	person.name = "Armed"
	var skeleton: Skeleton3D = part(person, "Skeleton3D")
	add(WeaponAim.new(), skeleton)
	add(Guns.make("rifle"), add(SkitterWeaponHolder.new(), skeleton))


func _prove_holder(root: Node3D, when: String):
	var bones := Bones.new(root)
	var gun := Guns.make("pistol")
	var holder: SkitterWeaponHolder = part(root, "SkitterWeaponHolder")
	holder.equip(gun)
	await seconds(2.0)
	var finger := bones.at("mixamorig_RightHandMiddle2")
	below(Guns.distance(gun, finger, "Handle"), 0.025, "the finger's gap " + when)


func _feed(agent: HTNAgent):
	agent.bind_action("eat", _eat)
	agent.bind_action("rest", func(..._arguments): return HTNAgent.RUNNING)


func _eat(..._arguments) -> int:
	meals += 1
	return HTNAgent.SUCCESS
