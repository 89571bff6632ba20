// Tiles laid out in the mesh's own space, so that it needs no UVs. They show whether feet slide.
shader_type spatial;

uniform vec3 colour : source_color = vec3(0.6);
uniform vec3 tile_size = vec3(1.0);
uniform float seam_darkness : hint_range(0.0, 1.0) = 0.4;
uniform float variation : hint_range(0.0, 1.0) = 0.12;

varying vec3 cell;
varying vec3 facing;

void vertex() {
	// The offset keeps faces at whole metres from lying exactly on a seam.
	cell = (VERTEX - NORMAL * 0.03) / tile_size;
	facing = abs(NORMAL);
}

void fragment() {
	vec3 in_face = step(facing, vec3(0.7));
	vec3 to_seam = (0.5 - abs(fract(cell) - 0.5)) * tile_size;
	vec3 pixel = fwidth(cell) * tile_size + 0.0001;
	vec3 seams = in_face * (1.0 - smoothstep(0.008 - pixel, 0.008 + pixel, to_seam)) * min(0.02 / pixel, 1.0);
	float shade = fract(sin(dot(floor(cell) * in_face, vec3(12.3, 45.7, 78.1))) * 437.5);
	ALBEDO = colour * (1.0 - variation * shade) * (1.0 - seam_darkness * max(seams.x, max(seams.y, seams.z)));
	ROUGHNESS = 0.8;
}
