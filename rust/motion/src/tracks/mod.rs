//! Brake steering, running treads and turrets.
