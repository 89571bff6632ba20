extends "../support/vehicle_suite.gd"

const RADII := {"Road2": 0.36, "Idler": 0.25, "Roller1": 0.12, "Sprocket": 0.31}
const SHADER := "shader_type spatial; %s slide; void fragment() { ALBEDO.xy = UV + slide%s; }"


func test_travel_and_wheel_angles_through_a_turn_forward_in_reverse_and_parked():
	ground()
	for kind in KINDS:
		var tank := spawn(kind)
		await frames(3)
		var spins := {}
		for side in ["Left", "Right"]:
			for wheel in RADII:
				spins[[side, wheel]] = spin_of(tank.find_child(side + wheel), tank)
		var drive := func(levers: Array, is_there: Callable):
			steer(tank, levers[0], levers[1])
			await seconds(
				20.0,
				func():
					return spins.values().map(func(spin): return spin.call()) and is_there.call()
			)
		var expect := func(left: float, right: float, what: String):
			var travels := {"Left": left, "Right": right}
			for key in spins:
				var travel: float = travels[key[0]]
				below(
					absf(tank.get_node("Track" + key[0]).get_travel() - travel),
					0.002,
					"%s's travel %s" % [key[0], what]
				)
				below(
					absf(spins[key].call() * RADII[key[1]] - travel),
					0.002 + 0.001 * absf(travel),
					"%s's roll %s" % [key, what]
				)
		await drive.call([0.3, 1.0], func(): return tank.rotation.y > PI / 2.0 - 0.3)
		await drive.call([0.01, 1.0], func(): return tank.rotation.y >= PI / 2.0)
		expect.call(0.0, GAUGE * PI / 2.0, "through 90°")
		await drive.call([0.0, 1.0], func(): return not tank.is_turning())
		var arc := GAUGE * tank.rotation.y
		var start := tank.position
		var gone := func(): return (start - tank.position).dot(tank.basis.z)
		await drive.call([0.5, 0.0], func(): return gone.call() >= 10.0)
		expect.call(gone.call(), arc + gone.call(), "after 10 m")
		await drive.call([-1.0, 0.0], func(): return gone.call() <= -3.0)
		expect.call(gone.call(), arc + gone.call(), "in reverse")
		steer(tank, 0.0)
		await seconds(7.0)
		var offset := func():
			return tank.find_children("Tread?*", "MeshInstance3D").map(
				func(it): return it.get_active_material(0).uv1_offset
			)
		var parked := [everything_in(tank), offset.call()]
		await seconds(1.0)
		check([everything_in(tank), offset.call()] == parked, "nothing moves when parked")
		tank.free()


func test_a_rigid_body_and_an_animation_both_turn_the_wheels():
	ground()
	var body := RigidBody3D.new()
	body.gravity_scale = 0.0
	body.linear_velocity = Vector3.FORWARD * 3.0
	solid(box_shape(Vector3(2, 0.3, 3)), Transform3D(Basis(), Vector3(5, 0, 0)), body)
	body.get_child(0).position.y = 0.4
	var puppet: Node3D = add(Node3D.new())
	for hull in [body, puppet]:
		make_track(hull).tread_thickness = 0.05
	await frames(3)
	puppet.create_tween().tween_property(puppet, "position:z", 4.0, 1.0).set_trans(Tween.TRANS_SINE)
	await frames()
	var starts := [body.position.z, 0.0]
	var spins := [
		spin_of(body.get_node("Wheel3"), body), spin_of(puppet.get_node("Wheel3"), puppet)
	]
	await seconds(1.2, func(): return spins.map(func(spin): return spin.call()).is_empty())
	below(absf(spins[0].call() * 0.2 - (starts[0] - body.position.z)), 0.005, "the body's slip")
	below(absf(spins[1].call() * 0.2 + 4.0), 0.005, "the puppet's slip")
	below(absf(body.get_node("Wheel1").position.y - 0.4), 0.001, "a wheel's lift by its own body")


