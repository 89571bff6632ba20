extends RefCounted
## Bare skeletons made in code: an insect and a person, whose right limbs can be mirrored.


## A model from rows of [name, parent's name, rest position, optional rest basis], in model space.
static func model(rows: Array) -> Node3D:
	var top := Node3D.new()
	var bones := Skeleton3D.new()
	bones.name = "Skeleton3D"
	top.add_child(bones)
	var rests := {}
	for row: Array in rows:
		bones.add_bone(row[0])
		rests[row[0]] = Transform3D(row[3] if row.size() > 3 else Basis(), row[2])
	for row: Array in rows:
		var bone := bones.find_bone(row[0])
		var rest: Transform3D = rests[row[0]]
		if row[1] != "":
			bones.set_bone_parent(bone, bones.find_bone(row[1]))
			rest = rests[row[1]].affine_inverse() * rest
		bones.set_bone_rest(bone, rest)
	bones.reset_bone_poses()
	return top


## Skins a thin box to each bone, as far as its first child.
static func skin(top: Node3D) -> void:
	var bones: Skeleton3D = top.get_child(0)
	var tool := SurfaceTool.new()
	tool.begin(Mesh.PRIMITIVE_TRIANGLES)
	for bone in bones.get_bone_count():
		var from := bones.get_bone_global_rest(bone).origin
		var below := bones.get_bone_children(bone)
		var place := Transform3D(
			Basis.from_scale(Vector3.ONE * (0.02 if below.is_empty() else 0.3)), from
		)
		if below.size() == 1:
			var span := bones.get_bone_global_rest(below[0]).origin - from
			place = Transform3D(
				Basis.looking_at(span).scaled_local(Vector3(0.03, 0.03, span.length())),
				from + span / 2
			)
		for corner in BoxMesh.new().get_faces():
			tool.set_bones([bone, 0, 0, 0])
			tool.set_weights([1.0, 0.0, 0.0, 0.0])
			tool.add_vertex(place * corner)
	var flesh := MeshInstance3D.new()
	flesh.mesh = tool.commit()
	flesh.skin = bones.create_skin_from_rest_transforms()
	flesh.skeleton = ^".."
	bones.add_child(flesh)


## An insect that faces +Z, with legs about 1 m long. `mirror` is the right legs' basis.
static func bug_rows(pairs: int, mirror := Basis()) -> Array:
	var rows := [["body", "", Vector3(0, 0.35, 0)], ["head", "body", Vector3(0, 0.4, 0.55)]]
	for pair in pairs:
		var along := lerpf(1.0, -1.0, pair / (pairs - 1.0))
		for side: float in [1.0, -1.0]:
			var hip := Vector3(0.15 * side, 0.35, 0.3 * along)
			var out := Vector3(side, 0, 0.7 * along).normalized()
			var places := [
				hip, hip + out * 0.35 + Vector3.UP * 0.2, hip + out * 0.6 + Vector3.DOWN * 0.35
			]
			var parent := "body"
			for joint in 3:
				var title := "leg%d_%d.%s" % [pair, joint, "L" if side > 0 else "R"]
				rows.append([title, parent, places[joint], Basis() if side > 0 else mirror])
				parent = title
	return rows


## A person who faces +Z, with 0.82 m legs. `mirror` is the basis of the right limbs' bones.
static func person_rows(mirror := Basis()) -> Array:
	var rows := [
		["Root", "", Vector3.ZERO],
		["Hips", "Root", Vector3(0, 0.95, 0)],
		["Spine", "Hips", Vector3(0, 1.08, 0)],
		["Chest", "Spine", Vector3(0, 1.28, 0)],
		["Neck", "Chest", Vector3(0, 1.5, 0)],
		["Head", "Neck", Vector3(0, 1.6, 0)],
	]
	var limbs := [
		["UpperLeg", "Hips", Vector3(0.1, 0.9, 0)],
		["LowerLeg", "UpperLeg", Vector3(0.1, 0.5, 0.04)],
		["Foot", "LowerLeg", Vector3(0.1, 0.08, 0)],
		["Toes", "Foot", Vector3(0.1, 0.02, 0.13)],
		["Shoulder", "Chest", Vector3(0.05, 1.44, 0)],
		["UpperArm", "Shoulder", Vector3(0.18, 1.44, 0)],
		["LowerArm", "UpperArm", Vector3(0.46, 1.44, -0.03)],
		["Hand", "LowerArm", Vector3(0.72, 1.44, 0)],
	]
	for side: String in ["Left", "Right"]:
		for limb: Array in limbs:
			var parent: String = limb[1] if limb[1] in ["Hips", "Chest"] else side + limb[1]
			var left := side == "Left"
			rows.append(
				[
					side + limb[0],
					parent,
					limb[2] * Vector3(1 if left else -1, 1, 1),
					Basis() if left else mirror
				]
			)
	return rows


## A centipede that faces +Z, with a segment for each pair of legs.
static func centipede_rows(pairs: int) -> Array:
	var rows := [["Head", "", Vector3(0, 0.25, 0.3)]]
	var carrier := "Head"
	for pair in pairs:
		var middle := Vector3(0.0, 0.25, -0.3 * pair)
		rows.append(["Segment%d" % pair, carrier, middle])
		carrier = rows[-1][0]
		for side in [-1, 1]:
			var parent := carrier
			for joint in [Vector2(0.1, 0.0), Vector2(0.4, 0.2), Vector2(0.65, -0.25)]:
				rows.append(
					["Leg%d" % rows.size(), parent, middle + Vector3(side * joint.x, joint.y, 0)]
				)
				parent = rows[-1][0]
	return rows
