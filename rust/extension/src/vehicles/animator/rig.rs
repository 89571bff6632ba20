//! Everything that one track moves, as found in the scene. It is all in the track's own space.

use super::links::{BoneLinks, MeshLinks};
use super::scroll::UvScroll;
use super::setup::{MAX_LENGTH, NamedPart, TrackSetup, TreadMode, optional_length};
use super::wheels;
use crate::vehicles::meshes::MeshReader;
use crate::vehicles::parts::MovingParts;
use glam::{Affine3A, Vec3};
use godot::classes::MultiMeshInstance3D;
use godot::prelude::*;
use skitter_motion::tracks::{Belt, RestLoop, RunningGear, Wheel};

/// Bones lie on their links if their loop has at least this fraction of the links' height.
const MIN_BONE_LOOP_HEIGHT: f32 = 0.8;

enum Tread {
    /// A mesh whose UVs scroll, if there is one, and the bones that bend its ground run.
    Scroll { uvs: Option<UvScroll>, bones: Vec<ScrollBone> },
    /// Instances of one mesh, on a belt that is fitted to the wheels.
    Links(MeshLinks),
    /// Bones on such a belt.
    Bones(BoneLinks),
    /// Bones on the loop that they were modelled in.
    Loop(RestLoop),
}

/// A bone that a scrolling tread's ground run is skinned to.
struct ScrollBone {
    /// Where it is along the track.
    z: f32,
    /// How far it was last lifted. It starts as NaN, so that the first lift counts as a change.
    lift: f32,
}

/// A track's wheels and tread. It changes nothing in the scene until it is claimed.
pub(super) struct TrackRig {
    /// The wheels, and then the tread's bones.
    parts: MovingParts,
    /// A buffer for each part's motion from its rest.
    motions: Vec<Affine3A>,
    tread: Option<Tread>,
    is_claimed: bool,
}

impl TrackRig {
    /// Returns the rig, its running gear and any problems. Whatever has a problem is left out, and
    /// the rest still works.
    pub fn find(setup: &TrackSetup) -> (Self, RunningGear, Vec<String>) {
        let mut parts = MovingParts::default();
        let mut problems = Vec::new();
        let wheels = wheels::find(setup, &mut parts, &mut problems);
        let (tread, gear) = match TreadFinder::find(setup, &wheels, &mut parts) {
            Ok((tread, gear)) => (Some(tread), gear),
            Err(problem) => {
                parts.truncate(wheels.len());
                // A tread that fails for want of wheels is not a second problem.
                if problems.is_empty() || wheels.len() > 1 {
                    problems.push(problem);
                }
                (None, RunningGear::new(&wheels, 0.0))
            }
        };
        let motions = Vec::with_capacity(parts.len());
        (Self { parts, motions, tread, is_claimed: false }, gear, problems)
    }

    /// Whether it has been given nothing to move.
    pub fn is_empty(&self) -> bool {
        self.parts.len() == 0 && matches!(self.tread, Some(Tread::Scroll { uvs: None, .. }))
    }

    /// Hands the links to `instance`, which is made under `track` if need be.
    pub fn place_links(
        &mut self,
        instance: &mut Option<Gd<MultiMeshInstance3D>>,
        track: &mut Node3D,
    ) {
        if let Some(Tread::Links(links)) = &mut self.tread {
            links.place(instance, track);
        } else if let Some(instance) = instance {
            instance.set_multimesh(Gd::null_arg());
        }
    }

    /// Takes over the model's parts and the tread's material, until the rig is dropped.
    pub fn claim(&mut self) {
        self.is_claimed = true;
        self.parts.claim(true);
        if let Some(Tread::Scroll { uvs: Some(uvs), .. }) = &mut self.tread {
            uvs.claim();
        }
    }

    /// Whether everything that it moves is still as it was found.
    pub fn is_intact(&mut self) -> bool {
        self.parts.is_intact()
            && match &self.tread {
                Some(Tread::Scroll { uvs: Some(uvs), .. }) => uvs.is_intact(),
                Some(Tread::Links(links)) => links.is_intact(),
                _ => true,
            }
    }

