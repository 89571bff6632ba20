@tool
extends Node3D
## What every suite has: checks, waiting, and things to stand on. Tests add their nodes to it.
## A suite runs once for each `# run with:` line, which lists feature tags, `fps=N` or `editor`.

const Bones := preload("bones.gd")

var checks := 0
var _failed := {}


## A check that keeps failing, as in a loop over frames, is reported once.
func check(holds: bool, what: String) -> bool:
	checks += 1
	if not holds and not _failed.has(what.get_slice(":", 0)):
		_failed[what.get_slice(":", 0)] = true
		print("@fail ", what)
	return holds


func below(value: float, limit: float, what: String) -> bool:
	return check(
		value < limit, what if value < limit else "%s: %f is not below %f" % [what, value, limit]
	)


func above(value: float, limit: float, what: String) -> bool:
	return check(
		value > limit, what if value > limit else "%s: %f is not above %f" % [what, value, limit]
	)


func same(value, wanted, what: String) -> bool:
	return check(value == wanted, "%s: %s is not %s" % [what, value, wanted])


## Exactly one error that contains `text` must be logged before the test ends.
func expect_error(text: String):
	checks += 1
	print("@expect ", text)


func skip(why: String):
	checks += 1
	print("@skip ", why)


## Resumes after the frame's skeletons have been updated.
func frames(count := 1):
	for _frame in count:
		await get_tree().create_timer(0.0).timeout


## Calls `each_frame` after every frame for that long, or until it returns true.
func seconds(duration: float, each_frame := Callable()):
	while duration > 0.0001:
		await frames()
		duration -= get_process_delta_time()
		if each_frame and each_frame.call():
			return


func add(node: Node, parent: Node = self):
	parent.add_child(node)
	return node


func solid(
	shape: Shape3D, at := Transform3D(), body: CollisionObject3D = null, parent: Node = self
):
	var collision := CollisionShape3D.new()
	collision.shape = shape
	body = body if body else StaticBody3D.new()
	body.transform = at
	body.add_child(collision)
	return add(body, parent)


func box_shape(size: Vector3) -> BoxShape3D:
	var shape := BoxShape3D.new()
	shape.size = size
	return shape


func block(low: Vector3, high: Vector3, body: CollisionObject3D = null):
	return solid(box_shape(high - low), Transform3D(Basis(), (low + high) / 2.0), body)


func ground(body: CollisionObject3D = null):
	return block(Vector3(-60, -1, -60), Vector3(60, 0, 60), body)


## The inside of a cube that stands on y = 0. Returns the distance to its walls, given a point.
func room(side: float) -> Callable:
	for face in [
		Vector3.LEFT, Vector3.RIGHT, Vector3.UP, Vector3.DOWN, Vector3.FORWARD, Vector3.BACK
	]:
		var size: Vector3 = Vector3.ONE * 2.0 * side - face.abs() * (2.0 * side - 1.0)
		solid(
			box_shape(size),
			Transform3D(Basis(), Vector3.UP * side / 2.0 + face * (side / 2.0 + 0.5))
		)
	return func(point: Vector3):
		var out := (point - Vector3.UP * side / 2.0).abs()
		return side / 2.0 - out[out.max_axis_index()]


func degrees(from: Vector3, to: Vector3) -> float:
	return rad_to_deg(from.angle_to(to))


## The largest distance between two lists of points.
func farthest(from: Array, to: Array) -> float:
	var distance := 0.0 if from.size() == to.size() and from else INF
	for i in mini(from.size(), to.size()):
		distance = maxf(distance, from[i].distance_to(to[i]))
	return distance


## A third-party model from the folder in SKITTER_RIGS, or null after skipping the test.
func third_party(file: String) -> Node3D:
	var folder := OS.get_environment("SKITTER_RIGS")
	if folder.is_empty():
		skip("it needs the third-party rig %s. Set SKITTER_RIGS to their folder" % file)
		return null
	# By name, so that suites also run in export templates that lack these classes.
	var document = ClassDB.instantiate("GLTFDocument")
	var state = ClassDB.instantiate("GLTFState")
	return (
		document.generate_scene(state)
		if check(document.append_from_file(folder.path_join(file), state) == OK, "it loads")
		else null
	)
