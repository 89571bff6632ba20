//! The thread pool: its limits, its shutdown, and ticks beside background work.

use crate::counting::allocations;
use crate::swarm_kit::{Picture, breed, hills, populate};
use glam::{Affine3A, Vec3};
use skitter_motion::base::workers::{Task, Workers};
use skitter_motion::crowd::{Swarm, SwarmSettings};
use skitter_motion::world::Bounds;
use skitter_motion::world::baked::{GroundBuilder, Solid};
use skitter_motion::world::nav::{BakeError, BakeProgress, Surfaces};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Barrier;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

/// Keeps one thread busy until the pool is shut down, and then has it do `work`.
fn occupy<T: Send + 'static>(workers: &Workers, work: fn(&Workers) -> T) -> Task<T> {
    let (started, has_started) = mpsc::channel();
    let task = workers.spawn(move |workers| {
        started.send(()).unwrap();
        while !workers.is_shut_down() {
            thread::sleep(Duration::from_millis(1));
        }
        work(workers)
    });
    has_started.recv().unwrap();
    task
}

/// A floor of several hundred chunks.
fn bake_floor(workers: &Workers) -> Result<Surfaces, BakeError> {
    let mut level = GroundBuilder::default();
    level.add(Solid::Cuboid(Vec3::new(40.0, 1.0, 40.0)), Affine3A::IDENTITY, 1).unwrap();
    let mut surfaces = Surfaces::new(0.25, 0.2);
    let progress = BakeProgress::default();
    surfaces.bake(&level, Bounds::EVERYWHERE, Bounds::EVERYWHERE, &progress, workers)?;
    Ok(surfaces)
}

#[test]
fn a_loop_keeps_to_its_limit_and_its_order() {
    let pool = Workers::new(4);
    for limit in 1..=5 {
        let running = AtomicUsize::new(0);
        let results = pool.limited_to(limit).map(40, |index| {
            assert!(running.fetch_add(1, SeqCst) < limit.min(4));
            thread::sleep(Duration::from_micros(300));
            running.fetch_sub(1, SeqCst);
            index
        });
        assert!(results.into_iter().eq(0..40));
    }
}

#[test]
fn a_panic_on_either_thread_reaches_the_caller_and_the_pool_goes_on() {
    let workers = Workers::new(2);
    let caller = thread::current().id();
    for is_on_caller in [false, true, false] {
        let both_started = Barrier::new(2);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            workers.map(2, |_| {
                both_started.wait();
                assert_ne!(thread::current().id() == caller, is_on_caller, "this is meant to fail");
            })
        }));
        assert!(outcome.is_err());
    }
    assert_eq!(workers.spawn(|_| panic!("this is meant to fail")).finish(), None::<()>);
    assert_eq!(workers.spawn(|_| 7).finish(), Some(7));
}

#[test]
fn a_caller_needs_no_free_thread_and_takes_no_other_work() {
    let workers = Workers::new(2);
    let _busy = [occupy(&workers, |_| ()), occupy(&workers, |_| ())];
    let mut queued = workers.spawn(|_| 7);
    assert_eq!(workers.map(3, |index| index), [0, 1, 2]);
    assert!(!queued.is_done());
    assert_eq!(queued.finish(), Some(7));
}

#[test]
fn a_bake_in_the_background_is_the_same_on_any_number_of_threads() {
    let alone = bake_floor(&Workers::default());
    for count in [0, 1, 3] {
        let workers = Workers::new(count);
        let mut task = workers.spawn(bake_floor);
        while !task.is_done() {
            thread::sleep(Duration::from_millis(1));
        }
        assert!(task.finish().unwrap() == alone);
    }
}

#[test]
fn shutting_down_cancels_a_running_bake_and_drops_a_queued_one() {
    let workers = Workers::new(1);
    let mut running = occupy(&workers, bake_floor);
    let queued = workers.spawn(bake_floor);
    drop(workers);
    assert!(running.is_done());
    assert_eq!(running.finish(), Some(Err(BakeError::Cancelled)));
    assert_eq!(queued.finish(), None);
}

#[test]
fn a_tick_and_a_picture_on_threads_allocate_nothing() {
    let workers = Workers::new(3);
    let settings = SwarmSettings::new(1.8);
    let mut swarm = Swarm::new(breed(4), hills(24));
    populate(&mut swarm, 500, Vec3::new(18.0, 3.0, 18.0), (0.6, 1.2));
    let mut picture = Picture::default();
    let mut frame = || {
        swarm.advance(&settings, 0.01, &workers.limited_to(2));
        picture.take(&mut swarm, 0.5, &workers);
    };
    frame();
    let before = allocations();
    for _ in 0..100 {
        frame();
    }
    assert_eq!(allocations(), before);
}
