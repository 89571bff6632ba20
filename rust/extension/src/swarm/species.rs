//! Turns a walker's scene into what a swarm simulates and what it draws.

use super::look::Look;
use crate::crawling::SurfaceCrawler3D;
use crate::walking::Survey;
use godot::prelude::*;
use skitter_motion::crawl::CrawlSettings;
use skitter_motion::swarm::Breed;

/// The most leg segments of one creature. With these, the largest swarm fills the largest texture.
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
    let segments: usize = survey.legs.iter().map(|leg| leg.bones.len()).sum();
    if segments > MOST_SEGMENTS {
        return Err(format!("its legs have {segments} segments. Give it at most {MOST_SEGMENTS}."));
    }
    let size = (survey.rig.ride_height(), survey.rig.leg_length());
    let crawl = match root.clone().try_cast::<SurfaceCrawler3D>() {
        Ok(mut crawler) => {
            crawler.bind().link().lock().size = Some(size);
            crawler.bind_mut().settings(root.get_scale().y).0
        }
        Err(_) => CrawlSettings::new(size.0),
    };
    let look = Look::of(root, &survey)?;
    let mut to_rest = look.to_rest.iter().copied().skip(1);
    for surveyed in &mut survey.legs {
        surveyed.leg.skinned = to_rest.by_ref().take(surveyed.bones.len()).collect();
    }
    let legs = survey.legs.into_iter().map(|leg| (leg.foot, leg.leg)).collect();
    Ok((Breed::new(survey.rig, survey.gait, crawl, legs, look.body), look))
}
