//! Ties a saved state to the level, which may have been moved by the time that it is restored.

use crate::Transform;
use crate::base::plausible::Plausible;

/// A body by a name that lasts from run to run, and the pose that it had.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedBody {
    pub name: String,
    pub pose: Transform,
}

impl Plausible for NamedBody {
    fn is_plausible(&self) -> bool {
        self.pose.is_plausible()
    }
}
