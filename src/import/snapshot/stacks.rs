//! The call stacks of a snapshot, each kept once, and the frame that names each.

use super::pickle::{Id, Pickle};
use crate::import::{Problem, name_of};
use crate::log::{Frame, Stack};
use crate::model::{MemoryId, Name};
use rustc_hash::FxHashMap;

const MOST_FRAMES: usize = 200_000;
const MOST_STACKS: usize = 500_000;

/// For a request with no frames, as PyTorch's threads for the backward pass make.
pub const NO_FRAMES: MemoryId = MemoryId(0);
/// For a block that was allocated before the history begins.
pub const UNRECORDED: MemoryId = MemoryId(1);

/// Parts of the paths of PyTorch's own files and generated code, wherever it is installed.
const PYTORCH: [&str; 13] = [
    "-packages/torch/",
    "/torch/_",
    "/torch/amp/",
    "/torch/autograd/",
    "/torch/cuda/",
    "/torch/distributed/",
    "/torch/functional.py",
    "/torch/fx/",
    "/torch/nn/",
    "/torch/optim/",
    "/torch/utils/",
    "/torchinductor_",
    "/<eval_with_key",
];
const STANDARD_LIBRARY: [&str; 3] = ["/lib/python3", "/Lib/", "/<frozen"];

/// Whose code a frame is. A stack is named by the innermost frame of the earliest kind that it has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Author {
    User,
    /// A step of the backward pass, in C++.
    Autograd,
    Package,
    Python,
}

pub struct Stacks {
    pub frames: Vec<Frame>,
    pub stacks: Vec<Stack>,
    /// For each frame, unless it is of no use as a name.
    names: Vec<Option<(Author, Name)>>,
    known_frames: FxHashMap<Frame, u32>,
    known_stacks: FxHashMap<Vec<u32>, MemoryId>,
    /// A pickle shares its frames and lists, and each is read only once.
    read_frames: FxHashMap<Id, u32>,
    read_lists: FxHashMap<Id, MemoryId>,
}

impl Stacks {
    pub fn new() -> Self {
        let bare = |name: &str| Stack { name: name.into(), frames: Vec::new(), own: None };
        let (frames, names, known_frames, known_stacks, read_frames, read_lists) = Default::default();
        let stacks = vec![bare("code with no stack"), bare("code before the history")];
        Stacks { frames, stacks, names, known_frames, known_stacks, read_frames, read_lists }
    }

    /// `list` is the `frames` of an event or a block.
    pub fn read(&mut self, pickle: &Pickle, list: Option<Id>) -> Result<MemoryId, Problem> {
        let Some((list, ids @ [_, ..])) = list.and_then(|list| Some((list, pickle.list(list)?))) else {
            return Ok(NO_FRAMES);
        };
        if let Some(&known) = self.read_lists.get(&list) {
            return Ok(known);
        }
        let frames =
            ids.iter().enumerate().map(|(index, &id)| self.frame(pickle, id, index)).collect::<Result<_, _>>()?;
        let stack = self.stack(frames)?;
        self.read_lists.insert(list, stack);
        Ok(stack)
    }

    fn frame(&mut self, pickle: &Pickle, id: Id, index: usize) -> Result<u32, Problem> {
        if let Some(&known) = self.read_frames.get(&id) {
            return Ok(known);
        }
        let frame = pickle.dictionary(id, "a stack's frame", index)?;
        let text = |key| name_of(frame.text(key).unwrap_or_default());
        let line = frame.integer("line").and_then(|line| line.try_into().ok()).unwrap_or(0);
        let frame = Frame { file: text("filename"), line, function: text("name") };
        let position = *self.known_frames.entry(frame).or_insert_with_key(|frame| {
            self.names.push(name(frame));
            self.frames.push(frame.clone());
            self.frames.len() as u32 - 1
        });
        self.read_frames.insert(id, position);
        if self.frames.len() > MOST_FRAMES {
            Err(Problem::TooMany(MOST_FRAMES, "different frames"))
        } else {
            Ok(position)
        }
    }

    fn stack(&mut self, frames: Vec<u32>) -> Result<MemoryId, Problem> {
        let stack = *self.known_stacks.entry(frames).or_insert_with_key(|frames| {
            let named = frames.iter().filter_map(|&frame| Some((frame, self.names[frame as usize].as_ref()?)));
            let own = named.min_by_key(|(_, (author, _))| *author);
            let name = own.map_or(&self.stacks[NO_FRAMES.index()].name, |(_, (_, name))| name).clone();
            self.stacks.push(Stack { name, frames: frames.clone(), own: own.map(|(frame, _)| frame) });
            MemoryId(self.stacks.len() as u32 - 1)
        });
        if self.stacks.len() > MOST_STACKS { Err(Problem::TooMany(MOST_STACKS, "different stacks")) } else { Ok(stack) }
    }
}

/// Such as `train.py:14 forward`.
fn name(Frame { file, line, function }: &Frame) -> Option<(Author, Name)> {
    let path = format!("/{}", file.replace('\\', "/"));
    if !path.ends_with(".py") && !path.ends_with(".ipynb") && !path.starts_with("/<") {
        let step = function.strip_prefix("torch::autograd::generated::")?.split_once("::apply")?.0;
        return Some((Author::Autograd, step.into()));
    }
    let has_any = |parts: &[&str]| parts.iter().any(|part| path.contains(part));
    let author = match () {
        () if has_any(&PYTORCH) => Author::Python,
        () if has_any(&["/site-packages/", "/dist-packages/"]) => Author::Package,
        () if has_any(&STANDARD_LIBRARY) => Author::Python,
        () => Author::User,
    };
    let place = format!("{}:{line}", path.rsplit('/').next()?);
    Some((author, if matches!(&**function, "<module>" | "") { place } else { format!("{place} {function}") }.into()))
}
