//! Submits full batches on a second thread. Natively, wgpu does most of its work for a dispatch only at the submit,
//! and that can overlap the encoding of later batches.

use std::sync::mpsc::SyncSender;
use std::thread::JoinHandle;

/// With a few batches in line, neither thread has to wait for the other to wake.
#[cfg(not(target_arch = "wasm32"))]
const MAX_WAITING: usize = 8;

type Submit = Box<dyn FnOnce() + Send>;

/// The thread lives from the first batch until the next [`Submitter::wait`].
#[derive(Default)]
pub struct Submitter(Option<(SyncSender<Submit>, JoinHandle<()>)>);

impl Submitter {
    pub fn is_idle(&self) -> bool {
        self.0.is_none()
    }

    /// A browser's WebGPU objects belong to one thread, and do their work elsewhere already.
    #[cfg(target_arch = "wasm32")]
    pub fn start(&mut self, submit: impl FnOnce()) {
        submit();
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn start(&mut self, submit: impl FnOnce() + Send + 'static) {
        let (line, _) = self.0.get_or_insert_with(|| {
            let (line, waiting) = std::sync::mpsc::sync_channel::<Submit>(MAX_WAITING);
            (line, std::thread::spawn(|| waiting.into_iter().for_each(|submit| submit())))
        });
        // Only a panic closes the line, and waiting passes that on.
        if line.send(Box::new(submit)).is_err() {
            self.wait();
        }
    }

    /// Returns once every batch is in the queue.
    pub fn wait(&mut self) {
        let Some((line, thread)) = self.0.take() else { return };
        drop(line);
        if let Err(panic) = thread.join() {
            std::panic::resume_unwind(panic);
        }
    }
}

impl Drop for Submitter {
    fn drop(&mut self) {
        self.wait();
    }
}
