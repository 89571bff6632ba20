extends "../part.gd"

const ReacherCrowd := preload("../reacher_crowd.gd")
## Metres by which the hands' targets lie beyond those that the arms reach alone.
const LEANING := 0.3


func speed() -> Dictionary:
	var crowds: Array[Callable] = []
	for kind: int in ReacherCrowd.Kind.values():
		crowds.append(ReacherCrowd.new.bind(300, kind))
	crowds.append(ReacherCrowd.new.bind(300, ReacherCrowd.Kind.SKITTER, LEANING))
	var times := await compare(crowds, 7)
	return {
		"full_body_bare_us": times[0],
		"full_body_baseline_us": times[1] - times[0],
		"full_body_us": times[2] - times[0],
		"full_body_cost": (times[2] - times[0]) / (times[1] - times[0]),
		"full_body_leaning_us": times[4] - times[0],
		"reaction_at_rest_us": times[3] - times[0],
	}
