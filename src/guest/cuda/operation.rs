//! A call's work as a value, which a stream runs now or a graph keeps.

use super::api::Api;
use super::error::CallResult;
use super::graphs::NodeType;
use crate::model::{DeviceId, Name};
use crate::runtime::capture::{Node, Step, Template};
use crate::runtime::{Command, Options, Queue, Submission};
use std::cell::RefCell;
use std::rc::Rc;

pub struct Operation {
    /// One after the other. Only a 3D copy or fill has several, and one of no bytes has none.
    pub steps: Vec<Step>,
    pub label: Name,
    pub note: Note,
}

/// What the program can learn of a graph's node.
#[derive(Clone)]
pub struct Note {
    pub kind: NodeType,
    pub handle: u32,
    /// The node that it is a clone of.
    pub original: u32,
    /// The struct that describes it, as the headers lay it out.
    pub parameters: Vec<u32>,
    /// A kernel's device, and the bytes of each of its arguments.
    pub kernel: Option<(DeviceId, Rc<[Vec<u8>]>)>,
    /// Keeps the graph's own memory alive.
    pub memory: Option<Rc<()>>,
}

impl Operation {
    pub fn new(kind: NodeType, label: impl Into<Name>, steps: Vec<Step>, parameters: &[u32]) -> Operation {
        let note = Note { kind, handle: 0, original: 0, parameters: parameters.to_vec(), kernel: None, memory: None };
        Operation { steps, label: label.into(), note }
    }

    pub fn submissions(&self) -> impl Iterator<Item = &Submission<'static>> {
        self.steps.iter().filter_map(|step| if let Step::Submit(submission) = step { Some(submission) } else { None })
    }
}

impl Api<'_> {
    pub fn node_of(&self, Operation { mut steps, label, note }: Operation) -> Node<Note> {
        let mut node = Node { step: Step::Nothing, child: None, label, site: self.host.site(), note };
        if steps.len() > 1 {
            let (mut chain, mut last) = (Template::default(), None);
            for step in steps {
                last = Some(chain.add(Node { step, ..node.clone() }, last.as_slice()));
            }
            node.child = Some(Rc::new(RefCell::new(chain)));
        } else if let Some(step) = steps.pop() {
            node.step = step;
        }
        node
    }

    pub async fn submit(&self, stream: u32, operation: Operation) -> CallResult {
        let queue = self.queue(stream)?;
        if self.is_capturing(&queue)? {
            self.capture(&queue, operation)
        } else {
            self.run(&queue, &operation, &[]).await.map(drop)
        }
    }

    /// Gives the last command, if there was anything to do.
    pub async fn run(&self, queue: &Queue, operation: &Operation, after: &[Command]) -> CallResult<Option<Command>> {
        let (options, mut last) = (Options { after: after.to_vec(), ..Options::default() }, None);
        for submission in operation.submissions() {
            last = Some(self.host.submit(queue, submission, &options).await?);
        }
        Ok(last)
    }
}
