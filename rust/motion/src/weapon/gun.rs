//! Reads a gun from its triangles: where it fires, where each hand goes, and how large it should be.

use super::axes::{area_normal, candidate_axes};
use super::loose_parts::keep_largest_whole;
use super::outline::Outline;
use super::profile::{CellBox, Profile, Run, Span};
use super::surface::Surface;
use crate::Transform;
use glam::{Quat, Vec2, Vec3};
use std::f32::consts::{FRAC_PI_2, TAU};

/// The measures of guns that are made for a grown person, in metres.
struct Tuning {
    /// From the back of a handle to its front.
    handle_depth: f32,
    /// From the barrel down to the end of the handle.
    handle_drop: f32,
    /// From the handle back to the butt.
    stock_length: f32,
    /// The whole of a gun that is held by the wrist of its stock.
    hunting_length: f32,
    max_length: f32,
    /// The shortest gun that has a stock. A thumbhole makes a handle seem deep, and its gun small.
    min_stocked_length: f32,
    /// Whatever reaches this many handle depths behind the handle is a stock.
    min_stock_depths: f32,
    /// A gun with no stock is a pistol if its muzzle is nearer to its handle than this.
    max_pistol_barrel: f32,
    /// The off hand would like to be this far ahead of the handle.
    support_reach: f32,
    /// It is at least this far ahead.
    min_support_reach: f32,
    /// Half the length of barrel that it covers.
    half_palm: f32,
    /// Its marker is this far above the underside.
    support_radius: f32,
    /// It moves this far along the barrel to be one unit nearer to it, and so off a magazine.
    support_slide: f32,
    /// It would rather hold an upright bar than move this far.
    upright_support_cost: f32,
    /// The deepest such bar, from back to front.
    max_upright_depth: f32,
    /// What a reading gains if its top is the mesh's +Y, as it is in most files.
    upright_score: f32,
}

const TUNING: Tuning = Tuning {
    handle_depth: 0.047,
    handle_drop: 0.118,
    stock_length: 0.26,
    hunting_length: 1.05,
    max_length: 1.2,
    min_stocked_length: 0.65,
    min_stock_depths: 2.4,
    max_pistol_barrel: 0.3,
    support_reach: 0.25,
    min_support_reach: 0.12,
    half_palm: 0.04,
    support_radius: 0.02,
    support_slide: 2.0,
    upright_support_cost: 0.25,
    max_upright_depth: 0.09,
    upright_score: 0.6,
};

/// Corners of the hull, round the side view.
const HULL_CORNERS: usize = 16;
/// For the corners of its faces, thickness counts this many times as much as being far out.
const HULL_THICKNESS_WEIGHT: f32 = 10.0;

/// The places on a gun that a holder needs, in the mesh's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GunPoints {
    /// It fires along its −Z, and its +Y is the gun's top.
    pub muzzle: Transform,
    /// The middle of what the firing hand closes round. Its +Y runs up the handle, and −Z is forward.
    pub grip: Transform,
    /// The same for the other hand, with +Y toward the thumb. On a pistol it is at the grip.
    pub foregrip: Option<Transform>,
}

/// What has been read from a gun's mesh.
#[derive(Clone, Debug)]
pub struct Gun {
    pub points: GunPoints,
    /// The metres in one of the mesh's units, if the gun is to suit a grown person.
    pub metres_per_unit: f32,
    /// The gun is read in its own space, which has no unit and is near its origin. This is that
    /// space's place in the mesh's.
    frame: Transform,
    /// The mesh's units in one of that space's.
    unit: f32,
    surface: Surface,
    hull: Vec<Vec3>,
}

impl Gun {
    /// `None` if no triangle is finite and has an area. `axes`, if they are known, take −Z along the
    /// barrel and +Y to the top.
    pub fn read(triangles: &[[Vec3; 3]], axes: Option<Quat>) -> Option<Self> {
        let finite = || triangles.iter().filter(|it| it.iter().all(|corner| corner.is_finite()));
        let low = finite().flatten().copied().reduce(Vec3::min)?;
        let high = finite().flatten().copied().reduce(Vec3::max)?;
        let centre = low.midpoint(high);
        let unit = (high - low).max_element();
        let scaled = finite().map(|triangle| triangle.map(|corner| (corner - centre) / unit));
        let mut triangles: Vec<_> = scaled.filter(|it| area_normal(it).length() > 0.0).collect();
        keep_largest_whole(&mut triangles);
        if triangles.is_empty() {
            return None;
        }

        let candidates = axes.map_or_else(|| candidate_axes(&triangles), |axes| vec![axes]);
        let views = candidates.into_iter().map(|axes| {
            let profile = Profile::new(&triangles, axes);
            let mut outline = Outline::of(&profile);
            outline.score += TUNING.upright_score * (axes * Vec3::Y).y.max(0.0).powi(2);
            (outline, profile, axes)
        });
        let (outline, profile, axes) = views.max_by(|a, b| a.0.score.total_cmp(&b.0.score))?;

        let cell_metres = metres_per_cell(&outline, &profile.bounds);
        let frame = Transform { rotation: axes, position: centre };
        let place = |at: Vec2, pitch: f32| Transform {
            rotation: axes * Quat::from_rotation_x(-pitch),
            position: frame.point(profile.point(at) * unit),
        };
        let grip = place(outline.handle.centre, outline.handle.rake);
        let support = support_point(&outline, &profile, cell_metres);
        let mut muzzle = place(outline.muzzle - Vec2::X, 0.0);
        muzzle.position += axes * Vec3::NEG_Z * profile.cell * unit;
        let foregrip = Some(support.map_or(grip, |it| place(it.at, it.pitch)));
        Some(Self {
            points: GunPoints { muzzle, grip, foregrip },
            metres_per_unit: cell_metres / (profile.cell * unit),
            hull: hull_of(&profile).into_iter().map(|point| frame.point(point * unit)).collect(),
            frame,
            unit,
            surface: Surface::new(profile),
        })
    }

