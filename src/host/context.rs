//! One thread's way to the runtime and to what the threads share.

use super::error::Result;
use super::handle::Handle;
use super::lifetime::Resource;
use super::machine::Machine;
use super::run_state::RunState;
use super::value::Value;
use crate::log::Event;
use crate::model::{Finding, Site};
use crate::runtime::Host;
use std::rc::Rc;

/// Host time for one turn of loop iterations.
const TURN_NS: u64 = 1000;

#[derive(Clone)]
pub struct Context {
    pub host: Host,
    pub run: Rc<RunState>,
}

impl Context {
    pub async fn begin_statement(&self, site: Site, depth: u32) -> Result<()> {
        let is_slice_over = self.run.count_statement()?;
        if (self.run.logs_steps && self.host.statement(site, depth)) || is_slice_over {
            self.host.pause().await;
        }
        Ok(())
    }

    pub async fn end_iteration(&self, is_turn: bool) -> Result<()> {
        if self.run.count_statement()? {
            self.host.pause().await;
        }
        if is_turn {
            self.host.spend(TURN_NS).await;
        }
        Ok(())
    }

    /// Destroys what has lost its last reference, at `site` or else each where it was made.
    pub async fn destroy_dropped(&self, site: Option<Site>) -> Result<()> {
        let mut outcome = Ok(());
        for dropped in self.run.drop_queue.collect() {
            self.host.set_site(site.unwrap_or(dropped.site));
            let destroyed = match dropped.resource {
                Resource::Buffer(buffer) => self.host.destroy(&buffer).await,
                Resource::Workspace(workspace) => {
                    self.run.managers.workspaces.give_back(&self.host, workspace);
                    Ok(())
                }
                Resource::Accessor(accessor) => {
                    self.host.end_accessor(accessor).await;
                    Ok(())
                }
            };
            outcome = outcome.and(destroyed);
        }
        Ok(outcome?)
    }

    pub fn note_caught(&self, finding: Box<Finding>) {
        self.host.log(|| Event::Caught(finding));
    }

    /// Starts a thread that runs a `thread` block.
    pub fn spawn(&self, function: u32, slots: Vec<Value>) -> Result<Value> {
        let (run, line) = (self.run.clone(), self.host.line());
        let body = async move |host| Machine::new(Context { host, run }).run(function, slots, line).await;
        Ok(Handle::Thread(self.host.spawn(body)?.into()).into())
    }
}
