//! Reads a model's skeleton, meshes and clips for the analyser.

use super::bones::rest_bones;
use super::convert::{ToGlam, pose_of};
use super::node_ref::descendants_of;
use glam::{Affine3A, Vec3};
use godot::classes::animation::TrackType;
use godot::classes::mesh::ArrayType;
use godot::classes::{Animation, AnimationMixer, BoneAttachment3D, MeshInstance3D, Skeleton3D};
use godot::prelude::*;
use skitter_motion::Pose;
use skitter_motion::anatomy::Specimen;
use skitter_motion::creature::trial::Vertex;
use std::collections::HashSet;

/// Denser surfaces are thinned to this many vertices.
const MOST_VERTICES: usize = 100_000;
/// A vertex counts for every bone that has this much of its weight.
const OWNING_WEIGHT: f32 = 0.34;
/// The most clips that are studied, and the frames of each.
const CLIPS: (usize, usize) = (12, 12);
/// Clips with these in their names are studied first.
const GAITS: [&str; 6] = ["walk", "run", "trot", "gallop", "jog", "idle"];
/// Clips with these in their names show nothing of how the model walks forward.
const MISLEADING: [&str; 4] = ["reset", "back", "strafe", "reverse"];

/// A model at rest, with its whole skin.
pub struct Model {
    pub specimen: Specimen,
    pub vertices: Vec<Vertex>,
    /// The edges between vertices that different bones own.
    pub seams: Vec<[u32; 2]>,
}

impl Model {
    /// `space` takes the axes of `root`, which is the skeleton or above it, to those wanted.
    pub fn read(root: &Gd<Node3D>, skeleton: &Gd<Skeleton3D>, space: &Affine3A) -> Self {
        let from_skeleton = *space * space_within(&skeleton.clone().upcast(), root);
        let rests: Vec<Affine3A> = (0..skeleton.get_bone_count())
            .map(|bone| skeleton.get_bone_global_rest(bone).glam())
            .collect();
        let specimen = Specimen::new(rest_bones(skeleton, &from_skeleton));
        let mut model = Self { specimen, vertices: Vec::new(), seams: Vec::new() };
        let meshes = descendants_of::<MeshInstance3D>(root).into_iter().map(|mesh| {
            let bindings = bindings(&mesh, skeleton, &rests, root).into_iter();
            (bindings.map(|(bone, bind)| (bone, *space * bind)).collect::<Vec<_>>(), mesh)
        });
        let (rigid, skins): (Vec<_>, Vec<_>) =
            meshes.partition(|(bindings, _)| bindings.len() == 1);
        skins.iter().for_each(|(bindings, mesh)| model.add_skin(mesh, bindings));
        // What is attached to a skinned part is a prop, such as a sword. A robot is all attachments.
        let skinned: HashSet<usize> = model.specimen.skin.iter().map(|it| it.1).collect();
        for (bindings, mesh) in &rigid {
            let parent = model.specimen.bones.get(bindings[0].0).and_then(|bone| bone.parent);
            if !parent.into_iter().chain([bindings[0].0]).any(|bone| skinned.contains(&bone)) {
                model.add_skin(mesh, bindings);
            }
        }
        model.specimen.seams.sort_unstable();
        model.specimen.seams.dedup();
        model
    }

    /// Samples the clips of the mixers under `root`, without playing them.
    pub fn read_clips(
        &mut self,
        root: &Gd<Node3D>,
        skeleton: &Gd<Skeleton3D>,
        from_skeleton: &Affine3A,
    ) {
        let mut clips = Vec::new();
        for mixer in descendants_of::<AnimationMixer>(root) {
            let names = mixer.get_animation_list();
            clips.extend(names.as_slice().iter().filter_map(|name| {
                Some((name.to_lower().to_string(), mixer.get_animation(&StringName::from(name))?))
            }));
        }
        clips.retain(|(name, _)| !MISLEADING.iter().any(|word| name.contains(word)));
        clips.sort_by_key(|(name, _)| {
            (GAITS.iter().position(|gait| name.contains(gait)).unwrap_or(GAITS.len()), name.len())
        });
        let sampled = clips
            .iter()
            .take(CLIPS.0)
            .filter_map(|(_, clip)| sample(clip, skeleton, from_skeleton, CLIPS.1));
        self.specimen.clips = sampled.collect();
    }

