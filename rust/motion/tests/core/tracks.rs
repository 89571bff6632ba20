use crate::counting::allocations;
use crate::revival::{Ghost, revive_vehicle};
use crate::shapes::{Shape, Shapes};
use crate::{altered, seeded};
use glam::{Affine3A, Quat, Vec2, Vec3};
use proptest::prelude::*;
use skitter_motion::Transform;
use skitter_motion::tracks::*;
use std::f32::consts::{FRAC_PI_2, TAU};

struct Tank {
    vehicle: Vehicle,
    settings: VehicleSettings,
    sides: [RunningGear; 2],
    world: Shapes,
}

fn wheel(x: f32, z: f32, y: f32, radius: f32) -> Wheel {
    Wheel { centre: Vec3::new(x, y, z), axle: Vec3::X, radius, is_sprung: y < 0.5 }
}

fn levers(throttle: f32, brake_left: f32, brake_right: f32) -> Controls {
    Controls { throttle, brake_left, brake_right }
}

impl Tank {
    fn new(world: Shapes) -> Self {
        let sides = [-1.2, 1.2].map(|x| {
            let mut wheels = vec![wheel(x, -2.5, 0.9, 0.3), wheel(x, 2.5, 0.95, 0.25)];
            wheels.extend([-1.8, -0.9, 0.0, 0.9, 1.8].map(|z| wheel(x, z, 0.4, 0.35)));
            let mut gear = RunningGear::new(&wheels, 0.05);
            gear.fit_belt(0.05).unwrap();
            gear
        });
        let vehicle = Vehicle::new(Transform::IDENTITY);
        let mut tank = Self { vehicle, settings: VehicleSettings::default(), sides, world };
        tank.tick(Controls::default(), 0.0);
        tank
    }

    fn tick(&mut self, controls: Controls, delta: f32) {
        self.vehicle.advance(controls, &self.settings, delta, &mut self.world, &mut Ghost, |_| {});
        let (pose, settings) = (self.vehicle.pose(), GearSettings::default());
        let to_world = Affine3A::from_rotation_translation(pose.rotation, pose.position);
        for side in &mut self.sides {
            side.follow_ground(&to_world, &settings, delta, &mut self.world);
            side.roll(
                &GearFrame { pose, scale: Vec3::ONE, carry: None, tick_fraction: None, delta },
                &settings,
            );
        }
    }

    fn run(&mut self, controls: Controls, seconds: u32, rate: u32) -> Transform {
        (0..seconds * rate).for_each(|_| self.tick(controls, 1.0 / rate as f32));
        self.vehicle.pose()
    }
}

fn any_levers() -> impl Strategy<Value = Controls> {
    let brake = || prop_oneof![Just(0.0), Just(1.0), 0.0f32..1.0];
    (prop_oneof![Just(0.0), -1.0f32..1.0], brake(), brake()).prop_map(|it| levers(it.0, it.1, it.2))
}

fn any_vector(most: f32) -> impl Strategy<Value = Vec3> {
    [-most..most, -most..most, -most..most].prop_map(Vec3::from)
}

fn stony(stones: &[(f32, f32, f32)]) -> Shapes {
    stones.iter().fold(Shapes::floor(), |world, &(x, z, size)| {
        world.with(Shape::Sphere(size), Vec3::new(x, 0.0, z), Quat::IDENTITY)
    })
}

#[test]
fn a_braked_track_stands_still_and_the_other_travels_the_arc() {
    for rate in [10, 30, 60, 240] {
        let mut tank = Tank::new(Shapes::floor());
        let (mut turned, mut ahead) = (0.0, Vec2::X);
        for _ in 0..7 * rate {
            tank.tick(levers(1.0, 1.0, 0.0), 1.0 / rate as f32);
            let pose = tank.vehicle.pose();
            assert!(pose.point(Vec3::X * -1.2).distance(Vec3::X * -1.2) < 1e-5);
            let right = pose.rotation * Vec3::X;
            let now = Vec2::new(right.x, -right.z);
            turned += f64::from(std::mem::replace(&mut ahead, now).perp_dot(now).asin());
        }
        let [left, right] = tank.sides.each_ref().map(RunningGear::travel);
        assert!(turned > TAU.into() && left.abs() < 1e-4, "{turned} {left}");
        assert!((right - 2.4 * turned).abs() < 1e-3, "{right} at {rate} Hz");
    }
}

#[test]
fn pulling_a_brake_never_speeds_the_other_track_up() {
    let mut tank = Tank::new(Shapes::floor());
    tank.run(levers(1.0, 0.0, 0.0), 4, 60);
    for _ in 0..180 {
        tank.tick(levers(1.0, 0.0, 1.0), 1.0 / 60.0);
        let speeds = tank.vehicle.track_speeds();
        assert!(speeds.x <= 8.0 + 1e-4 && speeds.y >= 0.0, "{speeds}");
    }
    assert_eq!(tank.vehicle.pivot(2.4), Some(1.2));
}

