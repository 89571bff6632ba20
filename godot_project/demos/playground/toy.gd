extends RefCounted
## One creature of the playground, with its whole body rigged.

## A blow that would change its speed by this many m/s knocks it down, for so many seconds.
const KNOCKOUT := 2.2
const DOWN_TIME := 2.5
## Seconds that it takes to get up.

var root: Node3D
var skeleton: Skeleton3D
var ik: SkitterFullBodyIK
var reaction: SkitterReaction
var ragdoll: SkitterRagdoll
## Where each bone that it can be held by was last drawn.
var joints: Dictionary[String, Vector3] = {}

var _handle := Node3D.new()


func _init(creature: Node3D) -> void:
	root = creature
	ik = SkitterRigger.rig_whole_body(creature)
	skeleton = ik.get_parent()
	reaction = skeleton.get_node("SkitterReaction")
	ragdoll = skeleton.get_node("SkitterRagdoll")
	_handle.top_level = true
	creature.add_child(_handle)
	for body in skeleton.find_children("*", "PhysicalBone3D", true, false):
		joints[body.get("bone_name")] = Vector3.ZERO
	skeleton.skeleton_updated.connect(_read)
	ik.add_effector(joints.keys()[0], _handle)
	let_go()


func hold(bone: String, at: Vector3) -> void:
	_handle.global_position = at
	ik.set("effectors/0/bone", bone)
	ik.set("effectors/0/enabled", true)


func let_go() -> void:
	ik.set("effectors/0/enabled", false)


func strike(point: Vector3, impulse: Vector3) -> void:
	if impulse.length() > KNOCKOUT * reaction.get_body_mass():
		knock_down()
	reaction.hit(point, impulse)


func knock_down() -> void:
	if not ragdoll.is_limp():
		ragdoll.go_limp()
		root.create_tween().tween_callback(ragdoll.recover).set_delay(DOWN_TIME)


func _read() -> void:
	for bone: String in joints if skeleton.is_inside_tree() else {}:
		var pose := skeleton.get_bone_global_pose(skeleton.find_bone(bone))
		joints[bone] = skeleton.global_transform * pose.origin
