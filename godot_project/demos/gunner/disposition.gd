extends RefCounted
## How worked up a guard is. Events raise its stress, and time lowers it.

const MOODS: Array[StringName] = [&"calm", &"alert", &"alarmed", &"panicked"]
## The stress at which each mood begins. It ends this much lower, so that it does not flicker.
const THRESHOLDS: Array[float] = [0.0, 1.0, 2.0, 3.5]
const MARGIN := 0.25
## Per second.
const DECAY := 0.08

var _stress := 0.0
var _level := 0


func mood() -> StringName:
	return MOODS[_level]


## A noise never makes it more than alert.
func hear() -> void:
	_raise(1.5, 1.9)


## Half a second of sight alerts it, and a second alarms it.
func see(delta: float) -> void:
	_raise(2.0 * delta, 2.7)


## One hit alarms it, and two or three close together make it panic.
func feel_hit() -> void:
	_stress = maxf(_stress, 2.2)
	_raise(0.5, 3.9)


func decay(delta: float) -> void:
	_stress = maxf(_stress - DECAY * delta, 0.0)
	if _stress < THRESHOLDS[_level] - MARGIN:
		_level -= 1


func _raise(amount: float, ceiling: float) -> void:
	_stress = maxf(_stress, minf(_stress + amount, ceiling))
	while _level + 1 < MOODS.size() and _stress >= THRESHOLDS[_level + 1]:
		_level += 1
