
// For each instance: its colour, then a quaternion and an offset for each part after the body.
uniform highp sampler2D skitter_poses : filter_nearest, repeat_disable;
uniform int skitter_stride = 1;
varying flat vec3 skitter_tint;

vec4 skitter_texel(int creature, int index) {
	int per_row = max(textureSize(skitter_poses, 0).x / skitter_stride, 1);
	int row = creature / per_row;
	return texelFetch(skitter_poses, ivec2((creature - row * per_row) * skitter_stride + index, row), 0);
}

vec3 skitter_linear(vec3 srgb) {
	return mix(pow((srgb + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, lessThan(srgb, vec3(0.04045)));
}

// How far a quaternion moves a vector.
vec3 skitter_turn(vec4 rotation, vec3 v) {
	return 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v);
}

// Each of the bindings is a part, plus half its weight.
void skitter_skin(int creature, vec4 bindings, inout vec3 point, inout mat3 axes) {
	vec3 rest = point;
	mat3 rest_axes = axes;
	for (int i = 0; i < 4; i++) {
		int part = int(bindings.x);
		float weight = 2.0 * fract(bindings.x);
		bindings = bindings.yzwx;
		if (part > 0) {
			vec4 rotation = skitter_texel(creature, 2 * part - 1);
			point += weight * (skitter_turn(rotation, rest) + skitter_texel(creature, 2 * part).xyz);
			axes[0] += weight * skitter_turn(rotation, rest_axes[0]);
			axes[1] += weight * skitter_turn(rotation, rest_axes[1]);
			axes[2] += weight * skitter_turn(rotation, rest_axes[2]);
		}
	}
}

