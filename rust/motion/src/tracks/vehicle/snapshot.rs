//! A vehicle's state as a few hundred bytes, for saved games and rollback.

use super::Vehicle;
use crate::SurfaceId;
use crate::base::envelope::{Envelope, FormatError};
use crate::base::plausible::{Share, Unit, plausible};

const FORMAT: Envelope = Envelope { magic: b"SKTV", version: 1, name: "the state of a vehicle" };

impl Vehicle {
    /// `name` gives a lasting name for its ground, since ids may differ in another run.
    #[doc(hidden)]
    pub fn to_bytes(&self, name: impl FnOnce(SurfaceId) -> String) -> Vec<u8> {
        let mut stored = self.clone();
        let name = name(std::mem::replace(&mut stored.ground.surface, SurfaceId::FIXED));
        FORMAT.seal(&(stored, name))
    }

    /// `find` does the reverse.
    #[doc(hidden)]
    pub fn from_bytes(
        bytes: &[u8],
        find: impl FnOnce(&str) -> SurfaceId,
    ) -> Result<Self, FormatError> {
        let (mut vehicle, name) = FORMAT.read(bytes, |it: &(Self, String)| it.0.is_sound())?;
        vehicle.ground.surface = find(&name);
        Ok(vehicle)
    }

    fn is_sound(&self) -> bool {
        plausible!(
            self.chassis(),
            self.shown,
            self.drivetrain,
            self.suspension,
            self.rock,
            self.ground
        ) && plausible!(self.drift, self.ride, self.displaced, Unit(self.ground_normal))
            && plausible!(
                Share(self.turn_rate),
                Share(0.1 * self.spin.length()),
                self.quiet_for.max(0.0)
            )
            && self.rock.value.length() < 1.0
            && (0.0..=1.0).contains(&self.burden)
    }
}
