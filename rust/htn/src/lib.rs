//! A hierarchical task network planner with no engine attached.
