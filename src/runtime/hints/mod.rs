//! Hints about work that a correct program did not need. Each is given only where that is certain.

mod accessors;
mod empty_wait;
mod routes;
mod uploads;
mod waits;

pub use accessors::AccessorHints;
pub use empty_wait::ScopedWait;
pub use waits::BlockingFree;

use super::observation::Observed;
use crate::model::Dialect;
use routes::RouteHints;
use uploads::UploadHints;
use waits::WaitHints;

pub struct Hints {
    pub waits: WaitHints,
    pub accessors: AccessorHints,
    pub uploads: UploadHints,
    pub routes: RouteHints,
}

impl Hints {
    pub fn new(dialect: Dialect) -> Hints {
        Hints {
            waits: WaitHints::new(dialect),
            accessors: AccessorHints::new(dialect),
            uploads: UploadHints::default(),
            routes: RouteHints::new(dialect),
        }
    }

    /// The program does something whose result may depend on its last wait, which was then not needless.
    #[inline]
    pub fn observe(&mut self) -> Observed {
        self.waits.observe()
    }
}
