@tool
extends "suite.gd"
## Puts humanoids and a fox in the tree with a clip playing. They all face +Z.

const RIFLE := "res://demos/aiming/rifle.tscn"
## A file in SKITTER_RIGS if it has one, the right and left hands, and clips to stand, walk and run.
const RIGS := {
	"soldier": ["", "mixamorig_RightHand", "mixamorig_LeftHand", "aim", "walk", "run"],
	"soldier_cm": ["", "mixamorig_RightHand", "mixamorig_LeftHand", "aim", "walk", "run"],
	"mannequiny":
	[
		"mannequiny/mannequiny.glb",
		"hand.r",
		"hand.l",
		"fight_idle_root_001",
		"run_root_001",
		"run_root_001"
	],
	"ual_rigify":
	[
		"ual_rigify/AnimationLibrary_Godot_Standard.gltf",
		"DEF-hand.R",
		"DEF-hand.L",
		"Pistol_Idle_Loop",
		"Walk_Loop",
		"Jog_Fwd_Loop"
	],
	"rogue":
	["kaykit_rogue/Rogue.glb", "hand.r", "hand.l", "2H_Ranged_Aiming", "Walking_A", "Running_A"],
	"fox": ["fox/Fox.glb", "", "", "Survey", "Walk", "Run"],
}
## Each rig's hips, and the ankle and toe of each foot, with % for the side.
const LEGS := {
	"soldier":
	[["Left", "Right"], ["mixamorig_%sUpLeg", "mixamorig_%sFoot", "mixamorig_%sToeBase"]],
	"mannequiny": [["l", "r"], ["thigh.%s", "foot.%s", "ball.%s"]],
	"ual_rigify": [["L", "R"], ["DEF-thigh.%s", "DEF-foot.%s", "DEF-toe.%s"]],
	"rogue": [["l", "r"], ["upperleg.%s", "foot.%s", "toes.%s"]],
}
const FOX := [
	["b_LeftUpperArm_09", "b_LeftHand_011", "b_LeftHand_011"],
	["b_RightUpperArm_06", "b_RightHand_08", "b_RightHand_08"],
	["b_LeftLeg01_015", "b_LeftFoot02_018", "b_LeftFoot02_018"],
	["b_RightLeg01_019", "b_RightFoot02_022", "b_RightFoot02_022"],
]
const STAND := 3
const WALK := 4
const RUN := 5


class Figure:
	var model: Node3D
	var skeleton: Skeleton3D
	var player: AnimationPlayer
	var bones: Bones
	var hands: Array
	var rifle: Node3D
	var target: Marker3D

	## A node on the rifle, worked out from the hand's final pose.
	func on_rifle(node: String) -> Transform3D:
		var pose: Transform3D = (
			bones.pose(hands[0]) * rifle.transform * rifle.get_node(node).transform
		)
		return pose.orthonormalized()

	## In degrees.
	func miss() -> float:
		var muzzle := on_rifle("Muzzle")
		return rad_to_deg((-muzzle.basis.z).angle_to(target.global_position - muzzle.origin))


## Null if the test has been skipped.
func figure(rig: String, clip := STAND, parent: Node = self) -> Figure:
	var made := Figure.new()
	made.model = third_party(RIGS[rig][0]) if RIGS[rig][0] else soldier(rig == "soldier_cm")
	if not made.model:
		return null
	add(made.model, parent)
	made.bones = Bones.new(made.model)
	made.skeleton = made.bones.skeleton
	made.hands = RIGS[rig].slice(1, 3)
	made.player = made.model.find_children("*", "AnimationPlayer", true, false)[0]
	made.player.get_animation(RIGS[rig][clip]).loop_mode = Animation.LOOP_LINEAR
	made.player.play(RIGS[rig][clip])
	made.player.advance(0.0)
	made.target = add(Marker3D.new())
	made.target.position = Vector3(0, 1.4, 10)
	return made


## Hip, ankle and toe of each leg, the left first.
func legs_of(rig: String) -> Array:
	if rig == "fox":
		return FOX
	var names: Array = LEGS[rig.trim_suffix("_cm")]
	return names[0].map(func(side): return names[1].map(func(bone): return bone % side))