#[test]
fn no_time_moves_nothing() {
    let mut tank = Tank::new(Shapes::floor());
    let pose = tank.run(levers(1.0, 0.3, 0.0), 1, 60);
    let wheel = tank.sides[0].wheel_motion(3);
    (0..5).for_each(|_| tank.tick(levers(1.0, 0.0, 0.0), 0.0));
    assert_eq!((tank.vehicle.pose(), tank.sides[0].wheel_motion(3)), (pose, wheel));
}

#[test]
fn wheels_keep_their_precision_after_a_thousand_kilometres() {
    let mut gear = RunningGear::new(&[wheel(0.0, 0.0, 0.25, 0.25)], 0.0);
    for step in 0..=1_000_000 {
        // The ground is carried back as fast as the vehicle would go forward.
        let carry =
            Some(Transform { position: Vec3::Z, ..Transform::IDENTITY }).filter(|_| step > 0);
        let frame = GearFrame {
            pose: Transform::IDENTITY,
            scale: Vec3::ONE,
            carry,
            tick_fraction: None,
            delta: 0.1,
        };
        gear.roll(&frame, &GearSettings::default());
    }
    let spoke = gear.wheel_motion(0).transform_vector3(Vec3::Y);
    assert!(spoke.abs_diff_eq(Vec3::new(0.0, 4e6_f64.cos() as f32, -4e6_f64.sin() as f32), 1e-4));
}

#[test]
fn driving_over_stones_and_running_links_allocate_nothing() {
    let mut tank = Tank::new(stony(&[(1.2, -5.0, 0.25), (-1.2, -7.0, 0.2), (1.1, -7.5, 0.3)]));
    let (before, mut highest) = (allocations(), 0.0f32);
    for _ in 0..400 {
        tank.tick(levers(0.4, 0.0, 0.0), 1.0 / 60.0);
        highest = highest.max(tank.sides[1].lift_at(0.0));
        std::hint::black_box(tank.sides[0].belt().unwrap().link(0.0, 3.0, 0.2, &mut 0));
    }
    assert_eq!(allocations(), before);
    assert!(highest > 0.05);
}

