//! Finds the turret, the gun and the muzzle, in the vehicle's space.
//!
//! The turret is the largest wide part on top of the hull, and the gun is the part beside it whose
//! barrel reaches farthest. Names only add weight. A part's origin is taken as its axis if it is near
//! where the shape suggests, since modellers often leave origins anywhere.

use super::barrel::{self, Muzzle};
use super::bounds::{bounds_of, centre_of, gap_between};
use super::footprint::Footprint;
use super::model::VehicleModel;
use crate::world::Bounds;
use glam::{Vec3, Vec3Swizzles};

const TURRET_NAMES: [&str; 3] = ["turret", "tower", "turm"];
const GUN_NAMES: [&str; 4] = ["gun", "barrel", "cannon", "canon"];

/// A width is the turret's: the shorter level side of its box.
struct Tuning {
    /// What one of the names above multiplies a part's score by.
    name_bonus: f32,
    /// A hull or a turret comes within this many gauges of the centre line.
    max_centre_offset: f32,
    /// The least level size of either, in gauges.
    min_size: f32,
    /// The least height of a turret's bottom, as a multiple of that of the hull's centroid.
    min_bottom_height: f32,
    /// The least height of its middle, likewise.
    min_middle_height: f32,
    /// Its ring is the middle of this lowest fraction of its height.
    ring_height: f32,
    /// An origin within this many widths of where an axis seems to be is on that axis.
    origin_tolerance: f32,
    /// What that is multiplied by for a gun, whose axis is harder to tell from its shape.
    gun_tolerance_scale: f32,
    /// The tallest that the turret's box is, in widths. That leaves aerials out.
    max_box_height: f32,
    /// Two boxes touch if they are within this many widths.
    touch_distance: f32,
    /// A part that sits on the turret reaches at most this many widths below the turret's bottom.
    max_fitting_drop: f32,
    /// Its middle is at least this many widths above that.
    min_fitting_height: f32,
    /// A gun may be this many widths further from the turret than a part that touches it.
    max_gun_gap: f32,
    /// The shortest gun, in widths.
    min_gun_length: f32,
    /// A barrel that is part of the turret's own mesh reaches at least this many widths from the ring.
    min_merged_reach: f32,
    /// A gun seems to hinge at this fraction of its length from the muzzle.
    trunnion_fraction: f32,
}

const TUNING: Tuning = Tuning {
    name_bonus: 3.0,
    max_centre_offset: 0.25,
    min_size: 0.2,
    min_bottom_height: 0.7,
    min_middle_height: 1.2,
    ring_height: 0.15,
    origin_tolerance: 0.2,
    gun_tolerance_scale: 1.5,
    max_box_height: 0.6,
    touch_distance: 0.05,
    max_fitting_drop: 0.05,
    min_fitting_height: 0.1,
    max_gun_gap: 0.2,
    min_gun_length: 0.4,
    min_merged_reach: 0.8,
    trunnion_fraction: 0.92,
};

/// The turret and the gun that were found.
#[derive(Clone, Debug, Default)]
pub struct Armament {
    /// The turret's part, and a point on the axis that it traverses about.
    pub turret: Option<(usize, Vec3)>,
    /// The gun's part, and a point on the axis that it elevates about.
    pub gun: Option<(usize, Vec3)>,
    /// The muzzle's position, and the line of fire.
    pub muzzle: Option<(Vec3, Vec3)>,
    /// Each other part that sits on the turret or the gun, and the part that carries it.
    pub fittings: Vec<(usize, usize)>,
    /// The lowest and the highest corner of the box round the turret, without a barrel.
    pub bounds: [Vec3; 2],
}

impl Armament {
    /// Whether a part moves when the turret does.
    pub(super) fn moves(&self, part: usize) -> bool {
        self.turret.is_some_and(|(turret, _)| turret == part)
            || self.gun.is_some_and(|(gun, _)| gun == part)
            || self.fittings.iter().any(|&(fitting, _)| fitting == part)
    }

    /// Why it cannot aim fully, if it cannot.
    pub(super) fn problem(&self) -> Option<&'static str> {
        match (self.turret, self.gun) {
            (None, _) => Some("no turret is a node or a bone of its own, so nothing aims"),
            (_, None) => Some("no gun is a node or a bone of its own, so it does not elevate"),
            _ => None,
        }
    }
}

