//! A vehicle's mass, as it is given or as its size suggests.

use super::TrackedVehicle3D;
use super::hull::shape_corners;
use crate::bridge::convert::ToGlam;
use crate::bridge::number::number;
use glam::Vec3;
use godot::prelude::*;
use skitter_motion::base::math::bounds_of;
use skitter_motion::tracks::weight::DENSITY;

/// A hull is taken to be at least this tall, in gauges.
const MIN_HEIGHT: f32 = 0.3;

impl TrackedVehicle3D {
    /// Its mass in kg, at this global scale.
    pub(super) fn mass_at(&mut self, scale: Vec3) -> f32 {
        let given = number!(self.mass);
        if given > 0.0 {
            return given;
        }
        let volume = self.volume.unwrap_or_else(|| self.measure_volume());
        self.volume = Some(volume);
        DENSITY * volume * scale.element_product().abs()
    }

    /// The volume of the box round its shapes and its tracks, before it is scaled.
    fn measure_volume(&mut self) -> f32 {
        let gauge = number!(self.track_gauge);
        let half = Vec3::new(gauge, 0.0, number!(self.track_length)) / 2.0;
        let centre = self.track_center.glam();
        let tracks = [centre - half, centre + half.with_y(MIN_HEIGHT * gauge)];
        let corners = shape_corners(&self.base()).into_iter().chain(tracks);
        let size = bounds_of(corners).map(|[low, high]| high - low).filter(|size| size.is_finite());
        size.unwrap_or(Vec3::splat(gauge)).element_product()
    }
}
