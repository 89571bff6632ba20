//! The one object that the engine calls on behalf of all agents and domains.

use super::resource_format::{SkitterDomainLoader, SkitterDomainSaver};
use super::{remote, roster};
use godot::classes::{Engine, EngineDebugger, ResourceLoader, ResourceSaver};
use godot::prelude::*;

/// Keeps the file format and the debugger's capture registered for as long as it lives.
#[derive(GodotClass)]
#[class(no_init, tool, internal)]
struct SkitterAgentRegistration {
    loader: Gd<SkitterDomainLoader>,
    saver: Gd<SkitterDomainSaver>,
}

impl SkitterAgentRegistration {
    fn new(service: &Gd<Object>) -> Option<Self> {
        let mut loaders = find_singleton::<ResourceLoader>()?;
        let mut savers = find_singleton::<ResourceSaver>()?;
        let loader = SkitterDomainLoader::new_gd();
        let saver = SkitterDomainSaver::new_gd();
        // In front, or the engine's own would take the files for plain JSON.
        loaders.add_resource_format_loader_ex(&loader).at_front(true).done();
        savers.add_resource_format_saver(&saver);
        if let Some(mut debugger) = find_singleton::<EngineDebugger>().filter(|it| it.is_active()) {
            debugger.register_message_capture(remote::PREFIX, &service.callable("answer"));
        }
        Some(Self { loader, saver })
    }
}

impl Drop for SkitterAgentRegistration {
    fn drop(&mut self) {
        ResourceLoader::singleton().remove_resource_format_loader(&self.loader);
        ResourceSaver::singleton().remove_resource_format_saver(&self.saver);
        if EngineDebugger::singleton().has_capture(remote::PREFIX) {
            EngineDebugger::singleton().unregister_message_capture(remote::PREFIX);
        }
    }
}

/// An engine singleton. gdext's own getters panic until all of the extension's have been made.
fn find_singleton<T: Inherits<Object>>() -> Option<Gd<T>> {
    Engine::singleton().get_singleton(&T::class_id().to_string_name())?.try_cast().ok()
}

// The roster finds this singleton and its `tick` by name.
#[derive(GodotClass)]
#[class(singleton, internal)]
struct SkitterPlanning {
    registration: Option<SkitterAgentRegistration>,
    base: Base<Object>,
}

#[godot_api]
impl IObject for SkitterPlanning {
    fn init(base: Base<Object>) -> Self {
        let mut this = base.to_init_gd();
        this.call_deferred("hand_over", &[]);
        Self { registration: SkitterAgentRegistration::new(&this), base }
    }
}

#[godot_api]
impl SkitterPlanning {
    /// The loader must go before its class does, and this singleton may go after. The main loop
    /// goes in time. If there is none, this call comes as the engine shuts down.
    #[func]
    fn hand_over(&mut self) {
        let main_loop = Engine::singleton().get_main_loop();
        if let (Some(registration), Some(mut main_loop)) = (self.registration.take(), main_loop) {
            main_loop.set_meta("_skitter_planning", &Gd::from_object(registration).to_variant());
        }
    }

    #[func]
    fn tick(root: Gd<Node>) {
        roster::tick(root.get_physics_process_delta_time());
    }

    #[func]
    fn answer(message: GString, data: VarArray) -> bool {
        remote::answer(&message, &data)
    }
}
