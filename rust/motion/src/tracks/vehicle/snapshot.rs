//! A vehicle's state as a few hundred bytes, for saved games and rollback.

use super::Vehicle;
use super::extras::VehicleExtras;
use super::stored::{StoredVehicle, StoredVehicleV1};
use crate::SurfaceId;
use crate::base::envelope::{Envelope, FormatError};
use crate::base::plausible::{Plausible, Share, Unit, plausible};
use crate::tracks::drive::PLAUSIBLE_SPEED_SCALE;

const FORMAT: Envelope = Envelope { magic: b"SKTV", version: 2, name: "the state of a vehicle" };

impl Vehicle {
    /// Saves it. `name` gives a lasting name for its ground, since ids may differ in another run.
    /// A vehicle whose state is not plausible is stored at rest.
    pub fn to_bytes(
        &self,
        extras: VehicleExtras,
        name: impl FnOnce(SurfaceId) -> String,
    ) -> Vec<u8> {
        let mut vehicle = if self.is_plausible() { self.clone() } else { Self::new(self.shown) };
        let ground_name = name(vehicle.ground.surface);
        vehicle.ground.surface = SurfaceId::FIXED;
        FORMAT.seal(&StoredVehicle::new(vehicle, ground_name, extras))
    }

    /// Loads what [`Self::to_bytes`] saved. `find` gives the surface that has a name.
    pub fn from_bytes(
        bytes: &[u8],
        find: impl FnOnce(&str) -> SurfaceId,
    ) -> Result<(Self, VehicleExtras), FormatError> {
        let stored = match FORMAT.open(bytes)? {
            (1, content) => {
                postcard::from_bytes::<StoredVehicleV1>(content).map(StoredVehicle::from)
            }
            (_, content) => postcard::from_bytes(content),
        };
        let (mut vehicle, ground_name, extras) =
            stored.map_err(|_| FormatError::Damaged)?.into_parts();
        if !vehicle.is_plausible() || !extras.is_plausible() {
            return Err(FormatError::Damaged);
        }
        vehicle.ground.surface = find(&ground_name);
        Ok((vehicle, extras))
    }
}

impl Plausible for Vehicle {
    fn is_plausible(&self) -> bool {
        let spin = PLAUSIBLE_SPEED_SCALE * self.strain.spin.length();
        plausible!(self.chassis(), self.shown, self.drivetrain, self.suspension, self.rock)
            && plausible!(self.ground, Unit(self.ground_normal), self.ground_velocity)
            && plausible!(self.drift, self.displaced, Share(self.turn_rate), Share(spin))
            && plausible!(self.collision_cooldown.max(0.0))
            && self.rock.value.length() < 1.0
            && (0.0..=1.0).contains(&self.strain.power_loss)
    }
}
