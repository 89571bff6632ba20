extends RayCast3D
## Keeps a marker on the ground under a foot's home.

var foothold := Marker3D.new()


func _init(home: Vector3) -> void:
	position = home + Vector3.UP * 0.6
	target_position = Vector3.DOWN * 1.4
	foothold.position = Vector3.DOWN * 0.6
	add_child(foothold)


func _physics_process(_delta: float) -> void:
	if is_colliding():
		foothold.global_position = get_collision_point()
