//! Makes the sample files in `tests/samples/`, which hold the stored formats in place.
//!
//! After raising a format's version, run `cargo test -p skitter-motion write_new_samples -- --ignored`
//! and commit what it adds. Each file is named for its version, and never changes.

use crate::animals::Animal;
use crate::creature::Locomotion;
use crate::figure::Figure;
use crate::living::Living;
use crate::revival::Ghost;
use crate::shapes::Shapes;
use crate::swarm_kit::{breed, populate, room};
use glam::{Affine3A, Quat, Vec2, Vec3};
use skitter_motion::base::scaled::Space;
use skitter_motion::base::workers::Workers;
use skitter_motion::creature::condition::{Condition, Fall, Hurt, Injuries, Proportions};
use skitter_motion::creature::snapshot::Snapshot;
use skitter_motion::crowd::{Scatter, Swarm, SwarmExtras, SwarmSettings};
use skitter_motion::locomote::crawl::Drive;
use skitter_motion::locomote::gait::natural::Posture;
use skitter_motion::locomote::route::{Errand, Route};
use skitter_motion::locomote::steer::{Steering, Wander, WanderSettings};
use skitter_motion::rig::analyse::{Hints, SkinnedModel};
use skitter_motion::rig::{Bone, Rig, RigRecord, Skin, SkinVertex};
use skitter_motion::solve::whole::{Moving, Stagger};
use skitter_motion::tracks::{Controls, TurretState, Vehicle, VehicleExtras, VehicleSettings};
use skitter_motion::world::Bounds;
use skitter_motion::world::NamedBody;
use skitter_motion::world::baked::{GroundBuilder, Solid};
use skitter_motion::world::nav::{BakeProgress, Costs, Graph, Leaps, Search, SurfaceMap, Surfaces};
use skitter_motion::{SurfaceId, Transform};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const TICK: f32 = 1.0 / 60.0;
/// Metres from the middle of the swarm's room to a wall.
const ROOM_HALF_SIZE: f32 = 3.0;

pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples")
}

/// A swarm that the samples fit, with no creatures yet.
pub fn empty_swarm() -> Swarm {
    Swarm::new(breed(4), room(ROOM_HALF_SIZE).build())
}

