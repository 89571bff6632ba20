//! Fits a pair of hands to a gun.
//!
//! The gun's space here is that of its mesh, scaled to the skeleton's units.

use super::bearer::Bearer;
use super::fingers::FingerPose;
use super::gun::{Gun, GunPoints};
use super::hand::Hand;
use crate::Transform;
use crate::base::math::{bounds_of, lerp, smoothstep};
use glam::{Quat, Vec3};

/// Lengths are in metres for a grown person's hand, and angles are in radians.
struct Tuning {
    /// The least and the most that a held bar's surface is taken to be from its marker.
    min_radius: f32,
    max_radius: f32,
    /// The radius of the bar that stands in where a marker is not on the mesh.
    usual_radius: f32,
    /// The knuckles lie this far behind the front of what they hold.
    knuckle_setback: f32,
    /// How much of a handle's lean the firing hand does not follow.
    rake_ignored: f32,
    /// How far its wrist swings in behind the handle.
    wrist_inward: f32,
    /// How far a hand rolls from beside a barrel to be under it, with its fingers up the far side.
    support_roll: f32,
    /// How far its fingers then point along the barrel.
    support_slant: f32,
    /// How much farther back its knuckles are, so that its fingers stay under the sights.
    support_setback: f32,
    /// How far the wrist of an off hand on an upright bar swings out, toward its own shoulder.
    wrist_outward: f32,
    /// An off hand that is nearer than this to the firing hand closes round that.
    cupping_distance: f32,
    /// It is this much lower.
    cupping_drop: f32,
    /// The firing hand's fingers add this to the handle.
    cupping_padding: f32,
    /// One step of a hand down its handle, and what the fingers must gain by that.
    slip: f32,
    slip_cost: f32,
    /// The butt is what lies beyond this fraction of the length from the muzzle.
    butt_start: f32,
    max_butt_drop: f32,
    /// A gun with one hand on it is a pistol if it is shorter than this.
    max_pistol_length: f32,
}

const TUNING: Tuning = Tuning {
    min_radius: 0.008,
    max_radius: 0.04,
    usual_radius: 0.018,
    knuckle_setback: 0.018,
    rake_ignored: 0.45,
    wrist_inward: 0.12,
    support_roll: 1.95,
    support_slant: 0.65,
    support_setback: 0.014,
    wrist_outward: 0.25,
    cupping_distance: 0.07,
    cupping_drop: 0.02,
    cupping_padding: 0.016,
    slip: 0.007,
    slip_cost: 1.5,
    butt_start: 0.9,
    max_butt_drop: 0.08,
    max_pistol_length: 0.45,
};

/// The steps in which a bar's surface is looked for.
const RADIUS_STEPS: usize = 20;
/// The most steps by which a firing hand slips down from its marker.
const MAX_SLIPS: u8 = 3;

/// What aiming and the fingers need to know of a gun in the hands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hold {
    /// In the space of the firing hand's bone.
    pub muzzle: Transform,
    /// The off hand's bone, in the muzzle's space.
    pub off_hand: Option<Transform>,
    /// From the muzzle to the butt, and on through whatever pads the shoulder.
    pub length: f32,
    /// 1 for a gun that is held out at arm's length, and 0 for one at the shoulder.
    pub pistol: f32,
    /// How far the middle of the butt is under the barrel.
    pub butt_drop: f32,
    pub(super) fingers: FingerPose,
    pub(super) off_fingers: FingerPose,
}

impl Hold {
    /// For going over from one gun to another.
    pub fn lerp(&self, other: &Self, weight: f32) -> Self {
        let from_off_hand = |to: Transform| self.off_hand.map_or(to, |from| from.lerp(&to, weight));
        Self {
            muzzle: self.muzzle.lerp(&other.muzzle, weight),
            off_hand: other.off_hand.map(from_off_hand),
            length: lerp(self.length, other.length, weight),
            pistol: lerp(self.pistol, other.pistol, weight),
            butt_drop: lerp(self.butt_drop, other.butt_drop, weight),
            fingers: self.fingers.lerp(&other.fingers, weight),
            off_fingers: self.off_fingers.lerp(&other.off_fingers, weight),
        }
    }
}

