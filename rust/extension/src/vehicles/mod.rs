//! Tracked vehicles, their treads and their turrets.
