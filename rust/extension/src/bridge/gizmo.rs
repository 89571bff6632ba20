//! What a node shows in the editor's viewport. The editor plugin draws it and drags its handles.
//!
//! A node takes part with `#[godot_dyn] impl Sketched for TheNode`.

use glam::{Affine3A, Vec3};
use godot::prelude::*;
use std::f32::consts::TAU;
use std::ops::RangeInclusive;

/// How finely an arc is drawn.
const ARC_STEPS_PER_RADIAN: f32 = 6.0;
const MAX_ARC_STEPS: f32 = 40.0;

/// A node that has a gizmo.
pub trait Sketched {
    /// Called every frame while the node is selected. Everything is in the node's own space.
    fn sketch(&self, sketch: &mut Sketch);
}

/// The colour of a line, by what it shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Ink {
    /// The thing itself: a solved chain, a ray, a belt.
    Main,
    /// What it may do: reach, limits, ranges.
    Faint,
    /// What a handle sets.
    Accent,
}

/// How dragging a handle sets its property.
#[derive(Clone, PartialEq)]
pub enum Drag {
    /// A number: the handle is at `origin + unit * value`.
    Along { origin: Vec3, unit: Vec3, range: RangeInclusive<f32> },
    /// An angle about `centre`, from the unit vector `zero` toward the perpendicular `quarter`.
    Around { centre: Vec3, zero: Vec3, quarter: Vec3, range: RangeInclusive<f32> },
    /// A vector: the handle moves across the view, and `into_value` maps its position.
    Free { into_value: Affine3A },
    /// The same, but it moves across the plane with this normal.
    Across { normal: Vec3, into_value: Affine3A },
}

/// A point that the user can drag to set a property.
#[derive(Clone, PartialEq)]
pub struct Handle {
    pub position: Vec3,
    /// The node that has the property, if not the one that is sketched.
    pub owner: Option<Gd<Node>>,
    pub property: StringName,
    pub drag: Drag,
}

/// The lines and the handles of one node's gizmo.
#[derive(Default, PartialEq)]
pub struct Sketch {
    /// Pairs of points, for each [`Ink`].
    pub lines: [Vec<Vec3>; 3],
    pub handles: Vec<Handle>,
}

impl Sketch {
    /// Joins the points in order.
    pub fn line(&mut self, ink: Ink, points: impl IntoIterator<Item = Vec3>) {
        let mut last = None;
        for point in points.into_iter().filter(|point| point.is_finite()) {
            if let Some(last) = last {
                self.lines[ink as usize].extend([last, point]);
            }
            last = Some(point);
        }
    }

    /// The points `centre + zero * cos(angle) + quarter * sin(angle)`.
    pub fn arc(
        &mut self,
        ink: Ink,
        centre: Vec3,
        zero: Vec3,
        quarter: Vec3,
        angles: RangeInclusive<f32>,
    ) {
        let (from, to) = angles.into_inner();
        let steps =
            ((to - from).abs() * ARC_STEPS_PER_RADIAN).clamp(1.0, MAX_ARC_STEPS) as usize + 1;
        let angles = (0..=steps).map(|step| from + (to - from) * step as f32 / steps as f32);
        self.line(ink, angles.map(|angle| centre + zero * angle.cos() + quarter * angle.sin()));
    }

    /// A circle about `axis`.
    pub fn circle(&mut self, ink: Ink, centre: Vec3, axis: Vec3, radius: f32) {
        let (zero, quarter) = axis.normalize_or(Vec3::Y).any_orthonormal_pair();
        self.arc(ink, centre, zero * radius, quarter * radius, 0.0..=TAU);
    }

    /// Three circles, to mark a joint or a target.
    pub fn ball(&mut self, ink: Ink, centre: Vec3, radius: f32) {
        for axis in Vec3::AXES {
            self.circle(ink, centre, axis, radius);
        }
    }

    /// A handle for one of the node's own properties.
    pub fn handle(&mut self, property: &str, position: Vec3, drag: Drag) {
        self.handles.push(Handle { position, owner: None, property: property.into(), drag });
    }

    /// A fan of `radius` from `-angle` to `angle`, with a handle on its edge for that property.
    pub fn limit(
        &mut self,
        property: &str,
        angle: f32,
        max_angle: f32,
        centre: Vec3,
        [zero, quarter]: [Vec3; 2],
        radius: f32,
    ) {
        let edge = |angle: f32| centre + (zero * angle.cos() + quarter * angle.sin()) * radius;
        self.arc(Ink::Faint, centre, zero * radius, quarter * radius, -angle..=angle);
        self.line(Ink::Faint, [edge(-angle), centre, edge(angle)]);
        self.handle(
            property,
            edge(angle),
            Drag::Around { centre, zero, quarter, range: 0.0..=max_angle },
        );
    }
}