func test_teleports_turn_nothing():
	ground()
	var hull: Node3D = add(Node3D.new())
	var track := make_track(hull)
	track.tread_thickness = 0.05
	await frames(3)
	var spin := spin_of(hull.get_node("Wheel0"), hull)
	for jump in [Vector3(0, 0, -30), Vector3(3, 0, 2.5), Vector3(0, 0, -0.5)]:
		hull.position += jump
		if jump.length() < track.teleport_distance:
			track.reset()
		await frames(2)
	remove_child(hull)
	hull.position.z += 1.0
	add_child(hull)
	await frames(2)
	below(absf(spin.call()) + absf(track.get_travel()), 0.0001, "the turn")


func test_wheels_are_measured_however_they_are_modelled_or_take_given_sizes():
	for size in [0.01, 1.0, 100.0]:
		var hull: Node3D = add(Node3D.new())
		var model: Node3D = add(Node3D.new(), hull)
		model.scale = Vector3.ONE * size
		var lying := Basis(Vector3.BACK, PI / 2.0)
		var camber := Basis(Vector3.BACK, 0.2)
		# Mirrored; off its pivot; cambered within its node; with no mesh; and with a radius given.
		var wheels: Array = range(5).map(func(_i): return add(Node3D.new(), model))
		wheels[0].scale.x = -1.0
		var meshes := []
		for i in 5:
			var at := Transform3D(
				camber * lying if i == 2 else lying,
				Vector3(0, 1, 2) / size if i == 1 else Vector3.ZERO
			)
			meshes.append(
				mesh_node(null if i == 3 else cylinder(0.5 / size, 0.2 / size), at, wheels[i])
			)
		var track := TrackAnimator3D.new()
		track.wheel_nodes.assign(wheels.map(func(wheel): return wheel.get_path()))
		track.wheel_radii = [0, 0, 0, 0.25, 1.0]
		track.suspension_travel = 0.0
		add(track, hull)
		await frames(2)
		var before: Array = meshes.map(func(mesh): return mesh.global_transform)
		hull.position.z = -0.25
		await frames()
		for i in 5:
			var turn := Basis(
				camber.x if i == 2 else Vector3.RIGHT, -0.25 / [0.5, 0.5, 0.5, 0.25, 1.0][i]
			)
			var wanted := Transform3D(turn * before[i].basis, before[i].origin + hull.position)
			var points: Array = [Vector3.ZERO, Vector3.RIGHT / size, Vector3.UP / size]
			below(
				farthest(points.map(meshes[i].to_global), points.map(func(it): return wanted * it)),
				0.002,
				"wheel %d at scale %s" % [i, size]
			)
		hull.free()


func test_a_given_axle_is_used():
	var hull: Node3D = add(Node3D.new())
	var wheel := mesh_node(SphereMesh.new(), Transform3D(), hull)
	var track := TrackAnimator3D.new()
	track.wheel_nodes = [wheel.get_path()]
	track.wheel_axle = Vector3(2, 1, 0)
	add(track, hull)
	await frames(2)
	hull.position.z = -0.3
	await frames()
	below(degrees(wheel.basis * track.wheel_axle, track.wheel_axle), 0.01, "the axle's wobble")
	above(degrees(wheel.basis.z, Vector3.BACK), 30.0, "the turn")


