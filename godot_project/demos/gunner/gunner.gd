extends "../common/interpolated.gd"
## Keeps the score. Every guard must be brought down, before the player has been hit too often.

const Hud := preload("../common/hud.gd")
const Player := preload("player.gd")
## The hits that a guard and the player can take, and those that the player gets over in a second.
const GUARD_HEALTH := 6
const PLAYER_HEALTH := 25.0
const RECOVERY := 1.5
## Seconds from the end of a round to the next.
const PAUSE := 3.0

var _wounds := 0.0
var _hits: Dictionary[Node, int] = {}
## A round starts with the first key or click. Until then it only shows the controls.
var _is_playing := false
var _outcome := ""

@onready var _player: Player = $Player
@onready var _hud: Hud = $Hud
@onready var _crosshair: Label = $Hud/Crosshair
@onready var _blood: ColorRect = $Hud/Blood


func _ready() -> void:
	_player.hurt.connect(_wound.unbind(1))
	for guard in $Guards.get_children():
		_hits[guard] = 0
		guard.connect("hurt", _score.bind(guard).unbind(1))


func _process(delta: float) -> void:
	_wounds = maxf(_wounds - RECOVERY * delta, 0.0)
	_blood.color.a = 0.45 * _wounds / PLAYER_HEALTH
	_crosshair.modulate = _crosshair.modulate.lerp(Color.WHITE, 1.0 - pow(0.5, delta / 0.1))
	var health := 100.0 * (1.0 - _wounds / PLAYER_HEALTH)
	var score := "Rounds %d    Health %d    Guards %d" % [_player.ammo, health, _standing()]
	_hud.status = _outcome if _outcome else score


func _input(event: InputEvent) -> void:
	if event.is_pressed():
		_is_playing = true
		(_hud.get_node("Panel/Column/Controls") as Control).hide()
		(_hud.get_node("Panel") as Control).reset_size()


func _standing() -> int:
	return _hits.values().filter(func(hits: int) -> bool: return hits < GUARD_HEALTH).size()


func _wound() -> void:
	_wounds = minf(_wounds + float(_is_playing), PLAYER_HEALTH)
	if _wounds == PLAYER_HEALTH:
		_end("They got you")


func _score(guard: Node) -> void:
	_crosshair.modulate = Color.RED
	_hits[guard] += int(_is_playing)
	if _hits[guard] == GUARD_HEALTH:
		guard.call("fall")
	if _standing() == 0:
		_end("The yard is yours")


func _end(outcome: String) -> void:
	if not _outcome:
		_outcome = outcome
		var timer := get_tree().create_timer(PAUSE)
		timer.timeout.connect(_restart)


func _restart() -> void:
	get_tree().reload_current_scene()
