//! A model's mesh, as far as rigging needs it: where its vertices are, and which bones move them.

use glam::Vec3;

/// A vertex belongs to its heaviest bone, and to every other that has this much of its weight.
const OWNING_WEIGHT: f32 = 0.34;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BoneWeight {
    pub bone: u32,
    pub weight: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SkinVertex {
    /// At rest.
    pub position: Vec3,
    /// The heaviest is first. Those that are not used have no weight.
    pub weights: [BoneWeight; 4],
}

/// A point of the rest pose, and the bone that moves it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BonePoint {
    pub bone: usize,
    pub position: Vec3,
}

/// All of a model's meshes as one.
#[derive(Clone, Debug, Default)]
pub struct Skin {
    pub vertices: Vec<SkinVertex>,
    /// Indices of vertices.
    pub triangles: Vec<[u32; 3]>,
}

impl SkinVertex {
    /// A vertex that one bone moves.
    pub fn rigid(position: Vec3, bone: usize) -> Self {
        let mut weights = [BoneWeight::default(); 4];
        weights[0] = BoneWeight { bone: bone as u32, weight: 1.0 };
        Self { position, weights }
    }

    /// The bone with the most weight.
    pub fn owner(&self) -> usize {
        self.weights[0].bone as usize
    }

    /// The bones that have any weight.
    pub fn influences(&self) -> impl Iterator<Item = BoneWeight> {
        self.weights.into_iter().filter(|influence| influence.weight > 0.0)
    }

    /// Whether it is finite, and is moved by bones that a skeleton of this size has.
    pub fn is_valid(&self, bone_count: usize) -> bool {
        self.position.is_finite()
            && self.weights[0].weight > 0.0
            && self.influences().all(|influence| (influence.bone as usize) < bone_count)
    }

    /// Where it is once `movement` has taken each of its bones from rest.
    pub fn moved(&self, movement: impl Fn(usize, Vec3) -> Vec3) -> Vec3 {
        let mut sum = Vec3::ZERO;
        let mut total = 0.0;
        for BoneWeight { bone, weight } in self.influences() {
            sum += movement(bone as usize, self.position) * weight;
            total += weight;
        }
        sum / total
    }
}

impl Skin {
    /// Each valid vertex, once for each bone that it belongs to.
    pub fn points(&self, bone_count: usize) -> Vec<BonePoint> {
        let mut points = Vec::new();
        for vertex in self.vertices.iter().filter(|vertex| vertex.is_valid(bone_count)) {
            let least = OWNING_WEIGHT.min(vertex.weights[0].weight);
            for influence in vertex.influences().filter(|influence| influence.weight >= least) {
                points.push(BonePoint { bone: influence.bone as usize, position: vertex.position });
            }
        }
        points
    }

    /// The corners of each triangle whose vertices are all valid.
    pub fn faces(&self, bone_count: usize) -> impl Iterator<Item = [&SkinVertex; 3]> {
        let vertex = move |index: u32| {
            self.vertices.get(index as usize).filter(|vertex| vertex.is_valid(bone_count))
        };
        let corners = move |&[a, b, c]: &[u32; 3]| Some([vertex(a)?, vertex(b)?, vertex(c)?]);
        self.triangles.iter().filter_map(corners)
    }

    /// The edges whose ends have different owners.
    pub fn seams(&self, bone_count: usize) -> impl Iterator<Item = [&SkinVertex; 2]> {
        let edges = self.faces(bone_count).flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
        edges.filter(|[from, to]| from.owner() != to.owner())
    }
}
