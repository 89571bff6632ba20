extends "rigged.gd"
## One of the menagerie's walkers at life size. SKITTER_RIGS names the models' folder.

const Menagerie := preload("../menagerie/trial.gd")
const Paddock := preload("../paddock/trial.gd")
## Those that a creature which stays upright can take.
const GROUND_STAGES := [
	"flat", "turn", "ramp", "stairs", "rubble", "platform_ride", "platform_walk"
]

## Reading a model takes longer than a stage does.
static var _scenes := {}

## Empty if it takes them all.
var stages := []


func _init(model: String) -> void:
	if not _scenes.has(model):
		_scenes[model] = _packed(model)
	super(_scenes[model].instantiate)
	_build()
	stages = GROUND_STAGES if _crawler.stay_upright else []
	_crawler.free()


static func _packed(model: String) -> PackedScene:
	var keys := Paddock.keys_in(OS.get_environment("SKITTER_RIGS").path_join("menagerie.json"))
	var root: Node = Engine.get_main_loop().root
	var trial := Menagerie.new()
	var loaded: Node3D = trial.load_model(keys[model], root).model
	var scene := PackedScene.new()
	scene.pack(loaded)
	loaded.free()
	trial.free()
	return scene


func spawn(parent: Node, at: Transform3D) -> void:
	super(parent, at)
	if _crawler.stay_upright:
		await parent.get_tree().create_timer(0.5).timeout
		_skeleton.skeleton_updated.connect(_mark_toes, CONNECT_ONE_SHOT)


## Many of these models do not stand in their rest pose, so tips are placed on the standing feet.
func _mark_toes() -> void:
	var homes := _crawler.find_children("*", "StepTargetRay", true, false)
	for leg in _feet.size():
		if _skeleton.get_bone_name(_feet[leg]).begins_with("Tip"):
			var foot := _skeleton.get_bone_global_pose(_skeleton.get_bone_parent(_feet[leg]))
			var home := _crawler.to_local(homes[leg].global_position) * Vector3(1, 0, 1)
			var toe := _skeleton.to_local(_crawler.to_global(home))
			_skeleton.set_bone_pose_position.call_deferred(_feet[leg], foot.affine_inverse() * toe)
