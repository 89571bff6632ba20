extends Node
## Drives one tank from the keyboard or a gamepad and aims it with the mouse. The other patrols.

const FollowCamera := preload("../common/follow_camera.gd")
const Hud := preload("../common/hud.gd")
## The speed that a shot gives the hull, in m/s.
const RECOIL := 1.3
## The radius of the patrol's round, in metres.
const ROUND := 28.0

## The player's is the first.
@export var tanks: Array[TrackedVehicle3D]
@export var camera: FollowCamera
@export var hud: Hud
@export var target: MeshInstance3D
@export var pivot: Node3D

## As a share of the view. With a gamepad it stays put, and the camera aims.
var _pointer := Vector2(0.5, 0.3)


func _ready() -> void:
	_take_over()


func _physics_process(_delta: float) -> void:
	var tank := tanks[0]
	var both := Input.get_action_strength("let_go")
	var firmness := lerpf(1.0, 0.3, Input.get_action_strength("run"))
	tank.throttle = Input.get_axis("move_back", "move_forward")
	tank.brake_left = maxf(Input.get_action_strength("turn_left") * firmness, both)
	tank.brake_right = maxf(Input.get_action_strength("turn_right") * firmness, both)
	_patrol(tanks[1])
	_point()
	_show(tank)


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion:
		_pointer = (event as InputEventMouse).position / get_viewport().get_visible_rect().size
	elif event.is_action_pressed("next"):
		_aim_of(tanks[0]).target = ^""
		tanks.reverse()
		_take_over()
	elif event.is_action_pressed("overlay"):
		tanks[0].turn_in_place = not tanks[0].turn_in_place
	elif event.is_action_pressed("fire") and _aim_of(tanks[0]).is_on_target():
		var muzzle: Node3D = tanks[0].find_child("Muzzle")
		tanks[0].velocity += muzzle.global_basis.z * RECOIL
		_flash(muzzle.global_position, 3.0)
		_flash(target.global_position, 7.0)


func _take_over() -> void:
	camera.target = tanks[0]
	_aim_of(tanks[0]).target = target.get_path()


## Steers for a point a little further round the circle.
func _patrol(tank: TrackedVehicle3D) -> void:
	var out := (tank.global_position * Vector3(1, 0, 1)).normalized()
	var goal := tank.to_local(out.rotated(Vector3.UP, 0.4) * ROUND)
	var turn := atan2(-goal.x, -goal.z)
	tank.throttle = 0.55
	tank.brake_left = clampf(turn, 0.0, 1.0)
	tank.brake_right = clampf(-turn, 0.0, 1.0)


func _point() -> void:
	var eye := get_viewport().get_camera_3d()
	var on_screen := _pointer * get_viewport().get_visible_rect().size
	var far := eye.project_position(on_screen, 150.0)
	var ray := PhysicsRayQueryParameters3D.create(eye.global_position, far)
	ray.exclude = [tanks[0].get_rid()]
	var hit := eye.get_world_3d().direct_space_state.intersect_ray(ray)
	target.global_position = hit.get("position", far)


func _show(tank: TrackedVehicle3D) -> void:
	var at := tank.get_pivot()
	if not pivot.visible:
		pivot.reset_physics_interpolation.call_deferred()
	pivot.visible = tank.is_turning() and at.distance_to(tank.global_position) < 15.0
	pivot.global_transform = Transform3D(tank.global_basis, at)
	var paint := target.material_override as StandardMaterial3D
	paint.albedo_color = Color.SPRING_GREEN if _aim_of(tank).is_on_target() else Color.ORANGE
	var speeds := tank.get_track_speeds()
	hud.status = (
		"%s. Left %.1f m/s, right %.1f m/s. Turning in place is %s"
		% [tank.name, speeds.x, speeds.y, "on" if tank.turn_in_place else "off"]
	)


func _flash(at: Vector3, size: float) -> void:
	var ball := MeshInstance3D.new()
	ball.mesh = target.mesh
	ball.position = at
	ball.scale = Vector3.ONE * size
	ball.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	add_child(ball)
	var fade := ball.create_tween()
	fade.tween_property(ball, "scale", Vector3.ONE * 0.1, 0.2)
	fade.tween_callback(ball.queue_free)


func _aim_of(tank: TrackedVehicle3D) -> TurretAim3D:
	return tank.get_node("TurretAim3D")
