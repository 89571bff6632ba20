//! Takes one skeleton from the engine once it has been left alone, and hands it back when it is not.

use super::attachments::Attachment;
use super::census::{Census, Ticket};
use super::run::{DirectRun, Shared};
use crate::bridge::shared_skeleton::SharedSkeleton;
use godot::classes::skeleton_3d::ModifierCallbackModeProcess;
use skitter_motion::base::prefetch::prefetch;
use std::rc::{Rc, Weak};

struct Tuning {
    /// Frames with the engine before a skeleton is looked at again.
    retry_frames: u16,
    /// The same for one that has turned out to have no skin, or bones that cannot be followed.
    long_retry_frames: u16,
    /// Frames for which its bones must then stay untouched. A clip may be played at a low rate.
    quiet_frames: u8,
    /// The most skeletons that are taken over in one frame, since that reads all their bones.
    max_starts: usize,
}

const TUNING: Tuning =
    Tuning { retry_frames: 30, long_retry_frames: 1800, quiet_frames: 8, max_starts: 16 };

/// One frame's pass over all the skeletons.
pub(super) struct Pass<'a> {
    /// Seconds.
    pub delta: f32,
    pub census: &'a Census,
    pub shared: &'a mut Shared,
    /// The skeletons that have been taken over in it, and that are waiting for the census.
    pub starts: usize,
    pub waiting: usize,
    /// Whether any pose is held.
    pub has_holds: bool,
}

enum Stage {
    /// The engine draws it.
    Engine {
        frames_left: u16,
    },
    /// The engine still does, and any change to its bones is heard of.
    Listening {
        frames_left: u8,
    },
    /// The same, while its skins are looked for.
    Waiting(Ticket),
    Direct(DirectRun),
}

const RETRY: Stage = Stage::Engine { frames_left: TUNING.retry_frames };

/// How one skeleton is drawn. Dropping it leaves that to the engine.
pub(super) struct Route {
    skeleton: Weak<SharedSkeleton>,
    stage: Stage,
}

impl Route {
    pub fn new(shared: &Rc<SharedSkeleton>) -> Self {
        shared.is_offered.set(true);
        Self { skeleton: Rc::downgrade(shared), stage: Stage::Engine { frames_left: 0 } }
    }

    /// False once the skeleton has none of our modifiers.
    pub fn is_wanted(&self) -> bool {
        self.skeleton.strong_count() > 0
    }

    /// Starts loading what [`Self::run`] reads into the cache.
    #[inline]
    pub fn prefetch(&self) {
        if let Stage::Direct(run) = &self.stage {
            if let Some(shared) = self.skeleton.upgrade() {
                prefetch(&*shared);
            }
            run.prefetch();
        }
    }

    /// One frame.
    #[inline]
    pub fn run(&mut self, pass: &mut Pass) {
        if let Stage::Engine { frames_left: frames_left @ 1.. } = &mut self.stage {
            *frames_left -= 1;
            return;
        }
        let shared = self.skeleton.upgrade();
        if let Stage::Direct(run) = &mut self.stage {
            if shared.as_ref().is_some_and(|shared| run.draw(shared, pass.delta, pass.shared)) {
                pass.has_holds |= run.is_held();
                return;
            }
            run.hand_back(Some(pass.delta));
            self.stage = RETRY;
        } else if let Some(shared) = &shared {
            self.stage = self.next_stage(shared, pass).unwrap_or(RETRY);
        }
        if let (Stage::Engine { .. }, Some(shared)) = (&self.stage, shared) {
            shared.stop_listening();
        }
    }

    /// Poses it again after the pass, if its pose is held.
    pub fn refresh(&mut self, shared: &Shared) {
        if let Stage::Direct(run) = &mut self.stage
            && let Some(owner) = self.skeleton.upgrade()
        {
            run.refresh(&owner, shared);
        }
    }

    /// `None` if it cannot be drawn directly for now.
    fn next_stage(&self, shared: &Rc<SharedSkeleton>, pass: &mut Pass) -> Option<Stage> {
        let skeleton = shared.skeleton();
        let is_running = skeleton.is_instance_valid()
            && skeleton.is_inside_tree()
            && skeleton.is_processing_internal()
            && skeleton.get_modifier_callback_mode_process() == ModifierCallbackModeProcess::IDLE;
        if !is_running {
            return None;
        }
        match self.stage {
            Stage::Engine { .. } => {
                DirectRun::modifiers_of(skeleton, pass.shared)?;
                shared.start_listening();
                Some(Stage::Listening { frames_left: TUNING.quiet_frames })
            }
            _ if shared.is_touched() => None,
            Stage::Listening { frames_left: 0 } => {
                Attachment::all_of(skeleton)?;
                Some(Stage::Waiting(pass.census.ticket()))
            }
            Stage::Listening { frames_left } => {
                Some(Stage::Listening { frames_left: frames_left - 1 })
            }
            Stage::Waiting(ticket) => {
                let skins = pass.census.skins_of(skeleton.instance_id(), ticket);
                let Some(skins) = skins.filter(|_| pass.starts < TUNING.max_starts) else {
                    pass.waiting += 1;
                    return Some(Stage::Waiting(ticket));
                };
                pass.starts += 1;
                let members = DirectRun::modifiers_of(skeleton, pass.shared)?;
                let attachments = Attachment::all_of(skeleton)?;
                let run = DirectRun::start(shared, members, attachments, skins, pass.shared);
                let refused = Stage::Engine { frames_left: TUNING.long_retry_frames };
                Some(run.map_or(refused, Stage::Direct))
            }
            Stage::Direct(_) => None,
        }
    }
}

impl Drop for Route {
    fn drop(&mut self) {
        if let Stage::Direct(run) = &mut self.stage {
            run.hand_back(None);
        }
        if let Some(shared) = self.skeleton.upgrade() {
            shared.stop_listening();
            shared.is_offered.set(false);
        }
    }
}
