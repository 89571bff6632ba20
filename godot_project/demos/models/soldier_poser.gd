extends RefCounted
## Poses the soldier's skeleton from where its hips, feet and rifle are, in the model's space.

const MeshKit := preload("mesh_kit.gd")
const PREFIX := "mixamorig_"
## The heel and the ball of a flat foot, from the ground under its ankle.
const HEEL := Vector3(0, 0, -0.055)
const BALL := Vector3(0, 0.02, 0.13)
const ANKLE_HEIGHT := 0.1

var _skeleton: Skeleton3D


func _init(skeleton: Skeleton3D) -> void:
	_skeleton = skeleton


## Each hand's bone, in the rifle's space.
static func trigger_hand() -> Transform3D:
	return hand(Vector3(0.05, -0.05, 0.105), Vector3(-0.22, 0.0, -1), Vector3(-1, 0, 0.22))


static func support_hand() -> Transform3D:
	return hand(Vector3(-0.068, -0.03, -0.21), Vector3(0.72, 0.3, -0.62), Vector3(-0.1, 1, 0.3))


static func hand(wrist: Vector3, fingers: Vector3, palm: Vector3) -> Transform3D:
	return Transform3D(MeshKit.along(fingers, fingers.cross(palm)), wrist)


## Turns are pitch forward, yaw to the left and roll, in radians, against the model.
func trunk(at: Vector3, hips: Vector3, chest: Vector3, head: Vector3) -> void:
	_skeleton.reset_bone_poses()
	_skeleton.set_bone_pose_position(_bone("Hips"), at)
	var turns: Dictionary[String, Vector3] = {
		"Hips": hips,
		"Spine": hips.lerp(chest, 0.3),
		"Spine1": hips.lerp(chest, 0.65),
		"Spine2": chest,
		"Neck": chest.lerp(head, 0.55) + Vector3(0.4, 0, 0),
		"Head": head,
	}
	for name in turns:
		_orient(name, Basis.from_euler(turns[name], EULER_ORDER_XYZ))


## `ground` lies under the ankle of the flat foot. A positive `roll` lifts the heel, and a negative
## one the toes.
func leg(side: String, ground: Vector3, yaw: float, roll: float) -> void:
	var flat := Basis(Vector3.UP, yaw)
	var pivot := BALL if roll > 0.0 else HEEL
	var tipped := Basis(Vector3.RIGHT, roll)
	var ankle := ground + flat * (pivot + tipped * (Vector3.UP * ANKLE_HEIGHT - pivot))
	var hinge := _reach([side + "UpLeg", side + "Leg", side + "Foot"], ankle, flat.z)
	_point(side + "UpLeg", side + "Leg", hinge, ankle)
	_orient(side + "Foot", flat * tipped * _rest(side + "Foot"))
	var toes := Basis(Vector3.RIGHT, roll * smoothstep(0.0, 0.05, ground.y) if roll > 0.0 else roll)
	_orient(side + "ToeBase", flat * toes * _rest(side + "ToeBase"))


## `elbow` is the way that the elbow points. `curl` closes the fingers, in radians a joint.
func arm(side: String, wrist: Transform3D, elbow: Vector3, curl: float) -> void:
	var hinge := _reach([side + "Arm", side + "ForeArm", side + "Hand"], wrist.origin, elbow)
	# A palm that faces down at rest puts the elbow's hinge along the arm's Z.
	var mirror := 1.0 if side == "Left" else -1.0
	_point(side + "Arm", side + "ForeArm", hinge, wrist.origin, -mirror * PI / 2.0)
	_orient(side + "Hand", wrist.basis)
	for finger: String in ["Thumb", "Index", "Middle", "Ring", "Pinky"]:
		for joint: int in [1, 2, 3]:
			var bone := _bone("%sHand%s%d" % [side, finger, joint])
			var bend := Quaternion(Vector3.RIGHT, curl * (0.35 if finger == "Thumb" else 1.0))
			_skeleton.set_bone_pose_rotation(bone, _skeleton.get_bone_pose_rotation(bone) * bend)


func global_pose(name: String) -> Transform3D:
	var pose := Transform3D()
	var bone := _bone(name)
	while bone >= 0:
		pose = _skeleton.get_bone_pose(bone) * pose
		bone = _skeleton.get_bone_parent(bone)
	return pose


## Turns the first bone so that the third can reach `target`. Returns the hinge between them.
func _reach(limb: PackedStringArray, target: Vector3, bend: Vector3) -> Vector3:
	var upper := _skeleton.get_bone_rest(_bone(limb[1])).origin.length()
	var lower := _skeleton.get_bone_rest(_bone(limb[2])).origin.length()
	var line := target - global_pose(limb[0]).origin
	var span := minf(line.length(), 0.999 * (upper + lower))
	var angle := acos((span * span + upper * upper - lower * lower) / (2.0 * span * upper))
	var hinge := line.cross(bend).normalized()
	_orient(limb[0], MeshKit.along(line.rotated(hinge, angle), hinge))
	return hinge


func _point(upper: String, lower: String, hinge: Vector3, target: Vector3, roll := 0.0) -> void:
	var twist := Basis(Vector3.UP, roll)
	_orient(upper, global_pose(upper).basis * twist)
	_orient(lower, MeshKit.along(target - global_pose(lower).origin, hinge) * twist)


func _orient(name: String, axes: Basis) -> void:
	var parent := _skeleton.get_bone_parent(_bone(name))
	if parent >= 0:
		axes = (
			global_pose(_skeleton.get_bone_name(parent).trim_prefix(PREFIX)).basis.inverse() * axes
		)
	_skeleton.set_bone_pose_rotation(_bone(name), axes.get_rotation_quaternion())


func _rest(name: String) -> Basis:
	return _skeleton.get_bone_global_rest(_bone(name)).basis


func _bone(name: String) -> int:
	return _skeleton.find_bone(PREFIX + name)
