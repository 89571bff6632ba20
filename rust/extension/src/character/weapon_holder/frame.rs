//! One frame of holding: keeps up with the children, moves the arm and the fingers, and places weapons.

use super::SkitterWeaponHolder;
use super::carried::{Carried, Fitting, GLIDE_TIME, Mount};
use crate::bridge::convert::ToGlam;
use crate::bridge::number::number;
use crate::bridge::rigs::record_for;
use crate::bridge::shared_skeleton::rig_of;
use crate::bridge::ticking::{Emission, is_editor};
use crate::bridge::turn::Turn;
use crate::character::binding::RigBinding;
use glam::Vec3;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::pose::Fade;
use skitter_motion::weapon::{Bearer, Hold};

const MAX_WEAPONS: usize = 8;
/// Seconds in which fingers close or open.
const FINGER_TIME: f32 = 0.22;
const NO_HAND: &str = "the skeleton has no hand on an arm on that side. Use a humanoid, and name its hands as such, with left and right.";

/// What aiming needs from a holder.
#[derive(Clone, Copy)]
pub(in crate::character) struct HeldWeapon {
    /// The firing hand's bone.
    pub hand: usize,
    /// Of the weapon that was last in the hand, so that aiming can fade out.
    pub hold: Hold,
    /// Whether that is to be aimed.
    pub is_in_use: bool,
    /// Whether it is far enough from its holster for the off hand to take it.
    pub is_in_front: bool,
    /// The seconds that a reach to a holster takes, while there is one. Otherwise 0.
    pub reach_time: f32,
}

/// What the hands remember between frames.
#[derive(Default)]
pub(super) struct Hands {
    /// The weapon that can be fired.
    pub drawn: Option<InstanceId>,
    /// Of the first weapon's grip in the world, in m/s, and where that last was.
    pub velocity: Vec3,
    last_position: Option<Vec3>,
    /// The seconds that have passed since then.
    elapsed: f32,
    has_started: bool,
    /// The hold as it is shown, where it is going, and where it came from.
    hold: Option<Hold>,
    wanted_hold: Hold,
    earlier_hold: Hold,
    hold_fade: Fade,
    fingers: Fade,
    off_fingers: Fade,
}

impl Hands {
    fn go_over_to(&mut self, wanted: Option<&Hold>, snaps: bool, delta: f32) {
        if let Some(wanted) = wanted.filter(|&it| self.hold.is_none() || *it != self.wanted_hold) {
            self.wanted_hold = *wanted;
            self.earlier_hold = self.hold.filter(|_| !snaps).unwrap_or(*wanted);
            self.hold = Some(self.earlier_hold);
            self.hold_fade = Fade::at(0.0);
        }
        if self.hold.is_some() && self.hold_fade.weight() < 1.0 {
            self.hold_fade.switch(true, if snaps { 0.0 } else { GLIDE_TIME }, delta);
            self.hold = Some(self.earlier_hold.lerp(&self.wanted_hold, self.hold_fade.eased()));
        }
    }
}

impl SkitterWeaponHolder {
    /// `None` if it cannot hold anything. Aiming runs first, so this is as the last update left it.
    pub(in crate::character) fn held_weapon(&mut self) -> Option<HeldWeapon> {
        if !self.hands.has_started || self.binding.skeleton().is_none() {
            self.advance(0.0).ok()?;
        }
        Some(HeldWeapon {
            hand: self.binding.bound().ok()?.part.hand_bone(),
            hold: self.hands.hold.unwrap_or_default(),
            is_in_use: self.has_weapon_in_use(),
            is_in_front: self.changeover.is_in_front(),
            reach_time: if self.changeover.is_reaching() { self.reach_time.usable() } else { 0.0 },
        })
    }

    /// Whether the hand has a weapon, and is not putting it away.
    pub(in crate::character) fn has_weapon_in_use(&self) -> bool {
        self.wanted().is_some_and(|wanted| self.changeover.in_hand() == Some(wanted))
    }

