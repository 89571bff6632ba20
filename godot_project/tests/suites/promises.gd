extends "../support/creature_suite.gd"
## Every release's API and stored files, as `cargo xtask freeze` recorded them, must still work.

const Api := preload("../promises/api.gd")
const Reference := preload("../promises/reference.gd")
const Manual := preload("../support/manual.gd")
## What has another default than in some release.
const NEW_DEFAULTS := [
	"CrawlerSwarm3D.see_moving_bodies",
	"CrawlerSwarm3D.spawn_facing_only",
	"LegGaitController.detect_air",
	"LookAt.fade_time",
	"SkitterRagdoll.recover",
	"SkitterSurfaceMap3D.agent_radius",
	"SkitterSurfaceMap3D.collision_mask",
	"StepTargetRay.collision_mask",
	"TwoBoneIK.fade_time",
	"WeaponAim.instant_tracking",
	"WeaponAim.level",
	"WeaponAim.wall_mask",
]

var releases := Array(DirAccess.get_directories_at("res://tests/promises")).map(
	func(version): return "res://tests/promises/%s/" % version
)


func test_nothing_has_left_the_api_and_each_new_default_has_an_upgrade_step():
	var now := Api.lines()
	var changelog := FileAccess.get_file_as_string(Manual.folder().path_join("../CHANGELOG.md"))
	for member in NEW_DEFAULTS:
		check("`%s`" % member in changelog, "CHANGELOG.md tells of " + member)
	var is_exempt := func(line): return line.get_slice(":", 0).get_slice("(", 0) in NEW_DEFAULTS
	var defaults := RegEx.create_from_string(" = [^,)]*")
	now.append_array(now.filter(is_exempt).map(func(line): return defaults.sub(line, "", true)))
	for release in releases:
		for line in FileAccess.get_file_as_string(release + "api.txt").split("\n", false):
			line = defaults.sub(line, "", true) if is_exempt.call(line) else line
			check(now.any(Api.honours.bind(line)), "the API still has " + line.replace(":", ""))


func test_saved_settings_load_whole():
	for release in releases:
		var scene: Node = load(release + "settings.tscn").instantiate()
		var values: Dictionary = _recorded(release + "settings.txt")
		for key: String in values:
			var type := key.get_slice(":", 0)
			var object = scene.get_meta(type) if scene.has_meta(type) else scene.get_node(type)
			same(object.get(key.get_slice(":", 1)), values[key], key.replace(":", "."))
		scene.free()


func test_a_saved_walker_takes_its_snapshot_and_walks_on():
	ground()
	for release in releases:
		var creature: SurfaceCrawler3D = add(load(release + "walker.tscn").instantiate())
		var bones := Bones.new(creature)
		await frames(2)
		same(
			creature.restore_state(FileAccess.get_file_as_bytes(release + "walker.state")),
			OK,
			"result"
		)
		var feet := gait_of(creature).get_children().map(func(ray): return ray.get_foot_position())
		var saved: Array = _recorded(release + "walker.txt")
		below(farthest([creature.position] + feet, saved), 0.0001, "the distance from where it was")
		await seconds(4.0)
		above(creature.position.distance_to(saved[0]), 0.5, "its walk")
		below(absf(bones.feet().map(func(foot): return foot.y).min()), 0.001, "its lowest foot")
		creature.free()


func test_saved_domains_take_an_agents_snapshot():
	for release in releases:
		for file in ["domain.htn.json", "domain.tres"]:
			var agent := HTNAgent.new()
			agent.update_mode = HTNAgent.UPDATE_MODE_MANUAL
			agent.domain = load(release + file)
			add(agent)
			same(agent.domain.get_problem(), "", "the domain's problem")
			same(
				agent.restore_state(FileAccess.get_file_as_bytes(release + "agent.state")),
				OK,
				"result"
			)
			var state := [agent.get_plan(), agent.get_fact("mood"), agent.get_task_time()]
			same(state, _recorded(release + "agent.txt"), "its state")


func test_the_first_releases_creatures_and_tanks_open_and_move():
	ground()
	for kind in ["spider_bot", "hexapod", "octopod", "linked_tank"]:
		var actor: Node3D = add(
			load("res://tests/promises/0.1.0/game/%s.tscn" % kind).instantiate()
		)
		if actor is SurfaceCrawler3D:
			actor.drive(Vector3.FORWARD * 1.4, 0.0)
		else:
			actor.throttle = 1.0
		await seconds(2.0)
		below(actor.position.z, -2.0, "the way of " + kind)
		below(absf(actor.position.y), 0.1, "the height of " + kind)
		actor.free()


func test_a_saved_map_tank_and_swarm_go_on():
	ground()
	for release in releases.filter(func(it): return FileAccess.file_exists(it + "map.tres")):
		var saved: Dictionary = _recorded(release + "world.txt")
		var map: SkitterSurfaceMap3D = add(SkitterSurfaceMap3D.new())
		map.data = load(release + "map.tres")
		var path := map.find_path(saved.path[0], saved.path[-1])
		below(farthest(Array(path), Array(saved.path)), 0.3, "the change in a path")
		var tank: TrackedVehicle3D = add(load("res://demos/tank/tank.tscn").instantiate())
		var swarm := CrawlerSwarm3D.new()
		swarm.creature = load("res://demos/creatures/spider_bot.tscn")
		swarm.count = 0
		add(swarm)
		await frames(2)
		same(tank.restore_state(FileAccess.get_file_as_bytes(release + "tank.state")), OK, "tank")
		same(
			swarm.restore_state(FileAccess.get_file_as_bytes(release + "swarm.state")), OK, "swarm"
		)
		var places := [tank.position] + Array(swarm.get_positions())
		below(farthest(places, saved.places), 0.0001, "the distance from where they were")
		await seconds(0.3)
		above(tank.position.distance_to(places[0]), 0.3, "the tank's run")
		[map, tank, swarm].map(func(node): node.free())


func test_everything_has_help_and_an_icon_and_the_reference_is_current():
	var reference := Reference.new()
	var is_current := reference.text() == FileAccess.get_file_as_string(Reference.path())
	check(is_current, "docs/reference.md is current. Run `cargo xtask reference`")
	same(reference.undocumented, [], "what has no help")
	for type in Api.classes():
		check(load("res://addons/skitter/icons/%s.svg" % type) is Texture2D, type + " has an icon")


func _recorded(file: String):
	return str_to_var(FileAccess.get_file_as_string(file))
