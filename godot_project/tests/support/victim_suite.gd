extends "humanoid_suite.gd"
## People who stand idle, rigged with the two buttons and nothing else. They all face +Z.

const Hide := preload("../menagerie/skin.gd")
## Each one's file in SKITTER_RIGS and its clip, if it has them. Its bones have % for the side.
const CAST := {
	"soldier":
	{
		"clip": "idle",
		"head": "mixamorig_Head",
		"sides": ["Left", "Right"],
		"hand": "mixamorig_%sHand",
		"hip": "mixamorig_%sUpLeg",
		"foot": "mixamorig_%sFoot",
	},
	"ual_rigify":
	{
		"file": "ual_rigify/AnimationLibrary_Godot_Standard.gltf",
		"clip": "Idle_Loop",
		"head": "DEF-head",
		"sides": ["L", "R"],
		"hand": "DEF-hand.%s",
		"hip": "DEF-thigh.%s",
		"foot": "DEF-foot.%s",
	},
	"mannequiny":
	{
		"file": "mannequiny/mannequiny.glb",
		"clip": "idle_root_001",
		"head": "head",
		"sides": ["l", "r"],
		"hand": "hand.%s",
		"hip": "thigh.%s",
		"foot": "foot.%s",
	},
	"rogue":
	{
		"file": "kaykit_rogue/Rogue.glb",
		"clip": "Idle",
		"head": "head",
		"sides": ["l", "r"],
		"hand": "hand.%s",
		"hip": "upperleg.%s",
		"foot": "foot.%s",
	},
	"quat_woman":
	{
		"file": "quat_woman/Soldier.glb",
		"head": "Head",
		"sides": ["L", "R"],
		"hand": "Wrist.%s",
		"hip": "UpperLeg.%s",
		"foot": "Foot.%s",
	},
}


class Victim:
	var kind: String
	var model: Node3D
	var bones: Bones
	var skin: Hide
	var reaction: SkitterReaction
	var ragdoll: SkitterRagdoll

	func head() -> Vector3:
		return bones.at(CAST[kind].head)

	## Where both bones of a kind are, such as "hand". The left comes first.
	func pair(part: String) -> Array:
		return CAST[kind].sides.map(func(side): return bones.at(CAST[kind][part] % side))

	func hips() -> Vector3:
		return (pair("hip")[0] + pair("hip")[1]) / 2.0

	func chest() -> Vector3:
		return hips().lerp(head(), 0.6)


## Calls `trial` with each of these kinds that there is a model for, on a floor.
func each(trial: Callable, kinds := CAST.keys()):
	for kind in kinds:
		ground()
		var who := await victim(kind)
		if who:
			await trial.call(who)
		get_children().map(func(child): child.free())


## Null if the test has been skipped. Its clip is paused.
func victim(kind: String, parent: Node = self) -> Victim:
	var who := Victim.new()
	who.kind = kind
	who.model = third_party(CAST[kind].file) if CAST[kind].has("file") else soldier()
	if not who.model:
		return null
	add(who.model, parent)
	for player in who.model.find_children("*", "AnimationPlayer", true, false):
		player.play(CAST[kind].clip, 0.0)
		player.advance(0.0)
		player.speed_scale = 0.0
	# The rogue holds all of its weapons at once, and they have no bodies.
	for slot in who.model.find_children("handslot*", "BoneAttachment3D", true, false):
		slot.free()
	who.skin = Hide.new(who.model)
	who.bones = Bones.new(who.model)
	SkitterRigger.rig_character(who.model)
	SkitterRigger.rig_whole_body(who.model)
	who.reaction = who.bones.skeleton.get_node("SkitterReaction")
	who.ragdoll = who.bones.skeleton.get_node("SkitterRagdoll")
	await seconds(0.3)
	return who


## A character's body at `at`, whose capsule is much wider than a person.
func capsule(at: Vector3) -> CharacterBody3D:
	var body: CharacterBody3D = solid(
		CapsuleShape3D.new(), Transform3D(Basis(), at), CharacterBody3D.new()
	)
	body.get_child(0).position.y = 1.0
	return body
