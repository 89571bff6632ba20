extends "../support/vehicle_suite.gd"
# run with: godot_physics
# run with: godot_physics fps=144

var hull: Node3D
var aim: TurretAim3D
var muzzle: Node3D
var target: Node3D
var events := []


func test_a_quarter_turn_at_thirty_degrees_a_second_takes_three_seconds():
	_build()
	aim.traverse_speed = deg_to_rad(30.0)
	target.position = Vector3(0, 1.5, -50)
	await seconds(1.0)
	same(events, ["acquired"], "the signals before")
	target.position = target.position.rotated(Vector3.UP, PI / 2.0)
	var start := Engine.get_physics_frames()
	await seconds(4.0, func(): return Engine.get_physics_frames() > start and aim.is_on_target())
	below(absf(Engine.get_physics_frames() - start - 180), 1.5, "ticks off 3 s")
	same(events, ["acquired", "lost", "acquired"], "the signals")
	below(_miss(), 0.002, "the miss")


func test_nodes_and_bones_hit_near_targets_from_a_tilted_scaled_hull():
	for use_bones in [false, true]:
		_build(use_bones)
		hull.transform = Transform3D(
			Basis.from_euler(Vector3(0.4, 2, -0.3)) * 2.0, Vector3(5, 6, 7)
		)
		aim.traverse_speed = 20.0
		aim.elevation_speed = 20.0
		for place in [Vector3(4, 2, 1), Vector3(-30, 9, -8), Vector3(0, 1, 6)]:
			target.position = hull.to_global(place)
			await seconds(0.3)
			below(_miss(), 0.002, "the miss")
			below(
				absf(muzzle.global_basis.x.normalized().dot(hull.global_basis.y.normalized())),
				0.02,
				"the gun's cant"
			)
			check(aim.is_on_target(), "on target")
		hull.free()


func test_it_holds_its_target_while_the_hull_bone_rocks():
	_build(true)
	target.position = Vector3(9, 3, -20)
	await seconds(1.0)
	var skeleton: Skeleton3D = hull.get_child(0)
	var rest := skeleton.get_bone_pose_rotation(0)
	for tick in 60:
		await get_tree().physics_frame
		skeleton.set_bone_pose_rotation(
			0, Quaternion.from_euler(Vector3(0.1, 0.2, 0.1) * sin(tick / 20.0)) * rest
		)
		await frames()
		below(_miss(), 0.005, "the miss")
	same(events, ["acquired"], "the signals")


func test_limits_hold_and_it_goes_the_long_way_round():
	_build()
	aim.traverse_limited = true
	aim.traverse_min = deg_to_rad(-150.0)
	aim.traverse_max = deg_to_rad(150.0)
	aim.traverse_speed = PI
	var turret: Node3D = hull.get_child(0)
	var within := func(): below(absf(turret.rotation_degrees.y), 150.01, "the traverse")
	for bearing in [140.0, -140.0]:
		target.position = Vector3(0, 2, -90).rotated(Vector3.UP, deg_to_rad(bearing))
		await seconds(2.0, within)
		below(_miss(), 0.005, "the miss")
	target.position = Vector3(25, 200, 90)
	await seconds(2.0, within)
	below(absf(turret.rotation_degrees.y + 150.0), 0.01, "the gap to the stop")
	below(absf(degrees(muzzle.global_basis.z, Vector3.DOWN) - 60.0), 0.01, "the gap to the top")
	check(not aim.is_on_target(), "out of reach is not on target")


func test_it_freezes_returns_to_rest_and_takes_angles():
	_build()
	target.position = Vector3(-10, 5, -10)
	await seconds(0.5)
	aim.active = false
	await frames(3)
	var frozen := muzzle.global_transform
	var angles := aim.get_angles()
	await seconds(0.3)
	same(muzzle.global_transform, frozen, "the frozen gun")
	aim.active = true
	aim.target = ^""
	await seconds(1.0)
	below(
		hull.get_child(0).rotation.length() + muzzle.get_parent().rotation.length(),
		0.0001,
		"the turn left"
	)
	aim.update_mode = TurretAim3D.UPDATE_MODE_MANUAL
	aim.set_angles(angles)
	await seconds(0.2)
	check(muzzle.global_transform.is_equal_approx(frozen), "the restored gun")
	aim.target = target.get_path()
	aim.advance(5.0)
	same(events, ["acquired"], "the signals")


func test_one_part_can_do_both_jobs_or_only_traverse():
	_build()
	target.position = Vector3(-10, 5, -10)
	aim.gun = aim.turret
	await seconds(1.5)
	below(_miss(), 0.002, "the miss")
	aim.gun = ^""
	target.position.y = 60.0
	await seconds(0.2)
	below(degrees(hull.get_child(0).basis.y, Vector3.UP), 0.01, "the tilt")
	below(absf(muzzle.to_local(target.position).x), 0.002, "the miss to the side")
	check(aim.is_on_target(), "height is ignored")


## The gun is off the turret's centre, and the muzzle is off the gun's axis and skewed to it.
func _build(use_bones := false):
	hull = add(Node3D.new())
	target = add(Node3D.new())
	aim = TurretAim3D.new()
	muzzle = Node3D.new()
	var bore := Transform3D(Basis.from_euler(Vector3(0.05, 0.1, 0)), Vector3(0.1, 0.15, -1.5))
	var rests := [
		Transform3D(),
		Transform3D(Basis(), Vector3.UP),
		Transform3D(Basis(), Vector3(0.4, 0.3, -0.5))
	]
	if use_bones:
		var skeleton: Skeleton3D = add(Skeleton3D.new(), hull)
		for i in 3:
			rests[i] = Transform3D(
				Basis.from_euler(Vector3(1, 2, 3) * (i + 1)),
				rests[i].origin + rests[maxi(i - 1, 0)].origin
			)
			skeleton.add_bone(["Hull", "Turret", "Gun"][i])
			skeleton.set_bone_parent(i, i - 1)
			skeleton.set_bone_rest(i, rests[i - 1].inverse() * rests[i] if i else rests[i])
		skeleton.reset_bone_poses()
		var attachment := BoneAttachment3D.new()
		attachment.bone_name = "Gun"
		add(muzzle, add(attachment, skeleton)).transform = (
			Transform3D(rests[2].basis.inverse()) * bore
		)
		aim.skeleton = skeleton.get_path()
		aim.turret_bone = "Turret"
		aim.gun_bone = "Gun"
	else:
		var turret: Node3D = add(Node3D.new(), hull)
		var gun: Node3D = add(Node3D.new(), turret)
		turret.transform = rests[1]
		gun.transform = rests[2]
		add(muzzle, gun).transform = bore
		aim.turret = turret.get_path()
		aim.gun = gun.get_path()
	aim.muzzle = muzzle.get_path()
	aim.target = target.get_path()
	aim.target_acquired.connect(func(): events.append("acquired"))
	aim.target_lost.connect(func(): events.append("lost"))
	add(aim, hull)


## Metres by which the line of fire passes the target.
func _miss() -> float:
	var offset := target.global_position - muzzle.global_position
	var ahead := -muzzle.global_basis.z.normalized()
	return offset.slide(ahead).length() if offset.dot(ahead) > 0.0 else INF
