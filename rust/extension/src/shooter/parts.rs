//! The nodes under a shooter that it drives. Any of them may be freed at any time.

use super::Attention;
use super::animator::Animator;
use crate::bridge::convert::{ToEngine, ToGlam};
use crate::bridge::node_ref::children_of;
use crate::character::{FootGrounder, SkitterStride, SkitterWeaponHolder, WeaponAim};
use crate::creature::mount_under;
use crate::whole_body::SkitterRagdoll;
use glam::Vec3;
use godot::classes::{AnimationTree, CapsuleShape3D, CollisionShape3D, Skeleton3D};
use godot::prelude::*;

const NOT_RIGGED: &str = "it has no AnimationTree from the rigger. Put a humanoid under it, select that and press Rig Shooter, or call `SkitterRigger.rig_shooter`.";

/// The seconds by which a crouch for a jump is asked to outlast the delay, since ticks are coarse.
const GATHER_MARGIN: f32 = 0.05;

/// It can fire while its barrel is within this many radians of its target. Recoil takes it less far.
const MAX_AIM_ERROR: f32 = 0.3;
/// The barrel need not point at a target that is nearer to the muzzle than this, in heights of the body.
const POINT_BLANK: f32 = 0.7;

/// The body's collider, which is lowered for a crouch.
pub(super) struct Capsule {
    node: Gd<CollisionShape3D>,
    /// The shape that it stands in. Instances of a scene share it, so it is never changed.
    standing: Gd<CapsuleShape3D>,
    standing_position: Vector3,
}

impl Capsule {
    fn of(body: &Node) -> Option<Self> {
        children_of::<CollisionShape3D>(body).into_iter().find_map(|node| {
            let standing = node.get_shape()?.try_cast().ok()?;
            Some(Self { standing_position: node.get_position(), standing, node })
        })
    }

    /// How much lower its top is at this fraction of its height, in metres.
    pub fn lowering(&self, fraction: f32) -> f32 {
        let height = self.standing.get_height();
        height - (height * fraction).max(2.0 * self.standing.get_radius())
    }

    /// Its bottom stays where it is.
    pub fn set_height(&mut self, fraction: f32) {
        if !self.node.is_instance_valid() {
            return;
        }
        let lowering = self.lowering(fraction);
        let mut shape = self.standing.clone();
        if lowering > 0.0 {
            shape = CapsuleShape3D::new_gd();
            shape.set_radius(self.standing.get_radius());
            shape.set_height(self.standing.get_height() - lowering);
        }
        self.node.set_shape(&shape);
        self.node.set_position(self.standing_position + Vector3::DOWN * (lowering / 2.0));
    }
}

pub(super) struct Parts {
    pub animator: Animator,
    pub capsule: Option<Capsule>,
    skeleton: Gd<Skeleton3D>,
    aim: Option<Gd<WeaponAim>>,
    holder: Option<Gd<SkitterWeaponHolder>>,
    ragdoll: Option<Gd<SkitterRagdoll>>,
    /// What the `WeaponAim` was last told: the attention, and whether a clip has the arms.
    told: Option<(Attention, bool)>,
    /// Seconds until the gun is up, while it is aiming.
    raising_time: Option<f32>,
}

