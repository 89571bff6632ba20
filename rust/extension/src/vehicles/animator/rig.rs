//! Everything that one track moves, as found in the scene.

use super::links::{BoneLinks, MeshLinks};
use super::meshes::Reader;
use super::scroll::Scroll;
use super::{TrackAnimator3D, TreadMode, wheels};
use crate::vehicles::parts::{Joint, Parts, node_at};
use glam::{Affine3A, Vec3};
use godot::classes::{MultiMeshInstance3D, Skeleton3D};
use godot::prelude::*;
use skitter_motion::tracks::{RestLoop, RunningGear, Wheel};

/// The most links in one track, and so the most bones in any of its lists.
pub(super) const MAX_LINKS: usize = 512;

/// Bones are on their links if their loop has this share of the height of the links' own.
const ON_THE_LINKS: f32 = 0.8;

enum Tread {
    /// With the z of each of its bones, and how far that was last lifted.
    Scroll(Option<Scroll>, Vec<(f32, f32)>),
    Links(MeshLinks),
    Bones(BoneLinks),
    Loop(RestLoop),
}

/// Finding one changes nothing in the scene, until it is claimed.
pub(super) struct Rig {
    /// The wheels, and then the tread's bones.
    parts: Parts,
    motions: Vec<Affine3A>,
    tread: Option<Tread>,
    is_claimed: bool,
}

impl Rig {
    /// Whatever has a problem is left out, and the rest still works.
    pub fn find(track: &TrackAnimator3D) -> (Self, RunningGear, Vec<String>) {
        let (mut parts, mut problems) = (Parts::default(), Vec::new());
        let wheels = wheels::find(track, &mut parts, &mut problems);
        let found = Self::find_tread(track, &wheels, &mut parts);
        let (tread, gear) =
            found.map(|(tread, gear)| (Some(tread), gear)).unwrap_or_else(|problem| {
                parts.truncate(wheels.len());
                // A tread that fails for want of wheels is not a second problem.
                if problems.is_empty() || wheels.len() > 1 {
                    problems.push(problem);
                }
                (None, RunningGear::new(&wheels, 0.0))
            });
        let motions = Vec::with_capacity(parts.len());
        (Self { parts, motions, tread, is_claimed: false }, gear, problems)
    }

    fn find_tread(
        track: &TrackAnimator3D,
        wheels: &[Wheel],
        parts: &mut Parts,
    ) -> Result<(Tread, RunningGear), String> {
        let given = length("tread_thickness", track.tread_thickness)?;
        let rims = wheels.iter().map(Wheel::bottom).reduce(f32::min).unwrap_or_default();
        let gear_of =
            |measured: f32| RunningGear::new(wheels, given.unwrap_or(measured.clamp(0.0, 1e4)));
        let mut add_bones = |property: &str, names: &PackedStringArray| {
            let bones = bones_named(track, property, names)?.into_iter();
            let rests = bones.map(|(bone, name)| parts.add(bone, &track.base(), &name));
            rests.collect::<Result<Vec<_>, _>>()
        };
        let belted = |mut gear: RunningGear| match gear
            .fit_belt(length("link_sag", track.link_sag)?.unwrap_or(0.0))
        {
            Some(belt) => Ok((belt.clone(), gear)),
            None => Err(String::from(
                "links need two wheels or more to run round, one beside the other. List them in `wheel_nodes` or `wheel_bones`.",
            )),
        };
        Ok(match track.tread_mode {
            TreadMode::Scroll => {
                let scroll =
                    (!track.scroll_mesh.is_empty()).then(|| Scroll::find(track)).transpose()?;
                let rests = add_bones("scroll_bones", &track.scroll_bones)?;
                if !rests.is_empty() && !wheels.iter().any(|wheel| wheel.is_sprung) {
                    return Err("`scroll_bones` has no road wheels to follow. List them in `wheel_nodes` or `wheel_bones`.".into());
                }
                let places = rests.iter().map(|rest| (rest.translation.z, f32::NAN)).collect();
                let gear = gear_of(scroll.as_ref().map_or(0.0, |scroll| rims - scroll.bottom));
                (Tread::Scroll(scroll, places), gear)
            }
            TreadMode::Links => {
                let mesh = track
                    .link_mesh
                    .clone()
                    .ok_or("`link_mesh` is empty. Give it the mesh of one link.")?;
                let (belt, gear) = belted(gear_of(-2.0 * mesh.get_aabb().position.y))?;
                let pitch = length("link_length", track.link_length)?;
                (Tread::Links(MeshLinks::new(mesh, pitch, &belt, gear.contact().x)?), gear)
            }
            TreadMode::Bones => {
                let rests = add_bones("link_bones", &track.link_bones)?;
                if rests.len() < 3 {
                    return Err(
                        "`link_bones` names fewer than three bones. Name one for each link.".into(),
                    );
                }
                if wheels.is_empty() || track.link_keep_loop {
                    let (own, bottom) = rest_loop(track, &rests)?;
                    let mut gear = gear_of(rims - bottom.y);
                    gear.keep_heights();
                    if wheels.is_empty() {
                        gear.measure_at(bottom);
                    }
                    return Ok((Tread::Loop(own), gear));
                }
                let pins = rests.iter().map(|rest| rest.translation.y).fold(f32::MAX, f32::min);
                let (belt, gear) = belted(gear_of(2.0 * (rims - pins)))?;
                (Tread::Bones(BoneLinks::new(&belt, &rests)), gear)
            }
        })
    }

    pub fn is_empty(&self) -> bool {
        self.parts.len() == 0 && matches!(self.tread, Some(Tread::Scroll(None, _)))
    }

