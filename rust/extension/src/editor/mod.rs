//! What Skitter adds to the editor: set-up buttons, gizmos, previews and help.

mod controls;
mod correcting;
mod gizmos;
#[cfg(feature = "editor-docs")]
pub mod help;
mod history;
mod map_panel;
mod panel;
mod panel_rows;
mod parts_view;
mod plugin;
mod rig_options;
mod shooter_options;