    /// The muzzle of the weapon in use, where it was last shown.
    pub(in crate::character) fn shown_muzzle(&self) -> Option<Transform3D> {
        let muzzle = self.carried.first()?.markers.muzzle_node()?;
        muzzle.is_inside_tree().then(|| muzzle.get_global_transform())
    }

    pub(super) fn find_bearer(&self, skeleton: &Gd<Skeleton3D>) -> Result<Bearer, String> {
        let skin = &record_for(skeleton).skin;
        Bearer::new(&rig_of(skeleton), skin, self.left_handed).ok_or_else(|| NO_HAND.into())
    }

    fn wanted(&self) -> Option<InstanceId> {
        self.carried.first().filter(|_| !self.holstered).map(Carried::id)
    }

    fn find(&self, id: Option<InstanceId>) -> Option<&Carried> {
        self.carried.iter().find(|carried| Some(carried.id()) == id)
    }

    pub(super) fn pose(&mut self, turn: &Turn, delta: f32) -> Result<(), String> {
        self.advance(delta)?;
        let bound = self.binding.bound()?;
        let bearer = bound.part;
        let at_holster = self.find(self.changeover.visited()).map(|carried| {
            let (bone, place) = bearer.holster(bound.rig, &carried.grasp, carried.is_second);
            (bone, place * carried.grasp.in_hand.inverse())
        });
        let is_holding = self.changeover.in_hand().is_some();
        let finger_time = if is_editor() { 0.0 } else { FINGER_TIME };
        let Self { changeover, hands, .. } = self;
        bound.solve(turn, |pose| {
            let at_holster = at_holster.map(|(bone, hand)| pose.transform(bone) * hand);
            changeover.pose(bearer, at_holster, pose);
            let nearness = hands.hold.as_ref().map(|hold| bearer.off_hand_nearness(hold, pose));
            hands.fingers.switch(is_holding, finger_time, delta);
            hands.off_fingers.toward(
                nearness.filter(|_| is_holding).unwrap_or(0.0),
                finger_time,
                delta,
            );
            if let Some(hold) = &hands.hold {
                bearer.close_fingers(hold, hands.fingers.eased(), hands.off_fingers.eased(), pose);
            }
        })
    }

    /// Decides where each weapon belongs, `delta` seconds on.
    fn advance(&mut self, delta: f32) -> Result<(), String> {
        self.refresh()?;
        let snaps = !std::mem::replace(&mut self.hands.has_started, true) || is_editor();
        let wanted = self.wanted();
        if snaps {
            self.changeover.set_in_hand(wanted);
            self.hands.drawn = wanted;
        }
        let was_in_hand = self.changeover.in_hand();
        self.changeover.advance(wanted, number!(self.reach_time), delta);
        let in_hand = self.changeover.in_hand();
        if in_hand != was_in_hand {
            self.announce("weapon_holstered", was_in_hand);
        }
        let drawn = in_hand.filter(|_| in_hand == wanted && !self.changeover.is_reaching());
        if std::mem::replace(&mut self.hands.drawn, drawn) != drawn {
            self.announce("weapon_drawn", drawn);
        }

        let bound = self.binding.bound()?;
        let mut hold = None;
        for carried in &mut self.carried {
            let is_in_hand = Some(carried.id()) == in_hand;
            let (bone, place) = if is_in_hand {
                (bound.part.hand_bone(), carried.grasp.in_hand)
            } else {
                bound.part.holster(bound.rig, &carried.grasp, carried.is_second)
            };
            carried.move_to(Mount { bone: Some(bone), place, size: carried.size }, snaps, delta);
            hold = hold.or(is_in_hand.then_some(&carried.grasp.hold));
        }
        self.hands.go_over_to(hold, snaps, delta);
        self.hands.elapsed += delta;
        Ok(())
    }