impl Parts {
    pub fn find(body: &Node) -> Result<Self, &'static str> {
        let tree = tree_of(body).ok_or(NOT_RIGGED)?;
        let skeleton = skeleton_of(&tree).ok_or(NOT_RIGGED)?;
        Ok(Self {
            animator: Animator::new(tree).ok_or(NOT_RIGGED)?,
            capsule: Capsule::of(body),
            aim: children_of(&skeleton).into_iter().next(),
            holder: children_of(&skeleton).into_iter().next(),
            ragdoll: children_of(&skeleton).into_iter().next(),
            skeleton,
            told: None,
            raising_time: None,
        })
    }

    /// What keeps them from being found.
    pub fn problem(body: &Node) -> Option<String> {
        tree_of(body).as_ref().and_then(skeleton_of).is_none().then(|| NOT_RIGGED.to_owned())
    }

    pub fn is_valid(&self) -> bool {
        self.animator.is_valid() && self.skeleton.is_instance_valid()
    }

    pub fn aim(&self) -> Option<Gd<WeaponAim>> {
        self.aim.as_ref().filter(|it| it.is_instance_valid()).cloned()
    }

    pub fn holder(&self) -> Option<Gd<SkitterWeaponHolder>> {
        self.holder.as_ref().filter(|it| it.is_instance_valid()).cloned()
    }

    pub fn ragdoll(&self) -> Option<Gd<SkitterRagdoll>> {
        self.ragdoll.as_ref().filter(|it| it.is_instance_valid()).cloned()
    }

    /// Whether its whole body has fallen, or is still getting up.
    pub fn is_down(&self) -> bool {
        self.ragdoll().is_some_and(|ragdoll| ragdoll.bind().is_down())
    }

    pub fn is_riding(&self) -> bool {
        mount_under(&self.skeleton.clone().upcast()).is_some()
    }

    pub fn can_fire(&self) -> bool {
        let is_drawn =
            |mut holder: Gd<SkitterWeaponHolder>| holder.call("is_drawn", &[]).booleanize();
        self.raising_time.is_some_and(|time| time < 0.0)
            && self.animator.playing().is_none()
            && !self.is_down()
            && self.holder().is_none_or(is_drawn)
    }

    /// Whether the barrel points roughly at `focus`, which is in world space.
    pub fn points_at(&self, focus: Vec3) -> bool {
        let muzzle = self.aim().map(|mut aim| aim.call("get_muzzle_transform", &[]));
        let Some(muzzle) = muzzle.and_then(|it| it.try_to::<Transform3D>().ok()) else {
            return false;
        };
        let height = self.capsule.as_ref().map_or(1.0, |capsule| capsule.standing.get_height());
        let to_focus = focus - muzzle.origin.glam();
        to_focus.length() < POINT_BLANK * height
            || to_focus.angle_between(-muzzle.basis.col_c().glam()) < MAX_AIM_ERROR
    }

    /// Tells the `WeaponAim` what to do in this frame. `focus` is in world space.
    pub fn attend(&mut self, attention: Attention, focus: Vec3, delta: f32) {
        let has_clip = self.animator.playing().is_some();
        let is_aiming = attention == Attention::Aiming && !has_clip;
        let Some(mut aim) = self.aim() else {
            self.raising_time = None;
            return;
        };
        let fade_time = || aim.get("fade_time").try_to().unwrap_or(0.0);
        self.raising_time =
            is_aiming.then(|| self.raising_time.map_or_else(fade_time, |time| time - delta));
        if self.told.replace((attention, has_clip)) != Some((attention, has_clip)) {
            let is_looking = attention != Attention::Relaxed && !self.animator.has_legs();
            aim.set("aiming", &is_aiming.to_variant());
            aim.set("looking", &is_looking.to_variant());
            aim.set("gripping", &(!has_clip).to_variant());
        }
        let path: NodePath = aim.get("aim_target").try_to().unwrap_or_default();
        if attention != Attention::Relaxed
            && let Some(mut target) = aim.try_get_node_as::<Node3D>(&path)
            && target.is_inside_tree()
        {
            // Under a body that is interpolated, it would swing about between ticks.
            target.set_as_top_level(true);
            target.set_global_position(focus.engine());
        }
    }

    /// Has it crouch for a jump that is this many seconds off.
    pub fn gather(&mut self, time: f32) {
        for mut stride in children_of::<SkitterStride>(&self.skeleton) {
            stride.call("gather", vslice![time + GATHER_MARGIN]);
        }
    }

    /// Has the modifiers forget where it was.
    pub fn reset(&mut self) {
        let grounders = children_of::<FootGrounder>(&self.skeleton).into_iter().map(Gd::upcast);
        for mut modifier in grounders.chain(self.aim().map(Gd::upcast::<Node>)) {
            modifier.call("reset", &[]);
        }
    }
}

fn tree_of(body: &Node) -> Option<Gd<AnimationTree>> {
    children_of::<AnimationTree>(body).into_iter().find(Animator::fits)
}

fn skeleton_of(tree: &Gd<AnimationTree>) -> Option<Gd<Skeleton3D>> {
    crate::bridge::skeleton::main_skeleton(&tree.try_get_node_as(&tree.get_root_node())?)
}
