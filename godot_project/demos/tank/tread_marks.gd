extends MultiMeshInstance3D
## Lays a dark bar on the ground for each step that any track takes. The oldest ones go first.

const MOST := 2000
## Metres.
const SPACING := 0.3
const BAR := Vector2(0.42, 0.15)
const LIFT := 0.02

var _laid := 0


func _ready() -> void:
	var bar := PlaneMesh.new()
	var paint := StandardMaterial3D.new()
	paint.albedo_color = Color(0.1, 0.08, 0.05, 0.45)
	paint.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	bar.size = BAR
	bar.material = paint
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = bar
	multimesh.instance_count = MOST
	multimesh.visible_instance_count = 0
	for track: TrackAnimator3D in owner.find_children("*", "TrackAnimator3D"):
		track.mark_spacing = SPACING
		track.tread_marked.connect(_lay)


func _lay(place: Transform3D, _collider: Node3D) -> void:
	multimesh.set_instance_transform(_laid % MOST, place.translated_local(Vector3.UP * LIFT))
	_laid += 1
	multimesh.visible_instance_count = mini(_laid, MOST)
