extends Node3D
## Horses inside the track, which graze, rest and stroll as they please.

const Pasture := preload("pasture.gd")
const Shake := preload("shake.gd")
## Each is a posture, but for strolling and shaking.
const PASTIMES: Array[StringName] = [&"graze", &"graze", &"shake", &"stroll", &"lie", &"sleep"]
## The radius of the circle that they stand and stroll on, in metres.
const RADIUS := 21.0
## In metres a second.
const STROLL_SPEED := 1.1

@export var model: PackedScene
@export var count := 7

var _random := RandomNumberGenerator.new()


func _ready() -> void:
	_random.seed = 3
	for index in count:
		var body: Node3D = model.instantiate()
		Shake.add_to(body)
		var horse := SkitterRigger.rig_walker(body)
		var radius := RADIUS - 1.6 * index
		var place := Transform3D(Basis(), Vector3.RIGHT * radius).rotated(
			Vector3.UP, 2.4 * index - 0.7
		)
		place.origin.y = Pasture.ground_at(place.origin.x, place.origin.z)
		horse.transform = place
		add_child(horse)
		var timer := Timer.new()
		timer.timeout.connect(_change_pastime.bind(horse, radius, timer))
		horse.add_child(timer)
		timer.start(_random.randf_range(0.1, 2.0))


func _change_pastime(horse: SurfaceCrawler3D, radius: float, timer: Timer) -> void:
	var pastime := PASTIMES[_random.randi() % PASTIMES.size()]
	if pastime == &"stroll":
		horse.drive(Vector3.FORWARD * STROLL_SPEED, STROLL_SPEED / radius)
	elif pastime == &"shake":
		horse.play_action("Shake", ["neck"])
	else:
		horse.drive(Vector3.ZERO, 0.0)
		horse.set_posture(pastime)
	timer.start(_random.randf_range(6.0, 14.0))
