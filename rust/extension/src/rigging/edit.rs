//! A change to a scene that can be made and taken back.

use crate::bridge::rig_resource::SkitterRig;
use crate::bridge::shared_skeleton::SharedSkeleton;
use crate::bridge::skeleton::RIG_KEY;
use godot::classes::Skeleton3D;
use godot::prelude::*;

/// A list of changes to nodes. Nothing happens to the scene until it is applied.
#[derive(Default)]
pub struct Edit {
    steps: Vec<EditStep>,
    /// Nodes lose their owner when they leave its scene, so owners are set after all the steps.
    owners: Vec<OwnerChange>,
    opened: Vec<OpenedInstance>,
    /// The skeleton whose rig it changes.
    rigged: Option<Gd<Skeleton3D>>,
    is_applied: bool,
}

/// A node's owner before the edit, and after it.
struct OwnerChange {
    node: Gd<Node>,
    before: Option<Gd<Node>>,
    after: Option<Gd<Node>>,
}

/// An instanced model that is made editable in the scene of `owner`.
struct OpenedInstance {
    instance: Gd<Node>,
    owner: Gd<Node>,
    was_editable: bool,
}

/// Each step holds the state that is not the present one, and swaps the two.
enum EditStep {
    /// With no position, the node has no parent.
    Move {
        node: Gd<Node>,
        position: Option<TreePosition>,
    },
    Set {
        node: Gd<Node>,
        property: StringName,
        value: Variant,
    },
}

/// Where a node is in its tree.
struct TreePosition {
    parent: Gd<Node>,
    index: i32,
    name: StringName,
}

impl Edit {
    /// Moves or adds a node. An `index` of −1 is the end. It and the nodes under it get `owner`, so
    /// that they are saved, unless they belong to an instanced scene.
    pub fn place(
        &mut self,
        node: &Gd<Node>,
        parent: &Gd<Node>,
        index: i32,
        owner: Option<&Gd<Node>>,
    ) {
        for node in with_descendants(node) {
            let before = node.get_owner();
            let instance = before.clone().filter(|owner| !owner.get_scene_file_path().is_empty());
            let after = instance.or(owner.cloned());
            self.owners.push(OwnerChange { node, before, after });
        }
        let position = TreePosition { parent: parent.clone(), index, name: node.get_name() };
        self.steps.push(EditStep::Move { node: node.clone(), position: Some(position) });
    }

    /// Takes a node out of the scene. It is freed once the edit can no longer be reverted.
    pub fn remove(&mut self, node: &Gd<Node>) {
        for node in with_descendants(node) {
            let before = node.get_owner();
            self.owners.push(OwnerChange { node, before, after: None });
        }
        self.steps.push(EditStep::Move { node: node.clone(), position: None });
    }

    /// Sets a property of a node.
    pub fn set(&mut self, node: &Gd<Node>, property: &str, value: Variant) {
        self.steps.push(EditStep::Set { node: node.clone(), property: property.into(), value });
    }

    /// Gives a skeleton another rig.
    pub fn set_rig(&mut self, skeleton: &Gd<Skeleton3D>, rig: &Gd<SkitterRig>) {
        self.set(&skeleton.clone().upcast(), &format!("metadata/{RIG_KEY}"), rig.to_variant());
        self.rigged = Some(skeleton.clone());
    }

    /// Makes every instance between `node` and `owner` editable, or nodes added there would be lost.
    pub fn open(&mut self, node: &Gd<Node>, owner: &Gd<Node>) {
        let instances = std::iter::successors(node.get_owner(), |instance| instance.get_owner());
        let instances = instances.take_while(|instance| instance != owner);
        for instance in instances.filter(|instance| !instance.get_scene_file_path().is_empty()) {
            let was_editable =
                owner.is_ancestor_of(&instance) && owner.is_editable_instance(&instance);
            self.opened.push(OpenedInstance { instance, owner: owner.clone(), was_editable });
        }
    }

    /// Call after it is applied. Gives the nodes that it has added an owner with which both
    /// `duplicate` and `find_child` see them.
    ///
    /// `duplicate` makes a new instance from its file. Of the nodes that have been added to that, it
    /// leaves out those that an instance owns, and those that their own parent does.
    pub fn keep_in_duplicates(&mut self) {
        for change in self.owners.iter_mut().filter(|change| change.before.is_none()) {
            let ancestors =
                std::iter::successors(change.node.get_parent(), |node| node.get_parent());
            let owner = ancestors.skip(1).find(|node| node.get_scene_file_path().is_empty());
            change.node.set_owner(owner.as_ref());
        }
    }

