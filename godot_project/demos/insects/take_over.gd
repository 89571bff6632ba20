extends Node
## Hands the player one insect after another. The others wander.

const FollowCamera := preload("../common/follow_camera.gd")
const Hud := preload("../common/hud.gd")
const PlayerInput := preload("../common/player_input.gd")

@export var insects: Node
@export var input: PlayerInput
@export var follow_camera: FollowCamera
@export var overview: Camera3D
@export var hud: Hud

## Counts the insects, and then one more for none.
var _turn := -1


func _ready() -> void:
	_take(null)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("next"):
		_turn = (_turn + 1) % (insects.get_child_count() + 1)
		_take(insects.get_child(_turn) if _turn < insects.get_child_count() else null)


func _take(insect: SurfaceCrawler3D) -> void:
	for other in insects.get_children():
		(other.get_node("CrawlerWander") as CrawlerWander).active = other != insect
	input.crawler = insect
	follow_camera.target = insect
	(follow_camera.arm.get_child(0) as Camera3D if insect else overview).make_current()
	hud.status = "You are " + insect.name.capitalize() if insect else "Watching"
