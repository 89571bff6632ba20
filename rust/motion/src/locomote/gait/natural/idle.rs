//! What a standing animal does by itself: it looks about, shifts its weight and flicks its tail.
//!
//! Time is cut into spells, and what happens in each is drawn from the animal's seed and the spell's
//! number. So it takes no memory but a clock, and no two animals do the same.

use crate::base::math::{cos_cycles, floor, smoothstep};
use crate::base::random::Random;
use glam::Vec2;

/// Times are in seconds, for hips that are a metre high.
struct Tuning {
    /// The mean time between two looks.
    look_spell: f32,
    /// The time that the head takes to turn.
    look_time: f32,
    /// The fraction of looks that are straight ahead.
    ahead_chance: f32,
    /// The farthest that it looks aside and up or down, in radians.
    max_look: Vec2,
    /// The mean time between two shifts of its weight.
    shift_spell: f32,
    shift_time: f32,
    /// The mean time between two chances of a flick.
    flick_spell: f32,
    flick_chance: f32,
    flick_time: f32,
    /// The number of times that the tail goes to and fro in one.
    flick_cycles: f32,
    /// In radians.
    max_flick: f32,
}

const TUNING: Tuning = Tuning {
    look_spell: 3.4,
    look_time: 0.8,
    ahead_chance: 0.3,
    max_look: Vec2::new(0.7, 0.16),
    shift_spell: 6.5,
    shift_time: 1.6,
    flick_spell: 3.0,
    flick_chance: 0.55,
    flick_time: 1.1,
    flick_cycles: 1.5,
    max_flick: 0.6,
};

/// One moment of that.
#[derive(Clone, Copy, Default)]
pub(super) struct Idling {
    /// Radians to the left, and up.
    pub look: Vec2,
    /// From −1 on the left to 1 on the right.
    pub shift: f32,
    /// Radians that the tail is swung to the right by.
    pub flick: f32,
}

/// A stretch of time in which one thing happens.
struct Spell {
    /// How far along that thing is, from 0 to 1.
    progress: f32,
    own: Random,
    previous: Option<Random>,
}

impl Spell {
    /// The spell that `time` is in. Each is `length` long, and its event takes `duration`.
    fn at(time: f32, length: f32, duration: f32, seed: u64) -> Self {
        let number = floor(time / length);
        let random_for =
            |number: f32| Random(seed ^ u64::from(length.to_bits()) << 32 ^ (number as u64) << 20);
        let mut own = random_for(number);
        let start = own.between(0.0, length - duration);
        let mut previous = (number > 0.0).then(|| random_for(number - 1.0));
        if let Some(previous) = &mut previous {
            // The first number of each is its start.
            previous.between(0.0, 1.0);
        }
        Self {
            progress: ((time - number * length - start) / duration).clamp(0.0, 1.0),
            own,
            previous,
        }
    }

    /// A value that goes from what the last spell drew to what this one does.
    fn eased(mut self, draw: impl Fn(&mut Random) -> Vec2) -> Vec2 {
        let from = self.previous.as_mut().map_or(Vec2::ZERO, &draw);
        from.lerp(draw(&mut self.own), smoothstep(0.0, 1.0, self.progress))
    }
}

impl Idling {
    /// After `time` seconds of standing, for hips that are `height` metres high. It starts at rest.
    pub fn at(time: f32, seed: u64, height: f32) -> Self {
        // Small animals are quicker, though less so than in their strides.
        let time = time / height.sqrt().sqrt();
        let look = Spell::at(time, TUNING.look_spell, TUNING.look_time, seed).eased(|random| {
            let look = Vec2::new(random.between(-1.0, 1.0), random.between(-1.0, 1.0));
            if random.between(0.0, 1.0) < TUNING.ahead_chance { Vec2::ZERO } else { look }
        });
        let shift = Spell::at(time, TUNING.shift_spell, TUNING.shift_time, seed)
            .eased(|random| Vec2::splat(random.between(-1.0, 1.0)));

        let mut spell = Spell::at(time, TUNING.flick_spell, TUNING.flick_time, seed);
        let flicks = spell.own.between(0.0, 1.0) < TUNING.flick_chance;
        let size = if flicks { 1f32.copysign(spell.own.between(-1.0, 1.0)) } else { 0.0 };
        let envelope = 0.5 - 0.5 * cos_cycles(spell.progress);
        let wave = cos_cycles(TUNING.flick_cycles * spell.progress - 0.25);
        Self {
            look: look * TUNING.max_look,
            shift: shift.x,
            flick: TUNING.max_flick * size * envelope * wave,
        }
    }
}
