extends "trooper.gd"
## The player's soldier. It moves as seen from the camera, and aims at the middle of the view.

## How far its running is heard, in metres.
const RUN_LOUDNESS := 8.0
const MAGAZINE := 12
## It aims at nothing that is nearer than this, in metres.
const NEAREST := 2.5

var ammo := MAGAZINE


func _physics_process(delta: float) -> void:
	super(delta)
	var stick := Input.get_vector("turn_left", "turn_right", "move_forward", "move_back")
	var is_firing := Input.is_action_pressed("fire")
	var view := get_viewport().get_camera_3d().global_transform
	move(Vector3(stick.x, 0, stick.y).rotated(Vector3.UP, view.basis.get_euler().y))
	running = Input.is_action_pressed("run")
	crouching = Input.is_action_pressed("strafe_left")
	if running and stick and not is_firing:
		relax()
	else:
		aim_at(_behind_crosshair(view))
	if running and stick and not crouching:
		make_noise(RUN_LOUDNESS)
	if ammo == 0 or (ammo < MAGAZINE and Input.is_action_just_pressed("reload")):
		ammo = MAGAZINE
		start_reloading()
	elif is_firing and can_shoot(0.2):
		ammo -= 1
		shoot()


func _unhandled_input(event: InputEvent) -> void:
	# On a gamepad, the usual button for jumping fires.
	var is_space := event is InputEventKey and event.is_action_pressed("jump")
	if is_space or event.is_action_pressed("strafe_right"):
		jump()
	elif event.is_action_pressed("next"):
		get_weapon_holder().holstered = not get_weapon_holder().holstered


## What is behind the crosshair, beyond its own shoulder.
func _behind_crosshair(view: Transform3D) -> Vector3:
	var from := view * (Vector3.FORWARD * (view.origin.distance_to(chest()) + NEAREST))
	var to := view * (Vector3.FORWARD * shot_range)
	var hit := SkitterHit.cast_ray(get_world_3d(), from, to, self, WORLD)
	return hit.position if hit else to
