extends "habitats.gd"
## Our own messages are expected here, each once. A panic or an engine's error still fails the test.

const Api := preload("../promises/api.gd")
const Ears := preload("ears.gd")
const Hostile := preload("hostile.gd")

var random := RandomNumberGenerator.new()
var strangers := []
var _ears := Ears.new()
var _heard := {}
var _watched := []


func _enter_tree():
	print("@provoked")
	random.seed = 9
	OS.add_logger(_ears)


func _exit_tree():
	OS.remove_logger(_ears)


## Calls `abuse` with each public class's name, its habitat, which is in the tree, and its object.
func for_each_class(abuse: Callable, must_recover := true):
	for type in Api.classes():
		if not check(
			SCENES.values().any(func(types): return type in types), type + " has a habitat"
		):
			continue
		ground()
		strangers = [Node.new(), Node3D.new(), Skeleton3D.new(), MeshInstance3D.new()].map(add)
		var root: Node3D = add(habitat(type))
		_heard.clear()
		_watched = root.find_children("*", "Skeleton3D", true, false).map(Bones.new)
		await frames(2)
		await abuse.call(type, root, subject(type, root))
		if must_recover:
			await prove_it_works(root, "after abusing " + type)
		get_children().map(func(child): child.free())


## Lets frames pass. Poses must stay finite, and the frames themselves must repeat no message.
func endure(what: String, frame_count := 2):
	_ears.take()
	var start := Time.get_ticks_msec()
	await frames(frame_count)
	for message in _ears.take():
		check(not _heard.has(message), "%s repeats a message: %s" % [what, message])
		_heard[message] = true
	for bones in _watched.filter(func(bones): return is_instance_valid(bones.skeleton)):
		check(bones.is_finite(), what + " leaves the pose finite")
	for node: Node3D in find_children("*", "Node3D", true, false):
		check(node.transform.is_finite(), what + " leaves transforms finite")
	below(Time.get_ticks_msec() - start, 20000, what + " does not hang")


## Starts counting repeats afresh, for a new input or a new node.
func forget_messages():
	_heard.clear()


func pick(list: Array):
	return list[random.randi() % list.size()]


func methods_of(type: String) -> Array:
	var accessors := Api.properties(type).map(func(it): return "set_" + it.name)
	var is_wanted := func(method):
		return method.name not in accessors and method.name != "save_json"
	return ClassDB.class_get_method_list(type, true).filter(is_wanted)


func invoke(type: String, object: Object, method: String, arguments: Array):
	if object:
		object.callv(method, arguments)
	else:
		ClassDB.class_call_static.callv([type, method] + arguments)


func hostile_arguments(method: Dictionary) -> Array:
	return method.args.map(func(argument): return pick(Hostile.values(argument, strangers)))
