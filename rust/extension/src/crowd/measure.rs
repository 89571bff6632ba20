//! Turns a walker's scene into what a swarm simulates and what it draws.

use super::meshes::CreatureMeshes;
use crate::creature::{MeasuredWalker, SurfaceCrawler3D};
use godot::prelude::*;
use skitter_motion::crowd::{PosedBones, SwarmBuild};
use skitter_motion::locomote::crawl::CrawlSettings;

/// The most moving segments of one creature. With these, the largest swarm fills the largest texture.
const MAX_SEGMENTS: usize = 255;

/// Instantiates, measures and frees the scene, which never enters the tree.
pub(super) fn measure_scene(
    scene: Option<Gd<PackedScene>>,
) -> Result<(SwarmBuild, CreatureMeshes), String> {
    let scene = scene.filter(|scene| scene.can_instantiate());
    let Some(node) = scene.and_then(|scene| scene.instantiate()) else {
        return Err("`creature` is empty. Give it the scene of a rigged walker.".into());
    };
    let measured = match node.clone().try_cast::<Node3D>() {
        Ok(root) => measure_root(&root),
        Err(_) => Err("its root is not a Node3D. Choose a rigged walker.".to_owned()),
    };
    node.free();
    measured.map_err(|problem| format!("`creature` cannot be used: {problem}"))
}

fn measure_root(root: &Gd<Node3D>) -> Result<(SwarmBuild, CreatureMeshes), String> {
    let mut survey = MeasuredWalker::of(root)?;
    let ride_height = survey.build.rig.ride_height();
    survey.build.crawl = match root.clone().try_cast::<SurfaceCrawler3D>() {
        Ok(mut crawler) => crawler.bind_mut().settings_for(&survey.build, root.get_scale().y),
        Err(_) => CrawlSettings::new(ride_height),
    };

    let mut parts = PosedBones::new(&survey.build);
    let leg_segments: usize = survey.legs.iter().map(|leg| leg.bones.len()).sum();
    let segments = leg_segments + parts.bones.len();
    if segments > MAX_SEGMENTS {
        return Err(format!(
            "its legs and its body have {segments} segments. Give it at most {MAX_SEGMENTS}."
        ));
    }

    let meshes = CreatureMeshes::of(root, &survey, &parts.bones)?;
    // The trunk comes first, and needs no transform.
    let mut to_rest = meshes.to_rest.iter().copied().skip(1);
    for surveyed in &mut survey.legs {
        surveyed.leg.skinned = to_rest.by_ref().take(surveyed.bones.len()).collect();
    }
    parts.skinned = to_rest.collect();
    let legs = survey.legs.into_iter().map(|leg| (leg.foot, leg.leg)).collect();
    Ok((SwarmBuild::new(survey.build, legs, parts, meshes.body_bounds), meshes))
}
