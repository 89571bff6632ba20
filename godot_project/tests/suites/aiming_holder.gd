extends "../support/humanoid_suite.gd"
# run with: godot_physics
# run with: jolt physics_thread
## Guns with nothing but meshes are read, held, holstered, swapped and dropped.

const Guns := preload("../support/guns.gd")
## The middle finger's last joints, with % for the side, and the names of the right and the left.
const FINGERS := {
	"soldier": ["mixamorig_%sHandMiddle2", "mixamorig_%sHandMiddle3", "Right", "Left"],
	"soldier_cm": ["mixamorig_%sHandMiddle2", "mixamorig_%sHandMiddle3", "Right", "Left"],
	"ual_rigify": ["DEF-f_middle.02.%s", "DEF-f_middle.03.%s", "R", "L"],
	"mannequiny": ["middle_02.%s", "middle_03.%s", "r", "l"],
}

var aim: WeaponAim
var holder: SkitterWeaponHolder
var heard := []


func test_a_gun_is_read_in_any_axes_and_units():
	var who := _bearer("soldier")
	var random := RandomNumberGenerator.new()
	random.seed = 29
	for kind in Guns.BOXES:
		for unit in [0.01, 1.0, 2.54, 100.0]:
			var angles := Vector3(random.randf(), random.randf(), random.randf()) * TAU
			var space := Transform3D(Basis.from_euler(angles) * unit, angles * unit)
			var gun := Guns.make(kind, space, unit > 2.0)
			holder.equip(gun)
			await seconds(0.9)
			_check_hold(who, gun, "soldier", "the %s at %s" % [kind, unit])
			gun.free()


func test_any_humanoid_holds_each_kind():
	for rig in FINGERS.keys() + ["rogue"]:
		var who := _bearer(rig, WALK)
		if not who:
			return
		for kind in Guns.BOXES:
			var gun := Guns.make(kind)
			holder.equip(gun)
			await seconds(0.9)
			_check_hold(who, gun, rig, "%s's %s" % [rig, kind])
			gun.free()
		who.model.free()


func test_the_left_hand_can_fire():
	var who := _bearer("soldier")
	holder.left_handed = true
	holder.equip(Guns.make("rifle"))
	await frames(5)
	_check_hold(who, holder.get_weapon(), "soldier", "the left-handed hold", 1)


func test_holstering_swapping_and_drawing_have_no_pop():
	for rig in ["soldier", "ual_rigify"]:
		var who := _bearer(rig, WALK)
		if not who:
			return
		var guns := [Guns.make("rifle"), Guns.make("pistol")]
		guns.map(holder.add_child)
		await seconds(0.5)
		heard.clear()
		holder.holster()
		check(not holder.is_drawn(), "it cannot be fired as it is put away")
		await _watch(who, guns, 1.3)
		below(guns[0].get_node("Handle").global_position.z, -0.1, "how far ahead the rifle hangs")
		holder.draw()
		await _watch(who, guns, 1.3)
		holder.equip(guns[1])
		await _watch(who, guns, 1.9)
		_check_hold(who, guns[1], rig, "the pistol after the swap")
		var wanted := ["holstered Rifle", "drawn Rifle", "equipped Pistol", "holstered Rifle"]
		same(heard, wanted + ["drawn Pistol"], "the signals")
		for wait in [0.2, 0.6, 0.7, 0.1, 1.0, 1.9]:
			holder.equip(holder.get_child(1))
			await _watch(who, guns, wait)
		check(holder.is_drawn(), "it is drawn after changes of mind")
		who.model.free()


func test_a_dropped_gun_falls_with_its_speed_and_is_picked_up():
	ground()
	var body := CharacterBody3D.new()
	var collider: CollisionShape3D = add(CollisionShape3D.new(), add(body))
	collider.shape = CapsuleShape3D.new()
	collider.position.y = 1.0
	var who := _bearer("soldier", STAND, body)
	var gun := Guns.make("rifle")
	holder.equip(gun)
	for frame in 30:
		body.position.z += 2.0 / 60.0
		await frames()
	var before := gun.global_transform
	var fallen := holder.drop()
	check(gun.global_transform.is_equal_approx(before), "it starts from where it was held")
	below(fallen.linear_velocity.distance_to(Vector3(0, 0, 2)), 0.2, "its velocity's error")
	same(fallen.get_parent(), self, "its parent")
	check(holder.get_weapon() == null and holder.drop() == null, "nothing is left")
	await _watch(who, [gun], 2.5)
	for part in ["Barrel", "Butt", "Handle"]:
		below(absf(gun.get_node(part).global_position.y - 0.08), 0.08, part + "'s height")
	body.position.z = fallen.position.z - 0.5
	await frames(2)
	holder.equip(fallen)
	await _watch(who, [gun], 1.0, 0.2)
	check(not is_instance_valid(fallen), "the body is gone")
	_check_hold(who, gun, "soldier", "the gun that was picked up")


