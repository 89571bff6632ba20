//! Blends the last two ticks, solves the legs, and writes what a renderer needs.
//!
//! Legs are solved after the blend, in the body's space at size 1, so planted feet stay where they
//! are between ticks.

use super::Swarm;
use super::published::BodyPlacement;
use super::regions::Region;
use crate::Transform;
use crate::base::lanes::Vec3x4;
use crate::base::workers::{Divisible, Workers, tail};
use crate::world::view::{View, is_far};
use glam::{Mat3A, Mat4, Quat, Vec3, Vec3A, Vec4};

/// Where to draw one level of detail. Creatures beyond the end of either slice are left out.
#[derive(Debug)]
pub struct DrawBuffers<'a> {
    /// For each creature, the three rows of its body's transform in world space.
    pub transforms: &'a mut [[[f32; 4]; 3]],
    /// For each, [`SwarmBuild::texel_count`](super::SwarmBuild::texel_count) texels: its colour,
    /// then a quaternion and an offset for each segment of each leg and for each posed bone. Those
    /// take it from its rest place to its solved one, in the space of the body's transform.
    pub texels: &'a mut [[f32; 4]],
}

/// The creatures that one thread draws.
struct DrawBatch<'a> {
    /// Indices into the swarm.
    indices: &'a [u32],
    buffers: DrawBuffers<'a>,
}

impl Divisible for DrawBatch<'_> {
    fn len(&self) -> usize {
        self.indices.len()
    }

    fn split_off(&mut self, at: usize) -> Self {
        let count = self.len();
        Self {
            indices: self.indices.split_off(at..).unwrap_or_default(),
            buffers: DrawBuffers {
                transforms: tail(&mut self.buffers.transforms, at, count),
                texels: tail(&mut self.buffers.texels, at, count),
            },
        }
    }
}

/// A quaternion and an offset.
type TexelPair = [[f32; 4]; 2];

#[inline]
fn texels_of(rotation: Quat, offset: Vec3A) -> TexelPair {
    [rotation.into(), offset.extend(0.0).into()]
}

/// The three rows of a body's affine transform.
#[inline]
fn rows_of(body: &BodyPlacement) -> [[f32; 4]; 3] {
    let axes = Mat3A::from_quat(body.rotation) * body.size;
    let columns = [axes.x_axis, axes.y_axis, axes.z_axis, body.position.into()];
    let [x, y, z, origin] = columns.map(|column| column.extend(0.0));
    let rows = Mat4::from_cols(x, y, z, origin).transpose();
    [rows.x_axis.into(), rows.y_axis.into(), rows.z_axis.into()]
}

impl Swarm {
    /// Splits the creatures into near and far for [`draw`](Self::draw), and returns their numbers.
    /// Far ones are beyond `distance` from every view. If it `culls`, it leaves out the regions that
    /// no view has in it.
    pub fn sort_in_view(&mut self, views: &[View], distance: f32, culls: bool) -> [usize; 2] {
        // Unless culled they keep their order, on which the renderer's motion vectors depend.
        let culls = culls && !views.is_empty();
        if !culls {
            self.regions.invalidate();
        } else {
            self.index_regions();
        }
        let radius = self.build.creature.radius();
        let is_inside = |region: &Region, plane: &Vec4| {
            let extent = plane.truncate().abs().dot(region.half_size);
            plane.dot(region.centre.extend(1.0)) < extent + radius * region.largest_size
        };
        let is_in_view = |region: &Region| {
            !culls || views.iter().any(|view| view.planes.iter().all(|it| is_inside(region, it)))
        };
        let mut near_end = 0;
        let mut far_start = self.len();
        for index in self.regions.select(self.len(), is_in_view) {
            let position = self.current.bodies[index].position;
            if is_far(views, position, distance) {
                far_start -= 1;
                self.draw_order[far_start] = index as u32;
            } else {
                self.draw_order[near_end] = index as u32;
                near_end += 1;
            }
        }
        self.near_count = near_end;
        self.far_count = self.len() - far_start;
        [self.near_count, self.far_count]
    }

    /// Draws the near creatures or the far ones, `fraction` of the way from the tick before to the
    /// last. Call [`sort_in_view`](Self::sort_in_view) first if any were added or removed.
    /// Returns the lowest and highest corners of a box that holds them, if there are any.
    pub fn draw(
        &self,
        far: bool,
        fraction: f32,
        buffers: DrawBuffers,
        workers: &Workers,
    ) -> Option<[Vec3; 2]> {
        let (near_indices, rest) = self.draw_order.split_at_checked(self.near_count)?;
        let far_indices = &rest[rest.len().saturating_sub(self.far_count)..];
        let indices = if far { far_indices } else { near_indices };
        let stride = self.build.texel_count();
        let count = indices.len().min(buffers.transforms.len()).min(buffers.texels.len() / stride);
        let all = DrawBatch {
            indices: &indices[..count],
            buffers: DrawBuffers {
                transforms: &mut buffers.transforms[..count],
                texels: &mut buffers.texels[..count * stride],
            },
        };
        let merge = |[low, high]: [Vec3A; 2], [other_low, other_high]: [Vec3A; 2]| {
            [low.min(other_low), high.max(other_high)]
        };
        let corners = workers.map_reduce(all, |batch| self.draw_batch(batch, fraction), merge);
        (count > 0).then_some(corners.map(Vec3::from))
    }

