extends Node3D
## Soldiers whose hands and feet follow moving targets.

## The last two walk with an idle ragdoll, without its bodies and with them.
enum Kind { BARE, ENGINE, SKITTER, REACTION, RAGDOLL, BODIES }

const MODEL := preload("res://demos/models/soldier.glb")
## Each chain's first and last bones, and the middle of its target's circle.
const CHAINS: Array[Array] = [
	["mixamorig_RightShoulder", "mixamorig_RightHand", Vector3(-0.3, 1.15, 0.35)],
	["mixamorig_LeftShoulder", "mixamorig_LeftHand", Vector3(0.3, 1.15, 0.35)],
	["mixamorig_RightUpLeg", "mixamorig_RightFoot", Vector3(-0.12, 0.2, 0.0)],
	["mixamorig_LeftUpLeg", "mixamorig_LeftFoot", Vector3(0.12, 0.2, 0.0)],
]
const CIRCLE := 0.05

var count: int
var _kind: Kind
## How much farther forward the hands' targets are, in metres.
var _stretch: float
var _targets: Array[Node3D] = []
var _skeletons: Array[Skeleton3D] = []
var _time := 0.0
var _miss := INF


func _init(soldiers: int, kind: Kind, stretch := 0.0) -> void:
	count = soldiers
	_kind = kind
	_stretch = stretch


func _ready() -> void:
	for chain in CHAINS:
		_targets.append(Node3D.new())
		add_child(_targets[-1])
	for i in count:
		var model: Node3D = MODEL.instantiate()
		add_child(model)
		var skeleton: Skeleton3D = model.get_node("Skeleton3D")
		_skeletons.append(skeleton)
		if _kind == Kind.ENGINE:
			_add_fabrik(skeleton)
		elif _kind == Kind.REACTION:
			skeleton.add_child(SkitterReaction.new())
		elif _kind >= Kind.RAGDOLL:
			var ragdoll := SkitterRagdoll.new()
			model.position.x = 2.0 * i
			skeleton.add_child(ragdoll)
			if _kind == Kind.BODIES:
				ragdoll.build()
		elif _kind == Kind.SKITTER:
			var ik := SkitterFullBodyIK.new()
			skeleton.add_child(ik)
			for index in CHAINS.size():
				ik.add_effector(CHAINS[index][1], _targets[index])
		if i == 0:
			skeleton.skeleton_updated.connect(_measure.bind(skeleton))


## Every skeleton is posed anew, as a playing clip does, so the bare crowd pays for its update too.
func _process(delta: float) -> void:
	_time += delta
	if _kind >= Kind.RAGDOLL:
		position.z = _time
	for skeleton in _skeletons:
		skeleton.set_bone_pose_position(0, skeleton.get_bone_pose_position(0))
	for index in CHAINS.size():
		var circling := Vector3(cos(_time * 3.0 + index), 0.0, sin(_time * 3.0 + index)) * CIRCLE
		var stretched := Vector3.BACK * _stretch * float(index < 2)
		_targets[index].position = CHAINS[index][2] + circling + stretched


func verify() -> void:
	if _kind in [Kind.ENGINE, Kind.SKITTER] and _miss > 0.02:
		push_error("A hand is %f m from its target, so the timing means nothing." % _miss)


func _measure(skeleton: Skeleton3D) -> void:
	var hand := skeleton.get_bone_global_pose(skeleton.find_bone(CHAINS[0][1]))
	_miss = hand.origin.distance_to(_targets[0].position)


func _add_fabrik(skeleton: Skeleton3D) -> void:
	var fabrik := FABRIK3D.new()
	skeleton.add_child(fabrik)
	fabrik.setting_count = CHAINS.size()
	for index in CHAINS.size():
		fabrik.set_root_bone_name(index, CHAINS[index][0])
		fabrik.set_end_bone_name(index, CHAINS[index][1])
		fabrik.set_target_node(index, _targets[index].get_path())
