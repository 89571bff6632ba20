//! Creatures and places for swarms, and a renderer's view of them.

use glam::{Affine3A, Mat4, Quat, Vec2, Vec3, Vec4};
use skitter_motion::base::workers::Workers;
use skitter_motion::creature::Build;
use skitter_motion::crowd::{DrawBuffers, PosedBones, Scatter, Swarm, SwarmBuild};
use skitter_motion::locomote::crawl::CrawlSettings;
use skitter_motion::locomote::gait::{GaitSettings, LegLayout, PostureSettings, WalkerRig};
use skitter_motion::solve::leg::{LegChain, LegRest, MountedLeg};
use skitter_motion::world::baked::{Ground, GroundBuilder, Solid};

/// Each joint's distance out from the hip, and its height.
const LEG: [Vec2; 4] =
    [Vec2::new(0.0, 0.42), Vec2::new(0.13, 0.43), Vec2::new(0.47, 0.62), Vec2::new(0.64, 0.0)];

/// The joints of each leg of a robot, at rest, hip first.
pub fn joints(legs: usize) -> Vec<[Vec3; 4]> {
    let leg = |index: usize| {
        let side = (index % 2) as f32 * 2.0 - 1.0;
        let along = (index / 2) as f32 / (legs / 2 - 1) as f32 * 2.0 - 1.0;
        let out = Vec3::new(0.8 * side, 0.0, 0.15 * legs as f32 * along).normalize();
        LEG.map(|at| Vec3::new(0.19 * side, at.y, 0.22 * along) + out * at.x)
    };
    (0..legs).map(leg).collect()
}

/// The leg's bones are in the space of a parent that `mount` places.
pub fn mounted(joints: &[Vec3; 4], mount: Affine3A) -> MountedLeg {
    let into_parent = mount.inverse();
    let local = joints.map(|joint| into_parent.transform_point3(joint));
    let bones =
        [local[0], local[1] - local[0], local[2] - local[1]].map(Affine3A::from_translation);
    let mut rest = LegRest::new(&bones, local[3] - local[2]);
    rest.up = into_parent.transform_vector3(Vec3::Y);
    MountedLeg::new(LegChain::new(&rest).unwrap(), bones.to_vec(), mount)
}

pub fn rig(legs: usize) -> WalkerRig {
    let layout = |joints: &[Vec3; 4]| {
        let reach = mounted(joints, Affine3A::IDENTITY).chain.reach();
        let mut layout = LegLayout::new(joints[0], joints[3], 0.98 * reach.1);
        layout.min_reach = reach.0;
        layout
    };
    WalkerRig::new(&joints(legs).iter().map(layout).collect::<Vec<_>>()).unwrap()
}

pub fn gait() -> GaitSettings {
    GaitSettings { posture: Some(PostureSettings::default()), ..GaitSettings::default() }
}

pub fn breed_with(legs: Vec<MountedLeg>) -> SwarmBuild {
    let rig = rig(legs.len());
    let crawl = CrawlSettings::new(rig.ride_height());
    let body = [Vec3::new(-0.2, 0.3, -0.3), Vec3::new(0.2, 0.6, 0.3)];
    let build = Build { crawl, gait: gait(), ..Build::new(rig) };
    SwarmBuild::new(build, legs.into_iter().enumerate().collect(), PosedBones::default(), body)
}

pub fn breed(legs: usize) -> SwarmBuild {
    breed_with(joints(legs).iter().map(|leg| mounted(leg, Affine3A::IDENTITY)).collect())
}

/// The inside of a cube about the origin, with thin walls.
pub fn room(half: f32) -> GroundBuilder {
    let mut room = GroundBuilder::default();
    for face in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let size = Vec3::splat(2.0 * half + 0.2) - face.abs() * (2.0 * half + 0.1);
        room.add(Solid::Cuboid(size), Affine3A::from_translation(face * (half + 0.05)), 1).unwrap();
    }
    room
}

/// Rolling ground of `2 × cells²` triangles, 2 m apart.
pub fn hills(cells: usize) -> Ground {
    let width = cells + 1;
    let height = |index: usize| {
        let (x, z) = ((index % width) as f32, (index / width) as f32);
        1.2 * (0.31 * x).sin() * (0.27 * z).cos() + 0.25 * (0.9 * x + 0.7 * z).sin()
    };
    let heights: Vec<f32> = (0..width * width).map(height).collect();
    let mut hills = GroundBuilder::default();
    let scale = Affine3A::from_scale(Vec3::new(2.0, 1.0, 2.0));
    hills.add(Solid::Heights { heights: &heights, width }, scale, 1).unwrap();
    hills.build()
}

/// Scatters creatures with sizes in a range through a box about the origin. Ids count from 0.
pub fn populate(swarm: &mut Swarm, count: u32, half: Vec3, sizes: (f32, f32)) {
    let (mut scatter, region) = (Scatter::new(1), Affine3A::from_scale(half));
    for id in 0..count {
        let size = scatter.between(sizes.0, sizes.1);
        let place = scatter.place(swarm.ground(), swarm.build(), &region, size, Vec3::NEG_Y);
        assert!(swarm.add(id, place.unwrap(), size, [id as f32; 4], id.into()));
    }
}

/// What a renderer is given.
#[derive(Clone, Default, PartialEq)]
pub struct Picture {
    pub transforms: Vec<[[f32; 4]; 3]>,
    pub texels: Vec<[f32; 4]>,
}

impl Picture {
    pub fn take(&mut self, swarm: &mut Swarm, fraction: f32, workers: &Workers) -> &Self {
        self.transforms.resize(swarm.len(), Default::default());
        self.texels.resize(swarm.len() * swarm.build().texel_count(), Default::default());
        swarm.sort_in_view(&[], 0.0, false);
        let canvas = DrawBuffers { transforms: &mut self.transforms, texels: &mut self.texels };
        swarm.draw(false, fraction, canvas, workers);
        self
    }

    pub fn body(&self, index: usize) -> Affine3A {
        let [x, y, z] = self.transforms[index].map(Vec4::from);
        Affine3A::from_mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose())
    }

    /// Where a point that rests on a segment is drawn, in the body's space.
    pub fn posed(&self, index: usize, segment: usize, rest: Vec3) -> Vec3 {
        let texels = &self.texels[index * (self.texels.len() / self.transforms.len())..];
        let [rotation, offset] = [1, 2].map(|texel| Vec4::from(texels[2 * segment + texel]));
        Quat::from_vec4(rotation.normalize()) * rest + offset.truncate()
    }
}
