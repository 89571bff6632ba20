extends RefCounted
## The demo's horse with as many bones as a downloaded one has. Those that it lacks are added to its
## head, where a face's would be.

const MODEL := preload("res://demos/models/horse.glb")
const BONES := 56


## Frees the model.
static func pack(model: Node3D) -> PackedScene:
	for node in model.find_children("*", "", true, false):
		node.scene_file_path = ""
		node.owner = model
	var scene := PackedScene.new()
	scene.pack(model)
	model.free()
	return scene


static func scene() -> PackedScene:
	var model: Node3D = MODEL.instantiate()
	var skeleton: Skeleton3D = model.find_child("Skeleton3D", true, false)
	var mesh: MeshInstance3D = skeleton.find_children("*", "MeshInstance3D")[0]
	mesh.skin = mesh.skin.duplicate()
	while skeleton.get_bone_count() < BONES:
		var bone := skeleton.add_bone("Face%d" % skeleton.get_bone_count())
		skeleton.set_bone_parent(bone, skeleton.find_bone("Head"))
		mesh.skin.add_bind(bone, skeleton.get_bone_global_rest(bone).affine_inverse())
	return pack(model)


## Gives a clip a track for the rotation of every bone, as an artist's has.
static func key_all(clip: Animation, skeleton: Skeleton3D) -> Animation:
	var prefix := clip.track_get_path(0).get_concatenated_names()
	for bone in skeleton.get_bone_count():
		var path := NodePath("%s:%s" % [prefix, skeleton.get_bone_name(bone)])
		if clip.find_track(path, Animation.TYPE_ROTATION_3D) < 0:
			var track := clip.add_track(Animation.TYPE_ROTATION_3D)
			clip.track_set_path(track, path)
			clip.rotation_track_insert_key(track, 0.0, skeleton.get_bone_pose_rotation(bone))
	return clip