/// How one bearer holds one gun.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Grasp {
    pub hold: Hold,
    /// The gun's space, in that of the firing hand's bone.
    pub in_hand: Transform,
    /// At the grip and facing as the muzzle does, in the gun's space.
    pub(super) balance: Transform,
    /// Half of the gun's thickness.
    pub(super) half_width: f32,
}

/// A gun's surface as one hand finds it.
struct HeldSurface<'a> {
    gun: Option<&'a Gun>,
    scale: f32,
    /// The bar that stands in for a mesh runs along this one's Y.
    marker: Transform,
    hand: &'a Hand,
    /// What the other hand's fingers add to it.
    padding: f32,
}

/// How a hand lies on a bar. Angles are in radians.
#[derive(Default)]
struct Approach {
    /// About the bar, from beside it toward its front.
    roll: f32,
    /// Of the fingers, toward the bar's +Y.
    slant: f32,
    /// Of the wrist, in behind the bar.
    inward: f32,
    /// How much farther back than usual the knuckles are, in metres for a grown person.
    setback: f32,
}

impl Grasp {
    /// `scale` takes the units of `gun` and `points` to the skeleton's.
    pub fn new(bearer: &Bearer, gun: Option<&Gun>, points: &GunPoints, scale: f32) -> Self {
        let scaled = |point: Transform| Transform { position: point.position * scale, ..point };
        let muzzle = scaled(points.muzzle);
        let grip = scaled(points.grip);
        let forward = muzzle.rotation * Vec3::NEG_Z;
        let rake = |marker: &Transform| marker.up().dot(forward).clamp(-1.0, 1.0).asin();

        let hand = &bearer.hand;
        let handle = HeldSurface::new(gun, scale, grip, hand);
        let slant = TUNING.rake_ignored * rake(&grip);
        let (palm, fingers) = handle.close_on_handle(slant);
        let in_hand = bone_of(hand, &palm).inverse();

        let hull = gun.map_or(&[][..], Gun::hull).iter().map(|&point| point * scale);
        let extent = hull.chain([grip.position]).map(|point| muzzle.local_point(point));
        let [low, high] = bounds_of(extent.clone()).unwrap_or_default();
        let butt = bounds_of(extent.filter(|point| point.z > TUNING.butt_start * high.z));
        let mut hold = Hold {
            muzzle: in_hand * muzzle,
            length: high.z.max(0.0) + bearer.shoulder_pad,
            fingers,
            butt_drop: butt
                .map_or(0.0, |[low, high]| -low.y.midpoint(high.y))
                .clamp(0.0, TUNING.max_butt_drop * bearer.size()),
            ..Hold::default()
        };
        let mut is_pistol = high.z < TUNING.max_pistol_length * bearer.size();

        if let (Some(marker), Some(off_hand)) = (points.foregrip.map(scaled), &bearer.off_hand) {
            let mut bar = HeldSurface::new(gun, scale, marker, off_hand);
            is_pistol =
                marker.position.distance(grip.position) < TUNING.cupping_distance * hand.size;
            let palm = if is_pistol { bar.cup() } else { bar.support(rake(&marker)) };
            hold.off_hand = Some(muzzle.inverse() * bone_of(off_hand, &palm));
            hold.off_fingers = bar.fingers(&palm, false).0;
        }
        hold.pistol = if is_pistol { 1.0 } else { 0.0 };
        let balance = Transform { rotation: muzzle.rotation, position: grip.position };
        Self { hold, in_hand, balance, half_width: (high.x - low.x) / 2.0 }
    }

    /// In the gun's space.
    pub fn grip(&self) -> Vec3 {
        self.balance.position
    }

    pub fn is_pistol(&self) -> bool {
        self.hold.pistol > 0.5
    }
}

/// The hand's bone, given its axes.
fn bone_of(hand: &Hand, axes: &Transform) -> Transform {
    Transform { rotation: (axes.rotation * hand.axes.conjugate()).normalize(), ..*axes }
}

