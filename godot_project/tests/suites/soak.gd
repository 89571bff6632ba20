extends "../support/path_suite.gd"
## A seeded game that mixes every feature on a real level. SKITTER_SOAK_TICKS makes it longer, and
## SKITTER_SOAK_SEED makes it another.
# run with: godot_physics
# run with: jolt physics_thread release

const Levels := preload("../support/levels.gd")
const TICKS := 4000
## In the level's space: the middle of each of its four rooms.
const ROOMS := [Vector3(4, 0.1, 4), Vector3(17, 0.1, 3), Vector3(5, 0.1, 15), Vector3(15, 0.1, 15)]
const DEEDS := [
	"kill",
	"shoot",
	"revive",
	"respawn",
	"sever",
	"heal",
	"pool",
	"reparent",
	"disable",
	"reach",
	"bend_time",
	"shift_origin",
	"save",
	"roll_back",
	"promote",
	"demote",
	"cull",
	"hatch",
	"use_door",
	"drive",
	"clean_up",
]

var _random := RandomNumberGenerator.new()
var _level: Node3D
var _yard: Node3D
var _map: SkitterSurfaceMap3D
var _swarm: CrawlerSwarm3D
var _tank: TrackedVehicle3D
var _door: StaticBody3D
var _prey: Node3D
## Each has a root, its bones, and its three whole-body modifiers.
var _actors := []
var _promoted := []
var _litter := []
var _saves := {}
var _done := {}


func test_nothing_unseen_is_solid_nothing_is_nan_and_every_save_restores():
	if OS.get_environment("SKITTER_RIGS").is_empty():
		return skip("it needs a third-party level. Set SKITTER_RIGS")
	_random.seed = OS.get_environment("SKITTER_SOAK_SEED").to_int()
	await _build()
	for tick in maxi(TICKS, OS.get_environment("SKITTER_SOAK_TICKS").to_int()):
		await get_tree().physics_frame
		if tick % 20 == 0:
			_judge()
		elif tick % 20 in [3, 9]:
			var deed: String = _pick(DEEDS)
			_done[deed] = true
			call("_" + deed, _pick(_actors))
		elif tick % 20 == 14:
			_calm_down()
	_calm_down()
	same(_done.size(), DEEDS.size(), "the kinds of deed")


func _build():
	_level = add(Node3D.new())
	for piece in Levels.parts("kaykit_dungeon"):
		mesh_body(piece[0], piece[1]).reparent(_level)
	_door = block(Vector3(11.8, 0, 4.5), Vector3(12.2, 3, 7.5))
	_door.reparent(_level)
	_yard = add(Node3D.new(), _level)
	_yard.position = Vector3(7, 2, -3)
	_prey = add(Node3D.new(), _level)
	_map = add(SkitterSurfaceMap3D.new(), _level)
	_swarm = swarm_of("spider_bot", {"count": 60, "scale_min": 0.3, "scale_max": 0.4})
	_swarm.position = ROOMS[2] + Vector3.UP
	_swarm.reparent(_level)
	_swarm.mode = CrawlerSwarm3D.MODE_SEEK
	_swarm.target = _prey.get_path()
	_swarm.surface_map = _map.get_path()
	_tank = load("res://demos/tank/tank.tscn").instantiate()
	_tank.position = ROOMS[3]
	_tank.scale *= 0.5
	part(add(_tank, _level), "TurretAim3D").target = _prey.get_path()
	_enlist(_person(false))
	_enlist(_person(true))
	_enlist(
		SkitterRigger.rig_walker(add(load("res://demos/models/horse.glb").instantiate(), _level))
	)
	_enlist(add(build("octopod"), _level))
	_map.bake()
	await frames(2)


func _person(has_capsule: bool) -> Node3D:
	var model: Node3D = load("res://demos/models/soldier.glb").instantiate()
	var player: AnimationPlayer = add(AnimationPlayer.new(), model)
	player.add_animation_library("", load("res://demos/models/soldier_clips.res"))
	player.play("idle")
	if not has_capsule:
		return add(model, _level)
	var body: CharacterBody3D = solid(
		CapsuleShape3D.new(), Transform3D(), CharacterBody3D.new(), _level
	)
	body.get_child(0).position.y = 1.0
	add(model, body)
	return body


func _enlist(root: Node3D):
	root.transform = standing(ROOMS[_actors.size()] + Vector3(-1, 0, 0))
	var actor := {"root": root, "ik": SkitterRigger.rig_whole_body(root), "bones": Bones.new(root)}
	actor.ragdoll = part(root, "SkitterRagdoll")
	actor.reaction = part(root, "SkitterReaction")
	actor.bodies = root.find_children("*", "PhysicalBone3D", true, false)
	actor.reaction.part_dropped.connect(func(_bone, body): _litter.append(body))
	if root is SurfaceCrawler3D:
		send(root, _map, _prey).speed = 1.0
	_actors.append(actor)


## Whatever a deed has switched off comes back before the next judgement.
func _calm_down():
	Engine.time_scale = 1.0
	for actor in _actors:
		actor.root.process_mode = Node.PROCESS_MODE_INHERIT
		if not actor.root.is_inside_tree():
			actor.root.position = _pick(ROOMS)
			_level.add_child(actor.root)


