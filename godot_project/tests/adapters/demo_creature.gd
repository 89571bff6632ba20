extends "crawler.gd"
## Spawns a demo creature as it is shipped, and drives it. See ../course/README.md.

var _scene: PackedScene


func _init(scene: PackedScene) -> void:
	_scene = scene


## From the bones themselves: the mean length of the chains.
func leg_length() -> float:
	var creature := _scene.instantiate()
	var bones: Skeleton3D = creature.find_child("Skeleton3D")
	var tips := _tips(bones)
	var total := 0.0
	for bone in tips:
		while bones.get_bone_parent(bone) > 0:
			total += bones.get_bone_rest(bone).origin.length()
			bone = bones.get_bone_parent(bone)
	creature.free()
	return total / tips.size()


func spawn(parent: Node, at: Transform3D) -> void:
	_crawler = _scene.instantiate()
	_crawler.transform = at
	_skeleton = _crawler.find_child("Skeleton3D")
	_body = BoneAttachment3D.new()
	_body.bone_name = "Body"
	_skeleton.add_child(_body)
	parent.add_child(_crawler)


func foot_bones() -> PackedInt32Array:
	return _tips(_skeleton)


static func _tips(bones: Skeleton3D) -> PackedInt32Array:
	return range(bones.get_bone_count()).filter(
		func(bone): return bones.get_bone_children(bone).is_empty()
	)
