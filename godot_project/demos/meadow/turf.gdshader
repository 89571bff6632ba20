// Mottled grass with a ring of bare earth. The speckles show whether feet slide.
shader_type spatial;

uniform vec3 grass : source_color = vec3(0.3, 0.45, 0.19);
uniform vec3 earth : source_color = vec3(0.5, 0.4, 0.27);
uniform float track_radius = 28.5;
uniform float track_half_width = 2.6;
uniform sampler2D mottle : repeat_enable, filter_linear_mipmap_anisotropic;

varying vec2 place;

void vertex() {
	place = VERTEX.xz;
}

void fragment() {
	float patches = texture(mottle, place * 0.03).r;
	float speckles = texture(mottle, place * 0.7).r;
	float aside = abs(length(place) - track_radius) + 1.6 * (patches + 0.4 * speckles - 0.7);
	vec3 colour = mix(earth, grass, smoothstep(track_half_width - 0.3, track_half_width + 0.3, aside));
	ALBEDO = colour * (0.55 + 0.45 * patches + 0.45 * speckles);
	ROUGHNESS = 1.0;
}