    fn add_skin(&mut self, instance: &MeshInstance3D, bindings: &[(usize, Affine3A)]) {
        let Some(mesh) = instance.get_mesh().filter(|_| !bindings.is_empty()) else { return };
        for surface in 0..mesh.get_surface_count() {
            let arrays = mesh.surface_get_arrays(surface);
            let array = |kind: ArrayType| arrays.get(kind.ord() as usize).unwrap_or_default();
            let points: PackedVector3Array = array(ArrayType::VERTEX).try_to().unwrap_or_default();
            let binds: PackedInt32Array = array(ArrayType::BONES).try_to().unwrap_or_default();
            let weights: PackedFloat32Array =
                array(ArrayType::WEIGHTS).try_to().unwrap_or_default();
            let indices: PackedInt32Array = array(ArrayType::INDEX).try_to().unwrap_or_default();
            let (points, binds, weights) =
                (points.as_slice(), binds.as_slice(), weights.as_slice());
            let each = binds.len().min(weights.len()) / points.len().max(1);
            if each == 0 && bindings.len() > 1 {
                continue;
            }
            let vertex = |(index, point): (usize, &Vector3)| {
                let slots = (index * each..(index + 1) * each)
                    .map(|slot| (binds[slot] as usize, weights[slot]));
                let influences = slots.chain((each == 0).then_some((0, 1.0)));
                skinned(
                    point.glam(),
                    influences.filter_map(|(bind, weight)| Some((bindings.get(bind)?, weight))),
                )
            };
            let first = self.vertices.len();
            self.vertices.extend(points.iter().enumerate().map(vertex));
            let vertices = &self.vertices[first..];
            for (point, bones) in
                vertices.iter().step_by(vertices.len().div_ceil(MOST_VERTICES).max(1))
            {
                let owners =
                    bones.iter().filter(|it| it.1 >= OWNING_WEIGHT.min(bones[0].1) && it.1 > 0.0);
                self.specimen.skin.extend(owners.map(|it| (*point, it.0 as usize)));
            }
            let corner = |corner: usize| indices.get(corner).map_or(corner, |index| index as usize);
            for start in 0..if indices.is_empty() { vertices.len() } else { indices.len() } / 3 * 3
            {
                let ends = [start, start - start % 3 + (start + 1) % 3].map(corner);
                if let [Some(a), Some(b)] = ends.map(|end| Some(vertices.get(end)?.1[0].0 as usize))
                    && a != b
                {
                    self.specimen.seams.push((a, b));
                    self.seams.push(ends.map(|end| (first + end) as u32));
                }
            }
        }
    }
}

/// A vertex where its bindings put it at rest, with its four heaviest bones, the heaviest first.
fn skinned<'a>(
    point: Vec3,
    influences: impl Iterator<Item = (&'a (usize, Affine3A), f32)>,
) -> Vertex {
    let (mut sum, mut total, mut bones) = (Vec3::ZERO, 0.0, [(0, 0.0); 4]);
    for ((bone, bind), weight) in influences.filter(|it| it.1 > 0.0) {
        (sum, total) = (sum + bind.transform_point3(point) * weight, total + weight);
        if weight > bones[3].1 {
            bones[3] = (*bone as u32, weight);
            bones.sort_by(|a: &(u32, f32), b| b.1.total_cmp(&a.1));
        }
    }
    (sum / total, bones)
}

