extends "../support/creature_suite.gd"
# run with: godot_physics
# run with: jolt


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


func test_a_replica_tucks_its_legs_in_a_jump():
	room(12.0)
	var original: SurfaceCrawler3D = add(build())
	var replica: SurfaceCrawler3D = add(build())
	replica.update_mode = SurfaceCrawler3D.UPDATE_MODE_MANUAL
	var copy := func(): replica.transform = original.transform.translated(Vector3.RIGHT * 3.0)
	var bones := [Bones.new(original), Bones.new(replica)]
	await seconds(0.5, copy)
	original.jump(Vector3.UP * 6.0)
	await seconds(0.5, copy)
	var tuck: float = bones[0].feet()[0].y - original.position.y
	above(tuck, 0.03, "how far the original draws a foot up")
	above(bones[1].feet()[0].y - replica.position.y, 0.5 * tuck, "how far the replica does")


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
