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
		"full_body_leaning_us": times[6] - times[0],
		"reaction_at_rest_us": times[3] - times[0],
		"idle_bodies_us": times[5] - times[4],
	}


func counted_crowds() -> Dictionary[String, Callable]:
	return {
		"full_body_bare": ReacherCrowd.new.bind(50, ReacherCrowd.Kind.BARE),
		"full_body_baseline": ReacherCrowd.new.bind(50, ReacherCrowd.Kind.ENGINE),
		"full_body": ReacherCrowd.new.bind(50, ReacherCrowd.Kind.SKITTER),
		"idle_ragdoll": ReacherCrowd.new.bind(50, ReacherCrowd.Kind.RAGDOLL),
		"idle_ragdoll_with_bodies": ReacherCrowd.new.bind(50, ReacherCrowd.Kind.BODIES),
	}
