extends Node3D
## Plays the soldier's clips to match however it is moved. It faces -Z.

## Metres that each clip covers in a cycle, and the speeds at which the run takes over, in m/s.
const WALK_STRIDE := 1.3
const RUN_STRIDE := 2.3
const RUN_SPEEDS := Vector2(1.8, 2.8)
## The share of its stride that it keeps on stairs and steep ramps.
const STEEP_STRIDE := 0.6

## These fade in and out. A soldier that moves stands up.
@export var crouching := false
@export var at_ease := false
## Whether the aiming modifiers are wanted, and the off hand's.
@export var aiming := true
@export var gripping := true

var _last_position := Vector3.INF
var _speed := 0.0
## Rise over run, up or down.
var _grade := 0.0

@onready var skeleton: Skeleton3D = $Model/Skeleton3D
@onready var weapon_aim: WeaponAim = $Model/Skeleton3D/WeaponAim
@onready var grounder: FootGrounder = $Model/Skeleton3D/FootGrounder
@onready var rifle: Node3D = $Model/Skeleton3D/RightHand/Rifle
@onready var aim_target: Marker3D = $AimTarget
@onready var _tree: AnimationTree = $AnimationTree


func _ready() -> void:
	# The clips are made for hips that are 1 m high.
	skeleton.motion_scale = skeleton.get_bone_rest(skeleton.find_bone("mixamorig_Hips")).origin.y


func _physics_process(delta: float) -> void:
	var moved := (global_position - _last_position).slide(Vector3.UP).length()
	_speed = moved / delta if moved < 1.0 else 0.0
	var grade := absf(global_position.y - _last_position.y) / moved if _speed > 0.1 else 0.0
	_grade = lerpf(_grade, minf(grade, 1.0), 1.0 - exp(-8.0 * delta))
	_last_position = global_position


func _process(delta: float) -> void:
	var is_moving := _speed > 0.1
	# Blending toward the standing clip shortens the steps.
	var reach := lerpf(1.0, STEEP_STRIDE, smoothstep(0.1, 0.4, _grade))
	_fade("move", reach if is_moving else 0.0, delta)
	_fade("crouch", float(crouching and not is_moving), delta)
	_fade("ease", float(at_ease), delta)
	var run := smoothstep(RUN_SPEEDS.x, RUN_SPEEDS.y, _speed)
	run = move_toward(_tree["parameters/gait/blend_amount"], run, 4.0 * delta)
	_tree["parameters/gait/blend_amount"] = run
	var stride := lerpf(WALK_STRIDE, RUN_STRIDE, run) * reach * skeleton.motion_scale
	_tree["parameters/cadence/scale"] = maxf(_speed / stride, 0.5)
	weapon_aim.aiming = is_aiming()
	weapon_aim.gripping = is_gripping()


func is_aiming() -> bool:
	return aiming and not at_ease and not is_reloading()


func is_gripping() -> bool:
	return gripping and not is_reloading()


func is_reloading() -> bool:
	return _tree["parameters/reload/active"]


func reload() -> void:
	if not is_reloading():
		_tree["parameters/reload/request"] = AnimationNodeOneShot.ONE_SHOT_REQUEST_FIRE


func fire() -> void:
	if not is_reloading():
		weapon_aim.apply_recoil()
		rifle.call("flash")


func _fade(blend: String, to: float, delta: float) -> void:
	var amount := "parameters/%s/blend_amount" % blend
	_tree[amount] = move_toward(_tree[amount], to, 3.5 * delta)
