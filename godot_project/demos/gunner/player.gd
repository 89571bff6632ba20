extends "trooper.gd"
## The player's soldier. It moves as seen from the camera, and aims with the mouse or a stick.

## In m/s.
const WALK_SPEED := 1.6
const RUN_SPEED := 3.8
## How far its running is heard, in metres.
const RUN_LOUDNESS := 8.0
const MAGAZINE := 12
## It cannot aim farther than this from the way that it walks, in radians.
const TWIST := 1.2

var ammo := MAGAZINE

var _aim := Vector3.FORWARD * 8.0
## Where the mouse is, unless the stick was used last.
var _mouse := Vector2.INF


func _physics_process(delta: float) -> void:
	var stick := Input.get_vector("turn_left", "turn_right", "move_forward", "move_back")
	var is_running := Input.is_action_pressed("run")
	var is_firing := Input.is_action_pressed("fire")
	wanted_velocity = Vector3(stick.x, 0, stick.y) * (RUN_SPEED if is_running else WALK_SPEED)
	_point()
	var is_twisted := stick and wanted_velocity.angle_to(_aim.slide(Vector3.UP)) > TWIST
	if is_twisted and is_firing:
		wanted_velocity = Vector3.ZERO
	soldier.at_ease = (is_twisted or is_running) and not is_firing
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


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion:
		_mouse = (event as InputEventMouse).position


## The mouse points at a guard, or else at the level of the chest.
func _point() -> void:
	var stick := Input.get_vector("look_left", "look_right", "look_up", "look_down")
	if stick:
		_mouse = Vector2.INF
		_aim = Vector3(stick.x, 0, stick.y).normalized() * 8.0
	elif _mouse.is_finite():
		var camera := get_viewport().get_camera_3d()
		var from := camera.global_position
		var along := camera.project_ray_normal(_mouse)
		var guard: Node3D = cast(from, from + along * 60.0, TROOPERS).get("collider")
		var at: Variant = Plane(Vector3.UP, chest()).intersects_ray(from, along)
		at = guard.call("chest") if guard else at
		if at and chest().distance_to(at) > 1.5:
			_aim = at - chest()
	soldier.aim_target.global_position = chest() + _aim
