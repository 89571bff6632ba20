uniform vec4 albedo_color : source_color;
uniform sampler2D albedo_texture : source_color, SAMPLING;
uniform vec3 uv1_scale;
uniform vec3 uv1_offset;
uniform vec3 uv2_scale;
uniform vec3 uv2_offset;
uniform float metallic_specular;
#ifdef USE_ORM
uniform sampler2D orm_texture : hint_roughness_g, SAMPLING;
#else
uniform float metallic;
uniform sampler2D metallic_texture : hint_default_white, SAMPLING;
uniform float roughness;
uniform sampler2D roughness_texture : hint_default_white, SAMPLING;
#endif
#ifdef USE_EMISSION_ENABLED
uniform vec4 emission : source_color;
uniform float emission_energy_multiplier;
uniform sampler2D emission_texture : source_color, hint_default_black, SAMPLING;
#endif
#ifdef USE_NORMAL_ENABLED
uniform float normal_scale;
uniform sampler2D normal_texture : hint_roughness_normal, SAMPLING;
#endif
#ifdef USE_RIM_ENABLED
uniform float rim;
uniform float rim_tint;
uniform sampler2D rim_texture : hint_default_white, SAMPLING;
#endif
#ifdef USE_CLEARCOAT_ENABLED
uniform float clearcoat;
uniform float clearcoat_roughness;
uniform sampler2D clearcoat_texture : hint_default_white, SAMPLING;
#endif
#ifdef USE_AO_ENABLED
uniform float ao_light_affect;
uniform sampler2D ao_texture : hint_default_white, SAMPLING;
#endif
#ifdef USE_BACKLIGHT_ENABLED
uniform vec4 backlight : source_color;
uniform sampler2D backlight_texture : hint_default_black, SAMPLING;
#endif
uniform float alpha_scissor_threshold;
uniform float alpha_hash_scale;
uniform float grow_amount;

void vertex() {
	UV = UV * uv1_scale.xy + uv1_offset.xy;
	UV2 = UV2 * uv2_scale.xy + uv2_offset.xy;
#ifdef USE_VERTEX_COLOR_IS_SRGB
	if (!OUTPUT_IS_SRGB) {
		COLOR.rgb = skitter_linear(COLOR.rgb);
	}
#endif
#ifdef USE_GROW
	VERTEX += NORMAL * grow_amount;
#endif
}

void fragment() {
	vec4 albedo = albedo_color * texture(albedo_texture, UV);
#ifdef USE_VERTEX_COLOR_USE_AS_ALBEDO
	albedo *= COLOR;
#endif
	ALBEDO = albedo.rgb;
	SPECULAR = metallic_specular;
#ifdef USE_ORM
	vec4 orm = texture(orm_texture, UV);
	ROUGHNESS = orm.g;
	METALLIC = orm.b;
#else
	METALLIC = metallic * dot(texture(metallic_texture, UV), METALLIC_CHANNEL);
	ROUGHNESS = roughness * dot(texture(roughness_texture, UV), ROUGHNESS_CHANNEL);
#endif
#ifdef USE_EMISSION_ENABLED
	EMISSION = (emission.rgb EMISSION_OPERATOR texture(emission_texture, EMISSION_UV).rgb) * emission_energy_multiplier;
#endif
#ifdef USE_NORMAL_ENABLED
	NORMAL_MAP = texture(normal_texture, UV).rgb;
	NORMAL_MAP_DEPTH = normal_scale;
#endif
#ifdef USE_RIM_ENABLED
	vec2 rim_texel = texture(rim_texture, UV).xy;
	RIM = rim * rim_texel.x;
	RIM_TINT = rim_tint * rim_texel.y;
#endif
#ifdef USE_CLEARCOAT_ENABLED
	vec2 coat_texel = texture(clearcoat_texture, UV).xy;
	CLEARCOAT = clearcoat * coat_texel.x;
	CLEARCOAT_ROUGHNESS = clearcoat_roughness * coat_texel.y;
#endif
#ifdef USE_AO_ENABLED
#ifdef USE_ORM
	AO = orm.r;
#else
	AO = dot(texture(ao_texture, OCCLUSION_UV), OCCLUSION_CHANNEL);
#endif
	AO_LIGHT_AFFECT = ao_light_affect;
#endif
#ifdef USE_BACKLIGHT_ENABLED
	BACKLIGHT = backlight.rgb + texture(backlight_texture, UV).rgb;
#endif
#if TRANSPARENCY != 0
	ALPHA *= albedo.a;
#endif
#if TRANSPARENCY == 2
	ALPHA_SCISSOR_THRESHOLD = alpha_scissor_threshold;
#endif
#if TRANSPARENCY == 3
	ALPHA_HASH_SCALE = alpha_hash_scale;
#endif
}
