//! Reduces a path to a few points, between which every line lies on a surface.
//!
//! A vertex is added wherever the path crosses a crease. Then each of a fixed number of sweeps drops
//! the vertices that are in line with their neighbours, and moves the others to shorten the line.
//! They move only a little from where the grid had them, so the line stays clear of obstacles.

use super::path::Path;
use super::waypoint::{COPLANAR_COSINE, Waypoint};
use glam::Vec3;

struct Tuning {
    /// Radii. A vertex this near the line between its neighbours is left out.
    collinear_distance: f32,
    /// Radii. A waypoint this near two planes lies on the edge between them.
    edge_distance: f32,
    /// Cells by which a vertex may be moved within its face.
    max_face_shift: f32,
    /// Cells by which a vertex may be moved along its crease.
    max_crease_shift: f32,
    /// How many times the whole line is shortened.
    sweeps: usize,
}

const TUNING: Tuning = Tuning {
    collinear_distance: 0.004,
    edge_distance: 0.5,
    max_face_shift: 0.75,
    max_crease_shift: 1.5,
    sweeps: 12,
};

#[derive(Clone, Copy)]
struct Vertex {
    waypoint: Waypoint,
    /// Where it was before it was moved.
    origin: Vec3,
    /// The direction of the crease that it is in.
    crease_axis: Option<Vec3>,
}

impl Path {
    /// The path as few points, between which every line but a leap lies on a surface.
    pub fn polyline(&self) -> Vec<Waypoint> {
        let mut vertices = self.vertices();
        for _ in 0..TUNING.sweeps {
            self.drop_collinear(&mut vertices);
            for after in 2..vertices.len() {
                let middle = after - 1;
                vertices[middle].waypoint.point = self.shortest_position(
                    &vertices[middle - 1],
                    &vertices[middle],
                    &vertices[after],
                );
            }
        }
        self.drop_collinear(&mut vertices);
        vertices.into_iter().map(|vertex| vertex.waypoint).collect()
    }

    /// A vertex for each waypoint that is not along a sharp edge, and one for each crease.
    fn vertices(&self) -> Vec<Vertex> {
        let mut vertices = Vec::new();
        let mut previous: Option<Waypoint> = None;
        let mut index = 0;
        while let Some(&waypoint) = self.waypoints.get(index) {
            if let Some(previous) = previous
                && previous.leap.is_none()
                && let Some(point) = previous.crease_point(&waypoint)
            {
                let normal = (previous.normal + waypoint.normal).normalize_or(waypoint.normal);
                vertices.push(Vertex {
                    waypoint: Waypoint::new(point, normal),
                    origin: point,
                    crease_axis: previous.normal.cross(waypoint.normal).try_normalize(),
                });
            }
            vertices.push(Vertex { waypoint, origin: waypoint.point, crease_axis: None });
            previous = Some(waypoint);
            index = self.index_past_edge(index).unwrap_or(index + 1);
        }
        vertices
    }

    /// Where the path goes round a sharp edge, several waypoints lie along that, and one crease
    /// does for them all. If such a run follows the waypoint at `index`, this is the one after it.
    fn index_past_edge(&self, index: usize) -> Option<usize> {
        if !self.is_on_face(index) {
            return None;
        }
        let waypoints = &self.waypoints;
        let end = (index + 1..waypoints.len()).find(|&later| self.is_on_face(later))?;
        let is_in_plane = |waypoint: &Waypoint, plane: &Waypoint| {
            let height = (waypoint.point - plane.point).dot(plane.normal);
            height.abs() < TUNING.edge_distance * self.radius
        };
        let is_on_edge = |waypoint: &Waypoint| {
            is_in_plane(waypoint, &waypoints[index]) && is_in_plane(waypoint, &waypoints[end])
        };
        let is_one_edge = waypoints[index..end].iter().all(|waypoint| waypoint.leap.is_none())
            && waypoints[index + 1..end].iter().all(is_on_edge)
            && waypoints[index].crease_point(&waypoints[end]).is_some();
        is_one_edge.then_some(end)
    }

    /// Whether a waypoint shares its plane with a neighbour, or is an end of the path.
    fn is_on_face(&self, index: usize) -> bool {
        let normal = self.waypoints[index].normal;
        let is_coplanar = |other: usize| self.waypoints[other].normal.dot(normal) > COPLANAR_COSINE;
        let is_end = index == 0 || index + 1 == self.waypoints.len();
        is_end || is_coplanar(index - 1) || is_coplanar(index + 1)
    }

    fn drop_collinear(&self, vertices: &mut Vec<Vertex>) {
        let mut kept = 0;
        for index in 0..vertices.len() {
            let after = vertices[index];
            if let [.., before, middle] = &vertices[..kept]
                && !is_fixed(before, middle)
                && nearest_on_chord(before, middle, &after).distance(middle.waypoint.point)
                    < TUNING.collinear_distance * self.radius
            {
                kept -= 1;
            }
            vertices[kept] = after;
            kept += 1;
        }
        vertices.truncate(kept);
    }

    /// Where `middle` makes the shortest line, within the distance that it may be moved.
    fn shortest_position(&self, before: &Vertex, middle: &Vertex, after: &Vertex) -> Vec3 {
        let Waypoint { point, normal, .. } = middle.waypoint;
        if is_fixed(before, middle) {
            return point;
        }
        let shifted = |shift: Vec3, max_cells: f32| {
            middle.origin + (point + shift - middle.origin).clamp_length_max(max_cells * self.cell)
        };
        let Some(axis) = middle.crease_axis else {
            let to_chord = nearest_on_chord(before, middle, after) - point;
            return shifted(to_chord.reject_from_normalized(normal), TUNING.max_face_shift);
        };
        // With the two faces unfolded into one plane, the shortest line is straight.
        let to_before = before.waypoint.point - point;
        let to_after = after.waypoint.point - point;
        let distance_before = to_before.reject_from_normalized(axis).length();
        let distance_after = to_after.reject_from_normalized(axis).length();
        let fraction = distance_before / (distance_before + distance_after).max(1e-9);
        shifted(axis * to_before.lerp(to_after, fraction).dot(axis), TUNING.max_crease_shift)
    }
}

/// Whether a leap ends or starts at `middle`, so that it must stay where it is.
fn is_fixed(before: &Vertex, middle: &Vertex) -> bool {
    before.waypoint.leap.is_some() || middle.waypoint.leap.is_some()
}

/// The nearest point to `middle` on the segment between the other two.
fn nearest_on_chord(before: &Vertex, middle: &Vertex, after: &Vertex) -> Vec3 {
    let from = before.waypoint.point;
    let (direction, length) = (after.waypoint.point - from).normalize_and_length();
    from + direction * (middle.waypoint.point - from).dot(direction).max(0.0).min(length)
}