    /// How far a point of the mesh's space is from the gun, in its units. It is negative inside.
    pub fn distance(&self, point: Vec3) -> f32 {
        self.surface.distance(self.frame.local_point(point) / self.unit) * self.unit
    }

    /// Points in the mesh's space whose convex hull is about the gun's.
    pub fn hull(&self) -> &[Vec3] {
        &self.hull
    }
}

/// The profile's outermost points and its thickest, on both faces of the gun.
fn hull_of(profile: &Profile) -> Vec<Vec3> {
    let cells: Vec<_> =
        profile.cells().filter_map(|cell| Some((cell.as_vec2(), profile.span(cell)?))).collect();
    let mut points = Vec::new();
    for corner in 0..HULL_CORNERS {
        let direction = Vec2::from_angle(TAU * corner as f32 / HULL_CORNERS as f32);
        for thickness_weight in [0.0, HULL_THICKNESS_WEIGHT / profile.cell] {
            let reach = |(at, span): &&(Vec2, Span)| {
                at.dot(direction) + thickness_weight * (span.right - span.left)
            };
            let Some(&(at, span)) = cells.iter().max_by(|a, b| reach(a).total_cmp(&reach(b)))
            else {
                continue;
            };
            // Even a flat picture of a gun needs a solid to fall as.
            let faces = [span.left - profile.cell / 2.0, span.right + profile.cell / 2.0];
            points.extend(faces.map(|x| profile.point(at).with_x(x)));
        }
    }
    points
}

fn has_stock(outline: &Outline, bounds: &CellBox) -> bool {
    let behind = outline.handle.centre.x - bounds.low.x as f32;
    behind > TUNING.min_stock_depths * outline.handle.depth
}

/// Stylised guns have thick handles and short stocks, so this is the mean of what each part asks for.
fn metres_per_cell(outline: &Outline, bounds: &CellBox) -> f32 {
    let handle = &outline.handle;
    let length = bounds.size().x;
    let Some(bottom) = handle.bottom else { return TUNING.hunting_length / length };
    let by_reach = if has_stock(outline, bounds) {
        TUNING.stock_length / (handle.centre.x - bounds.low.x as f32)
    } else {
        TUNING.handle_drop / (outline.muzzle.y - bottom).max(handle.depth)
    };
    let min_length = if has_stock(outline, bounds) { TUNING.min_stocked_length } else { 0.0 };
    let by_handle = (by_reach * TUNING.handle_depth / handle.depth).sqrt();
    by_handle.clamp(min_length / length, TUNING.max_length / length)
}

/// A place for the off hand, in cells.
struct Support {
    at: Vec2,
    /// How far what it holds is tipped forward from upright, in radians.
    pitch: f32,
    cost: f32,
}

/// The best place under the barrel, or on a bar that hangs from it. A pistol has neither.
fn support_point(outline: &Outline, profile: &Profile, cell_metres: f32) -> Option<Support> {
    let cells = |metres: f32| (metres / cell_metres).round() as i32;
    let handle = outline.handle.centre.as_ivec2();
    let muzzle = outline.muzzle.as_ivec2();
    let is_short = muzzle.x - handle.x < cells(TUNING.max_pistol_barrel);
    if is_short && !has_stock(outline, &profile.bounds) {
        return None;
    }
    let half_palm = cells(TUNING.half_palm);
    let last = muzzle.x - half_palm;
    let first = (handle.x + cells(TUNING.min_support_reach)).min(last);
    let wanted = (handle.x + cells(TUNING.support_reach)) as f32;

    let underside = |column: i32| Some(profile.column(column).first()?.first);
    let under_barrel = (first..=last).filter_map(|column| {
        let own = underside(column)?;
        let lowest = (column - half_palm..=column + half_palm).filter_map(underside).min()?;
        let drop = (muzzle.y - lowest).max(0) + (own - lowest);
        let row = (own + cells(TUNING.support_radius)).min(muzzle.y.max(own));
        Some(Support {
            at: Vec2::new(column as f32, row as f32),
            pitch: FRAC_PI_2,
            cost: (column as f32 - wanted).abs() + TUNING.support_slide * drop as f32,
        })
    });

    let row = handle.y - half_palm / 2;
    let is_bar = |run: &Run| {
        let depths = cells(TUNING.support_radius)..=cells(TUNING.max_upright_depth);
        run.middle() >= first as f32 && depths.contains(&(run.last - run.first))
    };
    let on_bars = profile.row(row).into_iter().filter(is_bar).map(|run| Support {
        at: Vec2::new(run.middle(), row as f32),
        pitch: 0.0,
        cost: (run.middle() - wanted).abs() + cells(TUNING.upright_support_cost) as f32,
    });
    under_barrel.chain(on_bars).min_by(|a, b| a.cost.total_cmp(&b.cost))
}
