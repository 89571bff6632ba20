extends "../support/gunner_suite.gd"
## A guard that is alarmed, and what interrupts each thing that it does.
# run with: godot_physics
# run with: jolt


func test_it_runs_to_the_nearest_cover_and_fires_from_its_muzzle():
	await open(Vector3(3, 0, -4))
	var hits := []
	player.hurt.connect(func(from): hits.append(from))
	put_player(OPEN)
	await until(2.5, func(): return speed() > 2.5, "it runs")
	await until(4.0, func(): return speed() < 0.05, "it stops")
	check(is_shielded_from(OPEN), "it is shielded")
	check(is_at(COVER), "it is at the nearest cover: %v" % guard.position)
	check(shots.size() in range(1, 7), "it has covered its own way, with half its rounds at most")
	shots.clear()
	await until(2.0, func(): return not shots.is_empty(), "it fires")
	var kicks := []
	await seconds(0.15, func(): kicks.append(miss(OPEN + Vector3.UP * 1.35)))
	above(kicks.max(), 1.0, "the recoil")
	await until(3.0, func(): return shots.size() >= 3, "it fires a burst")
	for shot in shots:
		below(shot.from.distance_to(shot.drawn.origin), 0.01, "a shot's start, from the muzzle")
		below(degrees(shot.to - shot.from, -shot.drawn.basis.z), 0.2, "its line, from the barrel")
	check(not hits.is_empty(), "the player is hit")


func test_it_reloads_an_empty_magazine_with_its_hand_off_the_rifle():
	await open_in_cover()
	await until(25.0, func(): return grip_gap() > 0.15, "its hand leaves the rifle")
	same(shots.size(), 12, "the shots before that")
	check(is_shielded_from(OPEN), "it is in cover")
	await until(2.0, func(): return grip_gap() < 0.005, "its hand is back")
	same(shots.size(), 12, "the shots meanwhile")
	await until(4.0, func(): return shots.size() > 12, "it fires again")


func test_it_ducks_and_it_advances_firing_by_its_own_choice():
	await open_in_cover()
	var seen := {}
	var watch := func():
		if is_crouching() and is_shielded_from(OPEN):
			seen.ducking = true
		if shots and shots[-1].speed > 1.0:
			seen.advancing = true
		return seen.size() == 2
	await until(60.0, watch, "it does both")


func test_an_advance_closes_in_and_ends_in_cover():
	await _advance()
	await until(8.0, is_at.bind(OPEN, 4.2), "it closes in")
	above(shots.filter(func(shot): return shot.speed > 1.0).size(), 3, "the shots on the move")
	await until(6.0, func(): return speed() < 0.05 and is_shielded_from(OPEN), "it takes cover")


func test_an_empty_magazine_ends_an_advance():
	await _advance()
	guard.agent.set_fact("ammo", 1)
	var before := shots.size()
	await until(6.0, func(): return grip_gap() > 0.15 and is_crouching(), "it reloads, crouching")
	check(is_shielded_from(OPEN) and shots.size() == before + 1, "in cover, after its last round")


func test_losing_sight_ends_an_advance():
	await _advance()
	await seconds(1.0)
	put_player(HIDDEN)
	var before := shots.size()
	await until(4.0, func(): return is_at(COVER) and speed() < 0.05, "it goes back")
	below(shots.size() - before, 2, "the shots after that")


func test_it_holds_until_the_player_comes_out():
	await open_in_cover()
	put_player(HIDDEN)
	await seconds(1.5)
	shots.clear()
	var hold := func():
		check(is_at(COVER) and is_aiming_at(OPEN) and shots.is_empty(), "it waits, aiming")
	await seconds(4.0, hold)
	put_player(Vector3(3, 0, 6))
	await until(1.0, func(): return not shots.is_empty(), "it fires")
	var wanted: Vector3 = Vector3(3, 1.35, 6) - shots[0].from
	below(degrees(shots[0].to - shots[0].from, wanted), 2.5, "the shot's miss")


func test_it_gives_up_waiting_searches_and_goes_back_to_its_round():
	await open_in_cover()
	put_player(Vector3(12.8, 0, 3))
	await until(14.0, func(): return speed() > 1.5, "it leaves cover")
	check(not is_aiming_at(OPEN), "it has stopped aiming")
	await until(8.0, is_at.bind(OPEN, 2.1), "it searches where the player was")
	await until(20.0, is_at.bind(guard.route.get_child(0).position), "it patrols")


func test_flanked_in_cover_or_on_the_way_it_finds_other_cover():
	await open(Vector3(3, 0, -4))
	put_player(OPEN)
	await until(2.5, func(): return speed() > 2.5, "it runs")
	for flank in [Vector3(-6, 0, -3.5), Vector3(11, 0, -3)]:
		put_player(flank)
		await frames(2)
		player.shoot()
		await until(2.0, func(): return speed() > 2.5, "it runs again")
		await until(5.0, func(): return speed() < 0.05 and is_shielded_from(flank), "it is covered")
		await seconds(0.5)


func test_hits_make_it_drop_a_burst_flee_cower_and_recover():
	await open_in_cover()
	shots.clear()
	await until(2.0, func(): return not shots.is_empty(), "it fires")
	for _hit in 3:
		guard.take_hit(OPEN)
	await until(2.0, func(): return speed() > 3.8, "it flees")
	check(guard.get_node("Label").text.begins_with("PANICKED"), "the label")
	await until(6.0, func(): return speed() < 0.05 and is_crouching(), "it cowers")
	above(guard.position.distance_to(OPEN), 14.0, "how far it got")
	same(shots.size(), 1, "its shots")
	await until(10.0, func(): return speed() > 1.0, "it comes back")


func test_panic_cuts_a_reload_short_and_the_magazine_stays_empty():
	await open_in_cover()
	guard.agent.set_fact("ammo", 0)
	await until(1.5, func(): return grip_gap() > 0.15, "it reloads")
	for _hit in 3:
		guard.take_hit(OPEN)
	await until(1.2, func(): return speed() > 3.0, "it flees")
	await until(3.0, func(): return grip_gap() < 0.005, "its hand is back")
	shots.clear()
	await until(16.0, func(): return grip_gap() > 0.15, "it reloads again")
	check(shots.is_empty(), "it has fired nothing")


func test_it_flinches_and_falls():
	await open_in_cover()
	var head := bones.at("mixamorig_Head")
	guard.take_hit(OPEN)
	await seconds(0.1)
	above(bones.at("mixamorig_Head").distance_to(head), 0.03, "its flinch")
	guard.fall()
	await seconds(3.0)
	below(bones.at("mixamorig_Head").y, 0.9, "its head")
	above(bones.at("mixamorig_Head").y, 0.0, "over the floor")


func _advance():
	await open_in_cover()
	guard.agent.set_fact("eager", true)
	await until(2.0, func(): return speed() > 1.2, "it advances")
