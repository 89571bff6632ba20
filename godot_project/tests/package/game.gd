extends Node3D
## A whole game, for a project that has only the addon, a model and a planner domain in it.


func _ready():
	var ground := CSGBox3D.new()
	ground.use_collision = true
	ground.size = Vector3(20, 1, 20)
	ground.position.y = -0.5
	add_child(ground)
	var creature := SkitterRigger.rig_walker(load("res://hexapod.glb").instantiate())
	add_child(creature)
	var steps := []
	creature.get_node("LegGaitController").foot_planted.connect(
		func(_leg, at, _normal, _on): steps.append(at)
	)
	var skeleton: Skeleton3D = creature.find_child("Skeleton3D")
	var heights := []
	skeleton.skeleton_updated.connect(
		func(): heights.append(skeleton.to_global(skeleton.get_bone_global_pose(4).origin).y)
	)
	creature.drive(Vector3.FORWARD, 0.0)
	await get_tree().create_timer(3.0).timeout
	var domain: HTNDomain = load("res://guard.htn.json")
	var has_walked := creature.position.z < -2.0 and steps.size() > 20
	if has_walked and absf(heights.min()) < 0.01 and heights.max() > 0.03 and domain.root:
		print("The game works")
	get_tree().quit()
