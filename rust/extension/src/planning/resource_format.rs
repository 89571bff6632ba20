//! Makes `.htn.json` files resources, so that they can be preloaded, dragged and exported.

use super::domain::{HTNDomain, refuse};
use super::files::{EXTENSION, is_domain_file, read};
use godot::classes::{Engine, IResourceFormatLoader, IResourceFormatSaver, Resource};
use godot::global::Error;
use godot::prelude::*;
use skitter_htn::json;

#[derive(GodotClass)]
#[class(init, tool, internal, base = ResourceFormatLoader)]
pub struct SkitterDomainLoader;

#[godot_api]
impl IResourceFormatLoader for SkitterDomainLoader {
    fn get_recognized_extensions(&self) -> PackedStringArray {
        [EXTENSION.into()].into()
    }

    fn recognize_path(&self, path: GString, _type: StringName) -> bool {
        is_domain_file(&path)
    }

    fn handles_type(&self, class: StringName) -> bool {
        class == "HTNDomain"
    }

    fn get_resource_type(&self, path: GString) -> GString {
        if is_domain_file(&path) { "HTNDomain".into() } else { GString::new() }
    }

    /// A file with a mistake loads as an empty domain, whose problem is that mistake. Failing here
    /// would keep every scene that uses it from opening.
    fn load(&self, path: GString, original: GString, _threads: bool, _cache: i32) -> Variant {
        let Ok(bytes) = read(&path) else { return Error::ERR_FILE_CANT_OPEN.to_variant() };
        let mut domain = HTNDomain::new_gd();
        if let Ok(definition) = json::read(&bytes) {
            domain.bind_mut().define(&definition);
        }
        claim_tasks(&domain, &original);
        domain.to_variant()
    }
}

/// Marks a domain's tasks as part of its file. That is how the editor knows what to save when one
/// of them has been edited.
fn claim_tasks(domain: &Gd<HTNDomain>, path: &GString) {
    if Engine::singleton().is_editor_hint() {
        let tasks = domain.bind().task_resources();
        for mut task in tasks.into_iter().filter(|task| task.is_built_in()) {
            let id = task.instance_id().to_i64() as u64;
            task.set_path(&format!("{path}::HTNTask_{id:x}"));
        }
    }
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = ResourceFormatSaver)]
pub struct SkitterDomainSaver;

fn as_domain(resource: Option<Gd<Resource>>) -> Option<Gd<HTNDomain>> {
    resource?.try_cast().ok()
}

#[godot_api]
impl IResourceFormatSaver for SkitterDomainSaver {
    fn recognize(&self, resource: Option<Gd<Resource>>) -> bool {
        as_domain(resource).is_some()
    }

    fn get_recognized_extensions(&self, resource: Option<Gd<Resource>>) -> PackedStringArray {
        as_domain(resource).map(|_| GString::from(EXTENSION)).into_iter().collect()
    }

    fn recognize_path(&self, resource: Option<Gd<Resource>>, path: GString) -> bool {
        self.recognize(resource) && is_domain_file(&path)
    }

    fn save(&mut self, resource: Option<Gd<Resource>>, path: GString, _flags: u32) -> Error {
        let Some(domain) = as_domain(resource) else { return Error::ERR_INVALID_PARAMETER };
        // It was loaded empty, and saving that would lose all that the file holds.
        let old = read(&path).ok().filter(|it| domain.get_path() == path && !it.is_empty());
        if let Some(Err(error)) = old.map(|bytes| json::read(&bytes)) {
            let problem = format!("it is not saved over, until this is put right: {error}");
            return refuse(&path, &problem, Error::ERR_FILE_CORRUPT);
        }
        if domain.get_path() == path {
            claim_tasks(&domain, &path);
        }
        domain.bind().save_json(path)
    }
}
