extends "../part.gd"

const StriderCrowd := preload("../strider_crowd.gd")


func speed() -> Dictionary:
	var crowds: Array[Callable] = []
	for kind: int in StriderCrowd.Kind.values():
		crowds.append(StriderCrowd.new.bind(300, kind))
	var times := await compare(crowds, 7)
	return {
		"stride_bare_us": times[0],
		"stride_baseline_us": times[1] - times[0],
		"stride_us": times[2] - times[0],
		"stride_cost": (times[2] - times[0]) / (times[1] - times[0]),
	}
