extends Node
## Walks its parent round a path, at the height of the ground, as a character controller would.

@export var path: Path3D
## In m/s.
@export var speed := 1.3

var _distance := 0.0
var _pace := 0.0

@onready var _body: Node3D = get_parent()


func _physics_process(delta: float) -> void:
	var is_steep := absf(_ground(_point(0.5)) - _ground(_point(-0.2))) > 0.1
	_pace = move_toward(_pace, speed * (0.6 if is_steep else 1.0), 4.0 * delta)
	_distance += _pace * delta
	var at := _point(0.0)
	# The mean of the ground ahead and behind makes a ramp of a stair.
	for ahead: float in [-0.3, -0.15, 0.0, 0.15, 0.3]:
		at.y += _ground(_point(ahead)) / 5.0
	at.y = lerpf(_body.global_position.y, at.y, 1.0 - exp(-20.0 * delta))
	_body.global_transform = Transform3D(Basis.looking_at(_point(0.4) - _point(-0.4)), at)


func _point(ahead: float) -> Vector3:
	var along := fposmod(_distance + ahead, path.curve.get_baked_length())
	return path.to_global(path.curve.sample_baked(along)).slide(Vector3.UP)


func _ground(at: Vector3) -> float:
	var ray := PhysicsRayQueryParameters3D.create(at + Vector3.UP * 3.0, at + Vector3.DOWN)
	var hit := _body.get_world_3d().direct_space_state.intersect_ray(ray)
	return (hit["position"] as Vector3).y if hit else 0.0
