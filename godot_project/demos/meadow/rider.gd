extends Node
## Rigs one model after another, and takes it round the track at the slider's pace.

const Pasture := preload("pasture.gd")
const Hud := preload("../common/hud.gd")
const FollowCamera := preload("../common/follow_camera.gd")
const Footfalls := preload("footfalls.gd")
const GRAVITY := 9.8
## The top speed, in units of the square root of gravity times the creature's size.
const TOP_PACE := {"upright": 2.8, "long": 1.1}
## A slower or a legless creature keeps this many metres inside the track, and passes the fence.
const INNER_LANE := 3.4
const JUMPING_SPEED := 4.5
## Metres by which the root clears the fence.
const CLEARANCE := 0.15

@export var models: Array[PackedScene] = []
@export var pace: Range
@export var footfalls: Footfalls
@export var camera: FollowCamera
@export var hud: Hud

var animal: SurfaceCrawler3D

var _index := -1
var _found := {}


func _ready() -> void:
	_next()


func _physics_process(delta: float) -> void:
	pace.value += Input.get_axis("move_back", "move_forward") * 0.3 * delta
	var speed: float = pace.value * TOP_PACE[_found.build] * sqrt(GRAVITY * _found.size)
	var jumps: bool = _found.build == "upright" and speed > JUMPING_SPEED
	var radius := Pasture.TRACK - (0.0 if jumps else INNER_LANE)
	# It steers for a point a little way on, round the track to the left.
	var reach := 3.0 + 0.5 * speed
	var goal := (animal.position * Vector3(1, 0, 1)).normalized() * radius
	goal = goal.rotated(Vector3.UP, reach / radius) + Vector3.UP * animal.position.y
	var ahead := animal.to_local(goal)
	animal.drive(Vector3.FORWARD * speed, 2.0 * speed / reach * atan2(-ahead.x, -ahead.z))
	_jump_fence()
	var gait: LegGaitController = animal.get_node("LegGaitController")
	hud.status = "%s   %.1f m/s   %s" % [animal.name.trim_suffix("Walker"), speed, gait.get_gait()]


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("next"):
		_next()


## Takes off so that the top of the jump is over the fence.
func _jump_fence() -> void:
	var lift := sqrt(2.0 * GRAVITY * (Pasture.FENCE_HEIGHT + CLEARANCE))
	var speed := -animal.get_velocity().z
	var is_in_line := absf(animal.position.x - Pasture.TRACK) < 0.5 * Pasture.FENCE_WIDTH + 0.4
	var is_due := animal.position.z > 0.0 and animal.position.z < maxf(speed * lift / GRAVITY, 1.8)
	if is_in_line and is_due and _found.build == "upright" and animal.is_on_surface():
		animal.jump(Vector3.UP * lift + Vector3.FORWARD * maxf(JUMPING_SPEED - speed, 0.0))


func _next() -> void:
	var start := Transform3D(Basis(), Vector3.RIGHT * (Pasture.TRACK - INNER_LANE))
	start = start.rotated(Vector3.UP, -0.9)
	start.origin.y = Pasture.ground_at(start.origin.x, start.origin.z)
	if animal:
		animal.queue_free()
	_index = (_index + 1) % models.size()
	_found = SkitterRigger.rig_walker_with_report(models[_index].instantiate())
	animal = _found.creature
	animal.transform = start
	add_child(animal)
	footfalls.watch(animal.get_node("LegGaitController"))
	camera.target = animal
	camera.distance = 4.6 if _found.build == "upright" else 3.0
	camera.height = 0.9 * _found.size if _found.build == "upright" else 0.1
	camera.orbit.y = -0.18 if _found.build == "upright" else -0.7