## Our soldier with its clips. In centimetres, it is as a glTF that has been through Blender.
func soldier(in_centimetres := false) -> Node3D:
	var model: Node3D = load("res://demos/models/soldier.glb").instantiate()
	var clips: AnimationLibrary = load("res://demos/models/soldier_clips.res")
	if in_centimetres:
		clips = clips.duplicate(true)
		var skeleton: Skeleton3D = model.get_node("Skeleton3D")
		var back := Quaternion(Vector3.RIGHT, -PI / 2.0)
		skeleton.basis = Basis(back.inverse()).scaled(Vector3.ONE * 0.01)
		for bone in skeleton.get_bone_count():
			var rest := skeleton.get_bone_rest(bone)
			rest.origin *= 100.0
			skeleton.set_bone_rest(bone, rest if bone else Transform3D(Basis(back)) * rest)
		skeleton.reset_bone_poses()
		for clip in clips.get_animation_list().map(clips.get_animation):
			for track in [0, clip.get_track_count() - 1]:
				for key in clip.track_get_key_count(track):
					var value = back * clip.track_get_key_value(track, key)
					clip.track_set_key_value(track, key, value * 100.0 if track else value)
	add(AnimationPlayer.new(), model).add_animation_library("", clips)
	return model


## Fixes the rifle to the first of `hands`, level and ahead as the clip is now, and then `askew`.
func arm(who: Figure, askew := Basis()):
	var attachment := BoneAttachment3D.new()
	attachment.bone_name = who.hands[0]
	add(attachment, who.skeleton)
	who.rifle = load(RIFLE).instantiate()
	var hand := (
		who.skeleton.global_transform * who.skeleton.get_bone_global_pose(attachment.bone_idx)
	)
	var level := Transform3D(askew * Basis(Vector3.UP, PI), hand.origin)
	who.rifle.transform = hand.affine_inverse() * level.translated_local(Vector3(-0.05, 0.05, -0.1))
	add(who.rifle, attachment)


func modifier(who: Figure, node: SkeletonModifier3D, settings := {}):
	node.name = node.get_class()
	for setting in settings:
		var value = settings[setting]
		node.set(setting, value.get_path() if value is Node else value)
	return add(node, who.skeleton)


func weapon_aim(who: Figure, askew := Basis()) -> WeaponAim:
	arm(who, askew)
	var paths := {
		"aim_target": who.target,
		"muzzle": who.rifle.get_node("Muzzle"),
		"foregrip": who.rifle.get_node("Foregrip")
	}
	return modifier(who, WeaponAim.new(), paths)


## A point that far from the chest. Degrees are to the figure's left, and up.
func bearing(yaw: float, pitch: float, distance: float) -> Vector3:
	var turn := Basis.from_euler(Vector3(-deg_to_rad(pitch), deg_to_rad(yaw), 0))
	return Vector3.UP * 1.4 + turn.z * distance


func degrees_between(from: Basis, to: Basis) -> float:
	var turn := from.get_rotation_quaternion().inverse() * to.get_rotation_quaternion()
	return rad_to_deg(2.0 * atan2(Vector3(turn.x, turn.y, turn.z).length(), absf(turn.w)))


func check_grip(who: Figure):
	var grip := who.on_rifle("Foregrip")
	var hand := who.bones.pose(who.hands[1])
	below(hand.origin.distance_to(grip.origin), 0.001, "the off hand's distance from the grip")
	below(degrees_between(hand.basis, grip.basis), 1.0, "the off hand's angle to the grip")


## Moves the target along `path`, a function of time, and checks each joint's turn in each frame.
func follow(who: Figure, duration: float, path: Callable, each_frame := Callable()):
	for frame in roundi(duration * 60.0):
		var last := who.bones.locals.duplicate()
		who.target.position = path.call(frame / 60.0)
		await frames()
		check(who.bones.is_finite(), "the pose is finite")
		for bone in last.size():
			var turn := degrees_between(last[bone].basis, who.bones.locals[bone].basis)
			var joint := who.skeleton.get_bone_name(bone)
			# The walking clip itself flicks its toes faster than this.
			if "Toe" not in joint:
				below(turn, 12.0, "the turn in a frame of " + joint)
		if each_frame:
			each_frame.call()


## The target circles behind both ways, passes overhead and through the chest, and jumps about.
func torment(who: Figure, each_frame := Callable()):
	await follow(who, 2.0, func(time): return bearing(360.0 * time, 10.0, 5.0), each_frame)
	await follow(who, 3.0, func(time): return bearing(-120.0 * time, -20.0, 2.0), each_frame)
	await follow(who, 2.0, func(time): return bearing(0.0, 180.0 * time, 3.0), each_frame)
	await follow(who, 1.5, func(time): return bearing(20.0, 0.0, 2.0 - 2.0 * time), each_frame)
	var random := RandomNumberGenerator.new()
	random.seed = 4
	for jump in 8:
		var distance := random.randf_range(0.3, 9.0)
		var at := bearing(random.randf_range(-180, 180), random.randf_range(-90, 90), distance)
		await follow(who, 0.3, func(_time): return at, each_frame)
