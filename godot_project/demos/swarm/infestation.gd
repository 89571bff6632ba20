extends Node3D
## Keeps the spiders coming. Those that reach the lantern burn, and each one that burns is replaced
## from a nest: one of this node's children.

## Metres.
const BURN_RADIUS := 1.25
## Seconds for which a burnt one lies there.
const LYING := 1.2

@export var swarm: CrawlerSwarm3D
@export var map: SkitterSurfaceMap3D
@export var lantern: Node3D
@export var embers: CPUParticles3D

var _last_burnt := PackedVector3Array()
var _quiet_for := INF


func _ready() -> void:
	map.bake()


func _physics_process(delta: float) -> void:
	var light := lantern.global_position
	_quiet_for += delta
	for id in swarm.intersect_sphere(light, BURN_RADIUS):
		_last_burnt.append(swarm.get_creature_transform(id).origin)
		_quiet_for = 0.0
		swarm.kill(id, LYING)
		_hatch()
	_last_burnt = _last_burnt.slice(maxi(_last_burnt.size() - 4, 0))
	embers.emission_points = _last_burnt
	embers.emitting = _quiet_for < 0.1


func _hatch() -> void:
	var nest: Node3D = get_children().pick_random()
	var size := randf_range(swarm.scale_min, swarm.scale_max)
	var place := nest.global_transform.rotated_local(Vector3.UP, randf() * TAU)
	place = place.translated_local(Vector3.FORWARD * 0.25).scaled_local(Vector3.ONE * size)
	swarm.spawn(place, swarm.color_ramp.sample(randf()))
