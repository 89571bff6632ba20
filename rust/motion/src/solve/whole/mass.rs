//! Estimates what a body weighs.

use crate::rig::Articulation;

struct Tuning {
    /// In kg/m³. It is less than that of flesh, since the links' shapes are larger than the skin.
    density: f32,
    /// What an average person weighs, in kg.
    person_mass: f32,
    /// The height of that person's highest joint, which is the head's, in metres.
    person_height: f32,
    /// An erect body weighs at most this many times as much as that person would at its height.
    /// Otherwise a helmet, a cape or a cartoon's head would count as solid flesh.
    max_bulk: f32,
    /// It weighs at least this fraction of that, though it be a skeleton or a stick figure.
    min_bulk: f32,
}

const TUNING: Tuning =
    Tuning { density: 700.0, person_mass: 70.0, person_height: 1.55, max_bulk: 1.6, min_bulk: 0.6 };

/// In kg, with `scale` metres to one of the skeleton's units.
pub fn estimated_mass(body: &Articulation, scale: f32) -> f32 {
    let by_volume = TUNING.density * body.volume * scale.powi(3);
    if !body.is_erect {
        return by_volume;
    }
    let heights = body.links.iter().map(|link| body.stance.local_point(link.rest.position).y);
    let height = heights.fold(body.size, f32::max) * scale;
    let by_height = TUNING.person_mass * (height / TUNING.person_height).powi(3);
    by_volume.min(TUNING.max_bulk * by_height).max(TUNING.min_bulk * by_height)
}
