//! A four-legged robot walks across a floor and up a wall, with no engine.

use skitter_motion::glam::{Quat, Vec3};
use skitter_motion::{
    Bone, Creature, Drive, Hints, Hit, Part, Rig, SkinnedModel, SurfaceId, Transform, World,
};

/// A floor at y = 0, and a wall at z = −3.
struct Corner;

impl World for Corner {
    fn cast_ray(&mut self, from: Vec3, to: Vec3, _mask: u32) -> Option<Hit> {
        let planes = [(Vec3::Y, 0.0), (Vec3::Z, 3.0)];
        let crossings = planes.into_iter().filter_map(|(normal, offset)| {
            let start = from.dot(normal) + offset;
            let end = to.dot(normal) + offset;
            (start >= 0.0 && end < 0.0).then(|| (start / (start - end), normal))
        });
        let (fraction, normal) = crossings.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Hit { point: from.lerp(to, fraction), normal, surface: SurfaceId::FIXED })
    }
}

/// A skeleton at rest, in metres. A game would take it from its model, with the skin if it can.
fn robot() -> Vec<Bone> {
    let at = |position| Transform { rotation: Quat::IDENTITY, position };
    let mut bones = vec![Bone::new("Body", None, at(Vec3::new(0.0, 0.36, 0.0)))];
    let joints = [
        ("Hip", Vec3::new(0.15, 0.36, 0.12)),
        ("Knee", Vec3::new(0.45, 0.6, 0.36)),
        ("Toe", Vec3::new(0.65, 0.0, 0.52)),
    ];
    for (corner, x, z) in [("A", -1.0, -1.0), ("B", 1.0, -1.0), ("C", -1.0, 1.0), ("D", 1.0, 1.0)] {
        let mut parent = 0;
        for (joint, position) in joints {
            let rest = at(position * Vec3::new(x, 1.0, z));
            bones.push(Bone::new(format!("{joint}{corner}"), Some(parent), rest));
            parent = bones.len() - 1;
        }
    }
    bones
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // The analyser finds the legs. Its likeliest reading comes first.
    let hints = Hints { forward: Some(Vec3::NEG_Z), ..Hints::default() };
    let rig = Rig::readings(&SkinnedModel::new(robot()), &hints)?.remove(0).rig;

    let mut creature = Creature::new(&rig, Transform::IDENTITY)?;
    creature.drive(Drive { velocity: Vec3::NEG_Z * 1.5, turn_rate: 0.0 });
    for _tick in 0..240 {
        creature.tick(1.0 / 60.0, &mut Corner, |_step| {});
    }

    // A game does this for each frame that it draws. `alpha` is how far that is between two ticks.
    let alpha = 1.0;
    let mut pose = creature.rest_pose().ok_or("the creature has no model")?;
    creature.pose(alpha, Part::Whole, &mut pose);

    let skeleton = creature.root(alpha) * rig.stance.inverse();
    for leg in &rig.legs {
        let toe = skeleton.point(pose.transform(leg.tip_bone).position);
        println!("{} is at {toe:.2}", rig.skeleton.name(leg.tip_bone));
        assert!(toe.y > 1.0, "every foot has left the floor for the wall");
    }
    Ok(())
}
