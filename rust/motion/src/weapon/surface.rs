//! How far a point is from a gun's surface, for fingers to close on.

use super::profile::Profile;
use glam::{IVec2, Vec2, Vec3};

/// A gun as a solid: its [`Profile`], with the nearest filled and the nearest empty cell to each.
#[derive(Clone, Debug)]
pub(super) struct Surface {
    pub profile: Profile,
    nearest_filled: Vec<IVec2>,
    nearest_empty: Vec<IVec2>,
}

impl Surface {
    pub fn new(profile: Profile) -> Self {
        Self {
            nearest_filled: nearest_cells(&profile, true),
            nearest_empty: nearest_cells(&profile, false),
            profile,
        }
    }

    /// Negative inside. The point and the result are in the gun's axes and the mesh's units.
    pub fn distance(&self, point: Vec3) -> f32 {
        let profile = &self.profile;
        let at = profile.locate(point);
        let cell = profile.clamp(at);
        let index = profile.index(cell).unwrap_or(0);
        let filled = self.nearest_filled[index];
        let Some(span) = profile.span(filled) else { return f32::MAX };
        let aside = (span.left - point.x).max(point.x - span.right);
        let distance_to =
            |other: IVec2| (at.distance(other.as_vec2()) - 0.5).max(0.0) * profile.cell;
        if filled == cell {
            aside.max(-distance_to(self.nearest_empty[index]))
        } else {
            Vec2::new(distance_to(filled), aside.max(0.0)).length()
        }
    }
}

/// For each cell the nearest that is filled, or that is empty, by one sweep each way.
fn nearest_cells(profile: &Profile, is_filled: bool) -> Vec<IVec2> {
    const FAR: IVec2 = IVec2::splat(-10_000);
    const EARLIER: [IVec2; 4] = [IVec2::NEG_X, IVec2::NEG_ONE, IVec2::NEG_Y, IVec2::new(1, -1)];
    let own = |cell: IVec2| if profile.is_filled(cell) == is_filled { cell } else { FAR };
    let mut nearest: Vec<IVec2> = profile.cells().map(own).collect();
    let forward = profile.cells().map(|cell| (cell, 1));
    let backward = profile.cells().rev().map(|cell| (cell, -1));
    for (cell, direction) in forward.chain(backward) {
        let Some(index) = profile.index(cell) else { continue };
        for other in EARLIER.iter().filter_map(|&step| profile.index(cell + step * direction)) {
            if cell.distance_squared(nearest[other]) < cell.distance_squared(nearest[index]) {
                nearest[index] = nearest[other];
            }
        }
    }
    nearest
}
