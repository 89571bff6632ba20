@tool
extends RefCounted
## Guns that are made of boxes, with no markers, in any axes and units.

## Each box's size, centre and forward lean, in metres and radians. A gun fires along -Z.
const BOXES := {
	"rifle":
	{
		"Barrel": [Vector3(0.02, 0.02, 0.2), Vector3(0, 0.08, -0.5), 0.0],
		"Handguard": [Vector3(0.044, 0.05, 0.22), Vector3(0, 0.075, -0.3), 0.0],
		"Receiver": [Vector3(0.042, 0.065, 0.27), Vector3(0, 0.07, -0.07), 0.0],
		"Handle": [Vector3(0.03, 0.11, 0.042), Vector3(0, -0.01, 0), 0.3],
		"Magazine": [Vector3(0.026, 0.16, 0.065), Vector3(0, -0.03, -0.14), -0.2],
		"Guard": [Vector3(0.012, 0.005, 0.1), Vector3(0, 0.005, -0.06), 0.0],
		"Stock": [Vector3(0.036, 0.05, 0.19), Vector3(0, 0.07, 0.15), 0.0],
		"Butt": [Vector3(0.04, 0.12, 0.04), Vector3(0, 0.04, 0.25), 0.0],
		"Sight": [Vector3(0.03, 0.04, 0.09), Vector3(0, 0.12, -0.05), 0.0],
	},
	"pistol":
	{
		"Barrel": [Vector3(0.028, 0.04, 0.19), Vector3(0, 0.06, -0.065), 0.0],
		"Handle": [Vector3(0.03, 0.105, 0.048), Vector3(0, -0.003, 0), 0.25],
		"Guard": [Vector3(0.012, 0.005, 0.06), Vector3(0, 0.012, -0.05), 0.0],
		"GuardFront": [Vector3(0.012, 0.03, 0.005), Vector3(0, 0.026, -0.078), 0.0],
	},
	"shotgun":
	{
		"Barrel": [Vector3(0.026, 0.026, 0.52), Vector3(0, 0.045, -0.46), 0.0],
		"Handguard": [Vector3(0.046, 0.04, 0.22), Vector3(0, 0.02, -0.32), 0.0],
		"Receiver": [Vector3(0.04, 0.06, 0.18), Vector3(0, 0.03, -0.12), 0.0],
		"Handle": [Vector3(0.034, 0.13, 0.04), Vector3(0, 0, 0.01), 1.15],
		"Stock": [Vector3(0.038, 0.24, 0.065), Vector3(0, -0.05, 0.17), 1.35],
		"Butt": [Vector3(0.04, 0.125, 0.07), Vector3(0, -0.08, 0.28), 0.0],
		"Guard": [Vector3(0.012, 0.005, 0.06), Vector3(0, -0.03, -0.07), 0.0],
		"GuardFront": [Vector3(0.012, 0.035, 0.005), Vector3(0, -0.015, -0.098), 0.0],
		"GuardBack": [Vector3(0.012, 0.035, 0.005), Vector3(0, -0.015, -0.042), 0.0],
	},
}


## `space` is how its artist has placed it. A merged one is one mesh, with its boxes hidden.
static func make(kind: String, space := Transform3D(), is_merged := false) -> Node3D:
	var gun := Node3D.new()
	gun.name = kind.capitalize()
	var surface := SurfaceTool.new()
	for part in BOXES[kind]:
		var box: Array = BOXES[kind][part]
		var instance := MeshInstance3D.new()
		instance.name = part
		instance.mesh = BoxMesh.new()
		instance.mesh.size = box[0]
		instance.transform = space * Transform3D(Basis(Vector3.LEFT, box[2]), box[1])
		instance.visible = not is_merged
		surface.append_from(instance.mesh, 0, instance.transform)
		gun.add_child(instance)
	if is_merged:
		var whole := MeshInstance3D.new()
		whole.mesh = surface.commit()
		gun.add_child(whole)
	return gun


## The end of its barrel in the world, facing as that does.
static func muzzle(gun: Node3D) -> Transform3D:
	var barrel: MeshInstance3D = gun.get_node("Barrel")
	var tip: Vector3 = Vector3.FORWARD * barrel.mesh.size.z / 2.0
	return barrel.global_transform.translated_local(tip).orthonormalized()


## Metres from a point to the nearest of its boxes, or to one part. It is negative inside.
static func distance(gun: Node3D, point: Vector3, part := "*") -> float:
	var nearest := INF
	for box in gun.find_children(part, "MeshInstance3D", false, false):
		if box.mesh is BoxMesh:
			var beyond: Vector3 = box.to_local(point).abs() - box.mesh.size / 2.0
			var own := beyond.maxf(0.0).length() + minf(beyond[beyond.max_axis_index()], 0.0)
			nearest = minf(nearest, own * box.global_basis.x.length())
	return nearest
