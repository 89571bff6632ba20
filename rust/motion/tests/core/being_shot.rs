//! Shots at a posed humanoid with random bone rolls, and its fall reflex.

use crate::counting::allocations;
use crate::figure::{Figure, bone};
use crate::seeded;
use glam::{Quat, Vec3};
use proptest::prelude::*;
use skitter_motion::rig::Articulation;
use skitter_motion::rig::articulation::Shape;
use skitter_motion::solve::whole::{FallReflex, FallSense, Moving, Shot, fitted_hit_boxes};
use std::f32::consts::PI;

const DELTA: f32 = 1.0 / 60.0;

fn within(size: f32) -> impl Strategy<Value = Vec3> {
    [-size..size, -size..size, -size..size].prop_map(Vec3::from)
}

/// The distance from a point to the nearest posed shape.
fn gap_to(body: &Articulation, figure: &Figure, point: Vec3) -> f32 {
    let shapes = body
        .links
        .iter()
        .map(|link| Shape { frame: link.movement(&figure.pose) * link.shape.frame, ..link.shape });
    shapes.map(|shape| shape.distance(point)).fold(f32::INFINITY, f32::min)
}

/// The level is a floor at a height of 0.
fn cast_at_floor(from: Vec3, to: Vec3) -> Option<Vec3> {
    (from.y > 0.0 && to.y <= 0.0).then(|| from.lerp(to, from.y / (from.y - to.y)))
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_shot_stops_at_the_first_surface(seed in 0..99u32, bend in within(1.0), aim in within(0.4), way in within(1.0)) {
        let mut figure = Figure::new(seed);
        let body = figure.rig.links(true).unwrap().clone();
        for name in ["Spine", "LeftArm", "RightUpLeg"] {
            figure.pose.rotate(bone(name), Quat::from_scaled_axis(bend));
        }
        let way = 3.0 * way.normalize_or(Vec3::Z);
        let shot = Shot { from: aim + Vec3::Y - way, to: aim + Vec3::Y + way };
        let before = allocations();
        let hit = shot.cast(&body, fitted_hit_boxes(&body), &figure.pose);
        prop_assert_eq!(allocations(), before);
        let end = shot.from.lerp(shot.to, hit.map_or(1.0, |hit| hit.fraction));
        for step in 0..200 {
            prop_assert!(gap_to(&body, &figure, shot.from.lerp(end, step as f32 / 200.0)) > -1e-4);
        }
        if let Some(hit) = hit {
            prop_assert!(shot.passes_near(&body, &figure.pose));
            prop_assert!(gap_to(&body, &figure, end).abs() < 1e-4);
            prop_assert!(hit.normal.dot(way) <= 0.0);
        }
    }

    #[test]
    fn a_stumble_lifts_one_foot_at_a_time_and_ends(seed in 0..99u32, angle in -PI..PI, speed in 0.6..3.5f32) {
        let mut figure = Figure::new(seed);
        let body = figure.rig.links(true).unwrap().clone();
        let pelvis = Moving { pose: figure.at("Hips"), ..Moving::default() };
        let velocity = Vec3::Z.rotate_y(angle) * speed;
        let mut sense = FallSense { pelvis, velocity, up: Vec3::Y, time_unit: 0.3 };
        let before = allocations();
        let mut reflex = FallReflex::begin(&body, &figure.pose, &sense, true, &mut cast_at_floor);
        let mut ticks = 0;
        while reflex.is_stepping() {
            figure.rest();
            reflex.advance(&body, &sense, DELTA, &mut cast_at_floor, &mut figure.pose);
            sense.pelvis.pose = figure.at("Hips");
            let lowest = figure.at("LeftFoot").position.y.min(figure.at("RightFoot").position.y);
            prop_assert!((0.08..0.25).contains(&lowest), "the lower ankle is at {lowest}");
            prop_assert!(!figure.pose.take_fault());
            ticks += 1;
        }
        prop_assert_eq!(allocations(), before);
        prop_assert!((15..60).contains(&ticks), "it takes {ticks} ticks");
    }
}
