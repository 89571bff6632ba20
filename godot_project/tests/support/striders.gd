extends "humanoid_suite.gd"
## Five people with clips to stand, walk and run, and the trees that games make of those.

const StandIn := preload("res://tests/support/stand_in.gd")
const StepJudge := preload("step_judge.gd")
const STEP_HEIGHT := 0.25
const PEOPLE := ["soldier", "ual_rigify", "rogue", "mannequiny", "quat_woman"]
## These have no clips, or none that keep their feet above the floor, so they get the soldier's.
const BORROWERS := {
	"mannequiny": "mannequiny/mannequiny.glb", "quat_woman": "quat_woman/Soldier.glb"
}
## The names of the clips to stand, walk and run, and then of some that do not loop.
const CLIPS := {
	"soldier": ["idle", "walk", "run", "reload"],
	"ual_rigify":
	["Idle_Loop", "Walk_Loop", "Jog_Fwd_Loop", "Death01", "Sword_Attack", "Roll", "Sitting_Exit"],
	"rogue": ["Idle", "Walking_A", "Running_A", "Death_A", "1H_Melee_Attack_Chop", "Dodge_Left"],
}


class Person:
	var rig: String
	## What is moved: the model, or the body that holds it.
	var root: Node3D
	var model: Node3D
	var bones: Bones
	var player: AnimationPlayer
	var tree: AnimationTree
	var stride: SkitterStride
	var judge: StepJudge
	var idle: String
	var walk: String
	var run: String
	var actions: Array
	## Of the bare clips, in m/s.
	var walk_speed: float
	var run_speed: float


## Everyone who can be loaded, side by side, standing and not yet rigged.
func people(rigs := PEOPLE) -> Array[Person]:
	var made: Array[Person] = []
	for rig in rigs:
		var who := person(rig)
		if who:
			who.root.position.x = 3.0 * made.size()
			made.append(who)
	return made


## Null if the test has been skipped.
func person(rig: String) -> Person:
	var who := Person.new()
	who.rig = rig
	who.model = _dressed(rig) if rig in BORROWERS else null
	if rig not in BORROWERS:
		who.model = _imported(RIGS[rig][0]) if RIGS[rig][0] else soldier()
	if not who.model:
		return null
	who.root = add(who.model)
	who.bones = Bones.new(who.model)
	who.player = who.model.find_children("*", "AnimationPlayer", true, false)[0]
	var clips: Array = CLIPS.get(rig, CLIPS.soldier)
	who.idle = clips[0]
	who.walk = clips[1]
	who.run = clips[2]
	who.actions = clips.slice(3)
	for clip in clips.slice(0, 3):
		who.player.get_animation(clip).loop_mode = Animation.LOOP_LINEAR
	who.judge = StepJudge.new(who.bones, who.model, legs_of("soldier" if rig in BORROWERS else rig))
	who.walk_speed = who.judge.speed_of(who.player, who.walk)
	who.run_speed = who.judge.speed_of(who.player, who.run)
	who.player.play(who.idle)
	who.player.advance(0.0)
	return who


func rig_up(who: Person):
	who.stride = SkitterRigger.rig_character(who.model)


## Puts the model in a narrow body that steps up and down stairs at once.
func give_body(who: Person) -> CharacterBody3D:
	var body := CharacterBody3D.new()
	var collision := CollisionShape3D.new()
	collision.shape = box_shape(Vector3(0.1, 1.0, 0.1))
	collision.position.y = 0.5
	body.add_child(collision)
	body.collision_layer = 2
	body.floor_snap_length = 2.0 * STEP_HEIGHT
	body.position = who.model.position
	who.root = add(body)
	who.model.reparent(body)
	return body


## The player stops, as it does in a game that has a tree.
func give_tree(who: Person, root: AnimationRootNode) -> AnimationTree:
	who.player.stop(true)
	who.tree = AnimationTree.new()
	who.tree.tree_root = root
	add(who.tree, who.model)
	who.tree.anim_player = who.tree.get_path_to(who.player)
	return who.tree


func clip_node(clip: String) -> AnimationNodeAnimation:
	var node := AnimationNodeAnimation.new()
	node.animation = clip
	return node


## Idle, walk and run, each at its own speed.
func speed_line(who: Person) -> AnimationNodeBlendSpace1D:
	var line := AnimationNodeBlendSpace1D.new()
	line.max_space = 10.0
	line.add_blend_point(clip_node(who.idle), 0.0)
	line.add_blend_point(clip_node(who.walk), who.walk_speed)
	line.add_blend_point(clip_node(who.run), who.run_speed)
	return line


## A state for each clip, of the same name, and a transition between every two.
func state_machine(clips: Array, fade_time: float) -> AnimationNodeStateMachine:
	var machine := AnimationNodeStateMachine.new()
	for clip in clips:
		machine.add_node(clip, clip_node(clip))
	for from in clips:
		for to in clips.filter(func(clip): return clip != from):
			var transition := AnimationNodeStateMachineTransition.new()
			transition.xfade_time = fade_time
			machine.add_transition(from, to, transition)
	return machine


## Calls `tick` for each person in each physics tick, and has their judges look at each frame.
func play(everyone: Array, duration: float, tick := Callable(), each_frame := Callable()):
	var tick_all := func():
		for who in everyone if tick else []:
			tick.call(who)
	var look := func():
		for who in everyone:
			who.judge.look()
			if each_frame:
				each_frame.call(who)
	get_tree().physics_frame.connect(tick_all)
	await seconds(duration, look)
	get_tree().physics_frame.disconnect(tick_all)


## Moves a person for one tick.
func move(who: Person, velocity: Vector3):
	var body := who.root as CharacterBody3D
	if body:
		var is_walking := body.is_on_floor() and body.velocity.y <= 0.0
		body.velocity = Vector3(velocity.x, body.velocity.y - 9.8 / 60.0, velocity.z)
		if is_walking:
			body.position.y += STEP_HEIGHT
		body.move_and_slide()
		if is_walking and not body.is_on_floor():
			body.move_and_collide(Vector3.DOWN * STEP_HEIGHT)
	else:
		who.root.position += velocity / 60.0


func forget(everyone: Array):
	for who in everyone:
		who.judge.forget()


## What must hold of any stretch of play.
func check_steps(who: Person, what: String):
	var judge := who.judge
	var about := "%s, %s" % [who.rig, what]
	print("  %s: %s" % [about, judge.summary()])
	check(who.bones.is_finite(), "the pose is finite for " + about)
	below(judge.worst_slide(), 0.03, "the slide of a step of " + about)
	above(judge.nearest_legs, 0.03, "the gap between the legs of " + about)
	below(judge.joint_jump, StepJudge.MAX_JOINT_JUMP, "the jump of a joint of " + about)


## As the importer does, this keeps a track that is constant in one clip and not in another.
func _imported(file: String) -> Node3D:
	var folder := OS.get_environment("SKITTER_RIGS")
	if folder.is_empty():
		return third_party(file)
	var document = ClassDB.instantiate("GLTFDocument")
	var state = ClassDB.instantiate("GLTFState")
	check(document.append_from_file(folder.path_join(file), state) == OK, "it loads")
	return document.generate_scene(state, 30.0, false, false)


func _dressed(rig: String) -> Node3D:
	var character := third_party(BORROWERS[rig])
	if not character:
		return null
	var ours := soldier()
	var dressed := StandIn.new(character, ours.get_node("Skeleton3D"))
	var clips := dressed.clips()
	add(AnimationPlayer.new(), dressed.model).add_animation_library("", clips)
	ours.free()
	return dressed.model
