//! Turns a walker's scene into what a swarm simulates and what it draws.

use super::look::Look;
use crate::creature::SurfaceCrawler3D;
use crate::creature::Survey;
use godot::prelude::*;
use skitter_motion::crawl::CrawlSettings;
use skitter_motion::crowd::{Breed, Parts};

/// The most moving segments of one creature. With these, the largest swarm fills the largest texture.
const MOST_SEGMENTS: usize = 255;

/// The scene is instantiated, measured and freed. It never enters the tree.
pub(super) fn measure(scene: Option<Gd<PackedScene>>) -> Result<(Breed, Look), String> {
    let Some(node) = scene.filter(|scene| scene.can_instantiate()).and_then(|it| it.instantiate())
    else {
        return Err("`creature` is empty. Give it the scene of a rigged walker.".into());
    };
    let root = node.clone().try_cast::<Node3D>();
    let root = root.map_err(|_| "its root is not a Node3D. Choose a rigged walker.".to_owned());
    let measured = root.and_then(|root| measure_root(&root));
    node.free();
    measured.map_err(|problem| format!("`creature` cannot be used: {problem}"))
}

fn measure_root(root: &Gd<Node3D>) -> Result<(Breed, Look), String> {
    let mut survey = Survey::of(root)?;
    let size = (survey.build.rig.ride_height(), survey.build.rig.leg_length());
    survey.build.crawl = match root.clone().try_cast::<SurfaceCrawler3D>() {
        Ok(mut crawler) => crawler.bind_mut().settings_for(size, root.get_scale().y),
        Err(_) => CrawlSettings::new(size.0),
    };
    let mut parts = Parts::new(&survey.build, std::mem::take(&mut survey.upright));
    let segments = survey.legs.iter().map(|leg| leg.bones.len()).sum::<usize>() + parts.bones.len();
    if segments > MOST_SEGMENTS {
        return Err(format!(
            "its legs and its body have {segments} segments. Give it at most {MOST_SEGMENTS}."
        ));
    }
    let look = Look::of(root, &survey, &parts.bones)?;
    let mut to_rest = look.to_rest.iter().copied().skip(1);
    for surveyed in &mut survey.legs {
        surveyed.leg.skinned = to_rest.by_ref().take(surveyed.bones.len()).collect();
    }
    parts.skinned = to_rest.collect();
    let legs = survey.legs.into_iter().map(|leg| (leg.foot, leg.leg)).collect();
    Ok((Breed::whole(survey.build, legs, parts, look.body), look))
}
