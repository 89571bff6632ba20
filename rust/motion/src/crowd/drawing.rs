//! Blends the last two ticks, solves the legs, and writes what a renderer needs.

use super::member::Figure;
use super::workers::{Job, tail};
use super::{Detail, Swarm, Workers};
use crate::Pose;
use crate::base::lanes::Vec3x4;
use glam::{Mat3A, Mat4, Quat, Vec3, Vec3A, Vec4};

/// Where to draw one level of detail. Creatures beyond the end of either slice are left out.
#[derive(Debug)]
pub struct Canvas<'a> {
    /// For each creature, the three rows of its body's transform in world space.
    pub transforms: &'a mut [[[f32; 4]; 3]],
    /// For each, [`Breed::texel_count`](super::Breed::texel_count) texels: its colour, then a
    /// quaternion and an offset for each segment of each leg. Those take the segment from its rest
    /// place to its solved one, in the space of the body's transform.
    pub texels: &'a mut [[f32; 4]],
}

struct Sheet<'a> {
    /// Indices into the swarm.
    creatures: &'a [u32],
    canvas: Canvas<'a>,
}

impl Job for Sheet<'_> {
    fn len(&self) -> usize {
        self.creatures.len()
    }

    fn split_off(&mut self, at: usize) -> Self {
        let (count, Canvas { transforms, texels }) = (self.len(), &mut self.canvas);
        let canvas =
            Canvas { transforms: tail(transforms, at, count), texels: tail(texels, at, count) };
        Self { creatures: self.creatures.split_off(at..).unwrap_or_default(), canvas }
    }
}

#[inline]
fn texels_of(rotation: Quat, offset: Vec3A) -> [[f32; 4]; 2] {
    [rotation.into(), offset.extend(0.0).into()]
}

impl Swarm {
    /// Splits the creatures into near and far for [`draw`](Self::draw), and returns their numbers.
    pub fn sort_by_detail(&mut self, detail: Option<Detail>) -> [usize; 2] {
        self.sort_in_view(detail, &[])
    }

    /// The same, leaving out regions that are beyond any of these planes. Each has its outward normal
    /// and its negated distance.
    #[doc(hidden)]
    pub fn sort_in_view(&mut self, detail: Option<Detail>, planes: &[Vec4]) -> [usize; 2] {
        let (mut near, mut far, radius) = (0, self.len(), self.breed.build.radius());
        // Without planes they keep their order, on which the renderer's motion vectors depend.
        if planes.is_empty() {
            self.regions.forget()
        } else {
            self.index_regions()
        }
        let is_seen = |middle: Vec3, half_size: Vec3, size: f32| {
            planes.iter().all(|it| {
                it.dot(middle.extend(1.0)) < it.truncate().abs().dot(half_size) + radius * size
            })
        };
        for index in self.regions.select(self.ids.len(), is_seen) {
            let figure = &self.now.figures[index];
            if detail.is_some_and(|detail| detail.is_far(figure.position)) {
                far -= 1;
                self.order[far] = index as u32;
            } else {
                self.order[near] = index as u32;
                near += 1;
            }
        }
        (self.near_count, self.far_count) = (near, self.len() - far);
        [near, self.far_count]
    }

