extends HSlider
## Sets the number of spiders and what they do, blasts them, and shows what a frame takes.

const Hud := preload("../common/hud.gd")
const MODES: PackedStringArray = ["roam", "seek", "flee"]
const BLAST_RADIUS := 2.0

@export var swarm: CrawlerSwarm3D
@export var hud: Hud
@export var camera: Camera3D

var _frames := 0
var _since := Time.get_ticks_usec()
var _frame_ms := 0.0


func _process(_delta: float) -> void:
	_frames += 1
	var elapsed := Time.get_ticks_usec() - _since
	if elapsed > 500_000:
		_frame_ms = elapsed / 1000.0 / _frames
		_frames = 0
		_since += elapsed
	hud.status = "%d spiders %s   %.1f ms a frame" % [swarm.count, MODES[swarm.mode], _frame_ms]


func _value_changed(wanted: float) -> void:
	if swarm:
		swarm.count = int(wanted)


func _unhandled_input(event: InputEvent) -> void:
	var button := event as InputEventJoypadButton
	if event.is_action_pressed("next"):
		swarm.set("mode", (swarm.mode + 1) % MODES.size())
	elif event.is_action_pressed("jump"):
		_blast()
	elif button and button.pressed and button.button_index == JOY_BUTTON_DPAD_RIGHT:
		value += 500.0
	elif button and button.pressed and button.button_index == JOY_BUTTON_DPAD_LEFT:
		value -= 500.0


## Throws the spider in the middle of the view off its surface, with those around it.
func _blast() -> void:
	var eye := camera.global_position
	var hit := swarm.intersect_ray(eye, eye - camera.global_basis.z * 40.0, 0.3)
	if hit.is_empty():
		return
	var centre: Vector3 = hit["position"]
	for id in swarm.intersect_sphere(centre, BLAST_RADIUS):
		var toward := swarm.get_creature_transform(id).orthonormalized().inverse() * centre
		swarm.jump(id, Vector3.UP * randf_range(3.0, 6.0) - toward.slide(Vector3.UP) * 2.0)
