//! Legs that `remove_leg` takes from a walker in a game. They are lost as severed ones are.

use super::SpiderLegIK3D;
use super::settings::{LegSettings, RemovedLeg};
use crate::bridge::node_ref::children_of;
use crate::bridge::ticking::{defer, is_editor};
use crate::creature::roles::{Maimed, Saved};
use godot::classes::ClassDb;
use godot::prelude::*;
use skitter_motion::creature::condition::Condition;

impl SpiderLegIK3D {
    /// Call before the leg's settings are removed. It does nothing for a leg that follows no gait.
    pub(super) fn record_removal(&mut self, index: usize) {
        if is_editor() || !self.base().is_inside_tree() {
            return;
        }
        self.bind_legs();
        let Some(Ok(leg)) = self.legs.get(index) else { return };
        if let Some(link) = &leg.link {
            link.lock().impair(|impairment| impairment.is_removed = true);
            self.removed.push(RemovedLeg { index, settings: self.settings[index].clone() });
            self.show_removals_soon();
        }
    }

    /// Forgets the removal of each leg that has been set up again.
    pub(super) fn regain_legs(&mut self) {
        let count_before = self.removed.len();
        self.removed.retain(|removed| !self.settings.iter().any(|leg| removed.is_same_leg(leg)));
        if self.removed.len() != count_before {
            self.show_removals_soon();
        }
    }

    /// The first bone of each removed leg.
    fn removed_bones(&self) -> Vec<GString> {
        self.removed.iter().map(|removed| removed.settings.root_bone.clone()).collect()
    }

    /// Deferred, since the skeleton may be busy with its children.
    fn show_removals_soon(&mut self) {
        defer(&self.to_gd(), show_removals);
    }
}

#[godot_dyn]
impl Saved for SpiderLegIK3D {
    fn save(&mut self, condition: &mut Condition) {
        condition.removed_legs.extend(self.removed_bones().iter().map(GString::to_string));
    }

    fn restore(&mut self, condition: &Condition) {
        let was_removed =
            |leg: &LegSettings| condition.removed_legs.contains(&leg.root_bone.to_string());
        let latest_first = self.removed.iter().rev();
        let regained: Vec<_> =
            latest_first.filter(|removed| !was_removed(&removed.settings)).cloned().collect();
        for RemovedLeg { index, settings } in regained {
            self.settings.insert(index.min(self.settings.len()), settings);
            self.settings_changed(true);
        }
        while let Some(index) = self.settings.iter().position(was_removed) {
            self.remove_leg(index as i64);
        }
    }
}

/// Tells the skeleton's `SkitterReaction` which legs all of its solvers lack. One is added if needed.
fn show_removals(solver: Gd<SpiderLegIK3D>) {
    let Some(mut skeleton) = solver.bind().skeleton() else { return };
    let solvers = children_of::<SpiderLegIK3D>(&skeleton);
    let bones: Vec<_> = solvers.iter().flat_map(|solver| solver.bind().removed_bones()).collect();
    let as_maimed = |node: Gd<Node>| node.try_dynify::<dyn Maimed>().ok();
    let mut reaction = children_of::<Node>(&skeleton).into_iter().find_map(as_maimed);
    if reaction.is_none() && !bones.is_empty() {
        let mut added: Gd<Node> = ClassDb::singleton().instantiate("SkitterReaction").to();
        added.set_name("SkitterReaction");
        skeleton.add_child(&added);
        reaction = as_maimed(added);
    }
    if let Some(mut reaction) = reaction {
        reaction.dyn_bind_mut().set_removed_legs(&bones);
    }
}
