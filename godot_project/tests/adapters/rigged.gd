extends "crawler.gd"
## A third-party model, rigged in one call and not tuned. SKITTER_RIGS names the models' folder.

const SkinPoints := preload("../support/skin_points.gd")

## Returns the model, outside the tree.
var _load: Callable
var _feet := PackedInt32Array()
var _length := 0.0


## `source` is a file, or a Callable that returns a model.
func _init(source) -> void:
	_load = source if source is Callable else _read.bind(source)


static func _read(file: String) -> Node3D:
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	document.append_from_file(OS.get_environment("SKITTER_RIGS").path_join(file), state)
	return document.generate_scene(state)


## From the bones themselves: the mean length of the chains.
func leg_length() -> float:
	if not _length:
		_build()
		_crawler.free()
	return _length


func spawn(parent: Node, at: Transform3D) -> void:
	_build()
	_crawler.transform = at
	parent.add_child(_crawler)


func foot_bones() -> PackedInt32Array:
	return _feet


func _build() -> void:
	_crawler = SkitterRigger.rig_walker(_load.call())
	_skeleton = _crawler.find_child("SpiderLegIK3D").get_parent()
	var space := SkinPoints.space_within(_skeleton, _crawler)
	var rest := func(bone): return space * _skeleton.get_bone_global_rest(bone)
	var legs: SpiderLegIK3D = _crawler.find_child("SpiderLegIK3D")
	var hips := Vector3.ZERO
	_feet.clear()
	_length = 0.0
	for leg in legs.leg_count:
		var hip := _skeleton.find_bone(legs.get("legs/%d/root_bone" % leg))
		var bone := _skeleton.find_bone(legs.get("legs/%d/tip_bone" % leg))
		_feet.append(_mark_tip(legs, leg))
		_length += rest.call(_feet[-1]).origin.distance_to(rest.call(bone).origin) / legs.leg_count
		hips += rest.call(hip).origin / legs.leg_count
		while bone != hip:
			var above := _skeleton.get_bone_parent(bone)
			_length += rest.call(bone).origin.distance_to(rest.call(above).origin) / legs.leg_count
			bone = above
	var attachment := BoneAttachment3D.new()
	attachment.bone_name = _crawler.find_child("BodyAligner").body_bone
	_body = Node3D.new()
	var carrier: Transform3D = rest.call(_skeleton.find_bone(attachment.bone_name))
	_body.transform = carrier.affine_inverse() * Transform3D(Basis(), hips)
	attachment.add_child(_body)
	_skeleton.add_child(attachment)


## The judge wants a bone at each tip, so one is added where the rig has none.
func _mark_tip(legs: SpiderLegIK3D, leg: int) -> int:
	var last := _skeleton.find_bone(legs.get("legs/%d/tip_bone" % leg))
	var offset: Vector3 = legs.get("legs/%d/tip_offset" % leg)
	if offset == Vector3.ZERO:
		return last
	# An upright leg's toe is on its foot, which may be outside the chain.
	var ends := ["toe_bone", "foot_bone"].map(func(it): return legs.get("legs/%d/%s" % [leg, it]))
	ends = ends.filter(func(it): return it and legs.get("legs/%d/upright" % leg))
	if ends:
		offset = _skeleton.get_bone_global_rest(last) * offset
		last = _skeleton.find_bone(ends[0])
		offset = _skeleton.get_bone_global_rest(last).affine_inverse() * offset
	var tip := _skeleton.add_bone("Tip%d" % leg)
	_skeleton.set_bone_parent(tip, last)
	_skeleton.set_bone_rest(tip, Transform3D(Basis(), offset))
	_skeleton.reset_bone_pose(tip)
	return tip
