//! The three builds of the extension.

#[derive(Clone, Copy)]
pub enum Library {
    /// For the editor and for games run from it: with help pages and gdext's safeguards.
    Editor,
    /// For debug exports: the same without the help, which gdext warns about in an export.
    Debug,
    /// For release exports: without the safeguards.
    Release,
}

impl Library {
    /// Cargo's arguments for this build.
    pub fn arguments(self) -> &'static [&'static str] {
        match self {
            Self::Editor => &["--features", "editor-docs"],
            Self::Debug => &[],
            Self::Release => &["--release"],
        }
    }
}
