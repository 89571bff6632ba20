extends Node3D
## Runs one walker through one stage. Add it to the tree, then await run().

const Stage := preload("stage.gd")
const Judge := preload("judge.gd")
const LimbJudge := preload("limb_judge.gd")
const WARM_UP := 1.0  ## Unjudged seconds after spawning.
const GRACE := 1.5  ## Seconds allowed for coming to rest.

var adapter: Object
var stage: Stage
var _command := Vector2.ZERO  ## Leg lengths per second, radians per second.
var _physics_time := -WARM_UP
var _bones: Array[Vector3] = []  ## Final foot-tip positions, in skeleton space.
var _joints: Array[Vector3] = []  ## Likewise for every bone of the legs.
var _feet: PackedInt32Array
var _limbs: LimbJudge


func run(speed: float) -> Dictionary:
	stage.terrain.node.transform = stage.pose(0.0)
	add_child(stage.terrain.node)
	adapter.spawn(self, Transform3D(stage.tilt * stage.heading))
	_feet = adapter.foot_bones()
	_limbs = LimbJudge.new(adapter.skeleton(), _feet)
	adapter.skeleton().skeleton_updated.connect(_read_bones)
	_read_bones()
	var judge := Judge.new(stage.terrain)
	var limit := 2.0 * stage.route / speed + 3.0
	var time := -WARM_UP
	var asked := 0.0
	var arrival := INF
	var rest: Array[Vector3] = []
	while time < (limit if arrival == INF else arrival + stage.hold):
		await get_tree().create_timer(0.0).timeout  # Fires after the frame's skeleton update.
		time += get_process_delta_time()
		if time < 0.0:
			continue
		var points := _tips()
		judge.sample(_body(), points, time)
		_limbs.sample(_joints, adapter.skeleton(), stage.terrain)
		if judge.faults.has("nan") or judge.faults.has("detached"):
			break
		asked += _command.length() * get_process_delta_time()
		if arrival == INF and _arrived(judge):
			arrival = time
		var order := Vector2(0.0, signf(stage.spin)) if stage.spin else Vector2(1.0, 0.0)
		_command = order * speed if arrival == INF else Vector2.ZERO
		if time > arrival + GRACE:
			points.append(judge.body.origin)
			rest = points if rest.is_empty() else rest
			for i in points.size():
				if points[i].distance_to(rest[i]) > stage.drift_limit:
					judge.fault("drift", time)
	if arrival == INF and time >= limit:
		judge.fault("timeout", time)
	var result := judge.report(minf(absf(judge.yaw) if stage.spin else judge.travel, asked), time)
	return result.merged({"reached": arrival != INF}).merged(_limbs.report())


func _physics_process(delta: float) -> void:
	_physics_time += delta
	if stage.moving:
		stage.terrain.node.transform = stage.pose(maxf(_physics_time, 0.0))
	adapter.drive(_command.x * stage.terrain.leg, _command.y)


## A gate counts only with the body upright, to within 60 degrees, on the nearest surface.
func _arrived(judge: Judge) -> bool:
	if absf(stage.spin) > judge.yaw * signf(stage.spin):
		return false
	var at := judge.body.origin
	if (
		stage.gates
		and stage.gates[0].call(at)
		and judge.body.basis.y.dot(stage.terrain.normal(at)) > 0.5
	):
		stage.gates.pop_front()
	return stage.gates.is_empty()


## Modifier results are readable only during skeleton_updated; the skeleton then reverts them.
func _read_bones() -> void:
	_bones.clear()
	_joints.clear()
	var skeleton: Skeleton3D = adapter.skeleton()
	for bone in _feet:
		_bones.append(skeleton.get_bone_global_pose(bone).origin)
	for bone in _limbs.bones:
		_joints.append(skeleton.get_bone_global_pose(bone).origin)


func _tips() -> Array[Vector3]:
	var tips: Array[Vector3] = []
	for bone in _bones:
		tips.append(stage.terrain.to_stage(adapter.skeleton().to_global(bone)))
	return tips


func _body() -> Transform3D:
	var pose: Transform3D = (
		stage.terrain.node.global_transform.inverse() * adapter.body().global_transform
	)
	return Transform3D(pose.basis.orthonormalized(), pose.origin / stage.terrain.leg)
