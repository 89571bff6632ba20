extends "menagerie_suite.gd"
## Two copies of a creature, each in a world of its own. A listener keeps the first with the engine,
## at full detail. The second is left to itself, and what is drawn of the two is compared.

const PICTURE := Vector2i(320, 240)

var views: Array[SubViewport] = []
var creatures: Array[Node3D] = []
var skeletons: Array[Skeleton3D] = []


## `make` is given a parent, and returns a creature that it has put there.
func make_twins(make: Callable, size := PICTURE):
	# Only the frames that are compared are drawn.
	RenderingServer.render_loop_enabled = false
	for view in views:
		view.free()
	views.clear()
	creatures.clear()
	skeletons.clear()
	for _twin in 2:
		var view: SubViewport = add(SubViewport.new())
		view.own_world_3d = true
		view.size = size
		view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
		add(Camera3D.new(), view).name = "Camera"
		add(DirectionalLight3D.new(), view).rotation = Vector3(-0.8, 0.9, 0)
		solid(box_shape(Vector3(900, 1, 900)), Transform3D(Basis(), Vector3.DOWN / 2), null, view)
		views.append(view)
		creatures.append(make.call(view))
		var posers := view.find_children("*", "SpiderLegIK3D", true, false)
		skeletons.append((posers[0] if posers else part(view, "SkitterBody")).get_parent())
	skeletons[0].skeleton_updated.connect(func(): pass)
	watch_from(4.0)


func both(change: Callable):
	for twin in 2:
		change.call(creatures[twin], skeletons[twin])


## From the side, at this many leg lengths.
func watch_from(distance: float):
	for twin in 2:
		var size := gait_of(creatures[0]).get_leg_length()
		var middle := creatures[0].global_position + Vector3.UP * 0.6 * size
		var camera: Camera3D = views[twin].get_node("Camera")
		camera.look_at_from_position(middle + Vector3(distance, 0.5, 0) * size, middle)


func is_direct(twin := 1) -> bool:
	return not skeletons[twin].is_processing_internal()


func until_direct(what: String):
	await seconds(3.0, is_direct)
	check(is_direct() and not is_direct(0), "%s: it is drawn directly" % what)
	await frames(2)


## Where the renderer has each bound bone, in world space.
func drawn_bones(twin: int) -> Array[Transform3D]:
	var bones: Array[Transform3D] = []
	for mesh: MeshInstance3D in views[twin].find_children("*", "MeshInstance3D", true, false):
		var reference := mesh.get_skin_reference()
		for bind in reference.get_skin().get_bind_count() if reference else 0:
			var matrix := RenderingServer.skeleton_bone_get_transform(
				reference.get_skeleton(), bind
			)
			var rest := reference.get_skin().get_bind_pose(bind).affine_inverse()
			bones.append(skeletons[twin].global_transform * matrix * rest)
	for attachment: Node3D in views[twin].find_children("*", "BoneAttachment3D", true, false):
		bones.append(attachment.global_transform)
	return bones


## The farthest that a bone or the end of one of its axes is from its twin, in leg lengths.
func bone_gap() -> float:
	var size := gait_of(creatures[0]).get_leg_length()
	var ours := drawn_bones(1)
	var theirs := drawn_bones(0)
	var gap := 0.0 if ours and ours.size() == theirs.size() else INF
	for bone in mini(ours.size(), theirs.size()):
		gap = maxf(gap, ours[bone].origin.distance_to(theirs[bone].origin) / size)
		for axis in 3:
			var length := maxf(theirs[bone].basis[axis].length(), 1e-3)
			gap = maxf(gap, ours[bone].basis[axis].distance_to(theirs[bone].basis[axis]) / length)
	return gap


## Draws the frame, and checks that it shows a creature, the same in both.
func check_pictures(what: String):
	RenderingServer.force_draw(false)
	var pictures := views.map(func(view): return view.get_texture().get_image())
	var bytes: Array = pictures.map(func(picture): return picture.get_data())
	var step: int = bytes[0].size() / (PICTURE.x * PICTURE.y)
	var shown := 0
	var different := 0
	for at in range(0, bytes[0].size(), step):
		shown += int(bytes[0][at] != bytes[0][0])
		different += int(absi(bytes[0][at] - bytes[1][at]) > 8)
	above(shown, 300, "%s: the pixels of the creature" % what)
	below(different, 6, "%s: the pixels that differ" % what)
