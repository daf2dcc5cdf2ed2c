//! Writes a run in another format, which for a long run takes too long for the page's thread.

use super::Job;
use crate::export::omissions::{self, Omission};
use crate::export::{self, SavedRun};
use crate::log::{History, Step};
use crate::view::graph;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    Graph,
    Timeline,
    MemoryChart,
    Handout,
    LiveDot,
    WholeDot,
    Trace,
    SavedRun,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Order {
    pub form: Form,
    pub step: Step,
    pub graph: graph::Options,
    /// What was run, unless the log was imported.
    pub job: Job,
    /// The name of what really ran it.
    pub backend: String,
    /// Set if the log has lost its start and so cannot be sent. The job is then run again, this far.
    pub run_through: Option<Step>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Exported {
    pub bytes: Vec<u8>,
    /// A clause for each kind of command that it leaves out.
    pub omissions: Vec<String>,
}

impl Order {
    pub(super) fn fill(self, history: &History) -> Result<Exported, String> {
        let state = history.at(self.step);
        let (bytes, omitted) = match self.form {
            Form::Graph => (export::svg::graph(state, &self.graph).into(), omissions::of_svg(state, &self.graph)),
            Form::Timeline => (export::svg::timeline(state).into(), Vec::new()),
            Form::Handout => (export::handout(history, &self.job.text).into(), Vec::new()),
            Form::MemoryChart => (export::svg::memory(state).into(), Vec::new()),
            Form::LiveDot => (export::dot(history, Some(self.step)).into(), Vec::new()),
            Form::WholeDot => (export::dot(history, None).into(), omissions::of_dot(history, None)),
            Form::Trace => {
                (export::chrome_trace(history).map_err(|why| why.to_string())?.into(), omissions::of_trace(history))
            }
            Form::SavedRun => {
                let (overrides, cpp) = (self.job.assignments(), self.job.cpp());
                let run = SavedRun { source: self.job.text, cpp, overrides, backend: self.backend, step: self.step };
                (run.save(history).map_err(|why| why.to_string())?, Vec::new())
            }
        };
        Ok(Exported { bytes, omissions: omitted.iter().map(Omission::to_string).collect() })
    }
}
