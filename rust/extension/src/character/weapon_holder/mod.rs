//! The modifier that holds, holsters, swaps and drops guns.

mod carried;
mod frame;
mod markers;
mod meshes;
mod transfer;

use super::binding::{RigBinding, skeleton_of};
use crate::bridge::monitors::Stage;
use crate::bridge::node_ref::children_of;
use crate::bridge::number::Number;
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::ticking::{is_editor, is_on_main_thread};
use crate::bridge::turn::{StackSeat, begin_turn};
use carried::Carried;
use frame::Hands;
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, RigidBody3D, Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use skitter_motion::weapon::{Bearer, Changeover};

/// Holds a gun in a humanoid's hands, and holsters, swaps and drops it.
///
/// Put any gun model under it, or call [method equip]. The gun is sized and seated in the palm, and the fingers close round it. It gains the markers [code]Muzzle[/code], [code]GripPoint[/code] and [code]ForegripPoint[/code], which you can move. The first child is the weapon in use, and up to 7 more hang in holsters. A [WeaponAim] just above this node aims it, and brings the other hand to it.
#[derive(GodotClass)]
#[class(init, tool, base = SkeletonModifier3D)]
pub struct SkitterWeaponHolder {
    /// Whether the weapon is put away. Pistols hang at the hip, and long guns on the back.
    #[export]
    holstered: bool,
    /// Whether the left hand fires.
    #[export]
    #[var(set)]
    left_handed: bool,
    /// If [code]true[/code], a new weapon is scaled once to suit this character, unless it nearly does. You can scale it afterward.
    #[export]
    #[init(val = true)]
    fit_size: bool,
    /// The time that the hand takes to reach a holster, and again to come back.
    #[export(range = (0.1, 2.0, 0.01, suffix = "s"))]
    #[init(val = Number::new(0.55, 0.0..=60.0))]
    reach_time: Number,

    binding: RigBinding<Bearer>,
    /// In the order of the children.
    carried: Vec<Carried>,
    changeover: Changeover<InstanceId>,
    hands: Hands,
    /// The skeleton whose updates it listens to.
    followed: Option<Gd<Skeleton3D>>,
    seat: StackSeat,
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for SkitterWeaponHolder {
    fn process_modification_with_delta(&mut self, delta: f64) {
        let Some(turn) = begin_turn!(self) else { return };
        if is_on_main_thread(&mut self.reporter) {
            let _timer = Stage::Aim.time();
            if turn.is_rearranged
                && let Some(problem) = self.order_problem()
            {
                self.reporter.problem(&problem);
            }
            if let Err(problem) = self.pose(&turn, delta as f32) {
                self.reporter.problem(&problem);
            }
        }
        if is_editor() { self.reporter.discard() } else { flush!(self) }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        if matches!(what, Node3DNotification::READY | Node3DNotification::EXIT_TREE) {
            let node = self.base().clone().upcast();
            self.binding.notify(what, node);
        }
        if what == Node3DNotification::ENTER_TREE {
            // Weapons are moved in drawn frames, as under a `BoneAttachment3D`.
            self.base_mut().set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
            self.follow(skeleton_of(&self.base()));
        } else if what == Node3DNotification::EXIT_TREE {
            self.follow(None);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let unbound = skeleton_of(&self.base()).and_then(|it| self.find_bearer(&it).err());
        let unread = self.carried.iter().filter_map(Carried::problem);
        report::warnings(unbound.into_iter().chain(self.order_problem()).chain(unread))
    }
}

#[godot_api]
impl SkitterWeaponHolder {
    /// Emitted when [method equip] has taken [param weapon]. [param previous] was in use until then, and may be [code]null[/code].
    #[signal]
    fn weapon_equipped(weapon: Gd<Node3D>, previous: Option<Gd<Node3D>>);

    /// Emitted when [param weapon] is in the hand, and that has come back from the holster.
    #[signal]
    fn weapon_drawn(weapon: Gd<Node3D>);

    /// Emitted when the hand has left [param weapon] in its holster, in a swap too.
    #[signal]
    fn weapon_holstered(weapon: Gd<Node3D>);

    /// Emitted when [method drop] has let [param weapon] fall as [param body].
    #[signal]
    fn weapon_dropped(weapon: Gd<Node3D>, body: Gd<RigidBody3D>);

    /// Makes [param weapon] its first child, and draws it. One that is in the hand is put in its holster first, and stays there until you equip or free it. It also takes a body that [method drop] returned.
    #[func(gd_self)]
    fn equip(this: Gd<Self>, weapon: Option<Gd<Node3D>>) {
        transfer::equip(this, weapon);
    }

    /// Puts the weapon away. It sets [member holstered].
    #[func]
    fn holster(&mut self) {
        self.holstered = true;
    }

    /// Takes the weapon from its holster. It clears [member holstered].
    #[func]
    fn draw(&mut self) {
        self.holstered = false;
    }

    /// Lets the weapon fall from where it is, and returns the body that it falls as, beside the character. Other weapons stay in their holsters. With no weapon it returns [code]null[/code].
    #[func(gd_self, rename = drop)]
    fn drop_weapon(this: Gd<Self>) -> Option<Gd<RigidBody3D>> {
        transfer::drop_weapon(this)
    }

    /// Returns the weapon in use, drawn or not, or [code]null[/code].
    #[func]
    fn get_weapon(&self) -> Option<Gd<Node3D>> {
        children_of::<Node3D>(&self.base()).into_iter().find(|it| !it.is_queued_for_deletion())
    }

    /// Returns whether the weapon is in the hand and can be fired. It is not while the hand goes to or from a holster.
    #[func]
    fn is_drawn(&self) -> bool {
        let in_use = self.get_weapon().map(|weapon| weapon.instance_id());
        !self.holstered && in_use.is_some() && self.hands.drawn == in_use
    }

    /// Sets [member left_handed].
    #[func]
    fn set_left_handed(&mut self, is_left_handed: bool) {
        self.left_handed = is_left_handed;
        let node = self.base().clone().upcast();
        self.binding.forget(node);
    }

    /// Moves the weapons to the final pose. The skeleton calls this, and a game need not.
    #[func(gd_self)]
    fn _place_weapons(this: Gd<Self>) {
        frame::place_weapons(this);
    }
}

impl SkitterWeaponHolder {
    pub(super) fn is_left_handed(&self) -> bool {
        self.left_handed
    }

    /// Weapons are placed once every modifier has run, so that they follow a flinch or a ragdoll.
    fn follow(&mut self, skeleton: Option<Gd<Skeleton3D>>) {
        const SIGNAL: &str = "skeleton_updated";
        let place = self.base().callable("_place_weapons");
        if let Some(mut old) = self.followed.take().filter(Gd::is_instance_valid)
            && old.is_connected(SIGNAL, &place)
        {
            old.disconnect(SIGNAL, &place);
        }
        self.followed = skeleton;
        if let Some(new) = self.followed.as_mut().filter(|it| !it.is_connected(SIGNAL, &place)) {
            new.connect(SIGNAL, &place);
        }
    }

    fn order_problem(&self) -> Option<String> {
        let later = children_of::<Node>(&*skeleton_of(&self.base())?);
        let mut later = later.into_iter().skip(self.base().get_index() as usize);
        let aim = later.find(|node| node.is_class("WeaponAim"))?;
        Some(format!(
            "it runs before \"{}\", so the other hand's fingers stay open. Move it below that node.",
            aim.get_name()
        ))
    }
}
