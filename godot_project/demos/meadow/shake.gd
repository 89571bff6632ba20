extends RefCounted
## A clip in which our horse shakes its head. A downloaded model would bring clips of its own.

const SECONDS := 1.4
const SHAKES := 4.0
## How far each bone twists, in radians.
const TWIST := 0.25
const KEYS := 42


## Gives the model an AnimationPlayer with the clip "Shake".
static func add_to(model: Node3D) -> void:
	var skeleton: Skeleton3D = model.find_children("*", "Skeleton3D")[0]
	var clip := Animation.new()
	clip.length = SECONDS
	for bone in skeleton.get_bone_count():
		var bone_name := skeleton.get_bone_name(bone)
		if bone_name.begins_with("Neck") or bone_name == "Head":
			var track := clip.add_track(Animation.TYPE_ROTATION_3D)
			clip.track_set_path(track, "%s:%s" % [model.get_path_to(skeleton), bone_name])
			_add_keys(clip, track, skeleton.get_bone_rest(bone))
	var library := AnimationLibrary.new()
	library.add_animation("Shake", clip)
	var player := AnimationPlayer.new()
	player.add_animation_library("", library)
	model.add_child(player)


## The bone twists about the line from its parent.
static func _add_keys(clip: Animation, track: int, rest: Transform3D) -> void:
	for key in KEYS + 1:
		var fraction := float(key) / KEYS
		var angle := TWIST * sin(PI * fraction) * sin(TAU * SHAKES * fraction)
		var twisted := rest.basis.rotated(rest.origin.normalized(), angle)
		clip.rotation_track_insert_key(track, fraction * SECONDS, twisted.get_rotation_quaternion())
