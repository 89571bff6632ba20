extends Marker3D
## What a leg's IK follows. It hops to its foothold when that is too far away.

const FootTarget := preload("foot_target.gd")
const STEP_DISTANCE := 0.7
const STEP_HEIGHT := 0.18
const STEP_TIME := 0.2

var adjacent: FootTarget
var partner: FootTarget
var is_stepping := false
var _foothold: Node3D
var _body: Node3D


func _init(at: Vector3, foothold: Node3D, body: Node3D) -> void:
	top_level = true
	position = at
	_foothold = foothold
	_body = body


func _process(_delta: float) -> void:
	if is_stepping or adjacent.is_stepping:
		return
	if global_position.distance_to(_foothold.global_position) > STEP_DISTANCE:
		step()
		partner.step()


func step() -> void:
	is_stepping = true
	var landing := _foothold.global_position
	var top := global_position.lerp(landing, 0.5) + _body.basis.y * STEP_HEIGHT
	var tween := create_tween()
	tween.tween_property(self, "global_position", top, STEP_TIME / 2.0)
	tween.tween_property(self, "global_position", landing, STEP_TIME / 2.0)
	tween.tween_callback(func() -> void: is_stepping = false)
