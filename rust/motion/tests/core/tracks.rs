//! Tracked vehicles.
