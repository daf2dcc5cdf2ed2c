//! Kernels, from their text to their results on both back ends.

mod differential;
mod faults;
mod heap;
mod races;
mod random;
mod storage;
mod translation;

use dagscope::backend::{
    AnyBackend, Argument, Backend, BackendKind, Fault, Heap, Launch, Span, StorageId, Work, WorkResults,
};
use dagscope::kernel::Module;
use dagscope::model::{CommandId, Diagnostic, Target};
use std::rc::Rc;

/// Compiles each kernel of a program.
fn try_modules(text: &str, target: &Target) -> Result<Vec<Rc<Module>>, Diagnostic> {
    let program = dagscope::lang::compile_for(text, |_, own| *own = target.clone());
    let program = program.map_err(|mut errors| errors.remove(0))?;
    program.code.kernels.iter().map(|compiled| compiled.kernel.module(target)).collect()
}

fn modules(text: &str) -> Vec<Rc<Module>> {
    try_modules(text, &Target::default())
        .unwrap_or_else(|error| panic!("{error} at `{}` in\n{text}", &text[error.span.clone()]))
}

fn open(kind: BackendKind) -> AnyBackend {
    pollster::block_on(AnyBackend::open(kind, false)).expect("the tests need a WebGPU adapter")
}

fn both() -> [AnyBackend; 2] {
    [BackendKind::Cpu, BackendKind::WebGpu].map(open)
}

fn perform(backend: &mut AnyBackend, work: impl IntoIterator<Item = Work>) -> WorkResults {
    work.into_iter().for_each(|work| backend.submit(work));
    pollster::block_on(backend.settle())
}

fn span(storage: u64, start: u32, len: u32) -> Span {
    Span { storage: StorageId(storage), start, len }
}

fn floats(values: impl IntoIterator<Item = f32>) -> Vec<u32> {
    values.into_iter().map(f32::to_bits).collect()
}

/// One launch, with the memory that it starts from.
#[derive(Clone)]
struct Trial {
    launch: Launch,
    storages: Vec<Vec<u32>>,
}

const LAUNCH_LINE: u32 = 1000;

impl Trial {
    fn new(text: &str, over: [u32; 3]) -> Trial {
        Trial::of(modules(text).remove(0), over)
    }

    fn of(module: Rc<Module>, over: [u32; 3]) -> Trial {
        let (command, arguments) = (CommandId(7), Default::default());
        let launch =
            Launch { command, line: LAUNCH_LINE, module, over, arguments, heap: None, iteration_limit: 1 << 24 };
        Trial { launch, storages: Vec::new() }
    }

    fn scalar(mut self, bits: u32) -> Trial {
        self.launch.arguments.push(Argument::Scalar(bits));
        self
    }

    fn storage(mut self, words: Vec<u32>) -> Trial {
        self.storages.push(words);
        self
    }

    fn slice(mut self, storage: u64, start: u32, len: u32) -> Trial {
        self.launch.arguments.push(Argument::Array(span(storage, start, len)));
        self
    }

    /// Passes all of a new storage.
    fn array(self, words: Vec<u32>) -> Trial {
        let (storage, len) = (self.storages.len() as u64, words.len() as u32);
        self.storage(words).slice(storage, 0, len)
    }

    fn heap(mut self, pages: u32) -> Trial {
        self.launch.heap = Some(Heap { storage: StorageId(self.storages.len() as u64), pages });
        self.storage(vec![0; dagscope::kernel::heap::storage_words(pages) as usize])
    }

    fn iteration_limit(mut self, limit: u32) -> Trial {
        self.launch.iteration_limit = limit;
        self
    }

    /// Reads every storage after the launch.
    fn run(&self, backend: &mut AnyBackend) -> WorkResults {
        backend.reset();
        let spans = (0..).zip(&self.storages).map(|(storage, words)| span(storage, 0, words.len() as u32));
        let set_up = spans.clone().zip(&self.storages).flat_map(|(Span { storage, len, .. }, words)| {
            [
                Work::Create { storage, words: len, fill: 0, line: 1 },
                Work::Write { storage, start: 0, words: words.clone() },
            ]
        });
        perform(backend, set_up.chain([Work::Launch(self.launch.clone())]).chain(spans.map(Work::Read)))
    }

    fn results(&self, backend: &mut AnyBackend) -> Vec<Vec<u32>> {
        let outcome = self.run(backend);
        assert_eq!(outcome.faults, [], "on {}:\n{}", backend.kind(), self.launch.module.wgsl);
        outcome.reads
    }

    /// The one fault that both back ends give.
    fn fault(&self, backends: &mut [AnyBackend; 2]) -> Fault {
        let [mut cpu, webgpu] = backends.each_mut().map(|backend| self.run(backend));
        assert_eq!(cpu.faults, webgpu.faults, "{}", self.launch.module.wgsl);
        assert_eq!((cpu.faults.len(), cpu.reads.len(), webgpu.reads.len()), (1, 0, 0), "{}", self.launch.module.wgsl);
        cpu.faults.remove(0)
    }
}
