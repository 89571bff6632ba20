extends RefCounted
## What the adapters of a SurfaceCrawler3D share. Their `spawn` sets these three.

var _crawler: SurfaceCrawler3D
var _skeleton: Skeleton3D
var _body: Node3D


func drive(forward: float, turn: float) -> void:
	_crawler.drive(Vector3.FORWARD * forward, turn)


func body() -> Node3D:
	return _body


func skeleton() -> Skeleton3D:
	return _skeleton