    /// Poses the wheels and the tread. The rig must be intact. One that is not claimed shows only
    /// its own links.
    pub fn show(&mut self, gear: &RunningGear) {
        self.motions.clear();
        self.motions.extend((0..gear.wheels().len()).map(|wheel| gear.wheel_motion(wheel)));
        match &mut self.tread {
            Some(Tread::Scroll { uvs, bones }) => {
                let mut has_bent = false;
                for bone in bones.iter_mut() {
                    let lift = gear.lift_at(bone.z);
                    has_bent |= lift != bone.lift;
                    bone.lift = lift;
                }
                // Bones that are left alone save the engine an update of the skeleton.
                if has_bent || self.parts.has_carriers() {
                    let lifts = bones.iter().map(|bone| Vec3::Y * bone.lift);
                    self.motions.extend(lifts.map(Affine3A::from_translation));
                }
                if let Some(uvs) = uvs {
                    uvs.show(gear);
                }
            }
            Some(Tread::Links(links)) => links.show(gear),
            Some(Tread::Bones(links)) => links.add_motions(gear, &mut self.motions),
            Some(Tread::Loop(rest_loop)) => {
                let shift = gear.phase(rest_loop.length()) * rest_loop.length();
                self.motions.extend(rest_loop.motions(shift, |z| gear.lift_at(z)));
            }
            None => {}
        }
        if self.is_claimed {
            self.parts.pose(&self.motions);
        }
    }
}

/// Finds a tread, and makes the running gear for it and the wheels.
struct TreadFinder<'a> {
    setup: &'a TrackSetup<'a>,
    wheels: &'a [Wheel],
    parts: &'a mut MovingParts,
    given_thickness: Option<f32>,
    /// The height of the lowest wheel's rim.
    rim_bottom: f32,
}

impl<'a> TreadFinder<'a> {
    fn find(
        setup: &'a TrackSetup<'a>,
        wheels: &'a [Wheel],
        parts: &'a mut MovingParts,
    ) -> Result<(Tread, RunningGear), String> {
        let given_thickness = optional_length("tread_thickness", setup.tread_thickness)?;
        let rim_bottom = wheels.iter().map(Wheel::bottom).reduce(f32::min).unwrap_or_default();
        let mut finder = Self { setup, wheels, parts, given_thickness, rim_bottom };
        match setup.tread_mode {
            TreadMode::Scroll => finder.scrolling_tread(),
            TreadMode::Links => finder.mesh_links(),
            TreadMode::Bones => finder.bone_links(),
        }
    }

    fn scrolling_tread(&mut self) -> Result<(Tread, RunningGear), String> {
        let uvs = if self.setup.scroll_mesh.is_empty() {
            None
        } else {
            Some(UvScroll::find(self.setup)?)
        };
        let bones = self.setup.find_bones("scroll_bones", self.setup.scroll_bones)?;
        let rests = self.add_parts(&bones)?;
        if !rests.is_empty() && !self.wheels.iter().any(|wheel| wheel.is_sprung) {
            return Err("`scroll_bones` has no road wheels to follow. List them in `wheel_nodes` or `wheel_bones`.".into());
        }
        let bones =
            rests.iter().map(|rest| ScrollBone { z: rest.translation.z, lift: f32::NAN }).collect();
        let gear = self.gear(uvs.as_ref().map_or(0.0, |uvs| self.rim_bottom - uvs.bottom));
        Ok((Tread::Scroll { uvs, bones }, gear))
    }

    fn mesh_links(&self) -> Result<(Tread, RunningGear), String> {
        let mesh =
            self.setup.link_mesh.ok_or("`link_mesh` is empty. Give it the mesh of one link.")?;
        // A link's origin is halfway through the tread.
        let mut gear = self.gear(-2.0 * mesh.get_aabb().position.y);
        let belt = self.fit_belt(&mut gear)?;
        let pitch = optional_length("link_length", self.setup.link_length)?;
        let links = MeshLinks::new(mesh.clone(), pitch, &belt, gear.contact().x)?;
        Ok((Tread::Links(links), gear))
    }