func test_a_gun_that_is_a_body_collides_only_when_dropped():
	ground()
	_bearer("soldier")
	var gun: RigidBody3D = block(Vector3(1, 0, 0), Vector3(1.1, 0.1, 0.1), RigidBody3D.new())
	gun.add_child(Guns.make("pistol"))
	var area: Area3D = block(Vector3(-3, 0.5, -3), Vector3(3, 3, 3), Area3D.new())
	holder.equip(gun)
	await seconds(1.0)
	above(gun.global_position.y, 1.2, "its height in the hand")
	check(not area.overlaps_body(gun), "it is not solid in the hand")
	same(holder.drop(), gun, "what it falls as")
	await seconds(1.5)
	below(absf(gun.global_position.y), 0.15, "its height on the ground")


func test_moved_markers_correct_the_hold_and_are_saved():
	var who := _bearer("soldier")
	var gun := Guns.make("rifle", Transform3D(Basis(Vector3.UP, PI / 2.0) * 100.0))
	for node in [aim, holder]:
		node.owner = who.model
	holder.equip(gun)
	await frames(5)
	var hand := who.bones.at("mixamorig_LeftHandMiddle2")
	above(Guns.distance(gun, hand, "Magazine"), 0.05, "the off hand's distance from the magazine")
	gun.get_node("ForegripPoint").transform = gun.get_node("Magazine").transform.orthonormalized()
	gun.scale *= 1.1
	var size := gun.scale.x
	await _watch(who, [gun], 0.6)

	var packed := PackedScene.new()
	packed.pack(who.model)
	ResourceSaver.save(packed, "user://armed.tscn")
	var loaded: Node3D = load("user://armed.tscn").instantiate()
	DirAccess.remove_absolute("user://armed.tscn")
	for model in [who.model, add(loaded)]:
		var bones := Bones.new(model)
		await frames(5)
		var held: Node3D = model.find_child("SkitterWeaponHolder").get_weapon()
		hand = bones.at("mixamorig_LeftHandMiddle2")
		below(Guns.distance(held, hand, "Magazine"), 0.025, "its distance once the marker is there")
		below(absf(held.scale.x / size - 1.0), 0.001, "the change in the user's scale")
		same(held.find_children("*", "Marker3D").size(), 3, "the markers")

	gun.get_node("ForegripPoint").free()
	who.player.play("walk")
	await seconds(1.0)
	check(not gun.has_node("ForegripPoint"), "a deleted foregrip stays deleted")
	below(_miss(who, gun), 1.0, "the miss with one hand")


func test_a_muzzle_says_which_way_a_gun_points():
	var who := _bearer("soldier")
	var gun := Guns.make("pistol")
	add(Marker3D.new(), gun).name = "Muzzle"
	gun.get_node("Muzzle").rotation.y = PI
	holder.equip(gun)
	await frames(5)
	above(_miss(who, gun), 170.0, "the miss of a gun whose marker faces backward")
	gun.get_node("Muzzle").transform = Transform3D(Basis(), Vector3(0, 0.06, -0.16))
	gun.get_node("ForegripPoint").free()
	gun.get_node("GripPoint").free()
	await seconds(1.0)
	_check_hold(who, gun, "soldier", "the gun that was read again")


func test_csg_shapes_are_read_and_a_duplicate_holds_its_own_gun():
	var who := _bearer("soldier")
	var gun := Guns.make("rifle")
	for box in gun.get_children():
		var shape: CSGBox3D = add(CSGBox3D.new(), gun)
		shape.size = box.mesh.size
		shape.transform = box.transform
		box.hide()
	holder.equip(gun)
	await seconds(1.0)
	_check_hold(who, gun, "soldier", "the CSG gun")
	var twin: Node3D = add(who.model.duplicate())
	var bones := Bones.new(twin)
	await seconds(1.0)
	var held: Node3D = twin.find_child("SkitterWeaponHolder", true, false).get_weapon()
	below(Guns.distance(held, bones.at("mixamorig_RightHandMiddle2"), "Handle"), 0.025, "its gap")


