@tool
extends RefCounted
## Writes a four-legged skeleton as an ASCII FBX file, in centimetres, since Godot exports none.

const HEAD := """; FBX 7.4.0 project file
FBXHeaderExtension: {
	FBXVersion: 7400
}
"""
const BONE := """	Model: %d, "Model::Joint%d", "LimbNode" {
		Properties70: {
			P: "Lcl Translation", "Lcl Translation", "", "A",%f,%f,%f
		}
	}
	NodeAttribute: %d, "NodeAttribute::", "LimbNode" {
		TypeFlags: "Skeleton"
	}
"""


static func text() -> String:
	var joints := [[0, Vector3(0, 40, 0)]]
	for leg in 4:
		var out := Vector3(1, 0, 1).rotated(Vector3.UP, leg * PI / 2.0)
		joints.append([1, out * 15.0])
		joints.append([joints.size(), out * 25.0 + Vector3.UP * 25.0])
		joints.append([joints.size(), out * 25.0 + Vector3.DOWN * 65.0])
	var objects := ""
	var links := ""
	for id in range(1, joints.size() + 1):
		var at: Vector3 = joints[id - 1][1]
		objects += BONE % [id, id, at.x, at.y, at.z, id + 100]
		links += '\tC: "OO",%d,%d\n\tC: "OO",%d,%d\n' % [id, joints[id - 1][0], id + 100, id]
	return "%sObjects: {\n%s}\nConnections: {\n%s}\n" % [HEAD, objects, links]