    /// Draws the near creatures or the far ones, `fraction` of the way from the tick before to the
    /// last. Call [`sort_by_detail`](Self::sort_by_detail) first if any were added or removed.
    /// Returns the lowest and highest corners of a box that holds them, if there are any.
    pub fn draw(
        &self,
        far: bool,
        fraction: f32,
        canvas: Canvas,
        workers: &Workers,
    ) -> Option<[Vec3; 2]> {
        let (near_ones, rest) = self.order.split_at_checked(self.near_count)?;
        let far_ones = &rest[rest.len().saturating_sub(self.far_count)..];
        let (creatures, stride) =
            (if far { far_ones } else { near_ones }, self.breed.texel_count());
        let count = creatures.len().min(canvas.transforms.len()).min(canvas.texels.len() / stride);
        let (transforms, texels) =
            (&mut canvas.transforms[..count], &mut canvas.texels[..count * stride]);
        let all = Sheet { creatures: &creatures[..count], canvas: Canvas { transforms, texels } };
        let merge = |a: [Vec3A; 2], b: [Vec3A; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        let corners = workers.share(all, |sheet| self.fill(sheet, fraction), merge);
        (count > 0).then_some(corners.map(Vec3::from))
    }

    fn fill(&self, sheet: Sheet, fraction: f32) -> [Vec3A; 2] {
        let (breed, quads) = (&self.breed, self.breed.quad_count());
        let (centre, half_size) = breed.body;
        let radius = breed.build.radius().max(centre.length() + half_size.length());
        let (mut low, mut high) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        let Canvas { transforms, texels } = sheet.canvas;
        let slots = transforms.iter_mut().zip(texels.chunks_exact_mut(breed.texel_count()));
        // Counted back from the last tick, so that a fraction of 1 gives that tick exactly.
        let back = 1.0 - fraction;
        for (&index, (transform, texels)) in sheet.creatures.iter().zip(slots) {
            let index = index as usize;
            let (Some(now), Some(before)) =
                (self.now.figures.get(index), self.before.figures.get(index))
            else {
                continue;
            };
            let Figure { rotation, position, size } = *now;
            let rotation = rotation.lerp(before.rotation, back);
            let position = position + (before.position - position) * back;
            let axes = Mat3A::from_quat(rotation) * size;
            let [x, y, z, origin] = [axes.x_axis, axes.y_axis, axes.z_axis, position.into()]
                .map(|axis| axis.extend(0.0));
            let rows = Mat4::from_cols(x, y, z, origin).transpose();
            *transform = [rows.x_axis.into(), rows.y_axis.into(), rows.z_axis.into()];
            low = low.min(Vec3A::from(position) - radius * size);
            high = high.max(Vec3A::from(position) + radius * size);

            let (axis, w) = (Vec3x4::splat(-rotation.xyz()), Vec4::splat(rotation.w));
            let in_body = |quad: usize, origin: Vec3| {
                let at = index * quads + quad;
                let (now, before) = (self.now.toes[at], self.before.toes[at]);
                (now - Vec3x4::splat(origin) + (before - now) * Vec4::splat(back)).turned(axis, w)
            };
            let targets = |quad: usize| in_body(quad, position) * Vec4::splat(size.recip());
            let normals = |quad: usize| in_body(quads / 2 + quad, Vec3::ZERO);
            texels[0] = self.colours[index];
            let (segments, parts) =
                texels[1..].as_chunks_mut().0.split_at_mut(breed.tables.segment_count());
            let part = |part: usize| {
                let at = index * breed.parts.bones.len() + part;
                self.now.parts[at].lerp(&self.before.parts[at], back)
            };
            let mut written = segments.iter_mut();
            let mut write = |rotation: Quat, offset: Vec3A| {
                written.next().into_iter().for_each(|it| *it = texels_of(rotation, offset))
            };
            if breed.mounts.is_empty() {
                breed.tables.solve(targets, normals, |_, pose| write(pose.rotation, pose.offset));
            } else {
                // Each leg is solved as if its own piece of the spine were at rest.
                let mount = |leg: usize| {
                    breed.mounts.get(leg).copied().flatten().map_or(Pose::IDENTITY, part)
                };
                let targets = |quad: usize| {
                    let all = targets(quad);
                    Vec3x4::from_fn(|lane| mount(4 * quad + lane).local_point(all.lane(lane)))
                };
                breed.tables.solve(targets, normals, |leg, pose| {
                    let mount = mount(leg);
                    write(mount.rotation * pose.rotation, mount.point(pose.offset.into()).into());
                });
            }
            for (index, (texels, skinned)) in parts.iter_mut().zip(&breed.parts.skinned).enumerate()
            {
                let pose = part(index) * *skinned;
                *texels = texels_of(pose.rotation, pose.position.into());
            }
        }
        [low, high]
    }
}
