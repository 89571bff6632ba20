//! A change to a scene that can be made and taken back.

use godot::prelude::*;

#[derive(Default)]
pub struct Edit {
    steps: Vec<Step>,
    /// Nodes lose their owner when they leave its scene, so owners are set after all the steps.
    owners: Vec<(Gd<Node>, Owners)>,
    /// Instanced models, each with its scene, and whether that saved changes inside it before the edit.
    opened: Vec<(Gd<Node>, Gd<Node>, bool)>,
    is_applied: bool,
}

/// A node's owner before the edit, and after it.
type Owners = [Option<Gd<Node>>; 2];

/// Each step holds the state that is not the present one, and swaps the two.
enum Step {
    Place { node: Gd<Node>, place: Option<Place> },
    Set { node: Gd<Node>, property: StringName, value: Variant },
}

struct Place {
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
            self.owners.push((node, [before, instance.or(owner.cloned())]));
        }
        let place = Some(Place { parent: parent.clone(), index, name: node.get_name() });
        self.steps.push(Step::Place { node: node.clone(), place });
    }

    pub fn remove(&mut self, node: &Gd<Node>) {
        self.owners
            .extend(with_descendants(node).map(|node| (node.clone(), [node.get_owner(), None])));
        self.steps.push(Step::Place { node: node.clone(), place: None });
    }

    pub fn set(&mut self, node: &Gd<Node>, property: &str, value: Variant) {
        self.steps.push(Step::Set { node: node.clone(), property: property.into(), value });
    }

    /// Makes every instance between `node` and `owner` editable, or nodes added there would be lost.
    pub fn open(&mut self, node: &Gd<Node>, owner: &Gd<Node>) {
        let instances = std::iter::successors(node.get_owner(), |instance| instance.get_owner());
        let instances = instances.take_while(|instance| instance != owner);
        for instance in instances.filter(|instance| !instance.get_scene_file_path().is_empty()) {
            let was_editable =
                owner.is_ancestor_of(&instance) && owner.is_editable_instance(&instance);
            self.opened.push((instance, owner.clone(), was_editable));
        }
    }

    pub fn apply(&mut self) {
        if !std::mem::replace(&mut self.is_applied, true) {
            self.steps.iter_mut().for_each(Step::swap);
            self.set_owners();
        }
    }

    pub fn revert(&mut self) {
        if std::mem::take(&mut self.is_applied) {
            self.steps.iter_mut().rev().for_each(Step::swap);
            self.set_owners();
        }
    }

    fn set_owners(&mut self) {
        for (node, owners) in self.owners.iter_mut().filter(|(node, _)| node.is_instance_valid()) {
            let owner = owners[usize::from(self.is_applied)].as_ref();
            let owner =
                owner.filter(|owner| owner.is_instance_valid() && owner.is_ancestor_of(&*node));
            node.set_owner(owner);
        }
        for (instance, owner, was_editable) in &mut self.opened {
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
            if let Step::Place { node, place: Some(_) } = step
                && node.is_instance_valid()
                && node.get_parent().is_none()
            {
                node.free();
            }
        }
    }
}

impl Step {
    fn swap(&mut self) {
        match self {
            Self::Place { node, place } if node.is_instance_valid() => {
                let left = leave(node);
                if let Some(place) = std::mem::replace(place, left) {
                    enter(node, place);
                }
            }
            Self::Set { node, property, value } if node.is_instance_valid() => {
                let old = node.get(&*property);
                node.set(&*property, &std::mem::replace(value, old));
            }
            _ => {}
        }
    }
}

fn leave(node: &Gd<Node>) -> Option<Place> {
    let mut parent = node.get_parent()?;
    let index = node.get_index();
    for mut owned in with_descendants(node) {
        if owned.get_owner().is_some_and(|owner| owner.is_ancestor_of(node)) {
            owned.set_owner(Gd::null_arg());
        }
    }
    parent.remove_child(node);
    Some(Place { parent, index, name: node.get_name() })
}

fn enter(node: &mut Gd<Node>, Place { mut parent, index, name }: Place) {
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

/// Internal children are left out, since they are never saved.
fn with_descendants(root: &Gd<Node>) -> impl Iterator<Item = Gd<Node>> + use<> {
    let mut open = vec![root.clone()];
    std::iter::from_fn(move || {
        open.pop().inspect(|node| open.extend(node.get_children().iter_shared()))
    })
}