#[test]
fn a_turret_takes_three_seconds_over_a_quarter_turn() {
    let mount =
        Mount { ring: Vec3::ZERO, trunnion: Vec3::ZERO, muzzle: Vec3::NEG_Z, bore: Vec3::NEG_Z };
    let settings = TurretSettings { traverse_rate: 30_f32.to_radians(), ..Default::default() };
    for rate in [30, 60, 240] {
        let mut turret = Turret::new(mount);
        let mut ticks = 1..;
        let last = ticks.find(|_| {
            turret.advance(&Deck::NONE, Some(Vec3::X * 9.0), &settings, 1.0 / rate as f32)
        });
        assert!(last.unwrap_or(0_i32).abs_diff(3 * rate) <= 1);
        assert!((turret.traverse + FRAC_PI_2).abs() < 1e-3);
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn any_drive_ends_in_the_same_place_at_any_rate(drive in prop::collection::vec(any_levers(), 1..6), in_place in any::<bool>()) {
        let ends = [7, 30, 240].map(|rate| {
            let mut tank = Tank::new(Shapes::floor());
            tank.settings.drive.turn_in_place = in_place;
            drive.iter().map(|&controls| tank.run(controls, 1, rate)).last().unwrap()
        });
        for end in ends {
            prop_assert!(end.point(Vec3::X).distance(ends[0].point(Vec3::X)) < 1e-4, "{:?}", ends);
        }
    }

    #[test]
    fn over_stones_the_hull_stays_up_and_the_belt_stays_closed(
        stones in prop::collection::vec((-2.0f32..2.0, -14.0f32..-4.0, 0.1f32..0.4), 12),
        throttle in 0.2f32..1.0,
    ) {
        let mut tank = Tank::new(stony(&stones));
        for _ in 0..300 {
            tank.tick(levers(throttle, 0.0, 0.0), 1.0 / 60.0);
            let (pose, belt) = (tank.vehicle.pose(), tank.sides[0].belt().unwrap());
            prop_assert!(pose.up().y > 0.95 && (-0.15..0.7).contains(&pose.position.y), "{:?}", pose);
            let (pitch, mut cursor) = (belt.length() / 64.0, 0);
            let links: Vec<_> = (0..=64).map(|it| belt.link(0.0, it as f32 * pitch, pitch, &mut cursor)).collect();
            for pair in links.windows(2) {
                let share = pair[0].translation.distance(pair[1].translation) / pitch;
                prop_assert!((0.75..1.25).contains(&share), "{}", share);
            }
        }
    }

    #[test]
    fn a_belt_goes_round_any_wheels(wheels in prop::collection::vec((-3.0f32..3.0, 0.2f32..1.5, 0.05f32..0.6), 2..12)) {
        let wheels: Vec<_> = wheels.iter().map(|it| wheel(0.0, it.0, it.1, it.2)).collect();
        let mut gear = RunningGear::new(&wheels, 0.04);
        let Some(belt) = gear.fit_belt(0.0) else { return Ok(()) };
        let outline: Vec<_> = belt.outline().collect();
        prop_assert!(outline[0].distance(outline[outline.len() - 1]) < 1e-4);
        for normal in (0..36).map(|step| Vec2::from_angle(step as f32 * TAU / 36.0)) {
            let rims = wheels.iter().map(|it| Vec2::new(it.centre.z, it.centre.y).dot(normal) + it.radius + 0.02);
            let reach = outline.iter().map(|it| it.dot(normal)).fold(f32::MIN, f32::max);
            prop_assert!((reach - rims.fold(f32::MIN, f32::max)).abs() < 0.01);
        }
    }

    #[test]
    fn a_wheel_is_measured_wherever_its_pivot_is(
        centre in any_vector(3.0), lean in any_vector(0.4), radius in 0.1f32..1.0, width in 0.0f32..0.7, sides in 5..30,
    ) {
        let place = Affine3A::from_rotation_translation(Quat::from_scaled_axis(lean), centre);
        let rim = |side: i32, x: f32| {
            let out = Vec2::from_angle(side as f32 * TAU / sides as f32);
            place.transform_point3(Vec3::new(x * width, out.x, out.y) * radius)
        };
        let triangles: Vec<_> = (0..sides).flat_map(|side| [-0.5, 0.5].into_iter().flat_map(move |x| {
            let hub = place.transform_point3(Vec3::X * x * width * radius);
            [[hub, rim(side, x), rim(side + 1, x)], [rim(side, x), rim(side + 1, x), rim(side + i32::from(x > 0.0), -x)]]
        })).collect();
        let found = Wheel::measure(&triangles, &Affine3A::IDENTITY, None).unwrap();
        prop_assert!((found.radius / radius - 1.0).abs() < 0.003 && found.centre.distance(centre) < 0.003 * radius, "{:?}", found);
        prop_assert!(found.axle.cross(place.transform_vector3(Vec3::X)).length() < 0.01);
    }

    #[test]
    fn any_mount_puts_its_line_of_fire_through_the_target(
        trunnion in any_vector(0.6), muzzle in any_vector(0.6), bore in any_vector(1.0), target in any_vector(30.0),
    ) {
        prop_assume!(target.with_y(0.0).length() > 4.0 && bore.with_y(0.0).length() > 0.1);
        let mut turret = Turret::new(Mount { ring: Vec3::Y, trunnion, muzzle, bore: bore.normalize() });
        let settings = TurretSettings { elevation_limits: (-FRAC_PI_2, FRAC_PI_2), ..Default::default() };
        prop_assert!(turret.advance(&Deck::NONE, Some(target), &settings, 10.0));
        let (from, along) = turret.line_of_fire();
        prop_assert!((target - from).normalize().distance(along) < 1e-4);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn altered_bytes_are_refused_or_drive_on(changes in prop::collection::vec(any::<(u16, u8)>(), 1..4)) {
        let mut tank = Tank::new(Shapes::floor());
        (0..30).for_each(|_| tank.tick(levers(1.0, 0.3, 0.0), 1.0 / 60.0));
        revive_vehicle(&altered(tank.vehicle.to_bytes(Default::default(), |_| String::new()), &changes));
    }

    #[test]
    fn links_of_any_loop_keep_pace_on_the_ground(count in 20..80usize, length in 2.0..9.0f32, shift in 0.0..1.0f32) {
        let (radius, lap) = (0.15 * length, length * (2.0 + 0.15 * TAU));
        let rests: Vec<Vec3> = (0..count).map(|link| {
            let (place, side) = (link as f32 / count as f32 * lap % (0.5 * lap), if 2 * link < count { 1.0 } else { -1.0 });
            let (sine, cosine) = ((place - length).max(0.0) / radius).sin_cos();
            Vec3::new(0.0, -radius * cosine, place.min(length) - 0.5 * length + radius * sine) * side
        }).collect();
        let own = RestLoop::fit(&rests.iter().map(|&it| (it, Affine3A::from_translation(it))).collect::<Vec<_>>()).unwrap();
        let at = |shift: f32| own.motions(shift, |_| 0.0).zip(&rests).map(|(it, &rest)| it.transform_point3(rest)).collect::<Vec<_>>();
        let (start, step) = (0.9 * shift * own.length(), 0.01 * length);
        for (before, after) in at(start).into_iter().zip(at(start + step)).filter(|it| it.0.y < 0.0 && it.0.z.abs() < 0.1 * length) {
            prop_assert!((after - before).distance(Vec3::Z * step) < 0.01 * step);
        }
    }

    #[test]
    fn a_shell_meets_what_it_is_aimed_at(at in [-200.0..200.0f32, -20.0..20.0, -200.0..200.0], pace in -15.0..15.0f32) {
        let (shell, target, velocity) = (Shell { speed: 90.0, gravity: Vec3::NEG_Y * 9.8 }, Vec3::from(at), Vec3::X * pace);
        let (way, range) = shell.aim(Vec3::ZERO, target, velocity).unwrap().normalize_and_length();
        let time = range / shell.speed;
        prop_assert!((way * range + 0.5 * shell.gravity * time * time).distance(target + velocity * time) < 0.01);
    }
}
