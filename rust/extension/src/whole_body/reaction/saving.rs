//! A reaction's part of its creature's snapshot.

use super::severed::Cut;
use super::{HurtLeg, SkitterReaction};
use crate::creature::Saved;
use glam::Vec3;
use godot::prelude::*;
use skitter_motion::creature::condition::{Condition, Hurt, Injuries};
use skitter_motion::solve::whole::Flinch;

#[godot_dyn]
impl Saved for SkitterReaction {
    fn save(&mut self, condition: &mut Condition) {
        let hurts =
            self.hurts.iter().map(|hurt| Hurt { bone: hurt.bone.to_string(), amount: hurt.amount });
        let severed = self.cuts.iter().filter(|cut| !cut.is_removed_leg);
        condition.injuries = Injuries {
            hurts: hurts.collect(),
            severed: severed.map(|cut| cut.name.to_string()).collect(),
            stagger: self.stagger,
        };
    }

    fn restore(&mut self, condition: &Condition) {
        let Injuries { hurts, severed, stagger } = &condition.injuries;
        if !self.is_busy && self.hurts.is_empty() && condition.injuries == Injuries::default() {
            return;
        }
        let hurt_leg =
            |hurt: &Hurt| HurtLeg { bone: GString::from(&hurt.bone), amount: hurt.amount };
        self.hurts = hurts.iter().map(hurt_leg).collect();
        self.cuts.retain(|cut| cut.is_removed_leg);
        self.cuts.extend(severed.iter().map(|name| Cut { name: name.into(), ..Cut::default() }));
        self.hits.clear();
        self.stagger = *stagger;
        self.run_method("restore_state", |this| {
            this.flinch = Flinch::new(&this.binding.bound()?.part.body);
            this.update_wounds()
        });
        self.stagger_crawler();
        self.base_mut().set_physics_process_internal(stagger.velocity != Vec3::ZERO);
    }
}
