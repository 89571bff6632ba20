//! Seeded randomness whose sequence is fixed for good, because snapshots store its state.

/// The SplitMix64 generator.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Random(pub u64);

impl Random {
    /// Uniform in `low..high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mut bits = self.0;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        // A float holds the top 24 bits exactly.
        let fraction = (bits >> 40) as f32 / (1 << 24) as f32;
        low + (high - low) * fraction
    }
}
