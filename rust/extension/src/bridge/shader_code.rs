//! Reads the code of a user's shader, and adds to it.

use godot::classes::{ResourceLoader, Shader, ShaderInclude};
use godot::prelude::*;
use std::ops::Range;

/// The deepest that includes are followed, which is the engine's own limit.
const MAX_INCLUDE_DEPTH: usize = 25;

/// A shader's code without comments, and with its includes written out, since `vertex` may be in one.
pub fn flattened(shader: &Gd<Shader>) -> String {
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
        let path = if file.is_relative_path() { folder.path_join(&file) } else { file };
        let path = path.simplify_path();
        if ResourceLoader::singleton().exists(&path)
            && let Ok(include) = try_load::<ShaderInclude>(&path)
            && open.len() < MAX_INCLUDE_DEPTH
            && !open.contains(&path)
        {
            open.push(path);
            flat += &expand(&include.get_code(), open);
            open.pop();
        }
    }
    flat
}

/// Replaces each comment with white space. Strings are kept as they are.
fn without_comments(mut code: &str) -> String {
    let mut bare = String::new();
    while let Some(at) = code.find(['/', '"']) {
        bare += &code[..at];
        let rest = &code[at..];
        let end_of = |end: &str, from: usize| {
            rest[from..].find(end).map_or(rest.len(), |at| at + from + end.len())
        };
        let (length, replacement) = match rest.as_bytes() {
            [b'/', b'/', ..] => (end_of("\n", 2), "\n"),
            [b'/', b'*', ..] => (end_of("*/", 2), " "),
            [b'"', ..] => (end_of("\"", 1), &rest[..end_of("\"", 1)]),
            _ => (1, "/"),
        };
        bare += replacement;
        code = &rest[length..];
    }
    bare + code
}

/// The end of its `shader_type` statement, if it is a spatial shader.
pub fn header_end(code: &str) -> Option<usize> {
    let start = code.find("shader_type")?;
    let end = start + code[start..].find(';')? + 1;
    code[..end].contains("spatial").then_some(end)
}

/// Gives it an empty `void name()`, unless it has one.
pub fn ensure_function(code: &mut String, name: &str) {
    if bodies(code, name).is_empty() {
        *code += &format!("\nvoid {name}() {{\n}}\n");
    }
}

/// Inserts each text at its offset in the code as it is now.
pub fn insert_all(code: &mut String, mut additions: Vec<(usize, &str)>) {
    additions.sort_by_key(|&(at, _)| std::cmp::Reverse(at));
    for (at, text) in additions {
        code.insert_str(at, text);
    }
}

/// Where each `void name() { … }` has its body, between the braces.
pub fn bodies(code: &str, name: &str) -> Vec<Range<usize>> {
    code.match_indices("void").filter_map(|(start, _)| body_at(code, start, name)).collect()
}

/// The body of the function at `start`, if that is `void name()`.
fn body_at(code: &str, start: usize, name: &str) -> Option<Range<usize>> {
    let open = start + code[start..].find('{')?;
    let signature: String = code[start..open].split_whitespace().collect();
    if signature != format!("void{name}()") {
        return None;
    }
    let mut depth = 0;
    for (offset, letter) in code[open..].char_indices() {
        match letter {
            '{' => depth += 1,
            '}' => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return Some(open + 1..open + offset);
        }
    }
    None
}