func test_a_gun_follows_a_ragdoll():
	ground()
	var who := _bearer("soldier")
	var gun := Guns.make("pistol")
	holder.equip(gun)
	SkitterRigger.rig_whole_body(who.model)
	await seconds(0.3)
	who.skeleton.get_node("SkitterRagdoll").go_limp()
	await seconds(2.0)
	var finger := who.bones.at("mixamorig_RightHandMiddle2")
	below(finger.y, 0.6, "the hand's height")
	below(Guns.distance(gun, finger, "Handle"), 0.025, "the finger's gap")
	below(aim.get_muzzle_transform().origin.distance_to(Guns.muzzle(gun).origin), 0.02, "the shot")


func test_bad_weapons_are_reported_once():
	var who := _bearer("soldier")
	for weapon in [null, who.model]:
		expect_error("`equip` was given null")
		holder.equip(weapon)
	expect_error("has no visible mesh")
	holder.equip(Node3D.new())
	await seconds(0.5)
	check(who.bones.is_finite() and holder.drop() != null, "a bare node is held and dropped")
	holder.equip(Guns.make("rifle"))
	holder.equip(Guns.make("pistol"))
	await seconds(0.2)
	holder.get_children().map(func(gun): gun.free())
	await _watch(who, [], 1.0)


func _bearer(rig: String, clip := STAND, parent: Node = self) -> Figure:
	var who := figure(rig, clip, parent)
	if who:
		aim = modifier(who, WeaponAim.new(), {"aim_target": who.target})
		holder = modifier(who, SkitterWeaponHolder.new())
		for event in ["equipped", "drawn", "holstered", "dropped"]:
			var note := func(weapon, _other = null): heard.append("%s %s" % [event, weapon.name])
			holder.connect("weapon_" + event, note)
	return who


func _miss(who: Figure, gun: Node3D) -> float:
	var muzzle := Guns.muzzle(gun)
	return degrees(-muzzle.basis.z, who.target.global_position - muzzle.origin)


## Judges the gun's boxes against the bones. `firing` is 0 for the right hand, and 1 for the left.
func _check_hold(who: Figure, gun: Node3D, rig: String, what: String, firing := 0):
	var muzzle := Guns.muzzle(gun)
	below(_miss(who, gun), 1.0, "the miss of " + what)
	above(muzzle.basis.y.y, 0.98, "the uprightness of " + what)
	below(aim.get_muzzle_transform().origin.distance_to(muzzle.origin), 0.02, "the shot of " + what)
	var is_pistol := not gun.has_node("Handguard")
	var scale: float = gun.get_node("Barrel").global_basis.x.length()
	# The rogue's fists are twice a person's, and would hide a pistol that had not grown with them.
	var wanted := 1.9 if rig == "rogue" and is_pistol else 1.0
	below(absf(log(scale / wanted)), 0.3, "the size of " + what)
	for hand in 2:
		var part := "Handle" if hand == firing or is_pistol else "Handguard"
		var wrist := who.bones.at(who.hands[hand])
		below(Guns.distance(gun, wrist, part), 0.14, "wrist %d's gap from %s" % [hand, what])
		if rig not in FINGERS:
			continue
		var names: Array = FINGERS[rig].slice(0, 2)
		var joints := names.map(func(joint): return who.bones.at(joint % FINGERS[rig][2 + hand]))
		var cupping := 0.02 if is_pistol and hand != firing else 0.0
		for joint in joints:
			var label := "hand %d's finger on %s" % [hand, what]
			below(Guns.distance(gun, joint, part), 0.025 + cupping, "the gap of " + label)
			above(Guns.distance(gun, joint, part), 0.0, "the clearance of " + label)
		above(degrees(joints[0] - wrist, joints[1] - joints[0]), 30.0, "the curl on " + what)


## Checks how far each gun moves in each frame, in metres, and how far each joint turns.
func _watch(who: Figure, guns: Array, duration: float, max_step := 0.16):
	var ends := func(): return guns.map(func(gun): return Guns.muzzle(gun).origin)
	for frame in roundi(duration * 60.0):
		var last_ends: Array = ends.call()
		var last := who.bones.locals.duplicate()
		await frames()
		if guns:
			below(farthest(last_ends, ends.call()), max_step, "a muzzle's step")
		for bone in last.size():
			var joint := who.skeleton.get_bone_name(bone)
			if "toe" not in joint.to_lower():
				var turn := degrees_between(last[bone].basis, who.bones.locals[bone].basis)
				below(turn, 15.0, "the turn in a frame of " + joint)
