extends RefCounted
## Dresses any humanoid up as the soldier: its size, its bones' names, and its clips.
##
## The rigger finds the bones, so their names and the nodes above them do not matter.

const PREFIX := "mixamorig_"
const FPS := 30.0
const HEIGHT := 1.8
const HELPERS := "(?i)twist|roll|helper|wrist|\\.001$"
const FINGERS := {
	"Thumb": "thumb", "Index": "index", "Middle": "middle", "Ring": "ring", "Pinky": "pinky|little"
}

## A new root, with the character's skeleton under it as "Skeleton3D". Null if it is no humanoid.
var model: Node3D
var skeleton: Skeleton3D

var _soldier: Skeleton3D
## For each of the character's bones that the soldier has too: that one, and the turn from its axes.
var _twins: Dictionary[int, int] = {}
var _turns: Dictionary[int, Quaternion] = {}
## What lays each along its twin at rest.
var _swings: Dictionary[int, Quaternion] = {}


## `character` must face +Z and be outside the tree. It is used up.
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
func retarget(clips: AnimationLibrary) -> AnimationLibrary:
	var library := AnimationLibrary.new()
	for clip in clips.get_animation_list():
		library.add_animation(clip, _bake(clips.get_animation(clip)))
	skeleton.reset_bone_poses()
	_soldier.reset_bone_poses()
	return library


## Takes the space of one of the soldier's bones to that of the character's.
func into_bone(bone_name: String) -> Basis:
	return Basis(_turns[skeleton.find_bone(bone_name)].inverse()) / skeleton.scale.y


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
		_pair([side + "Foot", side + "Leg", side + "UpLeg"], _joints_above(foot, spine), true)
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
	_pair([side + "Hand", side + "ForeArm", side + "Arm"], joints, true)
	_pair([side + "Shoulder"], joints.slice(3))
	# The hand is turned as the forearm is, and its fingers with it.
	var swing := _swings[joints[1]]
	_turns[hand] = _turn_from(hand, _twins[hand], swing)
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
				_turns[bone] = _turn_from(bone, _twins[bone], swing)


## Arms rest in many ways, so a limb's bones after the first are turned to lie along the soldier's.
func _pair(names: Array[String], bones: Array, is_limb := false) -> void:
	for i in mini(names.size(), bones.size()):
		var twin := _soldier.find_bone(PREFIX + names[i])
		var swing := Quaternion.IDENTITY
		if is_limb and i > 0:
			var below := _soldier.get_bone_global_rest(_twins[bones[i - 1]]).origin
			var along := below - _soldier.get_bone_global_rest(twin).origin
			swing = Quaternion((_at(bones[i - 1]) - _at(bones[i])).normalized(), along.normalized())
		_twins[bones[i]] = twin
		_swings[bones[i]] = swing
		_turns[bones[i]] = _turn_from(bones[i], twin, swing)


func _turn_from(bone: int, twin: int, swing: Quaternion) -> Quaternion:
	var rest := _soldier.get_bone_global_rest(twin).basis.get_rotation_quaternion()
	return rest.inverse() * swing * _rest(bone)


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
		# Whatever it came holding makes way for the rifle.
		var above := _joints_above(skeleton.find_bone(attachment.bone_name), []).map(
			skeleton.get_bone_name
		)
		attachment.visible = PREFIX + "LeftHand" not in above and PREFIX + "RightHand" not in above


func _bake(source: Animation) -> Animation:
	var clip := Animation.new()
	clip.length = source.length
	clip.loop_mode = source.loop_mode
	var bones := _twins.keys()
	bones.sort_custom(func(a: int, b: int) -> bool: return _twins[a] < _twins[b])
	for bone: int in bones + bones.slice(0, 1):
		var is_last := clip.get_track_count() == bones.size()
		var track := clip.add_track(
			Animation.TYPE_POSITION_3D if is_last else Animation.TYPE_ROTATION_3D
		)
		clip.track_set_path(track, "Skeleton3D:" + skeleton.get_bone_name(bone))
	for key in roundi(source.length * FPS) + 1:
		_pose_soldier(source, key / FPS)
		for track in bones.size():
			clip.rotation_track_insert_key(track, key / FPS, _follow(bones[track]))
		clip.position_track_insert_key(bones.size(), key / FPS, _place_hips(bones[0]))
	return clip


func _pose_soldier(clip: Animation, time: float) -> void:
	for track in clip.get_track_count():
		var bone := _soldier.find_bone(clip.track_get_path(track).get_subname(0))
		if clip.track_get_type(track) == Animation.TYPE_ROTATION_3D:
			_soldier.set_bone_pose_rotation(bone, clip.rotation_track_interpolate(track, time))
		else:
			_soldier.set_bone_pose_position(bone, clip.position_track_interpolate(track, time))


## Turns a bone as its twin is turned, and returns that against its parent.
func _follow(bone: int) -> Quaternion:
	var wanted := _posed(_soldier, _twins[bone]).basis.get_rotation_quaternion() * _turns[bone]
	var parent := skeleton.transform * _posed(skeleton, skeleton.get_bone_parent(bone))
	var turn := (parent.basis.get_rotation_quaternion().inverse() * wanted).normalized()
	skeleton.set_bone_pose_rotation(bone, turn)
	return turn


## Where the hips go, in their parent's space, for the feet to be as high as the soldier's are.
func _place_hips(hips: int) -> Vector3:
	var legs := _leg_length(skeleton) * skeleton.scale.y / _leg_length(_soldier)
	var moved := _posed(_soldier, 0).origin - _soldier.get_bone_rest(0).origin
	var error := (
		_clearance(_soldier, Transform3D()) * legs - _clearance(skeleton, skeleton.transform)
	)
	var at := _at(hips) + (moved * legs).slide(Vector3.UP) + Vector3.UP * error
	return (
		(skeleton.transform * _posed(skeleton, skeleton.get_bone_parent(hips))).affine_inverse()
		* at
	)


## How far the lowest ankle or toe is over its height at rest.
static func _clearance(bones: Skeleton3D, space: Transform3D) -> float:
	var lowest := INF
	for part: String in ["LeftFoot", "LeftToeBase", "RightFoot", "RightToeBase"]:
		var bone := bones.find_bone(PREFIX + part)
		if bone >= 0:
			var moved := _posed(bones, bone).origin - bones.get_bone_global_rest(bone).origin
			lowest = minf(lowest, (space.basis * moved).y)
	return lowest


static func _leg_length(bones: Skeleton3D) -> float:
	var ends := ["LeftUpLeg", "LeftFoot"].map(
		func(part: String) -> Vector3:
			return bones.get_bone_global_rest(bones.find_bone(PREFIX + part)).origin
	)
	return ends[0].distance_to(ends[1])


## Outside the tree, a skeleton does not keep its global poses up to date.
static func _posed(bones: Skeleton3D, bone: int) -> Transform3D:
	return (
		_posed(bones, bones.get_bone_parent(bone)) * bones.get_bone_pose(bone)
		if bone >= 0
		else Transform3D()
	)


static func _from_end(bones: Array) -> Array:
	bones.reverse()
	return bones


func _at(bone: int) -> Vector3:
	return skeleton.transform * skeleton.get_bone_global_rest(bone).origin


func _rest(bone: int) -> Quaternion:
	return (
		(skeleton.transform * skeleton.get_bone_global_rest(bone)).basis.get_rotation_quaternion()
	)
