extends "../support/creature_suite.gd"
# run with: godot_physics
# run with: jolt


func test_a_second_instance_replays_the_same_feet_and_events():
	room(4.0)
	var runs := []
	var saved: PackedByteArray
	for instance in 2:
		var spider := spawn("octopod", Transform3D(Basis(), Vector3.RIGHT * instance))
		add(CrawlerWander.new(), spider).seed = 5 + instance
		var bones := Bones.new(spider)
		await frames(100 if instance == 0 else 7)
		if instance == 0:
			saved = spider.save_state()
		else:
			same(spider.restore_state(saved), OK, "the result")
		var steps := steps_of(spider)
		await frames(100)
		runs.append([steps, bones.feet()])
		spider.free()
	above(runs[0][0].size(), 20, "events")
	check(runs[0][0] == runs[1][0], "the same events")
	below(farthest(runs[0][1], runs[1][1]), 0.000001, "the feet's difference")
	below(saved.size(), 2500, "bytes")


func test_rollback_with_manual_ticks():
	room(5.0)
	var robot := spawn()
	robot.update_mode = SurfaceCrawler3D.UPDATE_MODE_MANUAL
	gait_of(robot).update_mode = LegGaitController.UPDATE_MODE_MANUAL
	await frames(2)
	robot.drive(Vector3.FORWARD * 2.0, 0.2)
	var play := func():
		for tick in 100:
			robot.advance(1.0 / 60.0)
			gait_of(robot).advance(1.0 / 60.0)
		return robot.save_state()
	var first = play.call()
	var second = play.call()
	robot.restore_state(first)
	check(first != second and play.call() == second, "the same state again")


func test_a_platform_is_found_again_by_its_path():
	var platform = ground()
	platform.name = "Deck"
	var robot := spawn()
	await seconds(0.3)
	var saved := robot.save_state()
	robot.free()
	platform.free()
	platform = ground()
	platform.name = "Deck"
	platform.position += Vector3(3, 2, 0)
	robot = spawn()
	var bones := Bones.new(robot)
	robot.restore_state(saved)
	await frames(3)
	below(robot.position.distance_to(Vector3(3, 2, 0)), 0.001, "its place on the deck")
	check(bones.feet().all(func(foot): return absf(foot.y - 2.0) < 0.001), "its feet")


func test_what_cannot_be_restored_changes_nothing():
	ground()
	var robot := spawn()
	var ant := spawn("hexapod", Transform3D(Basis(), Vector3.RIGHT * 4.0))
	await frames(5)
	var before := robot.save_state()
	var huge := PackedByteArray()
	huge.resize(1 << 20)
	var cases := {
		"not a Skitter snapshot": PackedByteArray([1, 2]),
		"cut short": before.slice(0, 60),
		"at most 65536": huge,
		"another number of legs": ant.save_state()
	}
	for message in cases:
		expect_error(message)
		same(robot.restore_state(cases[message]), ERR_INVALID_DATA, "the result")
	check(robot.save_state() == before, "it is unchanged")


func test_a_replica_walks_on_the_roots_transform_alone():
	var distance := room(6.0)
	var server := ENetMultiplayerPeer.new()
	server.set_bind_ip("127.0.0.1")
	same(server.create_server(0, 1), OK, "listening")
	var client := ENetMultiplayerPeer.new()
	client.create_client("127.0.0.1", server.host.get_local_port())
	var original := _networked("Server", server)
	var replica := _networked("Client", client)
	replica.update_mode = SurfaceCrawler3D.UPDATE_MODE_MANUAL
	var bones := Bones.new(replica)
	# The network runs in real time, so every frame waits a little for it.
	await seconds(1.0, OS.delay_msec.bind(2))
	original.drive(Vector3.FORWARD * 1.5, 0.0)
	var tally := {"frames": 0, "supported": 0, "slide": 0.0, "last": bones.feet()}
	var judge := func():
		OS.delay_msec(1)
		tally.frames += 1
		# 20 updates a second.
		if tally.frames % 3 == 0:
			original.get_node("Synchronizer").replication_interval = 0.0
		else:
			original.get_node("Synchronizer").replication_interval = 60.0
		var feet := bones.feet()
		var down := range(4).filter(func(leg): return absf(distance.call(feet[leg])) < 0.002)
		for leg in down.filter(func(leg): return absf(distance.call(tally.last[leg])) < 0.002):
			tally.slide += feet[leg].distance_to(tally.last[leg])
		above(feet.map(distance).min(), -0.02, "the lowest foot")
		tally.supported += int(down.size() >= 2)
		tally.last = feet
	await seconds(8.0, judge)
	check(
		replica.position.y > 5.9 and replica.position.distance_to(original.position) < 0.5,
		"it followed to the ceiling"
	)
	below(tally.slide, 0.02, "all sliding")
	above(float(tally.supported) / tally.frames, 0.9, "the share of frames on two feet")
	for side in ["Client", "Server"]:
		var path := get_node(side).get_path()
		get_node(side).free()
		get_tree().set_multiplayer(null, path)
	client.close()
	server.close()


func _networked(side: String, peer: MultiplayerPeer) -> SurfaceCrawler3D:
	var branch: Node3D = add(Node3D.new())
	branch.name = side
	get_tree().set_multiplayer(SceneMultiplayer.new(), branch.get_path())
	branch.multiplayer.multiplayer_peer = peer
	var robot := build()
	var synchronizer: MultiplayerSynchronizer = add(MultiplayerSynchronizer.new(), robot)
	synchronizer.name = "Synchronizer"
	synchronizer.replication_config = SceneReplicationConfig.new()
	synchronizer.replication_config.add_property(^".:transform")
	return add(robot, branch)
