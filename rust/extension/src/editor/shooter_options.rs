//! The controls under Rig Shooter, which choose its gun and its clips.

use super::controls::{button, label, row};
use crate::rigging::shooter::ShooterOptions;
use godot::classes::control::SizeFlags;
use godot::classes::file_dialog::FileMode;
use godot::classes::packed_scene::GenEditState;
use godot::classes::{Button, EditorFileDialog, EditorResourcePicker, PackedScene};
use godot::prelude::*;

const CLIP_FILES: &str = "*.fbx, *.glb, *.gltf, *.blend, *.dae, *.res, *.tres, *.tscn, *.scn";

/// The controls, which the panel owns.
#[derive(Clone)]
pub struct ShooterControls {
    weapon: Gd<EditorResourcePicker>,
    clips_button: Gd<Button>,
    clip_files: PackedStringArray,
}

impl ShooterControls {
    /// Adds the controls to `panel`, whose method `choose_clips` is called with the files that are chosen.
    pub fn add_to(panel: &mut Gd<Node>) -> Self {
        let mut weapon = EditorResourcePicker::new_alloc();
        weapon.set_name("Weapon");
        weapon.set_base_type("PackedScene");
        weapon.set_tooltip_text("The gun for Rig Shooter. Drop its file here.");
        weapon.set_h_size_flags(SizeFlags::EXPAND_FILL);
        panel.add_child(&row([label("Gun").upcast(), weapon.clone().upcast()]));

        let mut dialog = EditorFileDialog::new_alloc();
        dialog.set_name("ClipsDialog");
        dialog.set_file_mode(FileMode::OPEN_FILES);
        dialog.add_filter(CLIP_FILES);
        dialog.connect("files_selected", &panel.callable("choose_clips"));
        let tooltip =
            "Files with more clips for Rig Shooter. They may be for any humanoid's skeleton.";
        let clips_button =
            button("Choose Clips", "Animation", tooltip, &dialog.callable("popup_file_dialog"));
        panel.add_child(&row([label("Clips").upcast(), clips_button.clone().upcast()]));
        panel.add_child(&dialog);
        Self { weapon, clips_button, clip_files: PackedStringArray::new() }
    }

    pub fn choose_clips(&mut self, files: PackedStringArray) {
        let text = match files.as_slice() {
            [file] => file.get_file(),
            files => GString::from(&format!("{} files", files.len())),
        };
        self.clips_button.set_text(&text);
        self.clip_files = files;
    }

    pub fn options(&self) -> ShooterOptions {
        ShooterOptions { clips: self.clip_files.to_variant(), ..ShooterOptions::default() }
    }

    /// A new instance of the gun, if one has been chosen.
    pub fn new_weapon(&self) -> Result<Option<Gd<Node3D>>, String> {
        let scene = self
            .weapon
            .clone()
            .get_edited_resource()
            .and_then(|it| it.try_cast::<PackedScene>().ok());
        let Some(scene) = scene else { return Ok(None) };
        let root = scene
            .can_instantiate()
            .then(|| scene.instantiate_ex().edit_state(GenEditState::INSTANCE).done());
        let weapon = root.flatten().and_then(|root| root.try_cast().map_err(Gd::free).ok());
        Ok(Some(weapon.ok_or("the gun is not a 3D scene. Choose a model's file.")?))
    }
}