fn all() -> [(&'static str, Vec<u8>); 9] {
    [
        ("climbing_spider", climbing_spider()),
        ("wounded_spider", wounded_spider()),
        ("horse", horse_of_version_2()),
        ("jumping_horse", jumping_horse()),
        ("snake", snake()),
        ("swarm", swarm()),
        ("tank", tank()),
        ("map", map()),
        ("rig", rig()),
    ]
}

#[test]
#[ignore = "writes test data"]
fn write_new_samples() {
    for (name, bytes) in all() {
        let version = bytes[4];
        let path = folder().join(format!("{name}.v{version}.bin"));
        if !path.exists() {
            std::fs::write(path, bytes).unwrap();
        }
    }
}

fn named_body(name: &str) -> NamedBody {
    let rotation = Quat::from_rotation_y(0.5);
    NamedBody {
        name: name.into(),
        pose: Transform { rotation, position: Vec3::new(1.0, 2.0, 3.0) },
    }
}

fn bake(level: &GroundBuilder) -> Surfaces {
    let mut surfaces = Surfaces::new(0.4, 0.4);
    surfaces
        .bake(
            level,
            Bounds::EVERYWHERE,
            Bounds::EVERYWHERE,
            &BakeProgress::default(),
            &Workers::default(),
        )
        .unwrap();
    surfaces
}

fn room_map() -> Arc<SurfaceMap> {
    let graph = Graph::new(&bake(&room(ROOM_HALF_SIZE)), &Leaps::default(), &Workers::default());
    Arc::new(SurfaceMap::new(graph.into(), &Costs::default()))
}

/// In mid-stride between a floor and a wall.
fn climbing_spider() -> Vec<u8> {
    let mut spider = Locomotion::new(Shapes::room(6.0), 8);
    spider.forward(1.5).run(100.0 * TICK);
    let mut wander = Wander::new(7);
    wander.steer(&spider.state.crawler, Steering::Roam, &WanderSettings::new(1.5), TICK);
    let mut snapshot = spider.snapshot();
    snapshot.wander = Some(wander);
    snapshot.surface_names = vec![(SurfaceId(5), "Floor".into()), (SurfaceId(6), "Wall".into())];
    snapshot.to_bytes()
}

/// It has jumped off its route, and has every part of a condition.
fn wounded_spider() -> Vec<u8> {
    let mut spider = Locomotion::new(Shapes::room(2.0 * ROOM_HALF_SIZE), 4);
    let errand = Errand {
        map: &room_map(),
        frame: Transform { position: Vec3::Y * ROOM_HALF_SIZE, ..Transform::IDENTITY },
        target: Vec3::new(2.0, 0.0, -2.0),
        distance: 0.2,
        flees: false,
        may_plan: true,
    };
    let settings = WanderSettings::new(1.5);
    let mut route = Route::default();
    let mut search = Search::default();
    spider.watch(1.0, |spider| {
        route.steer(&mut spider.state.crawler, (&errand, &settings), &mut search, TICK);
    });
    spider.state.crawler.jump(Vec3::Y * 3.0);
    spider.run(0.1);

    let mut stagger = Stagger::default();
    stagger.shove(Vec3::X * 4.0, 1.0, 9.8);
    let limp_bone = Moving { pose: spider.pose(), velocity: Vec3::X, spin: Vec3::Z };
    let mut snapshot = spider.snapshot();
    snapshot.condition = Condition {
        mount: Some("/root/Beetle".into()),
        proportions: Some(Proportions::of(&spider.build.rig)),
        route: route.progress().clone(),
        injuries: Injuries {
            hurts: vec![Hurt { bone: "Thigh".into(), amount: 0.25 }],
            severed: vec!["Fang".into()],
            stagger,
        },
        fall: Some(Fall { tops: vec!["Tail".into()], bones: vec![("Sting".into(), limp_bone)] }),
        tint: Some([0.1, 0.2, 0.3, 1.0]),
        removed_legs: vec!["Hip".into()],
        landmark: Some(named_body("Floor")),
    };
    snapshot.to_bytes()
}

fn horse_of_version_2() -> Vec<u8> {
    Snapshot::from_bytes(&std::fs::read(folder().join("horse.v2.bin")).unwrap()).unwrap().to_bytes()
}

/// It gathers itself before a fence, and has been told to lie down.
fn jumping_horse() -> Vec<u8> {
    let mut horse = Living::usual();
    horse.put_fence(0.6).creature.build.crawl.jumps_barriers = true;
    horse.go(1.0, 0.0);
    let mut ticks = 0..1000;
    while horse.crawler().gathering().is_none() {
        assert!(ticks.next().is_some(), "it has not jumped, at {:?}", horse.crawler());
        horse.tick();
    }
    horse.conduct().set_posture(Posture::Lie);
    horse.save()
}

fn snake() -> Vec<u8> {
    let bone = |index: usize| {
        Bone::new(
            format!("Bone{index}"),
            index.checked_sub(1),
            Transform { position: Vec3::Z * (0.15 * index as f32), ..Transform::IDENTITY },
        )
    };
    Animal::of(&SkinnedModel::new((0..12).map(bone).collect())).run(60, 0.3).save()
}

/// They hunt by a map. One is driven, one is dying and one is in the air.
fn swarm() -> Vec<u8> {
    let mut swarm = empty_swarm();
    populate(&mut swarm, 4, Vec3::splat(ROOM_HALF_SIZE + 0.01), (0.5, 1.0));
    swarm.drive(0, Some(Drive { velocity: Vec3::NEG_Z, turn_rate: 0.5 }));
    let map = room_map();
    let target = Vec3::NEG_Y * ROOM_HALF_SIZE;
    let steering = Steering::Seek(target, 0.5);
    let settings = SwarmSettings { steering, spacing: 4.0, ..SwarmSettings::new(1.8) };
    for tick in 0..40 {
        if tick == 35 {
            swarm.kill(1, 5.0);
            swarm.jump(2, Vec3::Y * 2.0);
        }
        swarm.hunt(&[target], Some((&map, Transform::IDENTITY)), TICK);
        swarm.advance(&settings, TICK, &Workers::default());
    }
    let mut scatter = Scatter::new(3);
    let region = Affine3A::from_scale(Vec3::splat(2.0 * ROOM_HALF_SIZE));
    scatter.place(swarm.ground(), swarm.build(), &region, 1.0, Vec3::NEG_Y);
    swarm.to_bytes(SwarmExtras {
        next_id: 4,
        waiting: 2,
        scatter: Some(scatter),
        place: Transform { position: Vec3::X, ..Transform::IDENTITY },
        anchor: Some(named_body("Ship")),
        movers: vec![None, Some(named_body("Lift"))],
    })
}

/// A person's.
fn rig() -> Vec<u8> {
    let model = SkinnedModel::new(Figure::new(0).bones);
    let rig = Rig::readings(&model, &Hints::default()).unwrap().remove(0).rig;
    let on_bone = |(index, bone): (usize, &Bone)| SkinVertex::rigid(bone.rest.position, index);
    let vertices = model.bones.iter().enumerate().map(on_bone).collect();
    let skin = Skin { vertices, ..Skin::default() };
    RigRecord::new(&rig, &model.bones, &skin, &Space::new(Affine3A::IDENTITY)).to_bytes()
}

/// In a turn.
fn tank() -> Vec<u8> {
    let mut tank = Vehicle::new(Transform::IDENTITY);
    let mut world = Shapes::floor();
    let levers = Controls { throttle: 1.0, brake_left: 0.3, brake_right: 0.0 };
    for _tick in 0..90 {
        tank.advance(levers, &VehicleSettings::default(), TICK, &mut world, &mut Ghost, |_| {});
    }
    let turret = TurretState {
        name: "Gun".into(),
        angles: Some(Vec2::new(0.5, 0.1)),
        is_on_target: true,
        target_position: Some(Vec3::new(-9.0, 1.0, -20.0)),
        target_velocity: Vec3::X,
    };
    let extras = VehicleExtras {
        idle_ticks: 3,
        turrets: vec![turret],
        crushed: vec!["Fence".into()],
        landmark: Some(named_body("Field")),
    };
    tank.to_bytes(extras, |_| "Field".into())
}

/// A box on an endless plane.
fn map() -> Vec<u8> {
    let mut level = GroundBuilder::default();
    let plane = Solid::HalfSpace { normal: Vec3::Y, distance: 0.0 };
    level.add(plane, Affine3A::IDENTITY, 1).unwrap();
    level.add(Solid::Cuboid(Vec3::ONE), Affine3A::from_translation(Vec3::Y * 0.5), 2).unwrap();
    let mut surfaces = bake(&level);
    surfaces.mask = Some(3);
    surfaces.to_bytes()
}
