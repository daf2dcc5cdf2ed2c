//! Host tasks: host code as a command of the graph.

use super::{Options, Submission, TaskBody};
use crate::log::CommandKind;
use crate::model::{Mode, Place, ThreadId};
use crate::runtime::buffer::Use;
use crate::runtime::draft::Draft;
use crate::runtime::execution::Effect;
use crate::runtime::simulation::Simulation;
use crate::runtime::{Command, Host, Queue, Result, Slice};
use std::cell::Cell;
use std::rc::Rc;

impl Host {
    /// Submits `body`, which runs on a thread of its own and gets each of `buffers` as an accessor.
    pub async fn host_task(
        &self,
        queue: &Queue,
        buffers: &[(Slice, Mode)],
        options: &Options,
        body: impl AsyncFnOnce(Host, Vec<Slice>) -> Result<()> + 'static,
    ) -> Result<Command> {
        for (slice, _) in buffers {
            self.check_is_live_buffer(slice.memory())?;
            slice.check_not_accessor(self.line())?;
        }
        let once = Cell::new(Some(body));
        let body: TaskBody = Rc::new(move |host, accessors| {
            let body = once.take().expect("this submission is made once");
            Box::pin(async move { body(host, accessors).await })
        });
        self.submit(queue, &Submission::HostTask { buffers: buffers.to_vec(), body }, options).await
    }
}

impl Simulation {
    pub(super) fn host_task(
        &mut self,
        thread: ThreadId,
        queue: &Queue,
        buffers: &[(Slice, Mode)],
        body: &TaskBody,
        options: &Options,
    ) -> Result<Command> {
        let uses: Vec<Use> = buffers.iter().map(|(slice, mode)| Use::of(slice, *mode)).collect();
        let claims = self.require(thread, Place::Host, &uses, None)?;
        let mut draft = Draft::new(CommandKind::HostTask, Place::Host);
        draft.accesses.extend(uses.iter().map(|it| it.slice.access(it.mode)));
        let (body, accessors) =
            (body.clone(), buffers.iter().map(|(slice, mode)| slice.through_accessor(*mode)).collect());
        draft.effect = Effect::Task;
        let task = self.enqueue(thread, queue, options, &mut draft, &uses, &claims);
        self.threads.keep_task_body(task.id(), Box::new(move |host| body(host, accessors)));
        Ok(task)
    }
}