    /// Hands the links to `instance`, which is made under `track` if need be.
    pub fn place_links(
        &mut self,
        instance: &mut Option<Gd<MultiMeshInstance3D>>,
        track: &mut Node3D,
    ) {
        match (&mut self.tread, &mut *instance) {
            (Some(Tread::Links(links)), _) => links.place(instance, track),
            (_, Some(instance)) => instance.set_multimesh(Gd::null_arg()),
            _ => {}
        }
    }

    /// Takes over the model's parts and the tread's material, until the rig is dropped.
    pub fn claim(&mut self) {
        self.is_claimed = true;
        self.parts.claim(true);
        if let Some(Tread::Scroll(Some(scroll), _)) = &mut self.tread {
            scroll.claim();
        }
    }

    pub fn is_intact(&mut self) -> bool {
        self.parts.is_intact()
            && match &self.tread {
                Some(Tread::Scroll(Some(scroll), _)) => scroll.is_intact(),
                Some(Tread::Links(links)) => links.is_intact(),
                _ => true,
            }
    }

    /// The rig must be intact. One that is not claimed shows only its own links.
    pub fn show(&mut self, gear: &RunningGear) {
        self.motions.clear();
        self.motions.extend((0..gear.wheels().len()).map(|wheel| gear.wheel_motion(wheel)));
        match &mut self.tread {
            Some(Tread::Scroll(scroll, places)) => {
                let mut has_bent = false;
                for (z, lift) in places.iter_mut() {
                    has_bent |= std::mem::replace(lift, gear.lift_at(*z)) != *lift;
                }
                // Bones that are left alone save the engine an update of the skeleton.
                if has_bent || self.parts.has_carriers() {
                    let lifts = places.iter().map(|place| Vec3::Y * place.1);
                    self.motions.extend(lifts.map(Affine3A::from_translation));
                }
                scroll.iter_mut().for_each(|scroll| scroll.show(gear));
            }
            Some(Tread::Links(links)) => links.show(gear),
            Some(Tread::Bones(links)) => links.add_motions(gear, &mut self.motions),
            Some(Tread::Loop(own)) => self
                .motions
                .extend(own.motions(gear.phase(own.length()) * own.length(), |z| gear.lift_at(z))),
            None => {}
        }
        if self.is_claimed {
            self.parts.pose(&self.motions);
        }
    }
}

/// The loop of the link bones, and the middle of the tread's underside.
fn rest_loop(track: &TrackAnimator3D, rests: &[Affine3A]) -> Result<(RestLoop, Vec3), String> {
    let mut reader = Reader::new(track.base().clone());
    let bones = bones_named(track, "link_bones", &track.link_bones)?;
    let skins: Vec<Vec<Vec3>> = bones.iter().map(|bone| reader.points_of(&bone.0)).collect();
    let origins: Vec<Vec3> = rests.iter().map(|rest| rest.translation.into()).collect();
    let middle = |(skin, &origin): (&Vec<Vec3>, &Vec3)| {
        if skin.is_empty() { origin } else { skin.iter().sum::<Vec3>() / skin.len() as f32 }
    };
    let middles: Vec<Vec3> = skins.iter().zip(&origins).map(middle).collect();
    let bottom = |points: &[Vec3]| points.iter().map(|it| it.y).fold(f32::MAX, f32::min);
    let height =
        |points: &[Vec3]| points.iter().map(|it| it.y).fold(f32::MIN, f32::max) - bottom(points);
    // Some rigs have every bone on the track's axis, and only pointing at its link.
    let places =
        if height(&origins) > ON_THE_LINKS * height(&middles) { &origins } else { &middles };
    let links: Vec<_> = places.iter().copied().zip(rests.iter().copied()).collect();
    let own = RestLoop::fit(&links).ok_or("`link_bones` do not lie in one loop, as seen from the side. Name all of this side's links, and turn this node so that its -Z is forward.")?;
    let centre = middles.iter().sum::<Vec3>() / middles.len() as f32;
    Ok((own, centre.with_y(bottom(&skins.concat()).min(bottom(places)))))
}

/// A length that is 0, and so `None`, to have it measured.
pub(super) fn length(property: &str, value: f32) -> Result<Option<f32>, String> {
    if value == 0.0 || (1e-5..=1e4).contains(&value) {
        return Ok(Some(value).filter(|&value| value > 0.0));
    }
    Err(format!("`{property}` is out of range. Set it to 0, or between 0.00001 and 10000."))
}

/// The bones that a list's names and wildcards match, with what to call each in a message.
pub(super) fn bones_named(
    track: &TrackAnimator3D,
    property: &str,
    names: &PackedStringArray,
) -> Result<Vec<(Joint, String)>, String> {
    let mut bones = Vec::new();
    if names.is_empty() {
        return Ok(bones);
    }
    let skeleton: Gd<Skeleton3D> = node_at(&track.base(), "skeleton", &track.skeleton)?;
    let all: Vec<_> = (0..skeleton.get_bone_count()).map(|it| skeleton.get_bone_name(it)).collect();
    for pattern in names.as_slice() {
        let before = bones.len();
        let matches = all.iter().zip(0..).filter(|(name, _)| name.match_glob(pattern));
        bones.extend(matches.map(|(name, bone)| {
            (Joint::Bone(skeleton.clone(), bone), format!("the bone \"{name}\""))
        }));
        if bones.len() == before {
            return Err(format!(
                "`{property}` has \"{pattern}\", which is not in the skeleton. Name one of its bones."
            ));
        } else if bones.len() > MAX_LINKS {
            return Err(format!("`{property}` names over {MAX_LINKS} bones. Name fewer."));
        }
    }
    Ok(bones)
}
