//! Labels, buttons and rows in the editor's style.

use godot::classes::control::SizeFlags;
use godot::classes::object::ConnectFlags;
use godot::classes::text_server::OverrunBehavior;
use godot::classes::{
    Button, Control, EditorInterface, GDExtensionManager, HBoxContainer, Label, OptionButton,
    ResourceLoader, Texture2D,
};
use godot::prelude::*;

/// A label that fills its row, and is trimmed if it does not fit.
pub fn label(text: &str) -> Gd<Label> {
    let mut label = Label::new_alloc();
    label.set_text(text);
    label.set_text_overrun_behavior(OverrunBehavior::TRIM_ELLIPSIS);
    label.set_h_size_flags(SizeFlags::EXPAND_FILL);
    label
}

/// A button that calls `action` at the end of the frame, so that the action may free it.
pub fn button(text: &str, icon: &str, tooltip: &str, action: &Callable) -> Gd<Button> {
    let mut button = Button::new_alloc();
    style_button(&mut button, text, icon, tooltip);
    button.connect_flags("pressed", action, ConnectFlags::DEFERRED);
    button
}

/// Names and labels a button. `icon` is one of the editor's, or else one of the addon's.
pub fn style_button<T: Inherits<Button>>(
    button: &mut Gd<T>,
    text: &str,
    icon: &str,
    tooltip: &str,
) {
    let mut button = button.clone().upcast::<Button>();
    button.set_name(&text.replace(' ', ""));
    button.set_text(text);
    button.set_tooltip_text(tooltip);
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

/// One of the addon's icons. The addon may be in any folder.
fn own_icon(name: &str) -> Option<Gd<Texture2D>> {
    let extensions = GDExtensionManager::singleton().get_loaded_extensions();
    let ours = extensions.as_slice().iter().find(|it| it.get_file() == "skitter.gdextension")?;
    let path = ours.get_base_dir().path_join(&format!("icons/{name}.svg"));
    if !ResourceLoader::singleton().exists(&path) {
        return None;
    }
    try_load(&path).ok()
}

/// A menu of these words, each with a capital.
pub fn option_button<'a>(items: impl IntoIterator<Item = &'a str>) -> Gd<OptionButton> {
    let mut button = OptionButton::new_alloc();
    for item in items {
        let (first, rest) = item.split_at(1);
        button.add_item(&(first.to_uppercase() + rest));
    }
    button.set_clip_text(true);
    button
}

/// Strips a button down to its icon.
pub fn icon_only(mut button: Gd<Button>) -> Gd<Control> {
    button.set_text("");
    button.set_flat(true);
    button.set_h_size_flags(SizeFlags::FILL);
    button.upcast()
}

/// Puts controls side by side.
pub fn row(controls: impl IntoIterator<Item = Gd<Control>>) -> Gd<HBoxContainer> {
    let mut row = HBoxContainer::new_alloc();
    for control in controls {
        row.add_child(&control);
    }
    row
}
