extends Control
## A footfall diagram: a row for each leg, filled in for the time that its foot is down.

const SECONDS := 3.0
const NAME_WIDTH := 90.0
const COLOURS: Array[Color] = [Color(0.98, 0.72, 0.28), Color(0.45, 0.75, 0.95)]

## For each leg, the times at which it landed and lifted, in turn.
var rows: Array[PackedFloat64Array] = []

var _names: PackedStringArray = []
var _time := 0.0


func watch(gait: LegGaitController) -> void:
	_names.clear()
	rows.clear()
	for ray in gait.find_children("*", "StepTargetRay", false, false):
		_names.append(ray.name.capitalize())
		rows.append(PackedFloat64Array([_time]))
	gait.foot_planted.connect(_note.bind(true).unbind(3))
	gait.foot_lifted.connect(_note.bind(false).unbind(3))


func _physics_process(delta: float) -> void:
	_time += delta
	queue_redraw()


func _draw() -> void:
	var height := size.y / maxi(rows.size(), 4)
	for leg in rows.size():
		var times := rows[leg]
		for index in range(0, times.size(), 2):
			var from := _place(times[index])
			var to := _place(times[index + 1] if index + 1 < times.size() else _time)
			draw_rect(Rect2(from, leg * height, to - from, 0.75 * height), COLOURS[leg % 2])
		if rows.size() <= 4:
			var baseline := Vector2(0.0, (leg + 0.7) * height)
			draw_string(
				get_theme_default_font(), baseline, _names[leg], HORIZONTAL_ALIGNMENT_LEFT, -1, 13
			)


func _place(time: float) -> float:
	return lerpf(size.x, NAME_WIDTH, minf((_time - time) / SECONDS, 1.0))


func _note(leg: int, is_down: bool) -> void:
	if leg < rows.size() and is_down == (rows[leg].size() % 2 == 0):
		rows[leg].append(_time)
		if rows[leg].size() > 2 and rows[leg][1] < _time - SECONDS:
			rows[leg] = rows[leg].slice(2)
