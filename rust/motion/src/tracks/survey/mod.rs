//! Reads a tank from its triangles: how it stands, its running gear, and its turret.

mod gear;
mod stance;
mod tread;
mod turret;

pub use gear::{Side, Tread};
pub use tread::nearest;
pub use turret::Armament;

use crate::Pose;
use glam::{Affine3A, Quat, Vec2, Vec3};
use stance::Footprint;

/// The most triangles that are read.
pub const MAX_FACETS: usize = 1_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Facet {
    pub corners: [Vec3; 3],
    /// In repeats of its texture.
    pub uvs: [Vec2; 3],
    /// The part that it moves with, and which of all the meshes' surfaces it is in.
    pub part: usize,
    pub surface: usize,
}

/// A node or a bone.
#[derive(Clone, Debug)]
pub struct Part {
    /// In lower case.
    pub name: String,
    pub rest: Affine3A,
    pub is_bone: bool,
}

/// All but `stance` is in the vehicle's space: on the ground between the tracks, with −Z forward.
#[derive(Clone, Debug)]
pub struct Survey {
    /// The vehicle's place in the model.
    pub stance: Pose,
    pub gauge: f32,
    pub track_length: f32,
    /// The box round the hull and the tracks.
    pub hull: [Vec3; 2],
    /// The left, and the right.
    pub sides: [Side; 2],
    pub armament: Armament,
    /// What was not found or cannot move, each as the start of a sentence.
    pub doubts: Vec<&'static str>,
}

impl Facet {
    fn normal(&self) -> Vec3 {
        let [a, b, c] = self.corners;
        0.5 * (b - a).cross(c - a)
    }

    fn area(&self) -> f32 {
        self.normal().length()
    }

    fn centre(&self) -> Vec3 {
        self.corners.iter().sum::<Vec3>() / 3.0
    }
}

/// The model, as it is being read.
struct Model<'a> {
    facets: &'a [Facet],
    parts: &'a [Part],
    /// The facets of each part.
    owned: Vec<Vec<usize>>,
}

impl Model<'_> {
    fn corners(&self, facets: &[usize]) -> impl Iterator<Item = Vec3> + Clone {
        facets.iter().flat_map(|&facet| self.facets[facet].corners)
    }

    fn bounds(&self, facets: &[usize]) -> [Vec3; 2] {
        bounds_of(self.corners(facets))
    }

    fn area(&self, facets: &[usize]) -> f32 {
        facets.iter().map(|&facet| self.facets[facet].area()).sum()
    }

    fn centroid(&self, facets: &[usize]) -> Vec3 {
        facets.iter().map(|&it| self.facets[it].centre() * self.facets[it].area()).sum::<Vec3>()
            / self.area(facets)
    }
}

fn bounds_of(points: impl Iterator<Item = Vec3>) -> [Vec3; 2] {
    points.fold([Vec3::MAX, Vec3::MIN], |[low, high], it| [low.min(it), high.max(it)])
}

impl Survey {
    /// `None` if it does not stand on two tracks. Otherwise `facets` and `parts` are left in the vehicle's space.
    pub fn of(facets: &mut [Facet], parts: &mut [Part]) -> Option<Self> {
        let (mut stance, mut print) = stance::find(facets)?;
        let mut owned = vec![Vec::new(); parts.len()];
        facets.iter().enumerate().for_each(|(index, facet)| owned[facet.part].push(index));
        shift(facets, parts, stance.inverse());
        let mut doubts = Vec::new();
        let bore = turret::find(&Model { facets, parts, owned: owned.clone() }, &print)
            .muzzle
            .map(|it| it.1);
        let bore = bore.filter(|bore| bore.z.abs() > 0.5);
        doubts.extend(bore.is_none().then_some("no gun shows which end is the front"));
        // Without one, models face +Z.
        if bore.map_or((stance.rotation * Vec3::Z).z, |bore| bore.z) > 0.0 {
            let about =
                Pose { rotation: Quat::from_rotation_y(std::f32::consts::PI), ..Pose::IDENTITY };
            shift(facets, parts, about);
            (stance, print.widths) = (stance * about, [print.widths[1], print.widths[0]]);
        }
        let model = Model { facets, parts, owned };
        let (sides, armament) =
            ([0, 1].map(|side| gear::find(&model, &print, side)), turret::find(&model, &print));
        doubts.extend(sides.iter().find_map(Side::tread_doubt));
        doubts.extend(
            sides
                .iter()
                .any(|it| it.wheels.is_empty() && it.merged_wheels.is_empty())
                .then_some("no wheels could be told from the hull, so none turn"),
        );
        doubts.extend(armament.doubt());
        let hull = hull_of(&model, &print, &armament);
        Some(Self {
            stance,
            gauge: print.gauge,
            track_length: print.length,
            hull,
            sides,
            armament,
            doubts,
        })
    }
}

fn shift(facets: &mut [Facet], parts: &mut [Part], by: Pose) {
    facets.iter_mut().for_each(|facet| facet.corners = facet.corners.map(|it| by.point(it)));
    parts.iter_mut().for_each(|part| {
        part.rest = Affine3A::from_rotation_translation(by.rotation, by.position) * part.rest
    });
}

/// A gun that is merged into it is left out, since only what is over the tracks counts for its length.
fn hull_of(model: &Model, print: &Footprint, armament: &Armament) -> [Vec3; 2] {
    let fixed = model.facets.iter().filter(|it| !armament.moves(it.part)).flat_map(|it| it.corners);
    bounds_of(fixed.filter(|it| it.x.abs() > 0.3 * print.gauge))
}
