//! The native peer for `run.js`: records the program on standard input as the app does, and prints the milliseconds.

use dagscope::log::History;
use dagscope::worker::{Answers, Chunk, Job, Request, Service};
use std::io::{read_to_string, stdin};
use std::time::Instant;

fn main() {
    // A bare `cargo bench` has no program to give it.
    if !std::env::args().any(|argument| argument == "--from-stdin") {
        return;
    }
    let text = read_to_string(stdin()).expect("a program on standard input");
    let began = Instant::now();
    let (mut service, mut history) = (Service::new(|| 0.0), History::default());
    pollster::block_on(async {
        service.answer(Request::Start(Job { text, ..Job::default() })).await;
        loop {
            let chunk: Chunk = postcard::from_bytes(&service.answer(Request::Advance).await).expect("a chunk");
            history.push_chunk(&chunk.events).expect("sound events");
            if chunk.is_last {
                break;
            }
        }
    });
    assert!(history.summary().is_some_and(|summary| summary.finished), "{:?}", history.findings());
    println!("{}", began.elapsed().as_secs_f64() * 1e3);
}
