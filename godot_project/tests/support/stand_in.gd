extends RefCounted
## Gives any humanoid the soldier's size, bones' names and clips, so that one test judges them all.
##
## The rigger finds the bones, so their names and the nodes above them do not matter.

const PREFIX := "mixamorig_"
const HEIGHT := 1.8
const HELPERS := "(?i)twist|roll|helper|wrist|\\.001$"
const FINGERS := {
	"Thumb": "thumb", "Index": "index", "Middle": "middle", "Ring": "ring", "Pinky": "pinky|little"
}

## A new root, with the character's skeleton under it as "Skeleton3D". Null if it is no humanoid.
var model: Node3D
var skeleton: Skeleton3D

var _soldier: Skeleton3D
## For each of the character's bones that the soldier has too: that one.
var _twins: Dictionary[int, int] = {}


## `character` must face +Z and be outside the tree. It is used up. `soldier` is beside his clips.
func _init(character: Node3D, soldier: Skeleton3D) -> void:
	_soldier = soldier
	var found := SkitterRigger.rig_walker_with_report(character.duplicate())
	if found.creature:
		var solver: SpiderLegIK3D = found.creature.find_child("SpiderLegIK3D", true, false)
		if solver and solver.leg_count == 2 and found.hands.size() == 2:
			_take_skeleton(character)
			_pair_bones(found, solver)
			_rename()
		found.creature.free()
	character.free()


## The soldier's clips, on this character.
func clips() -> AnimationLibrary:
	return SkitterRigger.retarget_clips(model, _soldier.get_parent())


func _take_skeleton(character: Node3D) -> void:
	var skeletons := character.find_children("*", "Skeleton3D", true, false)
	skeletons.sort_custom(
		func(a: Skeleton3D, b: Skeleton3D) -> bool: return a.get_bone_count() > b.get_bone_count()
	)
	skeleton = skeletons[0]
	var node := skeleton.get_parent()
	while node is Node3D:
		skeleton.transform = (node as Node3D).transform * skeleton.transform
		node = node.get_parent()
	for below: Node in skeleton.find_children("*", "", true, false) + [skeleton]:
		below.owner = null
	skeleton.get_parent().remove_child(skeleton)
	skeleton.name = "Skeleton3D"
	skeleton.reset_bone_poses()
	model = Node3D.new()
	model.add_child(skeleton)


func _pair_bones(found: Dictionary, solver: SpiderLegIK3D) -> void:
	var spine: Array = Array(found.spine).map(skeleton.find_bone)
	var neck: Array = Array(found.neck).map(skeleton.find_bone)
	_pair(["Hips"], spine.slice(0, 1))
	_pair(["Spine2", "Spine1", "Spine"], _from_end(spine.slice(1)))
	_pair(["Head", "Neck"], _from_end(neck))
	for leg in 2:
		var foot := skeleton.find_bone(solver.get("legs/%d/foot_bone" % leg))
		var side := "Left" if _at(foot).x > 0.0 else "Right"
		_pair([side + "Foot", side + "Leg", side + "UpLeg"], _joints_above(foot, spine))
		_pair([side + "ToeBase"], Array(skeleton.get_bone_children(foot)).slice(0, 1))
	for hand_name: String in found.hands:
		_pair_arm(skeleton.find_bone(hand_name), spine)
	var top := _at(neck[-1] if neck else spine[-1]).y
	var size := _soldier.get_bone_global_rest(_soldier.find_bone(PREFIX + "Head")).origin.y / top
	# A toy's head may be half of its height.
	for mesh: MeshInstance3D in skeleton.find_children("*", "MeshInstance3D", false, false):
		size = minf(size, 1.1 * HEIGHT / maxf((skeleton.transform * mesh.get_aabb()).end.y, 0.001))
	skeleton.transform = skeleton.transform.scaled(Vector3.ONE * size)


func _pair_arm(hand: int, spine: Array) -> void:
	var side := "Left" if _at(hand).x > 0.0 else "Right"
	var joints := _joints_above(hand, spine)
	_pair([side + "Hand", side + "ForeArm", side + "Arm"], joints)
	_pair([side + "Shoulder"], joints.slice(3))
	for finger: String in FINGERS:
		var pattern := RegEx.create_from_string("(?i)" + FINGERS[finger])
		var bone := hand
		for joint in range(1, 4):
			var next := Array(skeleton.get_bone_children(bone)).filter(
				func(it: int) -> bool: return pattern.search(skeleton.get_bone_name(it)) != null
			)
			if next:
				bone = next[0]
				_pair(["%sHand%s%d" % [side, finger, joint]], [bone])


func _pair(names: Array[String], bones: Array) -> void:
	for i in mini(names.size(), bones.size()):
		_twins[bones[i]] = _soldier.find_bone(PREFIX + names[i])


## The joints from `bone` up to the spine.
func _joints_above(bone: int, spine: Array) -> Array:
	var joints := [bone]
	var helper := RegEx.create_from_string(HELPERS)
	bone = skeleton.get_bone_parent(bone)
	while bone >= 0 and bone not in spine:
		if not helper.search(skeleton.get_bone_name(bone)):
			joints.append(bone)
		bone = skeleton.get_bone_parent(bone)
	return joints


func _rename() -> void:
	var names: Dictionary[String, String] = {}
	for bone in _twins:
		names[skeleton.get_bone_name(bone)] = _soldier.get_bone_name(_twins[bone])
	# Another bone may have one of those names already.
	for bone in skeleton.get_bone_count():
		var own := skeleton.get_bone_name(bone)
		names.get_or_add(own, own + "_own" if own in names.values() else own)
		skeleton.set_bone_name(bone, "#" + own)
	for bone in skeleton.get_bone_count():
		skeleton.set_bone_name(bone, names[skeleton.get_bone_name(bone).substr(1)])
	for mesh: MeshInstance3D in skeleton.find_children("*", "MeshInstance3D", true, false):
		mesh.skin = mesh.skin.duplicate() if mesh.skin else null
		for bind in mesh.skin.get_bind_count() if mesh.skin else 0:
			mesh.skin.set_bind_name(bind, names.get(String(mesh.skin.get_bind_name(bind)), ""))
	for attachment: BoneAttachment3D in skeleton.find_children(
		"*", "BoneAttachment3D", false, false
	):
		attachment.bone_name = names.get(attachment.bone_name, "")


static func _from_end(bones: Array) -> Array:
	bones.reverse()
	return bones


func _at(bone: int) -> Vector3:
	return skeleton.transform * skeleton.get_bone_global_rest(bone).origin
