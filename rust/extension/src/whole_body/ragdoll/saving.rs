//! A ragdoll's part of its creature's snapshot.

use super::SkitterRagdoll;
use super::state::RagdollRequest;
use crate::bridge::physics::landmark_at;
use crate::character::skeleton_of;
use crate::creature::Saved;
use godot::prelude::*;
use skitter_motion::creature::condition::{Condition, Fall};

#[godot_dyn]
impl Saved for SkitterRagdoll {
    fn save(&mut self, condition: &mut Condition) {
        let Some(tops) = &self.limp_bones else { return };
        let Some(skeleton) = skeleton_of(&self.base()) else { return };
        let name = |bone: usize| {
            let is_there = (bone as i32) < skeleton.get_bone_count();
            is_there.then(|| skeleton.get_bone_name(bone as i32).to_string())
        };
        let tops = tops.iter().filter_map(|&bone| name(bone)).collect();
        self.state.follow_root(0.0);
        let bones = match self.state.limp.as_mut().filter(|limp| limp.simulation.is_intact()) {
            Some(limp) => {
                let fallen = limp.simulation.limp_bones().into_iter();
                fallen
                    .filter_map(|bone| Some((name(limp.bones[bone.link])?, bone.motion)))
                    .collect()
            }
            None => self.state.restored.clone(),
        };
        condition.fall = Some(Fall { tops, bones });
        let down = self.state.limp.as_ref().filter(|limp| limp.down.is_some());
        condition.landmark = down.and_then(|limp| landmark_at(limp.watch.ground()?));
    }

    fn restore(&mut self, condition: &Condition) {
        self.stop();
        let Some(fall) = &condition.fall else { return };
        let Some(skeleton) = skeleton_of(&self.base()) else { return };
        let find = |name: &String| usize::try_from(skeleton.find_bone(name)).ok();
        let tops: Vec<usize> = fall.tops.iter().filter_map(find).collect();
        let built = self.ensure_bodies();
        if self.report_outcome("restore_state", built) && tops.len() == fall.tops.len() {
            self.limp_bones = Some(tops);
            self.state.restored.clone_from(&fall.bones);
            self.state.request = Some(RagdollRequest::Fall);
            // Its legs were saved as far as they had curled.
            self.state.curled = self.curl.usable();
        }
    }
}
