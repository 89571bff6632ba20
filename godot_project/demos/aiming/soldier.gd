extends Node3D
## Blends the soldier's clips by how fast it is moved. Its SkitterStride fits them. It faces -Z.

## Seconds that each clip takes for a cycle, and the speeds at which the run takes over, in m/s.
const CYCLES := Vector2(1.0, 0.7)
const RUN_SPEEDS := Vector2(1.8, 2.8)

## These fade in and out. A soldier that moves stands up.
@export var crouching := false
@export var at_ease := false
## Whether the aiming modifiers are wanted, and the off hand's.
@export var aiming := true
@export var gripping := true

var _last_position := Vector3.INF
var _speed := 0.0

@onready var skeleton: Skeleton3D = $Model/Skeleton3D
@onready var weapon_aim: WeaponAim = $Model/Skeleton3D/WeaponAim
@onready var grounder: FootGrounder = $Model/Skeleton3D/FootGrounder
@onready var rifle: Node3D = $Model/Skeleton3D/RightHand/Rifle
@onready var aim_target: Marker3D = $AimTarget
@onready var _tree: AnimationTree = $AnimationTree


func _physics_process(delta: float) -> void:
	var moved := (global_position - _last_position).slide(Vector3.UP).length()
	_speed = moved / delta if moved < 1.0 else 0.0
	_last_position = global_position


func _process(delta: float) -> void:
	var is_moving := _speed > 0.1
	_fade("move", float(is_moving), delta)
	_fade("crouch", float(crouching and not is_moving), delta)
	_fade("ease", float(at_ease), delta)
	var run := smoothstep(RUN_SPEEDS.x, RUN_SPEEDS.y, _speed)
	run = move_toward(_tree["parameters/gait/blend_amount"], run, 4.0 * delta)
	_tree["parameters/gait/blend_amount"] = run
	_tree["parameters/cycle/scale"] = 1.0 / lerpf(CYCLES.x, CYCLES.y, run)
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
