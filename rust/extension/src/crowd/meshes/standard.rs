//! Writes a `StandardMaterial3D` or an `ORMMaterial3D` as shader code, which the engine offers
//! only in the editor. The uniforms are named after the material's properties.

use godot::classes::{BaseMaterial3D, ShaderMaterial};
use godot::prelude::*;

const TEMPLATE: &str = include_str!("standard.gdshaderinc");

/// Properties that switch on a part of the template.
const FEATURES: [&str; 9] = [
    "emission_enabled",
    "normal_enabled",
    "rim_enabled",
    "clearcoat_enabled",
    "ao_enabled",
    "backlight_enabled",
    "grow",
    "vertex_color_use_as_albedo",
    "vertex_color_is_srgb",
];

/// Properties that the template has no part for.
const UNTRANSLATED: [&str; 17] = [
    "uv1_triplanar",
    "uv2_triplanar",
    "heightmap_enabled",
    "detail_enabled",
    "refraction_enabled",
    "anisotropy_enabled",
    "bent_normal_enabled",
    "subsurf_scatter_enabled",
    "proximity_fade_enabled",
    "distance_fade_mode",
    "billboard_mode",
    "fixed_size",
    "stencil_mode",
    "alpha_antialiasing_mode",
    "albedo_texture_msdf",
    "use_z_clip_scale",
    "use_fov_override",
];

/// An enum or boolean property that chooses a render mode.
struct RenderModeProperty {
    name: &'static str,
    /// The mode for each of its values, or "" for none.
    modes: &'static [&'static str],
}

const RENDER_MODES: [RenderModeProperty; 14] = [
    RenderModeProperty {
        name: "blend_mode",
        modes: &["blend_mix", "blend_add", "blend_sub", "blend_mul", "blend_premul_alpha"],
    },
    RenderModeProperty {
        name: "depth_draw_mode",
        modes: &["depth_draw_opaque", "depth_draw_always", "depth_draw_never"],
    },
    RenderModeProperty { name: "cull_mode", modes: &["cull_back", "cull_front", "cull_disabled"] },
    RenderModeProperty {
        name: "diffuse_mode",
        modes: &["diffuse_burley", "diffuse_lambert", "diffuse_lambert_wrap", "diffuse_toon"],
    },
    RenderModeProperty {
        name: "specular_mode",
        modes: &["specular_schlick_ggx", "specular_toon", "specular_disabled"],
    },
    RenderModeProperty { name: "shading_mode", modes: &["unshaded", "", "vertex_lighting"] },
    RenderModeProperty { name: "transparency", modes: &["", "", "", "", "depth_prepass_alpha"] },
    RenderModeProperty { name: "no_depth_test", modes: &["", "depth_test_disabled"] },
    RenderModeProperty { name: "depth_test", modes: &["", "depth_test_inverted"] },
    RenderModeProperty { name: "disable_receive_shadows", modes: &["", "shadows_disabled"] },
    RenderModeProperty { name: "disable_ambient_light", modes: &["", "ambient_light_disabled"] },
    RenderModeProperty { name: "disable_fog", modes: &["", "fog_disabled"] },
    RenderModeProperty {
        name: "disable_specular_occlusion",
        modes: &["", "specular_occlusion_disabled"],
    },
    RenderModeProperty { name: "shadow_to_opacity", modes: &["", "shadow_to_opacity"] },
];

/// The sampler hint for each value of `texture_filter`.
const FILTERS: [&str; 6] = [
    "filter_nearest",
    "filter_linear",
    "filter_nearest_mipmap",
    "filter_linear_mipmap",
    "filter_nearest_mipmap_anisotropic",
    "filter_linear_mipmap_anisotropic",
];

/// The mask for each value of a `*_texture_channel`: red, green, blue, alpha and grey.
const CHANNELS: [&str; 5] = [
    "vec4(1.0, 0.0, 0.0, 0.0)",
    "vec4(0.0, 1.0, 0.0, 0.0)",
    "vec4(0.0, 0.0, 1.0, 0.0)",
    "vec4(0.0, 0.0, 0.0, 1.0)",
    "vec4(0.333333, 0.333333, 0.333333, 0.0)",
];

/// The first feature in use that [`code`] leaves out.
pub(super) fn untranslated(material: &Gd<BaseMaterial3D>) -> Option<&'static str> {
    UNTRANSLATED.into_iter().find(|&property| material.get(property).booleanize())
}

/// The template, with the render modes and the definitions that make it draw as `material` does.
pub(super) fn code(material: &Gd<BaseMaterial3D>) -> String {
    let choose = |property: &str, choices: &[&'static str]| {
        let value = material.get(property).try_to_relaxed::<i64>().unwrap_or(0);
        choices.get(value as usize).copied().unwrap_or(choices[0])
    };
    let modes = RENDER_MODES.map(|property| choose(property.name, property.modes));
    let modes: Vec<_> = modes.into_iter().filter(|mode| !mode.is_empty()).collect();
    let mut code = format!("shader_type spatial;\nrender_mode {};\n", modes.join(", "));
    let features = FEATURES.into_iter().filter(|&property| material.get(property).booleanize());
    for feature in features.chain(material.is_class("ORMMaterial3D").then_some("orm")) {
        code += &format!("#define USE_{}\n", feature.to_uppercase());
    }
    let repeat = choose("texture_repeat", &["repeat_disable", "repeat_enable"]);
    let sampling = format!("{}, {repeat}", choose("texture_filter", &FILTERS));
    for (name, value) in [
        ("SAMPLING", sampling.as_str()),
        ("TRANSPARENCY", choose("transparency", &["0", "1", "2", "3", "4"])),
        ("METALLIC_CHANNEL", choose("metallic_texture_channel", &CHANNELS)),
        ("ROUGHNESS_CHANNEL", choose("roughness_texture_channel", &CHANNELS)),
        ("OCCLUSION_CHANNEL", choose("ao_texture_channel", &CHANNELS)),
        ("OCCLUSION_UV", choose("ao_on_uv2", &["UV", "UV2"])),
        ("EMISSION_UV", choose("emission_on_uv2", &["UV", "UV2"])),
        ("EMISSION_OPERATOR", choose("emission_operator", &["+", "*"])),
    ] {
        code += &format!("#define {name} {value}\n");
    }
    code + TEMPLATE
}

/// Sets each of the template's uniforms from the property of the same name.
pub(super) fn copy_parameters(from: &Gd<BaseMaterial3D>, to: &mut Gd<ShaderMaterial>) {
    let declarations = TEMPLATE.lines().filter_map(|line| line.strip_prefix("uniform "));
    for name in declarations.filter_map(|declaration| declaration.split([' ', ';']).nth(1)) {
        to.set_shader_parameter(name, &from.get(name));
    }
}
