//! Generates creatures with meaningless names and with the parts that might be taken for legs.

use glam::{Affine3A, Quat, Vec3};
use proptest::prelude::*;
use skitter_motion::Transform;
use skitter_motion::rig::analyse::SkinnedModel;
use skitter_motion::rig::{Bone, SkinVertex};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Build {
    /// Arched legs, as a spider's.
    Sprawling,
    /// Legs modelled straight out to the sides.
    Flat,
    /// Four legs under the body, with paws.
    Beast,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    TipBone,
    MeshOnly,
    FootUnderRoot,
    Toes,
}

#[derive(Clone, Debug)]
pub struct Recipe {
    pub build: Build,
    pub pairs: usize,
    pub segments: usize,
    pub ending: Ending,
    /// Antennae, fangs, a tail on the ground, control bones, a jointed spine, bones to the hips.
    pub extras: [bool; 6],
    /// How much the pairs differ in length, and how lopsided the pose is.
    pub unevenness: f32,
    pub seed: u32,
    pub placement: Affine3A,
}

pub fn recipes() -> impl Strategy<Value = Recipe> {
    let builds =
        prop::sample::select(&[Build::Sprawling, Build::Sprawling, Build::Flat, Build::Beast][..]);
    let endings = prop::sample::select(
        &[Ending::TipBone, Ending::MeshOnly, Ending::FootUnderRoot, Ending::Toes][..],
    );
    let placements = ([-2.0..2f32, -2.0..2f32, -2.0..2f32], -2.3..1.6f32, any::<bool>()).prop_map(
        |(turn, size, is_level)| {
            let turn = Vec3::from(turn) * if is_level { Vec3::Y } else { Vec3::ONE };
            let size = 10f32.powf(size);
            Affine3A::from_scale_rotation_translation(
                Vec3::splat(size),
                Quat::from_scaled_axis(turn),
                turn * size,
            )
        },
    );
    (builds, 2..7usize, 2..6usize, endings, any::<[bool; 6]>(), 0.0..1f32, 0..999u32, placements)
        .prop_map(|(build, pairs, segments, ending, extras, unevenness, seed, placement)| {
            let is_beast = build == Build::Beast;
            let (pairs, segments) =
                if is_beast { (2, segments.clamp(3, 4)) } else { (pairs, segments) };
            Recipe { build, pairs, segments, ending, extras, unevenness, seed, placement }
        })
}

/// Built facing +Z on y = 0, and then placed.
pub struct Generated {
    pub model: SkinnedModel,
    /// Each leg's hip bone, and where its mesh ends.
    pub legs: Vec<(usize, Vec3)>,
    recipe: Recipe,
    draws: u32,
}

impl Generated {
    pub fn new(recipe: &Recipe) -> Self {
        let mut made = Self {
            model: SkinnedModel::new(Vec::new()),
            legs: Vec::new(),
            recipe: recipe.clone(),
            draws: 0,
        };
        let [antennae, fangs, tail, controls, has_spine, _] = recipe.extras;
        let height = match recipe.build {
            Build::Sprawling => 0.4,
            Build::Flat => 0.0,
            Build::Beast => 0.95,
        };
        let spacing = if recipe.build == Build::Beast { 0.9 } else { 0.22 };
        let half = 0.5 * spacing * (recipe.pairs - 1) as f32;
        let root = made.bone(None, Vec3::ZERO);
        let body = made.bone(Some(root), Vec3::new(0.0, height + 0.05, -half));
        made.tube(
            body,
            Vec3::new(0.0, height + 0.08, -half - 0.55),
            Vec3::new(0.0, height + 0.08, half),
            0.16,
        );
        let mut carrier = body;
        for pair in 0..recipe.pairs {
            let z = spacing * pair as f32 - half;
            if has_spine && pair > 0 {
                carrier = made.bone(Some(carrier), Vec3::new(0.0, height + 0.05, z));
                made.tube(
                    carrier,
                    Vec3::new(0.0, height + 0.08, z - 0.1),
                    Vec3::new(0.0, height + 0.08, z),
                    0.16,
                );
            }
            let size = 1.0 + 0.25 * recipe.unevenness * made.noise();
            for side in [-1.0, 1.0] {
                made.leg(root, carrier, Vec3::new(side * 0.17, height, z), z / half, size);
            }
        }
        let face = Vec3::new(
            0.0,
            height + if recipe.build == Build::Beast { 0.4 } else { 0.1 },
            half + 0.3,
        );
        let head = made.bone(Some(carrier), face);
        for radius in [0.05, 0.08, 0.1, 0.12] {
            made.tube(head, face, face + Vec3::Z * 0.15, radius);
        }
        for side in [-1.0, 1.0] {
            let start = face + Vec3::new(side * 0.06, 0.0, 0.1);
            if antennae {
                // Shorter than the legs, or longer. Built just like them, they would be legs to anyone.
                let (joints, step) =
                    if recipe.seed.is_multiple_of(2) { (4, 0.22) } else { (8, 0.2) };
                let along = Vec3::new(side * 0.4, 0.5, 0.75) * step;
                made.chain(
                    head,
                    &Vec::from_iter((0..joints).map(|joint| start + along * joint as f32)),
                );
            }
            if fangs {
                made.chain(
                    head,
                    &[
                        start,
                        start + Vec3::new(0.0, -0.12, 0.1),
                        start + Vec3::new(0.0, -0.33, 0.08),
                    ],
                );
            }
            if controls {
                let control = made.bone(Some(root), Vec3::new(side, 0.0, 1.0));
                let pole = made.bone(Some(control), Vec3::new(side * 1.5, 1.0, 1.0));
                made.bone(Some(pole), Vec3::new(side * 2.0, 0.0, 1.0));
            }
        }
        if tail {
            let along =
                |share: f32| Vec3::new(0.0, height * (1.0 - share), -half - 0.5 - 0.9 * share);
            made.chain(body, &[0.0, 0.25, 0.5, 0.75, 1.0].map(along));
        }
        made
    }

