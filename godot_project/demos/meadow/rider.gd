extends Node
## Rigs one model after another, and rides it at the slider's pace. It keeps to the track until the
## player steers.

const Pasture := preload("pasture.gd")
const Hud := preload("../common/hud.gd")
const FollowCamera := preload("../common/follow_camera.gd")
const Footfalls := preload("footfalls.gd")
const GRAVITY := 9.8
## The top speed, in units of the square root of gravity times the creature's size.
const TOP_PACE := {"upright": 2.8, "long": 1.1}
## All but the horse keep this many metres inside the track, and pass the fences.
const INNER_LANE := 3.4
## In radians a second.
const TURN_RATE := 1.2
## In metres a second.
const JUMP_SPEED := 3.6
const POSTURES: Array[StringName] = [&"stand", &"rear", &"graze", &"sit", &"lie", &"sleep"]

@export var models: Array[PackedScene] = []
@export var person: PackedScene
@export var pace: Range
@export var footfalls: Footfalls
@export var camera: FollowCamera
@export var hud: Hud

var animal: SurfaceCrawler3D
var keeps_to_track := true

var _index := -1
var _found := {}
var _person: Node3D


func _ready() -> void:
	_next()


func _physics_process(delta: float) -> void:
	pace.value += Input.get_axis("move_back", "move_forward") * 0.3 * delta
	var speed: float = pace.value * TOP_PACE[_found.build] * sqrt(GRAVITY * _found.size)
	var steering := Input.get_axis("turn_right", "turn_left")
	if steering != 0.0:
		keeps_to_track = false
	var turn_rate := _turn_along_track(speed) if keeps_to_track else TURN_RATE * steering
	animal.drive(Vector3.FORWARD * speed, turn_rate)

	var gait: LegGaitController = animal.get_node("LegGaitController")
	var doing := gait.get_gait() if animal.get_posture() == &"stand" else animal.get_posture()
	hud.status = "%s   %.1f m/s   %s" % [animal.name.trim_suffix("Walker"), speed, doing]


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("next"):
		_next()
	elif event.is_action_pressed("reload"):
		keeps_to_track = true
	elif event.is_action_pressed("jump"):
		animal.jump(Vector3.UP * JUMP_SPEED)
	elif event.is_action_pressed("strafe_right") and _found.build == "upright":
		pace.value = 0.0
		animal.drive(Vector3.ZERO, 0.0)
		animal.set_posture(POSTURES[(POSTURES.find(animal.get_posture()) + 1) % POSTURES.size()])


## The turn rate that takes it to a point a little way on, round the track to the left.
func _turn_along_track(speed: float) -> float:
	var radius := Pasture.TRACK - (0.0 if animal.auto_jump else INNER_LANE)
	var reach := 3.0 + 0.5 * speed
	var goal := (animal.position * Vector3(1, 0, 1)).normalized() * radius
	goal = goal.rotated(Vector3.UP, reach / radius) + Vector3.UP * animal.position.y
	var ahead := animal.to_local(goal)
	return 2.0 * speed / reach * atan2(-ahead.x, -ahead.z)


func _next() -> void:
	if _person:
		_person.queue_free()
		_person = null
	if animal:
		animal.queue_free()
	_index = (_index + 1) % models.size()
	_found = SkitterRigger.rig_walker_with_report(models[_index].instantiate())
	animal = _found.creature
	animal.auto_jump = _found.legs.size() == 4
	var start := Transform3D(Basis(), Vector3.RIGHT * (Pasture.TRACK - 0.5 * INNER_LANE))
	start = start.rotated(Vector3.UP, -0.9)
	start.origin.y = Pasture.ground_at(start.origin.x, start.origin.z)
	animal.transform = start
	add_child(animal)
	keeps_to_track = true

	var is_upright: bool = _found.build == "upright"
	if is_upright:
		_person = person.instantiate()
		_person.transform = start.translated_local(Vector3.LEFT)
		add_child(_person)
		SkitterRider.seat(_person, animal)
	footfalls.watch(animal.get_node("LegGaitController"))
	camera.target = animal
	camera.distance = 5.4 if is_upright else 3.0
	camera.height = 1.1 * _found.size if is_upright else 0.1
	camera.orbit.y = -0.18 if is_upright else -0.7