/// A part that has some area, and the box round it.
#[derive(Clone, Copy)]
struct SolidPart {
    index: usize,
    bounds: Bounds,
}

impl SolidPart {
    fn middle_height(&self) -> f32 {
        self.bounds.low.y.midpoint(self.bounds.high.y)
    }
}

struct FoundTurret {
    part: SolidPart,
    /// A point on its axis.
    ring: Vec3,
    /// The shorter level side of its box.
    width: f32,
}

#[derive(Clone, Copy)]
struct FoundGun {
    part: SolidPart,
    muzzle: Muzzle,
}

pub(super) fn find(model: &VehicleModel, footprint: &Footprint) -> Armament {
    let parts: Vec<SolidPart> = (0..model.parts.len())
        .filter(|&index| model.area(model.facets_of(index)) > 0.0)
        .map(|index| SolidPart { index, bounds: model.bounds(model.facets_of(index)) })
        .collect();
    let as_pair = |muzzle: Muzzle| (muzzle.position, muzzle.bore);
    let Some(turret) = choose_turret(model, &parts, footprint.gauge) else {
        let muzzle = barrel::find_in_merged_model(model).map(as_pair);
        return Armament { muzzle, ..Armament::default() };
    };
    let turret = FoundTurret::measure(model, turret);
    let upper_parts: Vec<SolidPart> = parts.into_iter().filter(|it| turret.is_below(it)).collect();

    // If the turret's own mesh has the longer barrel, the other is only a machine gun.
    let merged_muzzle = turret.merged_muzzle(model);
    let reach = |muzzle: Muzzle| muzzle.position.distance(turret.ring);
    let gun = turret.choose_gun(model, &upper_parts);
    let gun = gun.filter(|gun| merged_muzzle.is_none_or(|it| reach(gun.muzzle) > reach(it)));

    let fittings =
        upper_parts.iter().filter_map(|it| Some((it.index, turret.carrier_of(it, gun)?)));
    Armament {
        turret: Some((turret.part.index, turret.ring)),
        gun: gun.map(|gun| (gun.part.index, turret.trunnion_of(model, &gun))),
        muzzle: gun.map(|gun| gun.muzzle).or(merged_muzzle).map(as_pair),
        fittings: fittings.collect(),
        bounds: turret.body_box(),
    }
}

fn name_weight(model: &VehicleModel, part: usize, names: &[&str]) -> f32 {
    let is_named = names.iter().any(|name| model.parts[part].name.contains(name));
    if is_named { TUNING.name_bonus } else { 1.0 }
}

/// Of the large parts on the centre line, the widest is the hull, and the turret is above that.
fn choose_turret(model: &VehicleModel, parts: &[SolidPart], gauge: f32) -> Option<SolidPart> {
    let max_offset = TUNING.max_centre_offset * gauge;
    let large_parts = parts.iter().copied().filter(|SolidPart { bounds, .. }| {
        let is_central = bounds.low.x < max_offset && bounds.high.x > -max_offset;
        is_central && bounds.size().xz().min_element() > TUNING.min_size * gauge
    });
    let hull =
        large_parts.clone().max_by(|a, b| a.bounds.size().x.total_cmp(&b.bounds.size().x))?;
    let hull_height = model.centroid(model.facets_of(hull.index)).y;
    let candidates = large_parts.filter(|part| {
        part.index != hull.index
            && part.bounds.low.y > TUNING.min_bottom_height * hull_height
            && part.middle_height() > TUNING.min_middle_height * hull_height
    });
    let score = |part: &SolidPart| {
        model.area(model.facets_of(part.index)) * name_weight(model, part.index, &TURRET_NAMES)
    };
    candidates.max_by(|a, b| score(a).total_cmp(&score(b)))
}

impl FoundTurret {
    fn measure(model: &VehicleModel, part: SolidPart) -> Self {
        let size = part.bounds.size();
        let width = size.xz().min_element();
        let ring_top = part.bounds.low.y + TUNING.ring_height * size.y;
        let base = model.corners(model.facets_of(part.index)).filter(|it| it.y <= ring_top);
        let middle = centre_of(bounds_of(base));
        let origin = model.origin_of(part.index);
        let is_origin_on_axis = origin.xz().distance(middle.xz()) < TUNING.origin_tolerance * width;
        Self { part, ring: if is_origin_on_axis { origin } else { middle }, width }
    }

