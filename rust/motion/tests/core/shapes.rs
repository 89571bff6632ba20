//! A world of boxes, spheres and sheets, with exact rays and distances.

use glam::{Quat, Vec3};
use skitter_motion::{Hit, SurfaceId, Transform, World};

#[derive(Clone, Copy)]
pub enum Shape {
    /// Half its size.
    Box(Vec3),
    Sphere(f32),
    /// A square in the XZ plane with no thickness, solid from both sides. Half its side.
    Sheet(f32),
}

#[derive(Clone)]
pub struct Solid {
    pub shape: Shape,
    pub pose: Transform,
    pub layers: u32,
}

/// A solid's id is its index plus one. `None` is one that was removed.
#[derive(Clone, Default)]
pub struct Shapes {
    pub solids: Vec<Option<Solid>>,
    pub rays: usize,
}

impl Shapes {
    /// Level ground at y = 0.
    pub fn floor() -> Self {
        Self::default().block(Vec3::new(-200.0, -1.0, -200.0), Vec3::new(200.0, 0.0, 200.0))
    }

    /// The inside of a cube that stands on y = 0.
    pub fn room(side: f32) -> Self {
        let faces = [Vec3::X, Vec3::Y, Vec3::Z, -Vec3::X, -Vec3::Y, -Vec3::Z];
        faces.into_iter().fold(Self::default(), |room, face| {
            let half = Vec3::splat(side) - face.abs() * (side - 0.05);
            room.with(
                Shape::Box(half),
                Vec3::Y * side / 2.0 + face * (side / 2.0 + 0.05),
                Quat::IDENTITY,
            )
        })
    }

    pub fn block(self, low: Vec3, high: Vec3) -> Self {
        self.with(Shape::Box((high - low) / 2.0), low.midpoint(high), Quat::IDENTITY)
    }

    /// A wall that rises from y = 0 at `z`, facing +Z. Over 90° it overhangs.
    pub fn wall(self, z: f32, degrees: f32) -> Self {
        let turn = Quat::from_rotation_x(degrees.to_radians());
        self.with(
            Shape::Box(Vec3::new(100.0, 0.5, 100.0)),
            Vec3::Z * z + turn * Vec3::new(0.0, -0.5, -100.0),
            turn,
        )
    }

    pub fn with(mut self, shape: Shape, position: Vec3, rotation: Quat) -> Self {
        self.solids.push(Some(Solid { shape, pose: Transform { rotation, position }, layers: 1 }));
        self
    }

    pub fn solid(&mut self, index: usize) -> &mut Solid {
        self.solids[index].as_mut().unwrap()
    }

    /// Negative inside a solid.
    pub fn distance(&self, point: Vec3) -> f32 {
        let to_box = |q: Vec3| q.max(Vec3::ZERO).length() + q.max_element().min(0.0);
        let distances = self.solids.iter().flatten().map(|solid| {
            match (solid.shape, solid.pose.local_point(point)) {
                (Shape::Box(half), local) => to_box(local.abs() - half),
                (Shape::Sheet(half), local) => to_box(local.abs() - Vec3::new(half, 0.0, half)),
                (Shape::Sphere(radius), local) => local.length() - radius,
            }
        });
        distances.fold(f32::INFINITY, f32::min)
    }
}

impl Shape {
    /// The share of `ray` at which it enters, and the normal there.
    fn enter(self, from: Vec3, ray: Vec3) -> Option<(f32, Vec3)> {
        match self {
            Self::Box(half) => {
                let (a, b) = ((-half - from) / ray, (half - from) / ray);
                let (near, axis) = (a.min(b).max_element(), Vec3::AXES[a.min(b).max_position()]);
                (near <= a.max(b).min_element()).then(|| (near, axis * -axis.dot(ray).signum()))
            }
            Self::Sheet(half) => {
                let share = -from.y / ray.y;
                ((from + ray * share).abs().max_element() <= half)
                    .then(|| (share, Vec3::Y * from.y.signum()))
            }
            Self::Sphere(radius) => {
                let (along, squared) = (from.dot(ray), ray.length_squared());
                let share = (-along
                    - (along * along - squared * (from.length_squared() - radius * radius)).sqrt())
                    / squared;
                Some((share, (from + ray * share).normalize_or(Vec3::Y)))
            }
        }
    }
}

impl World for Shapes {
    fn cast_ray(&mut self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        self.rays += 1;
        let hits = self.solids.iter().zip(1..).filter_map(|(solid, id)| {
            let Solid { shape, pose, .. } =
                solid.as_ref().filter(|solid| solid.layers & mask != 0)?;
            let entry =
                shape.enter(pose.local_point(from), pose.rotation.conjugate() * (to - from));
            let (share, normal) = entry.filter(|(share, _)| (0.0..=1.0).contains(share))?;
            Some((
                share,
                Hit {
                    point: from.lerp(to, share),
                    normal: pose.rotation * normal,
                    surface: SurfaceId(id),
                },
            ))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, hit)| hit)
    }

    fn surface_pose(&mut self, surface: SurfaceId) -> Option<Transform> {
        Some(self.solids.get(surface.0 as usize - 1)?.as_ref()?.pose)
    }

    fn surface_layers(&mut self, surface: SurfaceId) -> u32 {
        self.solid(surface.0 as usize - 1).layers
    }
}
