extends Node
## Moves the target with the mouse or a stick, and switches the soldiers' layers.

const Hud := preload("../common/hud.gd")
const Soldier := preload("soldier.gd")
const Patrol := preload("patrol.gd")
const LAYERS: PackedStringArray = ["Aim", "Look", "Grip", "Feet", "Crouch", "At ease"]
## The target floats on an upright plane this far in front of the camera, in metres.
const DEPTH := 3.2

@export var soldiers: Array[Soldier]
@export var patrol: Patrol
@export var target: Node3D
@export var hud: Hud
@export var switches: Container

var _pointer := Vector2(0.66, 0.42)


func _ready() -> void:
	for layer in LAYERS:
		var button := CheckButton.new()
		button.name = layer
		button.text = layer
		button.button_pressed = layer not in ["Crouch", "At ease"]
		button.toggled.connect(_switch.bind(layer))
		switches.add_child(button)
	hud.status = "The classic stack on the left, WeaponAim on the right"


func _process(delta: float) -> void:
	_pointer += Input.get_vector("look_left", "look_right", "look_up", "look_down") * delta * 0.6
	_pointer = _pointer.clamp(Vector2.ZERO, Vector2.ONE)
	var view := get_viewport()
	var on_screen := _pointer * view.get_visible_rect().size
	target.global_position = view.get_camera_3d().project_position(on_screen, DEPTH)
	for soldier in soldiers:
		soldier.aim_target.global_position = target.global_position
	patrol.speed = 3.2 if Input.is_action_pressed("run") else 1.3


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion:
		_pointer = (event as InputEventMouse).position / get_viewport().get_visible_rect().size
	elif event.is_action_pressed("next"):
		(switches.get_child(0) as Control).grab_focus()
	for soldier in soldiers:
		if event.is_action_pressed("fire"):
			soldier.fire()
		elif event.is_action_pressed("reload"):
			soldier.reload()


func _switch(is_on: bool, layer: String) -> void:
	for soldier in soldiers:
		match layer:
			"Aim":
				soldier.aiming = is_on
			"Look":
				soldier.weapon_aim.looking = is_on
			"Grip":
				soldier.gripping = is_on
			"Feet":
				soldier.grounder.airborne = not is_on
			"Crouch":
				soldier.crouching = is_on
			"At ease":
				soldier.at_ease = is_on
