extends "../common/interpolated.gd"
## Keeps the camera over the player, and the score on the screen.

const Hud := preload("../common/hud.gd")
const Player := preload("player.gd")

var _hits := {"given": 0, "taken": 0}

@onready var _player: Player = $Player
@onready var _camera: Camera3D = $Camera
@onready var _hud: Hud = $Hud
@onready var _offset := _camera.position - _player.position


func _ready() -> void:
	_player.hurt.connect(_count.bind("taken").unbind(1))
	for guard in $Guards.get_children():
		guard.connect("hurt", _count.bind("given").unbind(1))


func _process(delta: float) -> void:
	var wanted := _player.get_global_transform_interpolated().origin + _offset
	_camera.position = _camera.position.lerp(wanted, 1.0 - pow(0.5, delta / 0.25))
	_hud.status = "Rounds %d    Hits %d    Hit %d times" % [_player.ammo, _hits.given, _hits.taken]


func _count(kind: String) -> void:
	_hits[kind] += 1
