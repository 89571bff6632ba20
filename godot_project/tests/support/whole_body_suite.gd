extends "humanoid_suite.gd"
## People on clips and animals on gaits, each rigged for its whole body. They all face +Z.

const Paddock := preload("../paddock/trial.gd")
const SkinOf := preload("../paddock/skin.gd")
const PEOPLE := ["soldier", "soldier_cm", "ual_rigify", "rogue"]
const ANIMALS := ["horse", "m2m_horse", "quat_raptor", "m2m_spider", "spider_bot"]
const HEADS := {"ual_rigify": "DEF-head", "rogue": "head"}


class Subject:
	var kind: String
	var root: Node3D
	var bones: Bones
	var player: AnimationPlayer
	var ik: SkitterFullBodyIK
	var reaction: SkitterReaction
	var ragdoll: SkitterRagdoll
	## The first and the last bone of each leg.
	var hips: Array
	var feet: Array
	## What it reaches with, and a bone of its trunk or its head.
	var hand: String
	var head: String
	## The length of a leg, in metres.
	var size: float

	func footing() -> Array:
		return feet.map(bones.at)

	func middle() -> Vector3:
		return hips.map(bones.at).reduce(func(sum, it): return sum + it) / hips.size()


## Calls `trial` with each kind that there is a model for, on a floor.
func each(kinds: Array, trial: Callable):
	for kind in kinds:
		ground()
		var who := await subject(kind)
		if who:
			await trial.call(who)
		get_children().map(func(child): child.free())


## Null if the test has been skipped. It stands still, and does not breathe.
func subject(kind: String) -> Subject:
	var who := _person(kind) if kind in PEOPLE else _animal(kind)
	if not who:
		return null
	who.kind = kind
	who.bones = Bones.new(who.root)
	who.ik = SkitterRigger.rig_whole_body(who.root)
	who.reaction = who.bones.skeleton.get_node("SkitterReaction")
	who.ragdoll = who.bones.skeleton.get_node("SkitterRagdoll")
	await seconds(1.0)
	who.size = who.bones.at(who.hips[-1]).distance_to(who.bones.at(who.feet[-1]))
	return who


func mark(at: Vector3) -> Marker3D:
	var marker := Marker3D.new()
	marker.position = at
	return add(marker)


## The farthest that any bone moves in a frame, while `each_frame` is called with the time.
func roughness(who: Subject, duration: float, each_frame := func(_time): pass) -> float:
	var most := 0.0
	for frame in roundi(duration / get_process_delta_time()):
		var last := who.bones.all()
		each_frame.call(frame * get_process_delta_time())
		await frames()
		most = maxf(most, farthest(last, who.bones.all()))
	return most


func _person(kind: String) -> Subject:
	var person := figure(kind)
	if not person:
		return null
	var who := Subject.new()
	who.root = person.model
	who.player = person.player
	who.player.play({"ual_rigify": "Idle_Loop", "rogue": "Idle"}.get(kind, "idle"), 0.0)
	who.player.advance(0.0)
	who.player.speed_scale = 0.0
	add(FootGrounder.new(), person.skeleton)
	who.hips = legs_of(kind).map(func(leg): return leg[0])
	who.feet = legs_of(kind).map(func(leg): return leg[1])
	who.hand = person.hands[0]
	who.head = HEADS.get(kind, "mixamorig_Head")
	return who


func _animal(kind: String) -> Subject:
	var who := Subject.new()
	if kind == "spider_bot":
		who.root = add(load("res://demos/creatures/spider_bot.tscn").instantiate())
	else:
		var model := _model(kind)
		if not model:
			return null
		var report := SkitterRigger.rig_walker_with_report(model)
		who.root = report.creature
		who.head = report.neck[-1] if report.neck else ""
	who.root.transform = Transform3D(Basis(Vector3.UP, PI))
	var legs: Node = who.root.find_children("*", "SpiderLegIK3D", true, false)[0]
	for leg in legs.leg_count:
		var foot: String = legs.get("legs/%d/foot_bone" % leg)
		who.hips.append(legs.get("legs/%d/root_bone" % leg))
		who.feet.append(foot if foot else legs.get("legs/%d/tip_bone" % leg))
	who.root.find_children("*", "BodyAligner", true, false)[0].breath_depth = 0.0
	for body in who.root.find_children("*", "SkitterBody", true, false):
		body.fidget = 0.0
	who.hand = who.feet[0] if who.feet.size() > 4 or not who.head else who.head
	if not who.head:
		var skeleton: Skeleton3D = legs.get_parent()
		who.head = skeleton.get_bone_name(skeleton.get_bone_parent(skeleton.find_bone(who.hips[0])))
	return who


func _model(kind: String) -> Node3D:
	if kind == "horse":
		return add(load("res://demos/models/horse.glb").instantiate())
	var spider := third_party("m2m_spider/spider-animations.glb")
	if kind == "m2m_spider" or not spider:
		return add(spider) if spider else null
	spider.free()
	var paddock := Paddock.new()
	var keys := Paddock.keys_in(OS.get_environment("SKITTER_RIGS").path_join("paddock.json"))
	var model := paddock.load_model(keys[kind], self)
	paddock.free()
	return model
