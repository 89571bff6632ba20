//! The list of effectors. An index stays good while others come and go, since games hold indices
//! across `await`.

use super::SkitterFullBodyIK;
use super::effector::EffectorSlot;
use skitter_motion::solve::whole::MAX_EFFECTORS;

impl SkitterFullBodyIK {
    /// The effectors that have an index.
    pub(super) fn listed(&self) -> &[EffectorSlot] {
        &self.effectors[..self.count]
    }

    /// Adds blank effectors, or drops the last ones at once.
    pub(super) fn resize(&mut self, count: usize) {
        let fading = self.effectors.split_off(self.count);
        for _ in self.count..count {
            self.effectors.push(EffectorSlot::default());
        }
        self.effectors.extend(fading);
        if count < self.count {
            self.return_legs();
            self.effectors.drain(count..self.count);
        }
        self.count = count;
        self.trim_fading();
    }

    /// Takes the effector at `index` off the list, and leaves it to fade out.
    pub(super) fn vacate(&mut self, index: usize) {
        let gap = EffectorSlot { is_vacant: true, ..EffectorSlot::default() };
        let mut removed = std::mem::replace(&mut self.effectors[index], gap);
        if removed.is_vacant {
            self.effectors.remove(index);
            self.count -= 1;
        } else {
            removed.settings.enabled = false;
            self.effectors.push(removed);
        }
        while self.listed().last().is_some_and(|last| last.is_vacant) {
            self.count -= 1;
            self.effectors.remove(self.count);
        }
        self.drop_faded();
        self.trim_fading();
    }

    /// Forgets the removed effectors that no longer move anything.
    pub(super) fn drop_faded(&mut self) {
        for index in (self.count..self.effectors.len()).rev() {
            let effector = &self.effectors[index];
            if !effector.fade.is_busy() && effector.borrowed_leg.is_none() {
                self.effectors.remove(index);
            }
        }
    }

    /// Drops the fading effectors that the solver has no room for.
    fn trim_fading(&mut self) {
        if self.effectors.len() > MAX_EFFECTORS {
            self.return_legs();
            self.effectors.truncate(MAX_EFFECTORS);
        }
    }
}
