//! The triangles and the parts that are analysed, and measurements of any set of those triangles.

use super::bounds::bounds_of;
use crate::world::Bounds;
use glam::{Affine3A, Vec2, Vec3};

/// The most triangles that are read.
pub const MAX_FACETS: usize = 1_000_000;

/// One triangle of a model.
#[derive(Clone, Copy, Debug)]
pub struct Facet {
    /// The positions of its corners.
    pub corners: [Vec3; 3],
    /// The corners' UVs, in repeats of its texture.
    pub uvs: [Vec2; 3],
    /// The index of the part that it moves with.
    pub part: usize,
    /// Which of all the meshes' surfaces it is in.
    pub surface: usize,
}

/// A node or a bone that triangles move with.
#[derive(Clone, Debug)]
pub struct ModelPart {
    /// Its name, in lower case.
    pub name: String,
    /// Its transform at rest, in the same space as the facets.
    pub rest: Affine3A,
    /// Whether it is a bone and not a node.
    pub is_bone: bool,
}

impl Facet {
    /// Its normal, with its area as the length.
    pub(super) fn area_normal(&self) -> Vec3 {
        let [a, b, c] = self.corners;
        0.5 * (b - a).cross(c - a)
    }

    pub(super) fn area(&self) -> f32 {
        self.area_normal().length()
    }

    pub(super) fn centre(&self) -> Vec3 {
        self.corners.iter().sum::<Vec3>() / 3.0
    }
}

/// A model that is being analysed. Its methods take indices of facets.
pub(super) struct VehicleModel<'a> {
    pub facets: &'a [Facet],
    pub parts: &'a [ModelPart],
    part_facets: Vec<Vec<usize>>,
}

impl<'a> VehicleModel<'a> {
    pub fn new(facets: &'a [Facet], parts: &'a [ModelPart]) -> Self {
        let mut part_facets = vec![Vec::new(); parts.len()];
        for (index, facet) in facets.iter().enumerate() {
            part_facets[facet.part].push(index);
        }
        Self { facets, parts, part_facets }
    }

    /// The facets that move with a part.
    pub fn facets_of(&self, part: usize) -> &[usize] {
        &self.part_facets[part]
    }

    /// The origin of a part's own space.
    pub fn origin_of(&self, part: usize) -> Vec3 {
        self.parts[part].rest.translation.into()
    }

    pub fn corners(&self, facets: &[usize]) -> impl Iterator<Item = Vec3> + Clone {
        facets.iter().flat_map(|&facet| self.facets[facet].corners)
    }

    /// The ends of each facet's three edges.
    pub fn edges(&self, facets: &[usize]) -> impl Iterator<Item = [Vec3; 2]> {
        facets.iter().flat_map(|&facet| {
            let [a, b, c] = self.facets[facet].corners;
            [[a, b], [b, c], [c, a]]
        })
    }

    pub fn bounds(&self, facets: &[usize]) -> Bounds {
        bounds_of(self.corners(facets))
    }

    pub fn area(&self, facets: &[usize]) -> f32 {
        facets.iter().map(|&facet| self.facets[facet].area()).sum()
    }

    /// It is not finite if they have no area.
    pub fn centroid(&self, facets: &[usize]) -> Vec3 {
        let weighted = facets.iter().map(|&it| self.facets[it].centre() * self.facets[it].area());
        weighted.sum::<Vec3>() / self.area(facets)
    }
}
