//! Adds skinning and a tint to the code of a spatial shader.

use crate::bridge::shader_code::{bodies, ensure_function, header_end, insert_all};

/// The uniform that holds the texture of poses.
pub const POSES: &str = "skitter_poses";
/// The uniform that holds the poses of the frame before.
pub const EARLIER: &str = "skitter_earlier";
/// The uniform that says whether there are any.
pub const HAS_EARLIER: &str = "skitter_has_earlier";
/// The uniform that holds the number of texels for each instance.
pub(super) const STRIDE: &str = "skitter_stride";

const LIBRARY: &str = include_str!("skinning.gdshaderinc");
/// Opens a block that skins the vertex. [`FINISH`] closes it.
const SKIN: &str = "
	{
		mat3 skitter_axes = mat3(TANGENT, BINORMAL, NORMAL);
		skitter_skin(INSTANCE_ID, MODEL_MATRIX[3].xyz, CUSTOM0, VERTEX, skitter_axes);
";
/// With `world_vertex_coords`, the vertex is taken back to its own space and out again.
const SKIN_IN_WORLD: &str = "
	{
		mat3 skitter_basis = mat3(MODEL_MATRIX);
		mat3 skitter_back = inverse(skitter_basis);
		mat3 skitter_axes = skitter_back * mat3(TANGENT, BINORMAL, NORMAL);
		VERTEX = skitter_back * (VERTEX - MODEL_MATRIX[3].xyz);
		skitter_skin(INSTANCE_ID, MODEL_MATRIX[3].xyz, CUSTOM0, VERTEX, skitter_axes);
		VERTEX = skitter_basis * VERTEX + MODEL_MATRIX[3].xyz;
		skitter_axes = skitter_basis * skitter_axes;
";
const FINISH: &str = "
		TANGENT = normalize(skitter_axes[0]);
		BINORMAL = normalize(skitter_axes[1]);
		NORMAL = normalize(skitter_axes[2]);
		vec3 skitter_srgb = skitter_texel(INSTANCE_ID, 0, false).rgb;
		skitter_tint = OUTPUT_IS_SRGB ? skitter_srgb : skitter_linear(skitter_srgb);
	}
";
const TINT: &str = "\tALBEDO *= skitter_tint;\n";

/// Skins at the start of `vertex`, as the engine would have before it, and tints at the end of
/// `fragment`. `code` has no comments.
pub(super) fn with_skinning(code: &str) -> Result<String, &'static str> {
    let header = header_end(code).ok_or("its shader is not a spatial one. Give it one that is.")?;
    let mut code = code.to_owned();
    ensure_function(&mut code, "vertex");
    ensure_function(&mut code, "fragment");
    let skin = if code.contains("world_vertex_coords") { SKIN_IN_WORLD } else { SKIN };
    let skin = [skin, FINISH].concat();
    let mut additions = vec![(header, LIBRARY)];
    // There can be several of each, in the branches of an `#if`.
    additions.extend(bodies(&code, "vertex").into_iter().map(|body| (body.start, skin.as_str())));
    additions.extend(bodies(&code, "fragment").into_iter().map(|body| (body.end, TINT)));
    insert_all(&mut code, additions);
    Ok(code)
}
