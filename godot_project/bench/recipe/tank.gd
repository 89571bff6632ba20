extends CharacterBody3D
## The usual tank in GDScript, on the demo's model: `move_and_slide`, a RayCast3D under each road
## wheel, and a tread that scrolls or whose links follow a Curve3D. It has no springs under the
## hull, and its belt does not follow the wheels.

const Layout := preload("res://demos/models/tank_model.gd")
const MODEL := preload("res://demos/models/tank.glb")
const TREADS := preload("res://demos/models/tank_treads.glb")
const LINK := preload("res://demos/models/tank_link.res")
const PITCH := 0.17
const SPEEDS: Array[float] = [2.0, 4.0]

static var _belt: Curve3D
static var _shape := BoxShape3D.new()

var _target: Node3D
var _turret: Node3D
var _gun: Node3D
var _skeleton: Skeleton3D
var _wheels: Array[Node3D] = []
var _radii := PackedFloat32Array()
var _rays: Array[RayCast3D] = []
var _bones := PackedInt32Array()
var _materials: Array[BaseMaterial3D] = []
var _links: Array[MultiMesh] = []
var _travels := PackedFloat64Array([0.0, 0.0])


func _init(has_links: bool, target: Node3D) -> void:
	_target = target
	collision_layer = 2
	collision_mask = 3
	_shape.size = Vector3(2.9, 1.7, 5.7)
	var hull := create_shape_owner(self)
	shape_owner_add_shape(hull, _shape)
	shape_owner_set_transform(hull, Transform3D(Basis(), Vector3.UP * 0.85))
	var model := MODEL.instantiate()
	add_child(model)
	_turret = model.get_node("Turret")
	_gun = _turret.get_node("Gun")
	if not has_links:
		add_child(TREADS.instantiate())
		_skeleton = find_child("Skeleton3D", true, false)
	for side: String in ["Left", "Right"]:
		_add_wheels(model.get_node(side), side)
		if has_links:
			_add_links(model.get_node(side))
		else:
			var tread: MeshInstance3D = _skeleton.get_node("Tread" + side)
			_materials.append(tread.get_active_material(0).duplicate())
			tread.material_override = _materials[-1]


func _physics_process(delta: float) -> void:
	rotate_object_local(Vector3.UP, (SPEEDS[1] - SPEEDS[0]) / Layout.GAUGE * delta)
	var falling := 0.0 if is_on_floor() else velocity.y - 9.8 * delta
	velocity = -basis.z * (SPEEDS[0] + SPEEDS[1]) / 2.0 + Vector3.UP * falling
	move_and_slide()
	var up := Vector3.ZERO
	for i in _wheels.size():
		_wheels[i].rotate_x(-SPEEDS[int(2 * i >= _wheels.size())] * delta / _radii[i])
		if _rays[i] and _rays[i].is_colliding():
			up += _rays[i].get_collision_normal()
			var lift := clampf(to_local(_rays[i].get_collision_point()).y, -0.2, 0.2)
			_wheels[i].position.y = 0.42 + lift
			if _skeleton:
				var rest := _skeleton.get_bone_rest(_bones[i]).origin
				_skeleton.set_bone_pose_position(_bones[i], rest + Vector3.UP * lift)
	if up:
		quaternion = quaternion.slerp(Quaternion(basis.y, up.normalized()) * quaternion, 0.2)
	for side in 2:
		_travels[side] += SPEEDS[side] * delta
		if _materials:
			_materials[side].uv1_offset.y = -fmod(_travels[side] / PITCH, 1.0)
		else:
			_run_links(_links[side], _travels[side])
	var offset := to_local(_target.global_position) - _turret.position
	_turret.rotation.y = rotate_toward(_turret.rotation.y, atan2(-offset.x, -offset.z), delta)
	var elevation := clampf(asin(offset.normalized().y), -0.17, 0.52)
	_gun.rotation.x = move_toward(_gun.rotation.x, elevation, 0.5 * delta)


func _run_links(links: MultiMesh, travel: float) -> void:
	var length := _belt.get_baked_length()
	var pitch := length / links.instance_count
	for i in links.instance_count:
		var along := fmod(travel + i * pitch, length)
		links.set_instance_transform(i, _belt.sample_baked_with_rotation(along))


func _add_wheels(row: Node3D, side: String) -> void:
	for wheel in Layout.WHEELS:
		_wheels.append(row.get_node(side + wheel))
		_radii.append(Layout.WHEELS[wheel].z)
		_rays.append(RayCast3D.new() if wheel.begins_with("Road") else null)
		var bone := "Spring%s%d" % [side, 2 * wheel.to_int() - 1]
		_bones.append(_skeleton.find_bone(bone) if _skeleton else -1)
		if _rays[-1]:
			_rays[-1].position = row.position + _wheels[-1].position
			add_child(_rays[-1])


func _add_links(row: Node3D) -> void:
	if not _belt:
		var rims := PackedVector2Array()
		for wheel: Vector3 in Layout.WHEELS.values():
			for step in 24:
				var out := Vector2.from_angle(TAU * step / 24.0) * (wheel.z + 0.03)
				rims.append(Vector2(wheel.x, wheel.y) + out)
		_belt = Curve3D.new()
		for point in Geometry2D.convex_hull(rims):
			_belt.add_point(Vector3(0.0, point.y, point.x))
	var instance := MultiMeshInstance3D.new()
	_links.append(MultiMesh.new())
	_links[-1].transform_format = MultiMesh.TRANSFORM_3D
	_links[-1].mesh = LINK
	_links[-1].instance_count = roundi(_belt.get_baked_length() / PITCH)
	instance.multimesh = _links[-1]
	row.add_child(instance)
