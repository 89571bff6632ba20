extends RefCounted
## The gunner demo's trooper. It is what Rig Shooter makes of the soldier, his clips and the rifle.

const Trooper := preload("../gunner/trooper.gd")


func save() -> Array[Error]:
	var rifle := _instance("res://demos/aiming/rifle.tscn")
	rifle.set("has_laser", false)
	var options := {"clips": "res://demos/models/soldier_clips.res"}
	var soldier := _instance("res://demos/models/soldier.glb")
	var trooper := SkitterRigger.rig_shooter(soldier, rifle, options)
	trooper.name = "Trooper"
	trooper.transform = Transform3D()
	trooper.crouch_height = 0.66
	trooper.collision_layer = Trooper.TROOPERS
	trooper.collision_mask = Trooper.WORLD | Trooper.TROOPERS
	trooper.platform_floor_layers = Trooper.WORLD
	# The dead are stepped over, and hide nobody.
	(trooper.find_child("SkitterRagdoll") as SkitterRagdoll).collision_layer = 0
	var scene := PackedScene.new()
	var errors: Array[Error] = [scene.pack(trooper)]
	trooper.free()
	var path := "res://demos/gunner/trooper.scn"
	errors.append(ResourceSaver.save(scene, path, ResourceSaver.FLAG_COMPRESS))
	return errors


## As the editor makes one, so that only what differs from its file is saved.
func _instance(path: String) -> Node3D:
	return (load(path) as PackedScene).instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE)
