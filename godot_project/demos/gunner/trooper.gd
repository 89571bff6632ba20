extends CharacterBody3D
## A soldier with a body: it walks, strafes, crouches and shoots. The player and the guards build on
## it. It faces -Z.

signal fired(muzzle: Transform3D, end: Vector3)
signal hurt(from: Vector3)

const Soldier := preload("../aiming/soldier.gd")
const TRACER := preload("tracer.tscn")
## Physics layers.
const WORLD := 1
const TROOPERS := 2
## In m/s², and in radians per second.
const ACCELERATION := 9.0
const TURN_RATE := 6.0
## Standing and crouching, in metres.
const HEIGHTS := Vector2(1.75, 1.2)
const SHOT_INTERVAL := 0.22
## How far a shot flies, and how far it is heard, in metres.
const RANGE := 40.0
const SHOT_LOUDNESS := 24.0
## What a shot strikes with, in N·s.
const SHOT_IMPULSE := 18.0

## Where it is trying to go in this tick, in m/s.
var wanted_velocity := Vector3.ZERO

var _since_shot := INF
var _is_turning := false

@onready var soldier: Soldier = $Soldier
@onready var reaction := SkitterReaction.new()
@onready var _shape: CollisionShape3D = $Shape


func _ready() -> void:
	soldier.rifle.set("has_laser", false)
	soldier.skeleton.add_child(reaction)


func _physics_process(delta: float) -> void:
	_since_shot += delta
	_turn(delta)
	var along := velocity.slide(Vector3.UP).move_toward(wanted_velocity, ACCELERATION * delta)
	var fall := Vector3.ZERO if is_on_floor() else velocity * Vector3.UP + get_gravity() * delta
	velocity = along + fall
	move_and_slide()
	wanted_velocity = Vector3.ZERO
	var capsule := _shape.shape as CapsuleShape3D
	var height := HEIGHTS.y if soldier.crouching and along.length() < 0.1 else HEIGHTS.x
	if not is_equal_approx(capsule.height, height):
		capsule.height = move_toward(capsule.height, height, 2.0 * delta)
		_shape.position.y = capsule.height / 2.0


func eyes() -> Vector3:
	return global_position + Vector3.UP * (2.0 * _shape.position.y - 0.15)


func chest() -> Vector3:
	return eyes() + Vector3.DOWN * 0.25


## The first thing on these layers between two points, other than itself.
func cast(from: Vector3, to: Vector3, mask := WORLD) -> Dictionary:
	var ray := PhysicsRayQueryParameters3D.create(from, to, mask, [get_rid()])
	return get_world_3d().direct_space_state.intersect_ray(ray)


## How far to its left a point lies, in radians.
func bearing(point: Vector3) -> float:
	var local := to_local(point)
	return atan2(-local.x, -local.z)


## Whether the rifle is ready, and points within `tolerance` radians of the aim target.
func can_shoot(tolerance: float) -> bool:
	var muzzle := soldier.weapon_aim.get_muzzle_transform()
	var miss := (-muzzle.basis.z).angle_to(soldier.aim_target.global_position - muzzle.origin)
	return _since_shot >= SHOT_INTERVAL and soldier.is_aiming() and miss < tolerance


## Fires along the muzzle as it was drawn, so that recoil and sway are what make it miss.
func shoot() -> void:
	_since_shot = 0.0
	var muzzle := soldier.weapon_aim.get_muzzle_transform()
	var end := muzzle * (Vector3.FORWARD * RANGE)
	var hit := cast(muzzle.origin, end, WORLD | TROOPERS)
	end = hit.get("position", end)
	soldier.fire()
	var tracer: Node3D = TRACER.instantiate()
	tracer.transform = muzzle.scaled_local(
		Vector3(1, 1, maxf(muzzle.origin.distance_to(end), 0.01))
	)
	add_child(tracer)
	make_noise(SHOT_LOUDNESS)
	if hit and (hit["collider"] as Object).has_method("take_hit"):
		(hit["collider"] as Object).call("take_hit", global_position, end)
	fired.emit(muzzle, end)


## A hit frightens, and enough of them end the fight.
func take_hit(from: Vector3, at := chest()) -> void:
	reaction.hit(at, (at - from).slide(Vector3.UP).normalized() * SHOT_IMPULSE)
	hurt.emit(from)


## `loudness` is how far it carries in the open, in metres.
func make_noise(loudness: float) -> void:
	get_tree().call_group("listeners", "hear", self, loudness)


## On the move it faces its target if it is aiming, and otherwise the way that it goes. Standing, it
## turns only once its aim or gaze is well to one side.
func _turn(delta: float) -> void:
	var yaw := bearing(soldier.aim_target.global_position)
	_is_turning = soldier.weapon_aim.looking and absf(yaw) > (0.1 if _is_turning else 1.0)
	if wanted_velocity and soldier.at_ease:
		yaw = bearing(global_position + wanted_velocity)
	elif not (wanted_velocity or _is_turning):
		return
	rotate_y(clampf(yaw * 10.0, -TURN_RATE, TURN_RATE) * delta)
