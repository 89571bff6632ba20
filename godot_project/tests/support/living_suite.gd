extends "menagerie_suite.gd"
## Animals on the move and at rest, watched by their skin.

const Hide := preload("../menagerie/skin.gd")


## A rigged creature at the origin, and what is measured of it.
class Beast:
	var root: SurfaceCrawler3D
	var gait: LegGaitController
	var model: Node3D
	var skin: Hide
	var bones: Bones
	var report: Dictionary
	## The height of its hips, and of the whole model.
	var height: float
	var size: float

	func speed_at(froude: float) -> float:
		return sqrt(froude * 9.8 * height)

	func go(froude: float, turn_rate := 0.0):
		root.drive(Vector3.FORWARD * speed_at(froude), turn_rate)

	## The height of its lowest hip over the root.
	func hips() -> float:
		return Array(report.legs).map(skin.height_of).min() - root.global_position.y

	## How far its skin is under a plane through the origin.
	func depth_under(normal := Vector3.UP) -> float:
		return -Array(skin.posed()).map(normal.dot).min()

	## How far its skin is inside a box.
	func depth_in(box: AABB) -> float:
		var deepest := 0.0
		for point in skin.posed():
			var inside := (point - box.position).min(box.end - point)
			deepest = maxf(deepest, inside[inside.min_axis_index()])
		return deepest


## One of our own models, or one that `key` describes.
func beast(name_or_key) -> Beast:
	var made := Beast.new()
	made.model = unrigged(name_or_key)
	made.skin = Hide.new(made.model)
	made.size = Hide.bounds(made.skin.rest).size.y
	made.report = SkitterRigger.rig_walker_with_report(made.model)
	made.root = made.report.creature
	made.root.teleport(Transform3D())
	made.gait = gait_of(made.root)
	made.bones = Bones.new(part(made.root, "SpiderLegIK3D").get_parent())
	made.height = made.report.size
	return made


## In the tree, at life size and with its clips.
func unrigged(name_or_key) -> Node3D:
	if name_or_key is String:
		return add(load("res://demos/models/%s.glb" % name_or_key).instantiate())
	if name_or_key.has("hip_height"):
		return life_size(name_or_key, true)
	var trial := Menagerie.new()
	var model: Node3D = trial.load_model(name_or_key, self).model
	trial.free()
	return model


## The keys of these third-party models. Empty, after skipping the test, without SKITTER_RIGS.
func downloads(names: Array) -> Dictionary:
	var keys := menagerie_keys()
	if keys:
		keys.merge(third_party_keys())
	for model in keys.keys().filter(func(it): return it not in names):
		keys.erase(model)
	return keys


func obstacle(box: AABB) -> Node3D:
	return block(box.position, box.end)


## Ground through the origin that rises ahead and to the right. Returns its normal.
func hillside(degrees_ahead: float, degrees_aside := 0.0) -> Vector3:
	var tilt := Basis.from_euler(Vector3(degrees_ahead, 0.0, degrees_aside) * PI / 180.0)
	solid(box_shape(Vector3(200, 1, 200)), Transform3D(tilt, tilt.y * -0.5))
	return tilt.y


## Collects the first argument of each emission.
func heard(emitted: Signal) -> Array:
	var list := []
	emitted.connect(func(...arguments): list.append(arguments[0] if arguments else null))
	return list
