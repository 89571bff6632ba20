extends "../support/animal_suite.gd"
## Every model is sound and natural at every gait. See ../paddock/README.md.


func test_our_own_models():
	await _judge(own_keys(), 1.0, false)


func test_third_party_models_without_their_clips():
	await _judge(third_party_keys(), 1.0, false)


func test_third_party_models_with_their_clips_and_the_style_blended_out():
	await _judge(third_party_keys(), 1.0, true)


func test_third_party_models_are_sound_in_their_artists_style():
	var paddock: Paddock = add(Paddock.new())
	paddock.keeps_clips = true
	var keys := third_party_keys()
	for model in keys:
		same((await paddock.judge(model, keys[model])).unsound, [], "what %s misses" % model)


func test_third_party_models_at_half_and_at_three_times_life_size():
	for size in [0.5, 3.0]:
		await _judge(third_party_keys(), size, false)


func _judge(keys: Dictionary, size: float, keeps_clips: bool):
	var paddock: Paddock = add(Paddock.new())
	paddock.size = size
	paddock.keeps_clips = keeps_clips
	paddock.clip_style = 0.0
	for model in keys:
		var result := await paddock.judge(model, keys[model])
		same(result.unsound + result.unnatural, [], "what %s misses at size %s" % [model, size])