/// Every bone's pose in evenly spaced frames of a clip. `None` if it turns none of them.
pub fn sample(
    clip: &Animation,
    skeleton: &Skeleton3D,
    space: &Affine3A,
    frames: usize,
) -> Option<Vec<Vec<Pose>>> {
    let bones = 0..skeleton.get_bone_count();
    let rests: Vec<_> = bones
        .clone()
        .map(|bone| skeleton.get_bone_rest(bone).glam().to_scale_rotation_translation())
        .collect();
    let parents: Vec<_> =
        bones.map(|bone| usize::try_from(skeleton.get_bone_parent(bone)).ok()).collect();
    let track = |track: i32| {
        let bone = skeleton
            .find_bone(&GString::from(&clip.track_get_path(track).get_concatenated_subnames()));
        Some((
            track,
            clip.track_get_type(track),
            usize::try_from(bone).ok().filter(|_| clip.track_get_key_count(track) > 0)?,
        ))
    };
    let tracks: Vec<_> = (0..clip.get_track_count()).filter_map(track).collect();
    let frame = |frame: usize| {
        let (time, mut locals) =
            (f64::from(clip.get_length()) * frame as f64 / frames as f64, rests.clone());
        for &(track, kind, bone) in &tracks {
            match kind {
                TrackType::ROTATION_3D => {
                    locals[bone].1 = clip.rotation_track_interpolate(track, time).glam()
                }
                TrackType::POSITION_3D => {
                    locals[bone].2 = clip.position_track_interpolate(track, time).glam()
                        * skeleton.get_motion_scale()
                }
                _ => {}
            }
        }
        let locals: Vec<_> = locals
            .into_iter()
            .map(|(scale, turn, at)| {
                Affine3A::from_scale_rotation_translation(scale, turn.normalize(), at)
            })
            .collect();
        let global = |bone: usize| {
            let line = std::iter::successors(Some(bone), |&bone| parents[bone]).take(parents.len());
            pose_of(*space * line.fold(Affine3A::IDENTITY, |below, bone| locals[bone] * below))
        };
        (0..locals.len()).map(global).collect::<Option<Vec<_>>>()
    };
    tracks
        .iter()
        .any(|track| track.1 == TrackType::ROTATION_3D)
        .then(|| (0..frames).map(frame).collect())?
}

/// From `node`'s space to that of `top`, which is it or an ancestor. It works outside the tree too.
pub fn space_within(node: &Gd<Node3D>, top: &Gd<Node3D>) -> Affine3A {
    let above =
        std::iter::successors(Some(node.clone()), |node| node.get_parent()?.try_cast().ok());
    above
        .take_while(|node| node != top)
        .fold(Affine3A::IDENTITY, |space, node| node.get_transform().glam() * space)
}

/// For each of a mesh's binds: the bone, and what takes its vertices to the model's space at rest.
fn bindings(
    mesh: &Gd<MeshInstance3D>,
    skeleton: &Gd<Skeleton3D>,
    rests: &[Affine3A],
    model: &Gd<Node3D>,
) -> Vec<(usize, Affine3A)> {
    let node = mesh.clone().upcast::<Node3D>();
    let rest_of = |bone: i32| Some((bone as usize, *rests.get(usize::try_from(bone).ok()?)?));
    let nothing = (usize::MAX, Affine3A::IDENTITY);
    let path = mesh.get_skeleton_path();
    let driver = if path.is_empty() || path.is_absolute() {
        mesh.get_parent()
    } else {
        mesh.get_node_or_null(&path)
    };
    let space = space_within(&node, model);
    if driver == Some(skeleton.clone().upcast()) {
        let Some(skin) = mesh.get_skin() else {
            return (0..rests.len()).map(|bone| (bone, space)).collect();
        };
        let bind = |bind: i32| {
            let name = GString::from(&skin.get_bind_name(bind));
            let bone =
                if name.is_empty() { skin.get_bind_bone(bind) } else { skeleton.find_bone(&name) };
            rest_of(bone).map_or(nothing, |(bone, rest)| {
                (bone, space * rest * skin.get_bind_pose(bind).glam())
            })
        };
        return (0..skin.get_bind_count()).map(bind).collect();
    }
    let mut above = std::iter::successors(mesh.get_parent(), |node| node.get_parent());
    let attachment = above.find_map(|node| node.try_cast::<BoneAttachment3D>().ok());
    let rigid = attachment.filter(|attachment| skeleton.is_ancestor_of(attachment)).and_then(
        |attachment| {
            let (bone, rest) = rest_of(skeleton.find_bone(&attachment.get_bone_name()))?;
            let skeleton = space_within(&skeleton.clone().upcast(), model);
            Some((bone, skeleton * rest * space_within(&node, &attachment.upcast())))
        },
    );
    rigid.into_iter().collect()
}