    /// Whether two boxes touch, at the scale of this turret.
    fn are_touching(&self, a: Bounds, b: Bounds) -> bool {
        gap_between(a, b) < TUNING.touch_distance * self.width
    }

    /// Whether another part is high enough to sit on the turret.
    fn is_below(&self, other: &SolidPart) -> bool {
        let bottom = self.part.bounds.low.y;
        other.index != self.part.index
            && other.bounds.low.y > bottom - TUNING.max_fitting_drop * self.width
            && other.middle_height() > bottom + TUNING.min_fitting_height * self.width
    }

    /// The level distance from the turret's axis to a muzzle.
    fn level_reach(&self, muzzle: Muzzle) -> f32 {
        muzzle.position.xz().distance(self.ring.xz())
    }

    /// The muzzle of a barrel that is part of the turret's own mesh.
    fn merged_muzzle(&self, model: &VehicleModel) -> Option<Muzzle> {
        let muzzle = barrel::find(model, model.facets_of(self.part.index), self.ring)?;
        (self.level_reach(muzzle) > TUNING.min_merged_reach * self.width).then_some(muzzle)
    }

    /// The part next to the turret whose barrel reaches farthest.
    fn choose_gun(&self, model: &VehicleModel, parts: &[SolidPart]) -> Option<FoundGun> {
        let surroundings = self.part.bounds.grown(TUNING.max_gun_gap * self.width);
        let candidates = parts.iter().filter(|part| {
            self.are_touching(part.bounds, surroundings)
                && part.bounds.size().xz().length() > TUNING.min_gun_length * self.width
        });
        let guns = candidates.filter_map(|&part| {
            let muzzle = barrel::find(model, model.facets_of(part.index), self.ring)?;
            Some(FoundGun { part, muzzle })
        });
        let score = |gun: &FoundGun| {
            self.level_reach(gun.muzzle) * name_weight(model, gun.part.index, &GUN_NAMES)
        };
        guns.max_by(|a, b| score(a).total_cmp(&score(b)))
    }

    /// A point on the axis that a gun elevates about.
    fn trunnion_of(&self, model: &VehicleModel, gun: &FoundGun) -> Vec3 {
        let Muzzle { position: tip, bore } = gun.muzzle;
        let corners = model.corners(model.facets_of(gun.part.index));
        let length = corners.map(|corner| (tip - corner).dot(bore)).fold(0.0, f32::max);
        // A gun that runs right through its turret hinges over the ring, not at its far end.
        let estimate =
            tip - bore * (TUNING.trunnion_fraction * length).min((tip - self.ring).dot(bore));
        let origin = model.origin_of(gun.part.index);
        let tolerance = TUNING.gun_tolerance_scale * TUNING.origin_tolerance * self.width;
        let is_on_bore = (origin - tip).reject_from_normalized(bore).length() < 0.5 * tolerance;
        let is_in_turret =
            self.are_touching(Bounds { low: origin, high: origin }, self.part.bounds);
        let is_origin_on_axis =
            origin.distance(estimate) < tolerance || (is_on_bore && is_in_turret);
        if is_origin_on_axis { origin } else { estimate }
    }

    /// The part that carries a fitting: the turret if they touch, or else the gun if those do.
    fn carrier_of(&self, fitting: &SolidPart, gun: Option<FoundGun>) -> Option<usize> {
        if gun.is_some_and(|gun| gun.part.index == fitting.index) {
            return None;
        }
        if self.are_touching(fitting.bounds, self.part.bounds) {
            return Some(self.part.index);
        }
        let gun = gun?.part;
        self.are_touching(fitting.bounds, gun.bounds).then_some(gun.index)
    }

    /// A square box round the ring, which leaves out any barrel.
    fn body_box(&self) -> [Vec3; 2] {
        let Bounds { low, high } = self.part.bounds;
        let half_size = Vec3::new(0.5, 0.0, 0.5) * self.width;
        let top = high.y.min(low.y + TUNING.max_box_height * self.width);
        [self.ring.with_y(low.y) - half_size, self.ring.with_y(top) + half_size]
    }
}
