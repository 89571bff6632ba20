
// For each instance: its colour, then a quaternion and an offset for each part after the body.
uniform highp sampler2D skitter_poses : filter_nearest, repeat_disable;
uniform int skitter_stride = 1;
// The same for the frame before, if the renderer wants motion vectors.
uniform highp sampler2D skitter_earlier : filter_nearest, repeat_disable;
uniform bool skitter_has_earlier = false;
varying flat vec3 skitter_tint;

vec4 skitter_texel(int creature, int index, bool is_earlier) {
	int per_row = max(textureSize(skitter_poses, 0).x / skitter_stride, 1);
	int row = creature / per_row;
	ivec2 at = ivec2((creature - row * per_row) * skitter_stride + index, row);
	return is_earlier ? texelFetch(skitter_earlier, at, 0) : texelFetch(skitter_poses, at, 0);
}

// For motion vectors the renderer runs `vertex` again with the last frame's transform, and does not
// say so. So each frame's poses are stamped with the place that they belong to.
bool skitter_is_earlier(int creature, vec3 origin) {
	if (!skitter_has_earlier) {
		return false;
	}
	float stamp = dot(origin, vec3(1.0, 0.754, 0.57));
	float earlier = abs(skitter_texel(creature, 2, true).w - stamp);
	return earlier + 1e-6 * length(origin) < abs(skitter_texel(creature, 2, false).w - stamp);
}

vec3 skitter_linear(vec3 srgb) {
	return mix(pow((srgb + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, lessThan(srgb, vec3(0.04045)));
}

// How far a quaternion moves a vector.
vec3 skitter_turn(vec4 rotation, vec3 v) {
	return 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v);
}

// Each of the bindings is a part, plus half its weight.
void skitter_skin(int creature, vec3 origin, vec4 bindings, inout vec3 point, inout mat3 axes) {
	bool is_earlier = skitter_is_earlier(creature, origin);
	vec3 rest = point;
	mat3 rest_axes = axes;
	for (int i = 0; i < 4; i++) {
		int part = int(bindings.x);
		float weight = 2.0 * fract(bindings.x);
		bindings = bindings.yzwx;
		if (part > 0) {
			vec4 rotation = skitter_texel(creature, 2 * part - 1, is_earlier);
			point += weight * (skitter_turn(rotation, rest) + skitter_texel(creature, 2 * part, is_earlier).xyz);
			axes[0] += weight * skitter_turn(rotation, rest_axes[0]);
			axes[1] += weight * skitter_turn(rotation, rest_axes[1]);
			axes[2] += weight * skitter_turn(rotation, rest_axes[2]);
		}
	}
}

