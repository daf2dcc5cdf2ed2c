//! What a run is given.

use crate::model::{DeviceSpec, Dialect, Limits, Settings};

/// The machine and the policies of a run.
#[derive(Clone, Debug)]
pub struct Config {
    /// The policies.
    pub settings: Settings,
    /// One to 64 devices. A `DeviceId` is a position here.
    pub devices: Vec<DeviceSpec>,
    /// The limits met at run time.
    pub limits: Limits,
    /// If false, no history is kept: only output, findings and totals.
    pub record: bool,
    /// The API in whose words findings give their advice.
    pub dialect: Dialect,
}

impl Default for Config {
    fn default() -> Config {
        let devices = vec![DeviceSpec::named("gpu0")];
        Config {
            settings: Settings::default(),
            devices,
            limits: Limits::default(),
            record: true,
            dialect: Dialect::Dag,
        }
    }
}
