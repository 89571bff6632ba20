extends "trooper.gd"
## The player's soldier. It moves as seen from the camera, and aims at the middle of the view.

## In m/s.
const WALK_SPEED := 1.6
const RUN_SPEED := 3.8
## How far its running is heard, in metres.
const RUN_LOUDNESS := 8.0
const MAGAZINE := 12
## It aims at nothing that is nearer than this, in metres.
const NEAREST := 2.5

var ammo := MAGAZINE


func _physics_process(delta: float) -> void:
	var stick := Input.get_vector("turn_left", "turn_right", "move_forward", "move_back")
	var is_running := Input.is_action_pressed("run")
	var is_firing := Input.is_action_pressed("fire")
	var view := get_viewport().get_camera_3d().global_transform
	var way := Vector3(stick.x, 0, stick.y).rotated(Vector3.UP, view.basis.get_euler().y)
	wanted_velocity = way * (RUN_SPEED if is_running else WALK_SPEED)
	_point(view)
	soldier.at_ease = is_running and stick and not is_firing
	soldier.weapon_aim.looking = not soldier.at_ease
	soldier.crouching = Input.is_action_pressed("strafe_left")
	if stick and is_running:
		make_noise(RUN_LOUDNESS)
	if ammo == 0 or (ammo < MAGAZINE and Input.is_action_just_pressed("reload")):
		ammo = MAGAZINE
		soldier.reload()
	elif is_firing and can_shoot(0.2):
		ammo -= 1
		shoot()
	super(delta)


## Aims at what is behind the crosshair, beyond its own shoulder.
func _point(view: Transform3D) -> void:
	var from := view * (Vector3.FORWARD * (view.origin.distance_to(chest()) + NEAREST))
	var to := view * (Vector3.FORWARD * RANGE)
	soldier.aim_target.global_position = cast(from, to, WORLD | TROOPERS).get("position", to)