    fn announce(&self, signal: &str, weapon: Option<InstanceId>) {
        if let Some(carried) = self.find(weapon) {
            Emission(signal.into(), vec![carried.node.to_variant()])
                .defer(&mut self.base().clone());
        }
    }

    /// Keeps up with the skeleton, the children and their markers.
    pub(super) fn refresh(&mut self) -> Result<(), String> {
        let is_stale = self.binding.is_stale();
        if is_stale {
            self.binding = RigBinding::new(&self.base(), |skeleton| self.find_bearer(skeleton));
            // Another skeleton's bones, or the other hand's, need other rotations.
            self.hands = Hands::default();
        }
        let base = self.base().clone();
        let fitting = Fitting {
            bearer: self.binding.bound()?.part,
            holder: base.get_transform().glam(),
            fits_size: self.fit_size,
        };
        let children = (0..base.get_child_count()).filter_map(|index| base.get_child(index));
        let weapons = children.filter_map(|child| child.try_cast::<Node3D>().ok());
        let mut count = 0;
        for weapon in weapons.filter(|weapon| !weapon.is_queued_for_deletion()) {
            if count == MAX_WEAPONS {
                self.reporter.problem("it has more than 8 weapons, and does not move the rest. Free or drop those that have been swapped out.");
                break;
            }
            let known = self.carried.iter().position(|it| it.id() == weapon.instance_id());
            let index = known.unwrap_or(self.carried.len());
            if known.is_none() {
                let mut new = Carried::new(weapon, &fitting);
                let is_in_its_place = |other: &Carried| {
                    let is_carried = other.node.is_instance_valid();
                    is_carried
                        && !other.is_second
                        && other.grasp.is_pistol() == new.grasp.is_pistol()
                };
                new.is_second = self.carried.iter().any(is_in_its_place);
                // An empty hand is given a new weapon directly.
                let in_hand =
                    self.carried.iter().find(|it| Some(it.id()) == self.changeover.in_hand());
                if count == 0 && !self.holstered && in_hand.is_none_or(|it| it.is_gone(&base)) {
                    self.changeover.set_in_hand(Some(new.id()));
                }
                self.carried.push(new);
            } else if is_stale {
                self.carried[index].fit(&fitting);
            } else {
                self.carried[index].refresh(&fitting);
            }
            if let Some(problem) = self.carried[index].problem() {
                self.reporter.problem(&problem);
            }
            self.carried.swap(count, index);
            count += 1;
        }
        self.carried.truncate(count);
        if self.find(self.changeover.in_hand()).is_none() {
            self.changeover.set_in_hand(None);
        }
        Ok(())
    }

    /// Notes how fast the weapon in use moves, for when it is dropped.
    fn measure_velocity(&mut self) {
        let elapsed = std::mem::take(&mut self.hands.elapsed);
        if elapsed > 0.0 {
            let position = self.carried.first().and_then(Carried::global_grip);
            let moved = position.zip(self.hands.last_position).map(|(now, last)| now - last);
            self.hands.velocity = moved.unwrap_or_default() / elapsed;
            self.hands.last_position = position;
        }
    }
}

/// Call when the skeleton has its final pose.
pub(super) fn place_weapons(mut this: Gd<SkitterWeaponHolder>) {
    let Some(skeleton) = this.bind().followed.clone() else { return };
    let holder = this.get_transform().glam();
    for index in 0..MAX_WEAPONS {
        let next = this.bind_mut().carried.get_mut(index).map(|carried| {
            let placement = carried.placement(&skeleton, &holder);
            placement.map(|placement| (carried.node.clone(), placement))
        });
        let Some(placed) = next else { break };
        // Moving a node can run the game's scripts, so the holder is not borrowed meanwhile.
        if let Some((mut node, placement)) = placed
            && node.get_parent().is_some_and(|parent| parent.instance_id() == this.instance_id())
        {
            node.set_transform(placement);
        }
    }
    this.bind_mut().measure_velocity();
}
