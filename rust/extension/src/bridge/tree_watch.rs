//! Notices nodes of some kind that enter or leave the scene tree, anywhere in it.

use godot::classes::SceneTree;
use godot::prelude::*;
use parking_lot::Mutex;
use std::sync::Arc;

type Inbox = Arc<Mutex<Vec<InstanceId>>>;

/// An inbox that has grown to this length is cleared of nodes that have been freed since.
const PRUNE_LENGTH: usize = 4096;

/// Receives the signals. Its connections end when it is dropped.
#[derive(GodotClass)]
#[class(no_init, tool, internal)]
struct SkitterTreeListener {
    is_wanted: fn(&Gd<Node>) -> bool,
    inbox: Inbox,
}

#[godot_api]
impl SkitterTreeListener {
    #[func]
    fn notice(&self, node: Gd<Node>) {
        if (self.is_wanted)(&node) {
            self.post(node.instance_id());
        }
    }

    #[func]
    fn post(&self, id: InstanceId) {
        let mut inbox = self.inbox.lock();
        if inbox.len() >= PRUNE_LENGTH && inbox.len().is_power_of_two() {
            inbox.sort_unstable();
            inbox.dedup();
            inbox.retain(|id| id.lookup_validity());
        }
        inbox.push(id);
    }
}

/// Collects the ids of what has changed, until they are taken.
pub struct TreeWatch {
    inbox: Inbox,
    listener: Gd<SkitterTreeListener>,
}

impl TreeWatch {
    /// Watches the nodes for which `is_wanted` is true.
    pub fn new(mut tree: Gd<SceneTree>, is_wanted: fn(&Gd<Node>) -> bool) -> Self {
        let inbox = Inbox::default();
        let listener = Gd::from_object(SkitterTreeListener { is_wanted, inbox: inbox.clone() });
        for signal in ["node_added", "node_removed"] {
            tree.connect(signal, &listener.callable("notice"));
        }
        Self { inbox, listener }
    }

    /// Has it notice changes to these resources too.
    pub fn follow<T: Inherits<Resource> + Inherits<Object>>(&self, resources: &[Gd<T>]) {
        for resource in resources {
            let mut resource = resource.clone().upcast::<Resource>();
            let post = self.listener.callable("post").bind(vslice![resource.instance_id()]);
            if !resource.is_connected("changed", &post) {
                resource.connect("changed", &post);
            }
        }
    }

    /// What has come, gone or changed since this was last asked. Any may have been freed.
    pub fn take(&self) -> Vec<InstanceId> {
        std::mem::take(&mut self.inbox.lock())
    }
}
