extends "../support/swarm_suite.gd"
# run with: fps=144

const PLAIN := "shader_type spatial;\n"


func test_planted_feet_keep_still_and_bodies_glide_between_slow_ticks():
	Engine.physics_ticks_per_second = 20
	ground()
	var swarm := swarm_of()
	swarm.drive(swarm.spawn(Transform3D()), Vector3.FORWARD * 1.5, 0.3)
	await seconds(1.0)
	var last := Picture.new(swarm)
	var held := 0
	for _frame in 200:
		await frames()
		var picture := Picture.new(swarm)
		var step := (picture.pose(0).origin - last.pose(0).origin).slide(Vector3.UP).length()
		below(absf(step * 144.0 - 1.5), 0.4, "the body's speed against its mean")
		for leg in 4:
			var pair := [toes(picture)[leg], toes(last)[leg]]
			if absf(pair[0].y) < 0.0001 and absf(pair[1].y) < 0.0001:
				held += 1
				below(pair[0].distance_to(pair[1]), 0.001, "a planted foot's move")
		last = picture
	above(held, 250, "planted samples")
	swarm.interpolate = false
	var places := {}
	for _frame in 72:
		await frames()
		places[Picture.new(swarm).pose(0).origin] = true
	below(places.size(), 12, "places in half a second without it")


func test_its_vertices_are_where_the_single_walker_has_them():
	for kind in ["spider_bot", "octopod"]:
		await _compare_with_single(build(kind))


func test_a_scaled_rig_with_hints_limits_flat_feet_and_an_attachment():
	var creature := build("octopod")
	creature.scale = Vector3.ONE * 2.0
	var solver: SpiderLegIK3D = part(creature, "SpiderLegIK3D")
	solver.set("legs/0/knee_direction", Vector3(0, 1, -0.4))
	solver.set("legs/1/limits/max_swing", 0.5)
	solver.set("legs/2/flat_foot", true)
	solver.set("legs/3/limits/joint_1_max", 0.4)
	var holder: BoneAttachment3D = add(BoneAttachment3D.new(), part(creature, "Skeleton3D"))
	holder.bone_name = "Left2_2"
	var badge: MeshInstance3D = add(MeshInstance3D.new(), holder)
	badge.mesh = BoxMesh.new()
	badge.transform = Transform3D(Basis.from_scale(Vector3(0.1, 0.05, -0.1)), Vector3(0, 0.1, 0))
	await _compare_with_single(creature)


func test_a_third_party_robot():
	var model := third_party("spider_bot/spider_bot_model.gltf")
	if model:
		await _compare_with_single(SkitterRigger.rig_walker(add(model)))


## Its head and abdomen rest in another pose than they were skinned in, and legs share their skin.
func test_a_third_party_spider_with_blended_weights():
	var model := third_party("quat_spider/Spider.glb")
	if model:
		await _compare_with_single(SkitterRigger.rig_walker(add(model)), 0.005)


func test_far_creatures_have_a_simpler_mesh():
	ground()
	var camera: Camera3D = add(Camera3D.new())
	var swarm := swarm_of("spider_bot", {"detail_distance": 10.0, "cast_shadow": false})
	for x in [3.0, 20.0, 30.0]:
		swarm.spawn(Transform3D(Basis(), Vector3.RIGHT * x))
	var counts := func():
		return Picture.levels(swarm).map(func(level): return level.multimesh.visible_instance_count)
	await frames(5)
	same(counts.call(), [1, 2], "near and far")
	var faces := [0, 1].map(func(level): return mesh_of(swarm, level).get_faces().size())
	below(faces[1], faces[0] / 4.0, "the far mesh's corners")
	same(mesh_of(swarm).get_surface_count(), 5, "draw calls for five materials")
	same(
		Picture.levels(swarm)[1].cast_shadow,
		GeometryInstance3D.SHADOW_CASTING_SETTING_OFF,
		"shadow"
	)
	camera.position.x = 25.0
	await frames(2)
	same(counts.call(), [2, 1], "after the camera has moved")


func test_standard_materials_keep_their_settings_and_compile():
	var skin := GradientTexture2D.new()
	for material in [StandardMaterial3D.new(), ORMMaterial3D.new()]:
		for feature in ["emission", "normal", "rim", "clearcoat", "ao", "backlight"]:
			material.set(feature + "_enabled", true)
		material.albedo_texture = skin
		material.emission = Color.TEAL
		material.vertex_color_use_as_albedo = true
		material.vertex_color_is_srgb = true
		material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR
		material.next_pass = StandardMaterial3D.new()
		material.next_pass.grow = true
		material.next_pass.grow_amount = 0.25
		material.next_pass.cull_mode = BaseMaterial3D.CULL_FRONT
		material.next_pass.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
		var drawn := await _drawn_with(material)
		same(drawn.get_shader_parameter("albedo_texture"), skin, "the texture")
		same(drawn.get_shader_parameter("emission"), Color.TEAL, "the emission")
		same(drawn.next_pass.get_shader_parameter("grow_amount"), 0.25, "the outline")
		check("cull_front" in drawn.next_pass.shader.code, "its culling")
		check(drawn.next_pass.get_shader_parameter("skitter_poses") != null, "it is skinned too")


