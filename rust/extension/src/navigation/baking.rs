//! One bake, from the collision as it was copied to a map that can be searched.

use crate::bridge::collision::{Collision, LeftOut};
use glam::{Affine3A, Vec3};
use skitter_motion::world::nav::{BakeError, Costs, Graph, Leaps, Progress, SurfaceMap, Surfaces};
use std::sync::Arc;
use std::thread::JoinHandle;

pub(super) struct Order {
    pub collision: Collision,
    pub into_map: Affine3A,
    /// What to start from. It is empty unless only a region has changed.
    pub surfaces: Arc<Surfaces>,
    /// What is mapped, and what has changed, in the map's space.
    pub boxes: [[Vec3; 2]; 2],
    pub leaps: Leaps,
    pub costs: Costs,
}

pub(super) struct Baked {
    pub surfaces: Arc<Surfaces>,
    pub map: Arc<SurfaceMap>,
    /// What `map` was made with.
    pub leaps: Leaps,
    pub costs: Costs,
}

pub(super) type Outcome = (Result<Baked, BakeError>, Option<LeftOut>);

impl Baked {
    pub fn new(surfaces: Arc<Surfaces>, leaps: Leaps, costs: Costs) -> Self {
        let map = Arc::new(SurfaceMap::new(Arc::new(Graph::new(&surfaces, &leaps)), &costs));
        Self { surfaces, map, leaps, costs }
    }
}

impl Order {
    pub fn run(self, progress: &Progress) -> Outcome {
        let (builder, left_out) = self.collision.builder(self.into_map);
        let mut surfaces = Arc::unwrap_or_clone(self.surfaces);
        let baked = surfaces.bake(&builder, self.boxes, progress);
        (baked.map(|()| Baked::new(surfaces.into(), self.leaps, self.costs)), left_out)
    }
}

/// A bake on a thread. Dropping it cancels that and waits for it, so that the library can be unloaded.
pub(super) struct Job {
    pub progress: Arc<Progress>,
    work: Option<Work>,
}

enum Work {
    Running(JoinHandle<Outcome>),
    Done(Box<Outcome>),
}

impl Job {
    /// Where there are no threads, it is done at once.
    pub fn start(order: Order) -> Self {
        let progress = Arc::<Progress>::default();
        let shared = progress.clone();
        let work = if cfg!(feature = "threads") {
            Work::Running(std::thread::spawn(move || order.run(&shared)))
        } else {
            Work::Done(order.run(&shared).into())
        };
        Self { progress, work: Some(work) }
    }

    pub fn is_done(&self) -> bool {
        !matches!(&self.work, Some(Work::Running(thread)) if !thread.is_finished())
    }

    /// Waits for it.
    pub fn finish(&mut self) -> Option<Outcome> {
        match self.work.take()? {
            Work::Running(thread) => thread.join().ok(),
            Work::Done(outcome) => Some(*outcome),
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.progress.cancel();
        self.finish();
    }
}
