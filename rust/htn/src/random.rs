//! Seeded randomness whose sequence is fixed for good, because snapshots store its state.

/// The SplitMix64 generator.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Random(pub u64);

impl Random {
    /// Uniform in `0.0..1.0`.
    pub fn next_fraction(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mut bits = self.0;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((bits ^ (bits >> 31)) >> 11) as f64 / (1_u64 << 53) as f64
    }
}
