extends Node
## Fades the four modifiers of the classic stack, which WeaponAim does for itself.

const Soldier := preload("soldier.gd")

@export var soldier: Soldier
@export var aim: Array[SkeletonModifier3D]
@export var head: SkeletonModifier3D
@export var grip: SkeletonModifier3D


func _process(delta: float) -> void:
	for modifier in aim:
		_fade(modifier, soldier.is_aiming(), delta)
	_fade(head, soldier.weapon_aim.looking, delta)
	_fade(grip, soldier.is_gripping(), delta)


func _fade(modifier: SkeletonModifier3D, is_on: bool, delta: float) -> void:
	modifier.influence = move_toward(modifier.influence, float(is_on), 3.0 * delta)
