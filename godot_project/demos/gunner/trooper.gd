extends SkitterShooter
## What the player and the guards share: a rate of fire, tracers, noise and reloading.
##
## Their scenes inherit trooper.scn, which is what Rig Shooter makes of the soldier and the rifle.

signal hurt(from: Vector3)

const TRACER := preload("tracer.tscn")
## Physics layers.
const WORLD := 1
const TROOPERS := 2
const SHOT_INTERVAL := 0.22
## How far a shot is heard, in metres.
const SHOT_LOUDNESS := 24.0
const RELOAD_CLIP := "reload"

var _since_shot := INF

@onready var _shape: CollisionShape3D = $CollisionShape3D


func _ready() -> void:
	fired.connect(_show_shot)


func _physics_process(delta: float) -> void:
	_since_shot += delta


func eyes() -> Vector3:
	return global_position + Vector3.UP * (2.0 * _shape.position.y - 0.2)


func chest() -> Vector3:
	return eyes() + Vector3.DOWN * 0.25


func muzzle() -> Transform3D:
	return get_weapon_aim().get_muzzle_transform()


## The first thing on these layers between two points, other than itself.
func cast(from: Vector3, to: Vector3, mask := WORLD) -> Dictionary:
	var ray := PhysicsRayQueryParameters3D.create(from, to, mask, [get_rid()])
	return get_world_3d().direct_space_state.intersect_ray(ray)


## How far to its left a point lies, in radians.
func bearing(point: Vector3) -> float:
	var local := to_local(point)
	return atan2(-local.x, -local.z)


## Whether the rifle is ready, and points within `tolerance` radians of what it aims at.
func can_shoot(tolerance: float) -> bool:
	var miss := (-muzzle().basis.z).angle_to(get_focus() - muzzle().origin)
	return _since_shot >= SHOT_INTERVAL and can_fire() and miss < tolerance


## Fires along the barrel as it was drawn, so that recoil and sway are what make it miss.
func shoot() -> void:
	_since_shot = 0.0
	make_noise(SHOT_LOUDNESS)
	var hit := fire()
	if hit and hit.victim and hit.victim.has_method("take_hit"):
		hit.victim.call("take_hit", global_position, hit.part == SkitterHit.PART_HEAD)


## A hit frightens, and enough of them end the fight. One to the head counts twice.
func take_hit(from: Vector3, is_to_head := false) -> void:
	for _wound in 2 if is_to_head else 1:
		hurt.emit(from)


func start_reloading() -> void:
	if not is_reloading():
		play_clip(RELOAD_CLIP, true)


func is_reloading() -> bool:
	return get_playing_clip() == RELOAD_CLIP


## `loudness` is how far it carries in the open, in metres.
func make_noise(loudness: float) -> void:
	get_tree().call_group("listeners", "hear", self, loudness)


func _show_shot(from: Vector3, to: Vector3) -> void:
	var tracer: Node3D = TRACER.instantiate()
	var length := maxf(from.distance_to(to), 0.01)
	tracer.transform = muzzle().scaled_local(Vector3(1, 1, length))
	add_child(tracer)
	get_weapon_holder().get_weapon().call("flash")