    /// Returns the lowest and highest corners of a box that holds the batch.
    fn draw_batch(&self, batch: DrawBatch, fraction: f32) -> [Vec3A; 2] {
        let build = &self.build;
        let body_radius = build.body_box.centre.length() + build.body_box.half_size.length();
        let radius = build.creature.radius().max(body_radius);
        let mut low = Vec3A::INFINITY;
        let mut high = Vec3A::NEG_INFINITY;
        // The blend starts from the last tick, so that a fraction of 1 gives that tick exactly.
        let previous_weight = 1.0 - fraction;
        let DrawBuffers { transforms, texels } = batch.buffers;
        let outputs = transforms.iter_mut().zip(texels.chunks_exact_mut(build.texel_count()));
        for (&index, (transform, texels)) in batch.indices.iter().zip(outputs) {
            let index = index as usize;
            let Some(body) = self.blended_body(index, previous_weight) else { continue };
            *transform = rows_of(&body);
            low = low.min(Vec3A::from(body.position) - radius * body.size);
            high = high.max(Vec3A::from(body.position) + radius * body.size);

            texels[0] = self.colours[index];
            let (pairs, _) = texels[1..].as_chunks_mut();
            let (leg_texels, bone_texels) = pairs.split_at_mut(build.tables.segment_count());
            self.draw_legs(index, &body, previous_weight, leg_texels);
            for (bone, (pair, skinned)) in
                bone_texels.iter_mut().zip(&build.posed.skinned).enumerate()
            {
                let pose = self.blended_bone(index, bone, previous_weight) * *skinned;
                *pair = texels_of(pose.rotation, pose.position.into());
            }
        }
        [low, high]
    }

    /// `None` if there is no longer a creature at `index`.
    #[inline]
    fn blended_body(&self, index: usize, previous_weight: f32) -> Option<BodyPlacement> {
        let current = self.current.bodies.get(index)?;
        let previous = self.previous.bodies.get(index)?;
        Some(BodyPlacement {
            rotation: current.rotation.lerp(previous.rotation, previous_weight),
            position: current.position + (previous.position - current.position) * previous_weight,
            size: current.size,
        })
    }

    /// The movement of one of a creature's posed bones.
    #[inline]
    fn blended_bone(&self, index: usize, bone: usize, previous_weight: f32) -> Transform {
        let at = index * self.build.posed_bone_count() + bone;
        self.current.bone_movements[at].lerp(&self.previous.bone_movements[at], previous_weight)
    }

    /// Solves a creature's legs from the tables, and writes a pair of texels for each segment.
    #[inline]
    fn draw_legs(
        &self,
        index: usize,
        body: &BodyPlacement,
        previous_weight: f32,
        texels: &mut [TexelPair],
    ) {
        let build = &self.build;
        let quad_count = build.quad_count();
        let inverse_xyz = Vec3x4::splat(-body.rotation.xyz());
        let inverse_w = Vec4::splat(body.rotation.w);
        let in_body_axes = |quad: usize, origin: Vec3| {
            let current = self.current.foot_quads[index * quad_count + quad];
            let previous = self.previous.foot_quads[index * quad_count + quad];
            let blend = (previous - current) * Vec4::splat(previous_weight);
            (current - Vec3x4::splat(origin) + blend).turned(inverse_xyz, inverse_w)
        };
        let targets =
            |quad: usize| in_body_axes(quad, body.position) * Vec4::splat(body.size.recip());
        let normals = |quad: usize| in_body_axes(quad_count / 2 + quad, Vec3::ZERO);
        let mut pairs = texels.iter_mut();
        let mut write = |rotation: Quat, offset: Vec3A| {
            if let Some(pair) = pairs.next() {
                *pair = texels_of(rotation, offset);
            }
        };
        if build.leg_mounts.is_empty() {
            build.tables.solve(targets, normals, |_, pose| write(pose.rotation, pose.offset));
            return;
        }

        // Each leg is solved as if its own piece of the spine were at rest.
        let mount_of = |leg: usize| match build.leg_mounts.get(leg) {
            Some(&Some(bone)) => self.blended_bone(index, bone, previous_weight),
            _ => Transform::IDENTITY,
        };
        let mounted_targets = |quad: usize| {
            let in_body = targets(quad);
            Vec3x4::from_fn(|lane| mount_of(4 * quad + lane).local_point(in_body.lane(lane)))
        };
        build.tables.solve(mounted_targets, normals, |leg, pose| {
            let mount = mount_of(leg);
            write(mount.rotation * pose.rotation, mount.point(pose.offset.into()).into());
        });
    }
}