func _judge():
	check(_tank.global_transform.is_finite(), "the tank is finite")
	check(Array(_swarm.get_positions()).all(func(at): return at.is_finite()), "so is the swarm")
	for body in _litter + _promoted:
		check(body.global_transform.is_finite(), "so is what has been dropped or promoted")
	for actor in _actors:
		check(actor.bones.is_finite() and actor.root.transform.is_finite(), "so is each actor")
		for body in actor.bodies:
			if not _is_solid(body):
				continue
			var bone: Transform3D = actor.bones.pose(body.get_bone_id())
			var place: Vector3 = (bone * body.body_offset).origin
			var slack: float = 0.5 + 0.1 * body.linear_velocity.length()
			check(actor.ragdoll.is_limp(), "only a limp body is solid")
			above(bone.basis.y.length(), 0.1, "the size of a solid " + body.bone_name)
			below(body.global_position.distance_to(place), slack, "a solid's gap from its skin")
		if actor.root is CharacterBody3D and _is_solid(actor.root):
			var hips: Vector3 = actor.bones.at("mixamorig_Hips")
			below(
				hips.distance_to(actor.root.global_position), 4.0, "a capsule's gap from its skin"
			)


func _is_solid(body: PhysicsBody3D) -> bool:
	return PhysicsServer3D.body_get_collision_layer(body.get_rid()) != 0


func _pick(list: Array):
	return list[_random.randi() % list.size()]


func _kick() -> Vector3:
	return Vector3(_random.randfn(), _random.randf(), _random.randfn())


func _is_ready(actor: Dictionary) -> bool:
	return actor.root.is_inside_tree() and actor.root.can_process()


func _kill(actor: Dictionary):
	if _is_ready(actor):
		actor.ragdoll.strength = _pick([0.0, 0.0, 0.3, 1.0])
		actor.ragdoll.go_limp()
		_shoot(actor)


func _shoot(actor: Dictionary):
	if _is_ready(actor):
		var point: Vector3 = actor.bones.at(_pick(actor.bodies).get_bone_id())
		actor.reaction.hit(point, 2.0 * _kick() * actor.reaction.get_body_mass())


func _revive(actor: Dictionary):
	actor.ragdoll.recover(_pick([-1.0, 0.0]))


func _respawn(actor: Dictionary):
	if _is_ready(actor):
		actor.root.global_position = _level.to_global(_pick(ROOMS))
		actor.ragdoll.recover(0.0)


func _sever(actor: Dictionary):
	if _is_ready(actor):
		actor.reaction.sever(_pick(actor.bodies.slice(-6)).bone_name, true)


func _heal(actor: Dictionary):
	actor.reaction.heal()


func _pool(actor: Dictionary):
	if actor.root.is_inside_tree():
		actor.root.get_parent().remove_child(actor.root)


func _reparent(actor: Dictionary):
	if actor.root.is_inside_tree():
		actor.root.reparent(_yard if actor.root.get_parent() == _level else _level)


func _disable(actor: Dictionary):
	actor.root.process_mode = Node.PROCESS_MODE_DISABLED


func _reach(actor: Dictionary):
	_prey.position = _pick(ROOMS) + _kick()
	if actor.ik.effector_count > 0:
		actor.ik.remove_effector(0)
	else:
		actor.ik.add_effector(actor.bodies[-1].bone_name, _prey)


func _bend_time(_actor: Dictionary):
	Engine.time_scale = _pick([0.0, 0.05, 0.3, 2.0])


func _shift_origin(_actor: Dictionary):
	_level.position = Vector3(_pick([-500, 0, 500]), 0, _pick([-500, 0, 500]))
	_saves.clear()


func _save(actor: Dictionary):
	for node in [_swarm, _tank, actor.root]:
		if node.has_method("save_state") and node.is_inside_tree():
			_saves[node] = node.save_state()
			same(node.restore_state(_saves[node]), OK, "the restoring of a " + node.get_class())


func _roll_back(_actor: Dictionary):
	for node in _saves:
		if node.is_inside_tree():
			same(node.restore_state(_saves[node]), OK, "the rollback of a " + node.get_class())


func _promote(_actor: Dictionary):
	var alive := Array(_swarm.get_ids()).filter(_swarm.is_alive)
	if alive and _promoted.size() < 4:
		_promoted.append(_swarm.promote(_pick(alive)))


func _demote(_actor: Dictionary):
	if _promoted:
		above(_swarm.demote(_promoted.pop_back()), -1, "a demoted creature's id")


func _cull(_actor: Dictionary):
	for id in _swarm.get_ids().slice(0, 5):
		_swarm.kill(id, 1.0)


func _hatch(_actor: Dictionary):
	_swarm.count = 60
	_swarm.spawn(standing(_level.to_global(Vector3(-50, 0, 0))), Color.RED)


func _use_door(_actor: Dictionary):
	_door.get_child(0).disabled = not _door.get_child(0).disabled
	_map.bake_region(AABB(_door.global_position - Vector3.ONE * 2.0, Vector3.ONE * 4.0))


func _drive(_actor: Dictionary):
	_tank.throttle = _pick([-1.0, 1.0, 1.0])
	_tank.brake_left = _random.randf()
	_tank.teleport(standing(_level.to_global(_pick(ROOMS))))


func _clean_up(_actor: Dictionary):
	while _litter.size() > 5:
		_litter.pop_front().queue_free()
