//! The parts that a body is divided into.

/// One part. All that hangs from it belongs to it, as ears do to the neck.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyPart {
    Spine,
    Neck,
    Tail,
    Arms,
    Wings,
    Legs,
}

impl BodyPart {
    pub const ALL: [Self; 6] =
        [Self::Spine, Self::Neck, Self::Tail, Self::Arms, Self::Wings, Self::Legs];

    pub fn name(self) -> &'static str {
        match self {
            Self::Spine => "spine",
            Self::Neck => "neck",
            Self::Tail => "tail",
            Self::Arms => "arms",
            Self::Wings => "wings",
            Self::Legs => "legs",
        }
    }
}

/// A set of parts, a bit each in the order of [`BodyPart::ALL`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BodyParts(pub u8);

impl BodyParts {
    pub const ALL: Self = Self((1 << BodyPart::ALL.len()) - 1);

    pub fn has(self, part: BodyPart) -> bool {
        self.0 & 1 << part as u8 != 0
    }
}

impl FromIterator<BodyPart> for BodyParts {
    fn from_iter<T: IntoIterator<Item = BodyPart>>(parts: T) -> Self {
        Self(parts.into_iter().fold(0, |bits, part| bits | 1 << part as u8))
    }
}