    fn bone_links(&mut self) -> Result<(Tread, RunningGear), String> {
        let bones = self.setup.find_bones("link_bones", self.setup.link_bones)?;
        let rests = self.add_parts(&bones)?;
        if rests.len() < 3 {
            return Err("`link_bones` names fewer than three bones. Name one for each link.".into());
        }
        if self.wheels.is_empty() || self.setup.link_keep_loop {
            let (rest_loop, underside) = fit_rest_loop(&self.setup.space, &bones, &rests)?;
            let mut gear = self.gear(self.rim_bottom - underside.y);
            gear.keep_heights();
            if self.wheels.is_empty() {
                gear.measure_at(underside);
            }
            return Ok((Tread::Loop(rest_loop), gear));
        }
        // The pins are halfway through the tread.
        let lowest_pin = rests.iter().map(|rest| rest.translation.y).fold(f32::MAX, f32::min);
        let mut gear = self.gear(2.0 * (self.rim_bottom - lowest_pin));
        let belt = self.fit_belt(&mut gear)?;
        Ok((Tread::Bones(BoneLinks::new(&belt, &rests)), gear))
    }

    /// Returns their rests.
    fn add_parts(&mut self, bones: &[NamedPart]) -> Result<Vec<Affine3A>, String> {
        let add =
            |bone: &NamedPart| self.parts.add(bone.part.clone(), &self.setup.space, &bone.name);
        bones.iter().map(add).collect()
    }

    fn gear(&self, measured_thickness: f32) -> RunningGear {
        let thickness = self.given_thickness.unwrap_or(measured_thickness.clamp(0.0, MAX_LENGTH));
        RunningGear::new(self.wheels, thickness)
    }

    fn fit_belt(&self, gear: &mut RunningGear) -> Result<Belt, String> {
        let sag = optional_length("link_sag", self.setup.link_sag)?.unwrap_or(0.0);
        let belt = gear.fit_belt(sag).ok_or(
            "links need two wheels or more to run round, one beside the other. List them in `wheel_nodes` or `wheel_bones`.",
        )?;
        Ok(belt.clone())
    }
}

/// The loop of the link bones, and the middle of the tread's underside.
fn fit_rest_loop(
    space: &Gd<Node3D>,
    bones: &[NamedPart],
    rests: &[Affine3A],
) -> Result<(RestLoop, Vec3), String> {
    let mut reader = MeshReader::new(space.clone());
    let skins: Vec<Vec<Vec3>> = bones.iter().map(|bone| reader.points_of(&bone.part)).collect();
    let origins: Vec<Vec3> = rests.iter().map(|rest| rest.translation.into()).collect();
    let mut middles = Vec::new();
    for (skin, &origin) in skins.iter().zip(&origins) {
        middles.push(if skin.is_empty() { origin } else { mean(skin) });
    }
    // Some rigs have every bone on the track's axis, and only pointing at its link.
    let are_bones_on_links = height(&origins) > MIN_BONE_LOOP_HEIGHT * height(&middles);
    let positions = if are_bones_on_links { &origins } else { &middles };
    let links: Vec<_> = positions.iter().copied().zip(rests.iter().copied()).collect();
    let rest_loop = RestLoop::fit(&links).ok_or("`link_bones` do not lie in one loop, as seen from the side. Name all of this side's links, and turn this node so that its -Z is forward.")?;
    let underside = mean(&middles).with_y(bottom(&skins.concat()).min(bottom(positions)));
    Ok((rest_loop, underside))
}

fn mean(points: &[Vec3]) -> Vec3 {
    points.iter().sum::<Vec3>() / points.len() as f32
}

fn bottom(points: &[Vec3]) -> f32 {
    points.iter().map(|point| point.y).fold(f32::MAX, f32::min)
}

fn height(points: &[Vec3]) -> f32 {
    points.iter().map(|point| point.y).fold(f32::MIN, f32::max) - bottom(points)
}
