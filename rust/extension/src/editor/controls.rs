//! Labels, buttons and rows in the editor's style.

use godot::classes::control::SizeFlags;
use godot::classes::object::ConnectFlags;
use godot::classes::text_server::OverrunBehavior;
use godot::classes::{
    Button, Control, EditorInterface, GDExtensionManager, HBoxContainer, Label, ResourceLoader,
    Texture2D,
};
use godot::prelude::*;

pub fn label(text: &str) -> Gd<Label> {
    let mut label = Label::new_alloc();
    label.set_text(text);
    label.set_text_overrun_behavior(OverrunBehavior::TRIM_ELLIPSIS);
    label.set_h_size_flags(SizeFlags::EXPAND_FILL);
    label
}

pub fn button(text: &str, icon: &str, tip: &str, action: &Callable) -> Gd<Button> {
    let mut button = Button::new_alloc();
    dress(&mut button, text, icon, tip);
    button.connect_flags("pressed", action, ConnectFlags::DEFERRED);
    button
}

pub fn dress<T: Inherits<Button>>(button: &mut Gd<T>, text: &str, icon: &str, tip: &str) {
    let mut button = button.clone().upcast::<Button>();
    button.set_name(&text.replace(' ', ""));
    button.set_text(text);
    button.set_tooltip_text(tip);
    button.set_h_size_flags(SizeFlags::EXPAND_FILL);
    let theme = EditorInterface::singleton()
        .get_editor_theme()
        .filter(|theme| theme.has_icon(icon, "EditorIcons"));
    let texture = match theme {
        Some(theme) => theme.get_icon(icon, "EditorIcons"),
        None => own_icon(icon),
    };
    button.set_button_icon(texture.as_ref());
}

/// The addon may be in any folder.
fn own_icon(name: &str) -> Option<Gd<Texture2D>> {
    let extensions = GDExtensionManager::singleton().get_loaded_extensions();
    let ours = extensions.as_slice().iter().find(|it| it.get_file() == "skitter.gdextension")?;
    let path = ours.get_base_dir().path_join(&format!("icons/{name}.svg"));
    ResourceLoader::singleton().exists(&path).then(|| try_load(&path).ok())?
}

pub fn icon_only(mut button: Gd<Button>) -> Gd<Control> {
    button.set_text("");
    button.set_flat(true);
    button.set_h_size_flags(SizeFlags::FILL);
    button.upcast()
}

pub fn row(controls: impl IntoIterator<Item = Gd<Control>>) -> Gd<HBoxContainer> {
    let mut row = HBoxContainer::new_alloc();
    controls.into_iter().for_each(|control| row.add_child(&control));
    row
}
