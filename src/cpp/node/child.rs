//! The line to a running `driver/node.ts`.

use super::{cache, install};
use crate::cpp::step::DriverError;
use std::io::{self, Read, Write};
use std::process::{self, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

pub(super) struct Child {
    process: process::Child,
    requests: ChildStdin,
    answers: Receiver<Vec<u8>>,
}

impl Child {
    pub(super) fn start() -> Result<Child, DriverError> {
        let driver = install::driver().map_err(DriverError::Unavailable)?;
        cache::prepare();
        let mut command = Command::new("node");
        command.arg(driver).arg(install::package()).arg(cache::folder()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().map_err(|error| DriverError::Unavailable(install::no_node(&error)))?;
        let (requests, mut output) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        let (sender, answers) = mpsc::channel();
        std::thread::spawn(move || while read_answer(&mut output).is_ok_and(|answer| sender.send(answer).is_ok()) {});
        Ok(Child { process, requests, answers })
    }

    pub(super) fn exchange(&mut self, request: &[u8], limit: Option<Duration>) -> Result<Vec<u8>, DriverError> {
        let ended = || DriverError::Unavailable("the compiler ended without an answer".into());
        let length = (request.len() as u32).to_le_bytes();
        self.requests.write_all(&length).and_then(|()| self.requests.write_all(request)).map_err(|_| ended())?;
        match limit {
            Some(limit) => self.answers.recv_timeout(limit).map_err(|error| match error {
                RecvTimeoutError::Timeout => DriverError::TimedOut(limit),
                RecvTimeoutError::Disconnected => ended(),
            }),
            None => self.answers.recv().map_err(|_| ended()),
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

fn read_answer(output: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    output.read_exact(&mut length)?;
    let mut answer = vec![0; u32::from_le_bytes(length) as usize];
    output.read_exact(&mut answer).map(|()| answer)
}