func test_road_wheels_ride_over_a_log_and_drop_on_springs():
	ground()
	var trunk := CylinderShape3D.new()
	trunk.radius = 0.15
	solid(trunk, Transform3D(Basis(Vector3.BACK, PI / 2.0), Vector3(0, 0, -3)))
	var hull: Node3D = add(Node3D.new())
	make_track(hull).tread_thickness = 0.05
	await frames(2)
	var highest := 0.0
	for step in 150:
		hull.position.z -= 0.04
		await frames()
		for i in 3:
			var at: Vector3 = hull.get_node("Wheel%d" % i).global_position
			above(
				minf(at.distance_to(Vector3(0, 0, -3)) - 0.15, at.y),
				0.4 - 0.005,
				"a wheel's clearance"
			)
			highest = maxf(highest, at.y)
		below(absf(hull.get_node("Wheel3").position.y - 0.8), 0.0001, "the idler's lift")
	below(absf(highest - 0.55), 0.005, "the rise's error")
	below(absf(hull.get_node("Wheel1").position.y - 0.4), 0.001, "the lift left over")
	hull.position.y = 1.0
	await frames()
	check(absf(hull.get_node("Wheel1").position.y - 0.3) < 0.05, "it is on its way down")
	await seconds(0.5)
	below(absf(hull.get_node("Wheel1").position.y - 0.2), 0.001, "the droop's error")
	hull.get_node("Track").suspension_wheels = [0]
	await seconds(0.5)
	below(absf(hull.get_node("Wheel1").position.y - 0.4), 0.001, "an unlisted wheel's lift")


func test_a_road_wheel_is_led_up_a_tall_step_and_does_not_jump():
	ground()
	block(Vector3(-5, 0, -30), Vector3(5, 0.35, -4))
	var tank := spawn("linked_tank")
	tank.throttle = 0.15
	await frames(2)
	var wheels := tank.find_children("LeftRoad?")
	var heights := func(): return wheels.map(func(it): return it.global_position * Vector3.UP)
	var last := {"heights": heights.call()}
	var watch := func():
		below(farthest(heights.call(), last.heights), 0.04, "a wheel's move over 2 cm of travel")
		last.heights = heights.call()
	await seconds(6.5, watch)
	above(wheels[-1].global_position.y, 0.76, "the last wheel's height")


func test_a_shared_material_is_left_alone():
	ground()
	var parked := spawn("tank", Transform3D(Basis(), Vector3.RIGHT * 9.0))
	var driven := spawn()
	var tread: MeshInstance3D = driven.find_child("TreadLeft")
	var shared: BaseMaterial3D = tread.mesh.surface_get_material(0)
	steer(driven, 1.0, 0.0, 1.0)
	await seconds(0.5)
	check(tread.get_active_material(0).uv1_offset != Vector3.ZERO, "the driven track scrolls")
	for other in [
		shared,
		parked.find_child("TreadLeft").get_active_material(0),
		driven.find_child("TreadRight").get_active_material(0)
	]:
		below(absf(wrapf(other.uv1_offset.y, -0.5, 0.5)), 0.0001, "another's offset")
	var painted := shared.duplicate()
	painted.albedo_color = Color.RED
	tread.set_surface_override_material(0, painted)
	await frames(3)
	check(
		(
			tread.get_active_material(0) != painted
			and tread.get_active_material(0).albedo_color == Color.RED
		),
		"a new material is copied in turn"
	)
	driven.get_node("TrackLeft").free()
	same(tread.get_active_material(0), painted, "the material afterwards")


func test_the_axis_direction_and_length_are_measured_or_set():
	var material := StandardMaterial3D.new()
	material.uv1_scale = Vector3(1, 4, 1)
	material.uv1_offset = Vector3(0.5, 0, 0)
	# V grows by 1 over the plane's 2 m, toward the back.
	for case in [
		[0, 0.0, Vector2(0, -0.2)],
		[1, 1.0, Vector2(0.1, 0)],
		[2, 0.5, Vector2(-0.2, 0)],
		[3, 0.0, Vector2(0, 0.2)],
		[4, 2.0, Vector2(0, -0.05)]
	]:
		var tread := await _scroll(material, {"scroll_axis": case[0], "scroll_length": case[1]})
		var offset: Vector3 = tread.get_active_material(0).uv1_offset
		below(
			Vector2(offset.x - 0.5, offset.y).distance_to(case[2]),
			0.0001,
			"the offset for %s" % [case]
		)


