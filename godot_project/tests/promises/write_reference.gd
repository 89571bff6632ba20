extends SceneTree
## `cargo xtask reference`

const Reference := preload("reference.gd")


func _initialize():
	FileAccess.open(Reference.path(), FileAccess.WRITE).store_string(Reference.new().text())
	quit()
