extends Node3D
## The rifle's laser, which shows the muzzle's ray, and its flash.

const RANGE := 60.0

@export var has_laser := true:
	set(value):
		has_laser = value
		($Muzzle/Laser as Node3D).visible = value
		($Muzzle/Ray as RayCast3D).enabled = value

@onready var _ray: RayCast3D = $Muzzle/Ray
@onready var _laser: Node3D = $Muzzle/Laser
@onready var _flash: Node3D = $Muzzle/Flash


func _physics_process(_delta: float) -> void:
	var is_hit := _ray.is_colliding()
	var length := _ray.global_position.distance_to(_ray.get_collision_point()) if is_hit else RANGE
	_laser.scale.z = maxf(length, 0.01)


func flash() -> void:
	_flash.show()
	create_tween().tween_callback(_flash.hide).set_delay(0.05)