    /// `fan` runs from −1 at the rear to 1 at the front.
    fn leg(&mut self, root: usize, mut carrier: usize, hip: Vec3, fan: f32, size: f32) {
        let Recipe { build, segments, ending, extras, unevenness, .. } = self.recipe;
        let outward = Vec3::new(hip.x.signum(), 0.0, 0.9 * fan + 0.15 * unevenness * self.noise())
            .normalize();
        let joint = |index: usize| {
            let share = index as f32 / segments as f32;
            let (drop, arch) = (Vec3::NEG_Y * hip.y * share, (share * std::f32::consts::PI).sin());
            hip + match build {
                Build::Sprawling => outward * (0.8 * size * share) + drop + Vec3::Y * (0.35 * arch),
                Build::Flat => outward * (1.1 * size * share),
                Build::Beast => drop - Vec3::Z * (0.12 * fan * arch),
            }
        };
        let joints: Vec<Vec3> = (0..=segments).map(joint).collect();
        if extras[5] {
            carrier = self.bone(Some(carrier), hip.with_x(0.0));
        }
        let (first, tip) = (self.model.bones.len(), joints[segments]);
        let last = self.chain(carrier, &joints);
        match ending {
            Ending::TipBone => drop(self.bone(Some(last), tip)),
            Ending::MeshOnly => {}
            Ending::FootUnderRoot => {
                let foot = self.bone(Some(root), tip);
                self.tube(foot, tip, tip + outward * 0.02, 0.01);
                let skin = &mut self.model.skin;
                let on_foot = skin.vertices.len() as u32 - 1;
                let on_shin = skin.vertices.iter().rposition(|it| it.owner() == last).unwrap();
                skin.triangles.push([on_shin as u32, on_foot, on_foot - 1]);
            }
            Ending::Toes => {
                let ahead = if build == Build::Beast { Vec3::Z } else { outward };
                for turn in [-0.6, 0.0, 0.6] {
                    let along = Quat::from_rotation_y(turn) * ahead;
                    self.chain(last, &[0.01, 0.05, 0.09].map(|length| tip + along * length));
                }
            }
        }
        self.legs.push((first, self.recipe.placement.transform_point3(tip)));
    }

    /// A fleshy bone for each segment. Returns the last.
    fn chain(&mut self, mut parent: usize, joints: &[Vec3]) -> usize {
        for segment in joints.windows(2) {
            parent = self.bone(Some(parent), segment[0]);
            self.tube(parent, segment[0], segment[1], 0.012);
        }
        parent
    }

    fn bone(&mut self, parent: Option<usize>, at: Vec3) -> usize {
        let rotation =
            Quat::from_scaled_axis(Vec3::new(self.noise(), self.noise(), self.noise()) * 2.0);
        let (rest, index) = (
            Transform { rotation, position: self.recipe.placement.transform_point3(at) },
            self.model.bones.len(),
        );
        self.model.bones.push(Bone::new(format!("Bone.{index:03}"), parent, rest));
        index
    }

    fn tube(&mut self, bone: usize, from: Vec3, to: Vec3, radius: f32) {
        let along = (to - from).normalize();
        let across = along.cross(Vec3::Y).normalize_or(Vec3::X);
        let skin = &mut self.model.skin;
        let first = skin.vertices.len() as u32;
        for fraction in [0.0, 0.5, 1.0] {
            for around in [across, along.cross(across), -across, across.cross(along)] {
                let point = from.lerp(to, fraction) + around * radius;
                let point = self.recipe.placement.transform_point3(point);
                skin.vertices.push(SkinVertex::rigid(point, bone));
            }
        }
        for corner in 0..8 {
            let next = first + corner / 4 * 4 + (corner + 1) % 4;
            let corner = first + corner;
            skin.triangles.extend([[corner, next, corner + 4], [next, next + 4, corner + 4]]);
        }
    }

    /// In −1..1.
    fn noise(&mut self) -> f32 {
        self.draws += 1;
        ((self.recipe.seed * 7919 + self.draws * self.draws) as f32).sin()
    }
}
