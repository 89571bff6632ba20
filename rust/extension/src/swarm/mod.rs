//! The swarm node.
