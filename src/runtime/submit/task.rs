//! Host tasks: host code as a command of the graph.

use super::{Options, check_not_accessor};
use crate::log::{Access, CommandKind};
use crate::model::{Mode, Place};
use crate::runtime::buffer::Use;
use crate::runtime::command::Draft;
use crate::runtime::execution::Effect;
use crate::runtime::threads::boxed;
use crate::runtime::{Command, Host, Queue, Result, Slice};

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
            check_not_accessor(slice, self.line())?;
        }
        let accessors = buffers.iter().map(|(slice, mode)| slice.through_accessor(*mode)).collect();
        let task = boxed(async move |host| body(host, accessors).await);
        self.submit_to(queue, |state| {
            let uses: Vec<Use> = buffers.iter().map(|(slice, mode)| Use::of(slice, *mode)).collect();
            let claims = state.require(self.thread, Place::Host, &uses, None)?;
            let mut draft = Draft::new(CommandKind::HostTask, Place::Host);
            draft.accesses.extend(uses.iter().map(|it| Access {
                memory: it.slice.memory().id(),
                range: it.slice.range(),
                mode: it.mode,
            }));
            draft.effect = Effect::Task(task);
            Ok(state.enqueue(self.thread, queue, options, &mut draft, &uses, &claims))
        })
        .await
    }
}
