extends Node3D
## The baseline: the usual way to make this robot walk with the engine's own nodes.
## Each leg has a SkeletonIK3D, a RayCast3D and a tweened target. The body is aligned to two planes
## through the feet. It handles flat and gently uneven ground only.

const FootTarget := preload("foot_target.gd")
const StepRay := preload("step_ray.gd")
const MODEL := preload("res://demos/models/spider_bot.glb")
## In order round the body, so that neighbours differ by one and diagonal partners by two.
const LEGS: PackedStringArray = ["FrontLeft", "FrontRight", "BackRight", "BackLeft"]
## Seconds of travel by which the rays lead the body.
const LEAD := 0.23
const ALIGN_RATE := 8.0

var _speed: float
var _turn_rate: float
var _rays := Node3D.new()
var _feet: Array[FootTarget] = []


func _init(speed: float, turn_rate: float) -> void:
	_speed = speed
	_turn_rate = turn_rate


func _ready() -> void:
	var model := MODEL.instantiate()
	add_child(model)
	add_child(_rays)
	var skeleton: Skeleton3D = model.find_child("Skeleton3D")
	for leg in LEGS:
		var home := skeleton.get_bone_global_rest(skeleton.find_bone("Foot" + leg)).origin
		var ray := StepRay.new(home)
		_rays.add_child(ray)
		var foot := FootTarget.new(to_global(home), ray.foothold, self)
		add_child(foot)
		_feet.append(foot)
		var solver := SkeletonIK3D.new()
		solver.root_bone = "Hip" + leg
		solver.tip_bone = "Foot" + leg
		solver.override_tip_basis = false
		skeleton.add_child(solver)
		solver.target_node = solver.get_path_to(foot)
		solver.start()
	for leg in 4:
		_feet[leg].adjacent = _feet[(leg + 1) % 4]
		_feet[leg].partner = _feet[(leg + 2) % 4]


func _physics_process(delta: float) -> void:
	var start := global_position
	translate_object_local(Vector3.FORWARD * _speed * delta)
	rotate_object_local(Vector3.UP, _turn_rate * delta)
	_rays.global_position = global_position + (global_position - start) / delta * LEAD

	var a := _feet[0].global_position
	var b := _feet[1].global_position
	var c := _feet[2].global_position
	var d := _feet[3].global_position
	var up := (Plane(a, b, c).normal + Plane(c, d, a).normal).normalized()
	var turn := Quaternion.IDENTITY.slerp(Quaternion(basis.y, up), ALIGN_RATE * delta)
	basis = (Basis(turn) * basis).orthonormalized()
	position += basis.y * basis.y.dot((a + b + c + d) / 4.0 - position) * ALIGN_RATE * delta