func test_shader_uniforms_scroll():
	for case in [
		["uniform float", "", -0.05],
		["uniform vec2", "", Vector2(0, -0.05)],
		["uniform vec3", ".xy", Vector3(0, -0.05, 0)],
		["instance uniform vec2", "", Vector2(0, -0.05)]
	]:
		var material := ShaderMaterial.new()
		material.shader = Shader.new()
		material.shader.code = SHADER % [case[0], case[1]]
		var tread := await _scroll(material, {"scroll_parameter": &"slide"})
		var is_shared: bool = "instance" in case[0]
		var value = (
			tread.get_instance_shader_parameter("slide")
			if is_shared
			else tread.get_active_material(0).get_shader_parameter("slide")
		)
		check(
			(
				typeof(value) == typeof(case[2])
				and (
					is_equal_approx(value, case[2])
					if value is float
					else value.is_equal_approx(case[2])
				)
			),
			"%s: %s" % [case[0], value]
		)
		same(tread.get_active_material(0) == material, is_shared, "whether the material is shared")
		check(not material.get_shader_parameter("slide"), "the shared material is untouched")


func test_links_close_up_and_clear_the_wheels_over_a_kerb():
	ground()
	block(Vector3(-5, 0, -4.4), Vector3(5, 0.2, -4))
	var tank := spawn("linked_tank")
	tank.throttle = 0.25
	await frames(2)
	var radii := RADII.merged({"Road1": 0.36, "Road3": 0.36, "Road5": 0.36})
	var watch := func():
		var links := TreadJudge.links_of(tank.get_node("TrackLeft").get_link_instance())
		for i in links.size():
			below(
				(links[i - 1] * Vector3(0, 0, 0.085)).distance_to(links[i] * Vector3(0, 0, -0.085)),
				0.001,
				"the gap between pins"
			)
			below(absf(links[i].basis.z.length() - 1.0), 0.2, "a link's stretch")
		for name in radii:
			var centre := tank.to_local(tank.find_child("Left" + name).global_position)
			var nearest: float = links.map(func(link): return link.origin.distance_to(centre)).min()
			check(
				nearest > radii[name] - 0.005 and nearest < radii[name] + 0.06,
				"%s to the nearest link: %f" % [name, nearest]
			)
	await seconds(4.5, watch)
	below(tank.position.z, -7.0, "how far it got")


func test_bones_run_as_links_and_wheels():
	ground()
	for is_chain in [false, true]:
		var hull: Node3D = add(Node3D.new())
		var skeleton := _boned_track(hull, is_chain)
		var track := TrackAnimator3D.new()
		track.skeleton = skeleton.get_path()
		track.wheel_bones = ["Wheel?"]
		track.tread_mode = TrackAnimator3D.TREAD_MODE_BONES
		track.link_bones = ["Link*"]
		add(track, hull)
		var bones := Bones.new(skeleton)
		await frames(3)
		var down := {}
		for step in 200:
			hull.position.z -= 0.04
			await frames()
			for bone in range(2, skeleton.get_bone_count()):
				var pose := bones.pose(bone)
				if absf(pose.origin.z - hull.position.z) < 0.7 and pose.origin.y < 0.3:
					var first: Vector3 = down.get_or_add(bone, pose.origin)
					below(pose.origin.distance_to(first), 0.002, "a link's slide")
					below(absf(pose.origin.y - 0.025), 0.002, "its height's error")
					below(degrees(pose.basis.y, Vector3.BACK), 0.5, "its tilt")
				else:
					down.erase(bone)
		above(down.size(), 5, "links on the ground")
		var spoke := bones.pose("Wheel0").basis * skeleton.get_bone_global_rest(0).basis.inverse().y
		below(
			degrees(spoke, Vector3.UP.rotated(Vector3.LEFT, 8.0 / 0.35)), 1.0, "the wheel's error"
		)
		hull.free()


