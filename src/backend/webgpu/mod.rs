//! The back end that runs on a WebGPU adapter, natively or in a browser.

use super::{Backend, Outcome, Unavailable, Work};
use crate::model::Target;

pub struct WebGpu;

impl WebGpu {
    pub async fn open(_measure: bool) -> Result<Self, Unavailable> {
        Err(Unavailable("this build has no WebGPU back end".into()))
    }
    pub fn adapter_name(&self) -> &str {
        ""
    }
    pub fn adopt_target(&self, _: &mut Target) {}
    pub fn reset(&mut self) {}
    pub fn is_lost(&self) -> bool {
        false
    }
    pub fn live_buffers(&self) -> usize {
        0
    }
}

impl Backend for WebGpu {
    fn submit(&mut self, _: Work) {}
    async fn settle(&mut self) -> Outcome {
        Outcome::default()
    }
}
