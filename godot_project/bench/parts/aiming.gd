extends "../part.gd"

const SoldierCrowd := preload("../soldier_crowd.gd")


func speed() -> Dictionary:
	var crowds: Array[Callable] = []
	for kind: int in SoldierCrowd.Kind.values():
		crowds.append(SoldierCrowd.new.bind(500, kind))
	var times := await compare(crowds, 5)
	return {
		"aim_bare_us": times[0],
		"aim_baseline_us": times[1] - times[0],
		"aim_us": times[2] - times[0],
		"aim_speedup": (times[1] - times[0]) / (times[2] - times[0]),
	}


func counted_crowds() -> Dictionary[String, Callable]:
	return {
		"aim_bare": SoldierCrowd.new.bind(50, SoldierCrowd.Kind.BARE),
		"aim_baseline": SoldierCrowd.new.bind(50, SoldierCrowd.Kind.ENGINE),
		"aim": SoldierCrowd.new.bind(50, SoldierCrowd.Kind.SKITTER),
	}
