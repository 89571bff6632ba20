//! What happens when a hull meets a loose body. Masses are in kg, and speeds along the contact in m/s.

/// A body of under this share of the vehicle's mass is crushed, where it cannot get out of the way.
const CRUSHED_BELOW: f32 = 0.03;
/// What a body that is being pushed loses to friction between ticks, at most. Any more is an impact.
const DRAGGING: f32 = 0.4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meeting {
    /// The body gets this impulse, in N·s, and the vehicle loses this speed and this share of its power.
    Pushes {
        impulse: f32,
        loss: f32,
        burden: f32,
    },
    Crushes,
    /// The body gets this impulse, and is a wall.
    Stops {
        impulse: f32,
    },
}

pub fn crushes(vehicle: f32, body: f32) -> bool {
    body < CRUSHED_BELOW * vehicle
}

/// `is_jammed` says that the body has something solid behind it.
pub fn meet(vehicle: f32, body: f32, closing: f32, is_jammed: bool) -> Meeting {
    let (impact, share) = ((closing - DRAGGING).max(0.0), body / (vehicle + body));
    if is_jammed {
        if crushes(vehicle, body) { Meeting::Crushes } else { Meeting::Stops { impulse: 0.0 } }
    } else if body < vehicle {
        let loss = impact * share;
        Meeting::Pushes { impulse: body * (closing.max(0.0) - loss), loss, burden: body / vehicle }
    } else {
        Meeting::Stops { impulse: vehicle * impact * share }
    }
}