func test_a_copy_made_on_a_bump_has_the_same_rest():
	ground()
	block(Vector3(-5, 0, -0.2), Vector3(5, 0.12, 0.2))
	var tank := spawn("linked_tank")
	tank.get_node("TurretAim3D").set_angles(Vector2(1.0, 0.2))
	await seconds(0.3)
	var copy := tank.duplicate()
	copy.position = Vector3(20, 0, 20)
	copy.rotation = Vector3.ZERO
	add(copy)
	await seconds(1.0)
	var wheel: Node3D = copy.get_node("Model/Left/LeftRoad3")
	below(absf(wheel.global_position.y - 0.42), 0.001, "the wheel's lift")
	below(
		degrees(copy.get_node("Model/Turret/Gun").global_basis.z, Vector3.BACK),
		0.01,
		"the gun off rest"
	)
	same(
		copy.get_node("TrackLeft").find_children("*", "MultiMeshInstance3D", true, false).size(),
		1,
		"belts"
	)


## A plane that has gone 0.1 m forward as a tread.
func _scroll(material: Material, settings: Dictionary) -> MeshInstance3D:
	var hull: Node3D = add(Node3D.new())
	var tread := mesh_node(PlaneMesh.new(), Transform3D(), hull)
	tread.material_override = material
	var track := TrackAnimator3D.new()
	track.scroll_mesh = tread.get_path()
	for property in settings:
		track.set(property, settings[property])
	add(track, hull)
	await frames(2)
	hull.position.z = -0.1
	await frames()
	return tread


## Two wheels, one skinned and one attached, in a ring of links whose +Y runs along the belt.
## A chain's bones hang from each other and sit on the pins. Others sit on the links' middles.
func _boned_track(hull: Node3D, is_chain: bool) -> Skeleton3D:
	var skeleton: Skeleton3D = add(Skeleton3D.new(), hull)
	var lying := Basis(Vector3.BACK, PI / 2.0)
	for i in 2:
		skeleton.set_bone_rest(
			skeleton.add_bone("Wheel%d" % i), Transform3D(lying, Vector3(0, 0.4, 2 * i - 1))
		)
	var half := 2.0 + PI * 0.375
	var pin := func(index: float):
		var along := fposmod(index / 18.0, 2.0) * half
		var part := fmod(along, half)
		var point := (
			Vector3(0, -0.375, 0).rotated(Vector3.LEFT, maxf(part - 2.0, 0.0) / 0.375)
			+ Vector3.BACK * (minf(part, 2.0) - 1.0)
		)
		return Vector3.UP * 0.4 + (point if along < half else -point)
	for i in 36:
		var along: Vector3 = pin.call(i).direction_to(pin.call(i + 1))
		var at: Vector3 = pin.call(i) if is_chain else pin.call(i).lerp(pin.call(i + 1), 0.5)
		var rest := Transform3D(Basis(Vector3.RIGHT, along, Vector3.RIGHT.cross(along)), at)
		var bone := skeleton.add_bone("Link%d" % (i * 7 % 36))
		if is_chain and i > 0:
			skeleton.set_bone_parent(bone, bone - 1)
			rest = skeleton.get_bone_global_rest(bone - 1).affine_inverse() * rest
		skeleton.set_bone_rest(bone, rest)
	skeleton.reset_bone_poses()
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	surface.set_bones([0, 0, 0, 0])
	surface.set_weights([1.0, 0.0, 0.0, 0.0])
	for corner in cylinder(0.35).get_faces():
		surface.add_vertex(skeleton.get_bone_rest(0) * corner)
	var skinned := mesh_node(surface.commit(), Transform3D(), skeleton)
	skinned.skin = skeleton.create_skin_from_rest_transforms()
	skinned.skeleton = ^".."
	var attachment := BoneAttachment3D.new()
	attachment.bone_name = "Wheel1"
	mesh_node(cylinder(0.35), Transform3D(), add(attachment, skeleton))
	return skeleton
