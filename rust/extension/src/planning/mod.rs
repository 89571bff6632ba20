//! The planner: domains as resources, and the agents that run them.
