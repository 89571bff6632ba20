extends "../common/interpolated.gd"
## Drag any creature by any joint, throw balls at it, or take its legs off.

const Toy := preload("toy.gd")
const Hud := preload("../common/hud.gd")
const CLIPS := preload("res://demos/models/soldier_clips.res")
## Metres between creatures.
const SPACING := 2.4
## A joint is picked within this many pixels of the pointer.
const PICK_RANGE := 60.0
## A ball's radius in metres, its speed in m/s and the seconds that it lasts.
const BALL_RADIUS := 0.14
const BALL_SPEED := 16.0
const BALL_LIFE := 6.0
## A light ball and a heavy one, in kg.
const BALL_MASSES := Vector2(3.0, 25.0)
## A ball strikes a creature when it comes this near to a joint, in metres.
const STRIKE_RANGE := 0.32

@export var person: PackedScene
@export var animals: Array[PackedScene] = []

var toys: Array[Toy] = []

## What is under the pointer, and while it is dragged, the plane that it moves in.
var _toy: Toy
var _bone := ""
var _drag_plane := Plane()
var _is_dragging := false
var _balls: Array[RigidBody3D] = []

@onready var _camera: Camera3D = $Camera
@onready var _hud: Hud = $Hud
@onready var _dot: Node3D = $Dot


func _ready() -> void:
	var soldier: Node3D = person.instantiate()
	var player := AnimationPlayer.new()
	player.add_animation_library("", CLIPS)
	soldier.add_child(player)
	add_child(soldier)
	player.play("idle")
	SkitterRigger.rig_character(soldier)
	var creatures: Array[Node3D] = [soldier]
	for scene in animals:
		var creature := SkitterRigger.rig_walker(scene.instantiate())
		creature.rotation.y = 0.8 * PI
		add_child(creature)
		creatures.append(creature)
	for index in creatures.size():
		creatures[index].position = Vector3.RIGHT * SPACING * (index - animals.size() / 2.0)
		creatures[index].reset_physics_interpolation()
		toys.append(Toy.new(creatures[index]))
	_hud.status = "Point at a joint"


func _process(_delta: float) -> void:
	_dot.visible = _toy != null
	if _toy:
		_dot.global_position = _toy.joints[_bone]


func _physics_process(_delta: float) -> void:
	for ball: RigidBody3D in _balls.duplicate():
		for toy in toys:
			var is_near := func(joint: Vector3) -> bool:
				return joint.distance_to(ball.global_position) < STRIKE_RANGE
			if ball in _balls and toy.joints.values().any(is_near):
				toy.strike(ball.global_position, ball.linear_velocity * ball.mass)
				ball.linear_velocity *= -0.15
				_balls.erase(ball)


func _unhandled_input(event: InputEvent) -> void:
	var button := event as InputEventMouseButton
	var key := event as InputEventKey
	if event is InputEventMouseMotion:
		_point((event as InputEventMouseMotion).position)
	elif button and button.button_index == MOUSE_BUTTON_LEFT and _toy:
		_is_dragging = button.pressed
		_drag_plane = Plane(_camera.global_basis.z, _toy.joints[_bone])
		if not _is_dragging:
			_toy.let_go()
	elif button and button.button_index == MOUSE_BUTTON_RIGHT and button.pressed:
		_throw(button.position, BALL_MASSES.y if button.shift_pressed else BALL_MASSES.x)
	elif key and key.pressed and not key.echo and _toy:
		_act(key.physical_keycode)


func _act(key: Key) -> void:
	if key == KEY_F:
		_toy.knock_down()
	elif key == KEY_X and _bone != _toy.joints.keys()[0]:
		_toy.reaction.sever(_bone, true)
	elif key == KEY_H:
		_toy.reaction.heal()


func _point(at: Vector2) -> void:
	if _is_dragging:
		var hit: Variant = _drag_plane.intersects_ray(
			_camera.global_position, _camera.project_ray_normal(at)
		)
		if hit != null:
			_toy.hold(_bone, hit)
		return
	var nearest := PICK_RANGE
	_toy = null
	for toy in toys:
		for bone in toy.joints:
			var distance := _camera.unproject_position(toy.joints[bone]).distance_to(at)
			if distance < nearest:
				nearest = distance
				_toy = toy
				_bone = bone
	_hud.status = _bone if _toy else "Point at a joint"


func _throw(toward: Vector2, mass: float) -> void:
	var ball := RigidBody3D.new()
	var shape := CollisionShape3D.new()
	var look := MeshInstance3D.new()
	shape.shape = SphereShape3D.new()
	(shape.shape as SphereShape3D).radius = BALL_RADIUS
	look.mesh = SphereMesh.new()
	look.scale = Vector3.ONE * 2.0 * BALL_RADIUS
	ball.add_child(shape)
	ball.add_child(look)
	ball.mass = mass
	# Feet do not step on it.
	ball.collision_layer = 2
	ball.position = _camera.global_position + Vector3.DOWN * 0.3
	var depth := _camera.global_position.length()
	var goal := _toy.joints[_bone] if _toy else _camera.project_position(toward, depth)
	var flight := ball.position.distance_to(goal) / BALL_SPEED
	ball.linear_velocity = (goal - ball.position) / flight + Vector3.UP * 4.9 * flight
	add_child(ball)
	_balls.append(ball)
	ball.tree_exiting.connect(func() -> void: _balls.erase(ball))
	ball.create_tween().tween_callback(ball.queue_free).set_delay(BALL_LIFE)
