//! Adds skinning and a tint to the code of a spatial shader.

use godot::classes::{ResourceLoader, Shader, ShaderInclude};
use godot::prelude::*;

/// The uniforms that the skinning reads.
pub const POSES: &str = "skitter_poses";
pub const EARLIER: &str = "skitter_earlier";
pub const HAS_EARLIER: &str = "skitter_has_earlier";
pub(super) const STRIDE: &str = "skitter_stride";

const LIBRARY: &str = include_str!("skinning.gdshaderinc");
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
/// The deepest that includes are followed, which is the engine's own limit.
const DEEPEST: usize = 25;

/// A shader's code without comments, and with its includes written out, since `vertex` may be in one.
pub(super) fn flattened(shader: &Gd<Shader>) -> String {
    expand(&shader.get_code(), &mut vec![shader.get_path()])
}

/// `open` holds the paths of the files that are being written out, this one last.
fn expand(code: &GString, open: &mut Vec<GString>) -> String {
    let folder = open.last().map(GString::get_base_dir).unwrap_or_default();
    let mut flat = String::new();
    for line in without_comments(&code.to_string()).lines() {
        let Some(file) = line.trim().strip_prefix("#include") else {
            flat.extend([line, "\n"]);
            continue;
        };
        let file = GString::from(file.trim().trim_matches('"'));
        let path =
            if file.is_relative_path() { folder.path_join(&file) } else { file }.simplify_path();
        let is_there = ResourceLoader::singleton().exists(&path);
        let include = is_there.then(|| try_load::<ShaderInclude>(&path).ok()).flatten();
        if let Some(include) = include.filter(|_| open.len() < DEEPEST && !open.contains(&path)) {
            open.push(path);
            flat += &expand(&include.get_code(), open);
            open.pop();
        }
    }
    flat
}

fn without_comments(mut code: &str) -> String {
    let mut bare = String::new();
    while let Some(at) = code.find(['/', '"']) {
        bare += &code[..at];
        let rest = &code[at..];
        let end_of = |end: &str, from: usize| {
            rest[from..].find(end).map_or(rest.len(), |at| at + from + end.len())
        };
        let (length, stand_in) = match rest.as_bytes() {
            [b'/', b'/', ..] => (end_of("\n", 2), "\n"),
            [b'/', b'*', ..] => (end_of("*/", 2), " "),
            [b'"', ..] => (end_of("\"", 1), &rest[..end_of("\"", 1)]),
            _ => (1, "/"),
        };
        bare += stand_in;
        code = &rest[length..];
    }
    bare + code
}

/// Skins at the start of `vertex`, as the engine would have before it, and tints at the end of
/// `fragment`. `code` has no comments.
pub(super) fn with_skinning(code: &str) -> Result<String, &'static str> {
    let header = code.find("shader_type").and_then(|at| Some(at + code[at..].find(';')? + 1));
    let header = header
        .filter(|&end| code[..end].contains("spatial"))
        .ok_or("its shader is not a spatial one. Give it one that is.")?;
    let mut code = code.to_owned();
    for name in ["vertex", "fragment"] {
        if bodies(&code, name).is_empty() {
            code += &format!("\nvoid {name}() {{\n}}\n");
        }
    }
    let skin = if code.contains("world_vertex_coords") { SKIN_IN_WORLD } else { SKIN };
    let skin = [skin, FINISH].concat();
    let mut additions = vec![(header, LIBRARY)];
    // There can be several of each, in the branches of an `#if`.
    additions.extend(bodies(&code, "vertex").into_iter().map(|body| (body.0, skin.as_str())));
    additions.extend(bodies(&code, "fragment").into_iter().map(|body| (body.1, TINT)));
    additions.sort_by_key(|addition| std::cmp::Reverse(addition.0));
    additions.into_iter().for_each(|(at, text)| code.insert_str(at, text));
    Ok(code)
}

/// Where each `void name() { … }` has its body, between the braces.
fn bodies(code: &str, name: &str) -> Vec<(usize, usize)> {
    let body = |(at, _): (usize, &str)| {
        let open = at + code[at..].find('{')?;
        let signature: String = code[at..open].split_whitespace().collect();
        (signature == format!("void{name}()")).then_some(())?;
        let mut depth = 0;
        let length = code[open..].find(|letter| {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            depth == 0
        })?;
        Some((open + 1, open + length))
    };
    code.match_indices("void").filter_map(body).collect()
}
