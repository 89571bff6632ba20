extends Node
## Runs one measure of one script in parts/, and prints its figures as JSON. Run by
## `cargo xtask bench`.


func _ready() -> void:
	await get_tree().create_timer(0.5).timeout
	var arguments := OS.get_cmdline_user_args()
	var part: Node = (load("res://bench/parts/%s.gd" % arguments[0]) as GDScript).new()
	add_child(part)
	var figures: Dictionary = await part.call(arguments[1])
	for figure: String in figures:
		figures[figure] = snappedf(figures[figure], 0.01)
	print("@figures ", JSON.stringify(figures, "", false))
	get_tree().quit()
