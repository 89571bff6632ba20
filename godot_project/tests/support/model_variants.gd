extends RefCounted
## Remakes a skinned model's skeleton as another artist or exporter might have made it.

const FLIP := Transform3D(Basis(Vector3.LEFT, Vector3.UP, Vector3.BACK), Vector3.ZERO)

var model: Node3D
## For each bone as it was: its name, its parent, and its rest in the skeleton's space.
var bones := []
var _skeleton: Skeleton3D
var _order := []
## What each bind is multiplied by, before its bone's rest is changed.
var _flip := Transform3D()
var _random := RandomNumberGenerator.new()


func _init(original: Node3D):
	model = original
	_random.seed = 1
	_skeleton = model.find_children("*", "Skeleton3D", true, false)[0]
	for bone in _skeleton.get_bone_count():
		var rest := _skeleton.get_bone_global_rest(bone)
		bones.append(
			{
				"name": _skeleton.get_bone_name(bone),
				"parent": _skeleton.get_bone_parent(bone),
				"rest": rest
			}
		)
	_order = range(bones.size())


func rename():
	for index in bones.size():
		bones[index].name = "Bone_%d" % (index * 7919 % 1009)


## In any order, and each with axes of its own.
func reorder():
	_order.sort_custom(func(a, b): return a * 7919 % 1009 < b * 7919 % 1009)
	for bone in bones:
		var angles := Vector3(_random.randf(), _random.randf(), _random.randf()) * TAU
		bone.rest.basis = bone.rest.basis * Basis.from_euler(angles)


func mirror():
	var space := model.global_transform.affine_inverse() * _skeleton.global_transform
	_flip = space.affine_inverse() * FLIP * space
	for bone in bones:
		bone.rest = _flip * bone.rest * FLIP


## Hangs these bones from nothing, as an exported IK rig has its feet.
func detach(names: Array):
	for bone_name in names:
		bones[_skeleton.find_bone(bone_name)].parent = -1


## Two skinned feelers, this many metres long, that stand up and out from a bone.
func add_limbs(carrier: String, length: float):
	var surface := SurfaceTool.new()
	var limbs := MeshInstance3D.new()
	var into := _skeleton.global_basis.inverse()
	limbs.skin = Skin.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	for side in [-1.0, 1.0]:
		var parent := _skeleton.find_bone(carrier)
		var step := into * Vector3(0.5 * side, 0.8, 0.2) * length / 3.0
		for joint in 3:
			var rest := Transform3D(
				Basis(), bones[parent].rest.origin + step * (1.0 if joint else 0.2)
			)
			bones.append({"name": "Extra%d" % bones.size(), "parent": parent, "rest": rest})
			parent = _skeleton.add_bone(bones[-1].name)
			_skeleton.set_bone_rest(parent, rest)
			_order.append(parent)
			surface.set_bones([limbs.skin.get_bind_count(), 0, 0, 0])
			surface.set_weights([1.0, 0.0, 0.0, 0.0])
			limbs.skin.add_bind(parent, rest.affine_inverse())
			for corner in [Vector3.ZERO, step, into * Vector3.BACK * 0.05 * length]:
				surface.add_vertex(rest.origin + corner)
	limbs.mesh = surface.commit()
	limbs.skeleton = ^".."
	_skeleton.add_child(limbs)


func apply():
	for mesh in _skeleton.find_children("*", "MeshInstance3D", false, false):
		var skin := Skin.new()
		for bind in mesh.skin.get_bind_count():
			var bone := maxi(
				_skeleton.find_bone(mesh.skin.get_bind_name(bind)), mesh.skin.get_bind_bone(bind)
			)
			var placed: Transform3D = (
				_flip * _skeleton.get_bone_global_rest(bone) * mesh.skin.get_bind_pose(bind)
			)
			skin.add_bind(_order.find(bone), bones[bone].rest.affine_inverse() * placed)
		mesh.skin = skin
	_skeleton.clear_bones()
	for bone in _order:
		_skeleton.add_bone(bones[bone].name)
	for index in _order.size():
		var bone: Dictionary = bones[_order[index]]
		var above: Transform3D = bones[bone.parent].rest if bone.parent >= 0 else Transform3D()
		_skeleton.set_bone_parent(index, _order.find(bone.parent))
		_skeleton.set_bone_rest(index, above.affine_inverse() * bone.rest)
	_skeleton.reset_bone_poses()
