extends "../support/whole_body_suite.gd"
# run with: godot_physics
# run with: jolt
## Our modifiers share one rig and hand one pose on, and nothing between them can tell.

const HORSE := "res://demos/models/horse.glb"


class Onlooker:
	extends SkeletonModifier3D
	var seen: Array

	func _process_modification_with_delta(_delta):
		look()

	func look():
		seen = range(get_skeleton().get_bone_count()).map(get_skeleton().get_bone_global_pose)


func test_a_foreign_modifier_or_a_listener_sees_the_pose_so_far_and_changes_nothing():
	ground()
	var horses := [_horse(), _horse(), _horse(), _horse()]
	var between := _onlooker(horses[1], "SkitterBody")
	var listener := _onlooker(horses[2], "SkitterBody")
	listener.active = false
	horses[2].skeleton.get_node("SkitterBody").modification_processed.connect(listener.look)
	horses[3].skeleton.get_node("SpiderLegIK3D").influence = 0.0
	await seconds(1.5)
	for horse in horses.slice(1, 3):
		below(farthest(horses[0].all(), horse.all()), 1e-4, "the change in the final pose")
	var without_legs := _origins(horses[3].poses)
	above(farthest(_origins(horses[0].poses), without_legs), 0.1, "what the legs add")
	below(farthest(_origins(between.seen), without_legs), 1e-4, "what the modifier saw")
	below(farthest(_origins(listener.seen), without_legs), 1e-4, "what the listener saw")


func test_a_partial_influence_blends_only_that_modifier():
	ground()
	var horses := [_horse(), _horse(), _horse()]
	horses[1].skeleton.get_node("SpiderLegIK3D").influence = 0.0
	horses[2].skeleton.get_node("SpiderLegIK3D").influence = 0.5
	await seconds(1.5)
	for bone in horses[0].locals.size():
		var halfway: Transform3D = horses[1].locals[bone].interpolate_with(
			horses[0].locals[bone], 0.5
		)
		below(degrees_between(halfway.basis, horses[2].locals[bone].basis), 0.2, "a bone's error")


func test_a_ragdoll_has_the_legs_that_the_user_has_given_the_walker():
	ground()
	var walker := SkitterRigger.rig_walker(add(load(HORSE).instantiate()))
	var skeleton := Bones.new(walker).skeleton
	var legs: SpiderLegIK3D = skeleton.get_node("SpiderLegIK3D")
	var thigh: String = legs.get("legs/3/root_bone")
	var shin := skeleton.get_bone_name(skeleton.get_bone_children(skeleton.find_bone(thigh))[0])
	legs.set("legs/3/root_bone", shin)
	SkitterRigger.rig_whole_body(walker)
	var bodies := skeleton.find_children("*", "PhysicalBone3D", true, false)
	var bones := bodies.map(func(body): return body.bone_name)
	check(shin in bones and thigh not in bones, "the corrected leg starts at its shin")
	check(legs.get("legs/2/root_bone") in bones, "the other starts at its thigh")


func _horse() -> Bones:
	var walker := SkitterRigger.rig_walker(add(load(HORSE).instantiate()))
	walker.find_child("BodyAligner", true, false).breath_depth = 0.0
	walker.drive(Vector3.FORWARD * 1.5, 0.3)
	return Bones.new(walker)


func _onlooker(horse: Bones, after: String) -> Onlooker:
	var onlooker := Onlooker.new()
	horse.skeleton.get_node(after).add_sibling(onlooker)
	return onlooker


func _origins(poses: Array) -> Array:
	return poses.map(func(pose): return pose.origin)