func test_any_spatial_shader_is_skinned_and_compiles():
	var include := ShaderInclude.new()
	include.code = "void vertex() { VERTEX.y += lift; }"
	include.take_over_path("res://lift.gdshaderinc")
	for body in [
		"",
		"// void vertex() {\n/* void fragment() { */ void light() {}",
		"render_mode world_vertex_coords;\nvoid vertex ( )\n{ VERTEX.y += lift / 2.0; }",
		"void fragment() { if (lift > 0.0) { ALBEDO = vec3(lift); } }",
		'#include "res://lift.gdshaderinc"\n',
	]:
		var material := ShaderMaterial.new()
		material.shader = Shader.new()
		material.shader.code = PLAIN + "uniform float lift;\n" + body
		material.set_shader_parameter("lift", 0.5)
		var drawn := await _drawn_with(material)
		same(drawn.get_shader_parameter("lift"), 0.5, "the parameter")
		same(drawn.shader.code.count("skitter_skin(INSTANCE_ID"), 1, "skinnings")
		same(drawn.shader.get_shader_uniform_list().size(), 5, "uniforms that compiled")


func _drawn_with(material: Material) -> ShaderMaterial:
	ground()
	var creature := build()
	part(creature, "MeshInstance3D").material_override = material
	var swarm := swarm_of(packed(creature), {"count": 1})
	await frames(2)
	same(mesh_of(swarm).get_surface_count(), 1, "surfaces with one material")
	return mesh_of(swarm).surface_get_material(0)


## Both walk up a ramp. The single walker's mesh is skinned here, from its skeleton.
func _compare_with_single(creature: SurfaceCrawler3D, tolerance := 0.003):
	creature.rotation = Vector3.ZERO
	creature.position = Vector3.ZERO
	var scene := packed(creature)
	var single: SurfaceCrawler3D = add(scene.instantiate())
	var length := gait_of(single).get_leg_length()
	var slope := Transform3D(Basis(Vector3.RIGHT, 0.4), Vector3.FORWARD * length)
	var solids := [ground(), solid(box_shape(Vector3(20, 0.01, 20) * length), slope)]
	var swarm := swarm_of(scene, {"interpolate": false})
	var id := swarm.spawn(Transform3D())
	below(absf(swarm.get_leg_length() / length - 1.0), 0.0001, "the leg length")
	var bones := Bones.new(single)
	single.drive(Vector3.FORWARD * 1.2 * length, 0.1)
	swarm.drive(id, Vector3.FORWARD * 1.2 * length, 0.1)
	for _look in 3:
		await seconds(0.55)
		var picture := Picture.new(swarm)
		var drawn := []
		for surface in mesh_of(swarm).get_surface_count():
			drawn.append_array(picture.vertices(0, mesh_of(swarm).surface_get_arrays(surface)))
		var wanted := _skinned(single, bones)
		same(drawn.size(), wanted.size(), "the number of vertices")
		below(farthest(drawn, wanted) / length, tolerance, "the farthest vertex, in L")
	above(single.position.y, 0.1 * length, "its climb")
	(solids + [single, swarm]).map(func(node): node.free())


## Every vertex in the world, grouped by material as the swarm's are.
func _skinned(creature: Node, bones: Bones) -> Array:
	var groups := {}
	for instance: MeshInstance3D in creature.find_children("*", "MeshInstance3D", true, false):
		var binds := []
		for bind in instance.skin.get_bind_count() if instance.skin else 0:
			var name := instance.skin.get_bind_name(bind)
			var bone := (
				bones.skeleton.find_bone(name) if name else instance.skin.get_bind_bone(bind)
			)
			binds.append(
				instance.global_transform * bones.poses[bone] * instance.skin.get_bind_pose(bind)
			)
		for surface in instance.mesh.get_surface_count():
			var arrays := instance.mesh.surface_get_arrays(surface)
			var points: PackedVector3Array = instance.global_transform * arrays[Mesh.ARRAY_VERTEX]
			for i in points.size() if binds else 0:
				var total := 0.0
				points[i] = Vector3.ZERO
				for at in range(4 * i, 4 * i + 4):
					var weight: float = arrays[Mesh.ARRAY_WEIGHTS][at]
					points[i] += (
						binds[arrays[Mesh.ARRAY_BONES][at]] * arrays[Mesh.ARRAY_VERTEX][i] * weight
					)
					total += weight
				points[i] /= total
			groups.get_or_add(instance.get_active_material(surface), []).append_array(Array(points))
	return groups.values().reduce(func(all, group): return all + group)