impl<'a> HeldSurface<'a> {
    fn new(gun: Option<&'a Gun>, scale: f32, marker: Transform, hand: &'a Hand) -> Self {
        let gap = |gun: &Gun| gun.distance(marker.position / scale) * scale;
        let gun = gun.filter(|gun| gap(gun) < TUNING.usual_radius * hand.size);
        Self { gun, scale, marker, hand, padding: 0.0 }
    }

    fn distance(&self, point: Vec3) -> f32 {
        let to_bar = || {
            self.marker.local_point(point).with_y(0.0).length()
                - TUNING.usual_radius * self.hand.size
        };
        let to_gun = |gun: &Gun| gun.distance(point / self.scale) * self.scale;
        self.gun.map_or_else(to_bar, to_gun) - self.padding
    }

    /// How far the surface is from the marker in this direction.
    fn radius(&self, direction: Vec3) -> f32 {
        let most = TUNING.max_radius * self.hand.size + self.padding;
        let least = TUNING.min_radius * self.hand.size;
        let mut radii =
            (0..RADIUS_STEPS).map(|it| lerp(least, most, it as f32 / RADIUS_STEPS as f32));
        radii.find(|&it| self.distance(self.marker.position + direction * it) > 0.0).unwrap_or(most)
    }

    /// The hand's axes when its palm lies on the bar. A fist that cannot open has the bar through it,
    /// or `fist_offset` of its radius to one side.
    fn seat(&self, approach: &Approach, fist_offset: f32) -> Transform {
        let hand = self.hand;
        let rolled = self.marker.rotation * Quat::from_rotation_y(hand.side * approach.roll);
        let slanted = rolled * Quat::from_rotation_x(approach.slant);
        let offset = if hand.digits.is_empty() {
            Vec3::X * hand.side * fist_offset * hand.fist_radius()
        } else {
            let aside = self.radius(rolled * Vec3::X * hand.side) + hand.palm_depth();
            let ahead = self.radius(rolled * Vec3::NEG_Z)
                - (TUNING.knuckle_setback + approach.setback) * hand.size;
            Vec3::new(hand.side * aside, 0.0, -ahead)
        };
        let rotation = slanted * Quat::from_rotation_y(-hand.side * approach.inward);
        let centre = self.marker.position + rolled * offset;
        Transform { rotation, position: centre - rotation * hand.centre }
    }

    /// The firing hand's axes and fingers. A large hand slips down until its fingers clear the guard.
    fn close_on_handle(&self, slant: f32) -> (Transform, FingerPose) {
        let seat =
            self.seat(&Approach { slant, inward: TUNING.wrist_inward, ..Approach::default() }, 0.0);
        let mut best = (seat, FingerPose::default());
        let mut least_cost = f32::INFINITY;
        for slips in (0..=MAX_SLIPS).map(f32::from) {
            let down = self.marker.up() * -(slips * TUNING.slip * self.hand.size);
            let palm = Transform { position: seat.position + down, ..seat };
            let (fingers, cost) = self.fingers(&palm, true);
            if cost + slips * TUNING.slip_cost < least_cost {
                least_cost = cost + slips * TUNING.slip_cost;
                best = (palm, fingers);
            }
        }
        best
    }

    /// Round the fingers of the firing hand, which make a round bar of the handle.
    fn cup(&mut self) -> Transform {
        self.gun = None;
        self.padding = TUNING.cupping_padding * self.hand.size;
        self.marker.position -= self.marker.up() * TUNING.cupping_drop * self.hand.size;
        self.seat(&Approach::default(), 1.0)
    }

    /// Under a bar that lies along the barrel, or beside one that is upright. `rake` tells which.
    fn support(&self, rake: f32) -> Transform {
        let under = smoothstep(0.0, 1.0, rake.sin().powi(2));
        let approach = Approach {
            roll: TUNING.support_roll * under,
            slant: lerp(TUNING.rake_ignored * rake, TUNING.support_slant, under),
            inward: -TUNING.wrist_outward * (1.0 - under),
            setback: TUNING.support_setback * under,
        };
        self.seat(&approach, under / 2.0)
    }

    fn fingers(&self, palm: &Transform, has_trigger: bool) -> (FingerPose, f32) {
        FingerPose::closed_on(self.hand, has_trigger, |point| self.distance(palm.point(point)))
    }
}
