//! One run of Clang or LLD, and how it is put to the driver. `driver/tools.ts` is the other end.

use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};
use std::time::Duration;

/// The version of the npm package `@yowasp/clang`.
pub const COMPILER_VERSION: &str = "22.0.0-git20695-13";

/// How long one step may take on the user's own code.
pub const TIME_LIMIT: Duration = Duration::from_secs(120);

/// The file that every step writes.
const OUTPUT: &str = "/output";

/// Runs steps: a child process for the command, and a worker for the app.
pub trait Driver {
    fn run(&mut self, step: &Step) -> impl Future<Output = Result<Answer, DriverError>>;
}

/// Why the driver gave no answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum DriverError {
    #[error("the compiler did not finish within {} s", .0.as_secs())]
    TimedOut(Duration),
    #[error("{0}")]
    Unavailable(String),
}

#[derive(Clone, Debug, Default)]
pub struct Step<'a> {
    arguments: Vec<String>,
    files: Vec<(String, &'a [u8])>,
    needs: Vec<String>,
    /// Whether the driver keeps the output for later steps and later runs, and does not send it.
    pub is_kept: bool,
}

/// The output of a step that the driver keeps.
#[derive(Clone, Debug)]
pub struct Kept(pub(super) String);

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Answer {
    pub ending: Ending,
    /// All that the tool printed.
    pub messages: String,
    #[serde(skip)]
    pub output: Vec<u8>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    #[default]
    Done,
    Failed,
    /// The tool ran out of stack or memory, or met a fault of its own.
    Crashed,
}

impl<'a> Step<'a> {
    /// `command` is a tool and its first arguments, with spaces between them.
    pub(super) fn new(command: &str) -> Self {
        Step::default().flags(command).flags("-o").argument(OUTPUT)
    }

    /// Adds arguments that have spaces between them and none within.
    pub(super) fn flags(self, flags: &str) -> Self {
        self.arguments(flags.split_whitespace())
    }

    pub(super) fn argument(self, argument: impl Into<String>) -> Self {
        self.arguments([argument])
    }

    pub(super) fn arguments(mut self, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    /// Puts files in the tool's reach, by their paths from the root.
    pub(super) fn files(mut self, files: impl IntoIterator<Item = (String, &'a [u8])>) -> Self {
        self.files.extend(files);
        self
    }

    /// Adds a file, and its path as an argument.
    pub(super) fn input(self, path: &str, bytes: &'a [u8]) -> Self {
        self.files([(path.into(), bytes)]).argument(format!("/{path}"))
    }

    pub(super) fn needs(mut self, kept: &Kept) -> Self {
        self.needs.push(kept.0.clone());
        self
    }

    /// Adds an earlier step's output, and its path as an argument.
    pub(super) fn kept_input(self, kept: &Kept) -> Self {
        self.needs(kept).argument(format!("/kept/{}", kept.0))
    }

    /// A hash of everything that decides the answer.
    pub fn key(&self) -> String {
        let mut hash = Sha256::new_with_prefix(COMPILER_VERSION).chain_update(self.head(None));
        self.files.iter().for_each(|(_, bytes)| hash.update(bytes));
        hash.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
    }

    fn head(&self, key: Option<String>) -> String {
        let files: Vec<_> = self.files.iter().map(|(path, bytes)| (path, bytes.len())).collect();
        json!({"arguments": self.arguments, "files": files, "needs": self.needs, "key": key}).to_string()
    }

    /// The length of a JSON head, the head, and then each file.
    pub fn encode(&self) -> Vec<u8> {
        let head = self.head(self.is_kept.then(|| self.key()));
        let mut request = [&(head.len() as u32).to_le_bytes(), head.as_bytes()].concat();
        self.files.iter().for_each(|(_, bytes)| request.extend_from_slice(bytes));
        request
    }
}

impl Answer {
    pub fn decode(bytes: &[u8]) -> Result<Answer, DriverError> {
        let decode = || {
            let (length, rest) = bytes.split_first_chunk()?;
            let (head, output) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
            Some(Answer { output: output.into(), ..serde_json::from_slice(head).ok()? })
        };
        decode().ok_or_else(|| DriverError::Unavailable("the compiler's answer is damaged".into()))
    }
}
