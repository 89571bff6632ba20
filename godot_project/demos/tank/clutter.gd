extends Node3D
## Things to knock over: a stack of crates, a row of posts, and two blocks that are hard to shift.

const WOOD := Color(0.62, 0.44, 0.24)
const STONE := Color(0.45, 0.46, 0.48)

@export var camera_arm: SpringArm3D


func _ready() -> void:
	for row in 4:
		for column in 4 - row:
			var at := Vector3(3.5 + column + 0.5 * row, 0.45 + 0.9 * row, 7.5)
			_add(Vector3.ONE * 0.9, at, 25.0, WOOD)
	for post in 6:
		_add(Vector3(0.25, 2.2, 0.25), Vector3(1.1 * post - 2.75, 1.1, -9.3), 30.0, WOOD)
	_add(Vector3.ONE * 1.6, Vector3(-8.0, 0.8, 2.5), 8000.0, STONE)
	_add(Vector3.ONE * 2.6, Vector3(-1.5, 1.3, 9.5), 40000.0, STONE)
	for tank: TrackedVehicle3D in owner.find_children("*", "TrackedVehicle3D"):
		tank.crushed.connect(_flatten)


func _add(size: Vector3, at: Vector3, mass: float, colour: Color) -> void:
	var body := RigidBody3D.new()
	var shape := BoxShape3D.new()
	var view := MeshInstance3D.new()
	var paint := StandardMaterial3D.new()
	shape.size = size
	paint.albedo_color = colour.darkened(0.2 * randf())
	view.name = "View"
	view.mesh = BoxMesh.new()
	view.material_override = paint
	view.scale = size
	body.shape_owner_add_shape(body.create_shape_owner(body), shape)
	body.add_child(view)
	body.position = at
	body.mass = mass
	body.collision_mask = 3
	add_child(body)
	# Or the camera would jump in front of each post that it passes.
	camera_arm.add_excluded_object(body.get_rid())


func _flatten(body: RigidBody3D) -> void:
	var wreck := Node3D.new()
	var view: Node3D = body.get_node_or_null("View")
	if view:
		wreck.position = body.position
		add_child(wreck)
		view.reparent(wreck)
		var fall := create_tween().set_parallel()
		fall.tween_property(wreck, "scale:y", 0.05, 0.15)
		fall.tween_property(wreck, "position:y", _ground_under(body), 0.15)
		body.queue_free()


func _ground_under(body: RigidBody3D) -> float:
	return preload("hills.gd").height(body.position.x, body.position.z)
