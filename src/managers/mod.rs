//! Libraries above the runtime: workspaces, after rocBLAS, and networks, after Glow's host manager.

mod network;
mod workspace;

pub use network::{Network, Networks};
pub use workspace::{WorkList, Workspace, Workspaces};

use crate::runtime::{Host, Result};

/// What the libraries hold during one run.
#[derive(Default)]
pub struct Managers {
    pub workspaces: Workspaces,
    pub networks: Networks,
}

impl Managers {
    /// Frees all that they hold, once nothing runs any more.
    pub async fn release(&self, host: &Host) -> Result<()> {
        self.networks.evict_all(host).await?;
        self.workspaces.free_all(host).await;
        Ok(())
    }
}