    /// Drops an edit that was never applied. That frees the nodes which it would have added, except
    /// for the user's own, which are `kept`.
    pub fn discard(mut self, kept: &[Option<&Gd<Node3D>>]) {
        let is_kept = |node: &Gd<Node>| {
            kept.iter().flatten().any(|it| it.instance_id() == node.instance_id())
        };
        self.steps.retain(|step| !matches!(step, EditStep::Move { node, .. } if is_kept(node)));
    }

    /// Makes the changes, unless they have been made.
    pub fn apply(&mut self) {
        if self.is_applied {
            return;
        }
        self.is_applied = true;
        for step in &mut self.steps {
            step.swap();
        }
        self.set_owners();
        self.tell_modifiers();
    }

    /// Takes the changes back, if they have been made.
    pub fn revert(&mut self) {
        if !self.is_applied {
            return;
        }
        self.is_applied = false;
        for step in self.steps.iter_mut().rev() {
            step.swap();
        }
        self.set_owners();
        self.tell_modifiers();
    }

    /// The engine tells nobody of a change to metadata.
    fn tell_modifiers(&self) {
        if let Some(skeleton) = self.rigged.as_ref().filter(|it| it.is_instance_valid()) {
            SharedSkeleton::of(skeleton).forget_rig();
        }
    }

    fn set_owners(&mut self) {
        for OwnerChange { node, before, after } in &mut self.owners {
            if !node.is_instance_valid() {
                continue;
            }
            let owner = if self.is_applied { after.as_ref() } else { before.as_ref() };
            let owner =
                owner.filter(|owner| owner.is_instance_valid() && owner.is_ancestor_of(&*node));
            node.set_owner(owner);
        }
        for OpenedInstance { instance, owner, was_editable } in &mut self.opened {
            if owner.is_instance_valid()
                && instance.is_instance_valid()
                && owner.is_ancestor_of(&*instance)
            {
                owner.set_editable_instance(&*instance, self.is_applied || *was_editable);
            }
        }
    }
}

/// Frees the nodes that only redoing or undoing this edit could have brought back.
impl Drop for Edit {
    fn drop(&mut self) {
        for step in self.steps.drain(..) {
            if let EditStep::Move { node, position: Some(_) } = step
                && node.is_instance_valid()
                && node.get_parent().is_none()
            {
                node.free();
            }
        }
    }
}

impl EditStep {
    fn swap(&mut self) {
        match self {
            Self::Move { node, position } if node.is_instance_valid() => {
                let destination = position.take();
                *position = detach(node);
                if let Some(destination) = destination {
                    attach(node, destination);
                }
            }
            Self::Set { node, property, value } if node.is_instance_valid() => {
                let old = node.get(&*property);
                node.set(&*property, &*value);
                *value = old;
            }
            _ => {}
        }
    }
}

/// Removes a node from its parent, and returns where it was.
fn detach(node: &Gd<Node>) -> Option<TreePosition> {
    let mut parent = node.get_parent()?;
    let index = node.get_index();
    for mut owned in with_descendants(node) {
        if owned.get_owner().is_some_and(|owner| owner.is_ancestor_of(node)) {
            owned.set_owner(Gd::null_arg());
        }
    }
    parent.remove_child(node);
    Some(TreePosition { parent, index, name: node.get_name() })
}

fn attach(node: &mut Gd<Node>, position: TreePosition) {
    let TreePosition { mut parent, index, name } = position;
    if !parent.is_instance_valid() {
        return;
    }
    if !name.is_empty() {
        node.set_name(&name);
    }
    parent.add_child_ex(&*node).force_readable_name(true).done();
    let last = parent.get_child_count() - 1;
    parent.move_child(&*node, index.min(last));
}

/// A node and all under it. Internal children are left out, since they are never saved.
fn with_descendants(root: &Gd<Node>) -> impl Iterator<Item = Gd<Node>> + use<> {
    let mut pending = vec![root.clone()];
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        pending.extend(node.get_children().iter_shared());
        Some(node)
    })
}
