//! The sentence for each step, and what the inspector says.

use super::{after, command, cpp_lessons, history, lessons, moves};
use dagscope::analysis::{
    Style, account, describe, narrate, narrate_program, why_copy, why_kept, why_start, why_verdict,
};
use dagscope::backend::BackendKind;
use dagscope::host::RunOptions;
use dagscope::lesson::Term;
use dagscope::log::history::{Direction, Stride};
use dagscope::log::{Event, History};
use dagscope::view::details::details;
use dagscope::view::{Selection, current_command};

const TWO_DEVICES: &str = "device a {}\ndevice b {}
    kernel bump(y: read_write f32) { y[i] += 1.0; }
    let y = buffer(f32, 4)
    let qa = queue(a); let qb = queue(b)
    qa.fill(y, 1.0, name: \"seed\", cost: 1 ms)
    qb.launch(bump(y)).wait()";

#[test]
fn every_event_has_a_whole_sentence_whose_terms_the_glossary_explains() {
    for (name, history) in lessons() {
        for step in 0..=history.last_step() {
            let sentence = describe(history.at(step));
            let text = sentence.to_string();
            assert!(text.ends_with('.') && !text.contains("  ") && !text.contains(" ."), "{name}, step {step}: {text}");
            let terms = sentence.spans.iter().filter(|span| span.style == Style::Term);
            terms.for_each(|term| assert!(Term::named(&term.text).is_some(), "{}", term.text));
        }
    }
}

#[test]
fn a_statement_is_told_by_what_mattered_most_in_it() {
    let history = history(TWO_DEVICES);
    let step = after(&history, |event| matches!(event, Event::Submitted(info) if info.queue.is_some())).step();
    let [since, until] = [Direction::Back, Direction::Forward].map(|way| history.stop(step, Stride::Statement, way));
    let expected = "seed is submitted to qa, and waits for no other work. The runtime added 1 allocation.";
    assert_eq!(narrate(history.at(until), since).to_string(), expected);
}

#[test]
fn copies_verdicts_and_start_times_have_their_reasons() {
    let history = history(TWO_DEVICES);
    let state = after(&history, |event| matches!(event, Event::WaitEnded { .. }));
    let (seed, copy) = (command(&history, "seed"), command(&history, "copy y"));
    assert_eq!(
        why_copy(&history, &history.command(copy).unwrap()).unwrap().to_string(),
        "The runtime copies y from a to the host, as b needs it and a buffer moves between two devices' contexts through the host."
    );
    assert_eq!(
        why_verdict(state, seed).unwrap().to_string(),
        "seed is deleted: it has finished, and the copy of y to the host has taken its place as a leaf of y."
    );
    assert!(why_start(state, copy).unwrap().to_string().starts_with("It started at 1 ms, once seed had finished"));
}

#[test]
fn all_that_the_inspector_links_to_can_be_inspected() {
    for (name, history) in lessons() {
        for state in super::some_steps(&history, 8).map(|step| history.at(step)) {
            let devices =
                (0..history.devices().len() as u32).map(|device| Selection::Device(dagscope::model::DeviceId(device)));
            for selection in devices
                .chain((0..state.findings().len()).map(Selection::Finding))
                .chain(current_command(state).map(Selection::Command))
            {
                for linked in details(state, selection).unwrap().rows.into_iter().filter_map(|row| row.selects) {
                    assert!(
                        details(state, linked).is_some_and(|details| !details.title.is_empty()),
                        "{name}: {linked}"
                    );
                    assert_eq!(linked.to_string().parse(), Ok(linked));
                }
            }
        }
    }
}

#[test]
fn every_live_node_says_why_it_is_kept_under_every_policy() {
    for (name, events) in super::RANDOM.iter() {
        let history: dagscope::log::History = events.iter().cloned().collect();
        for state in super::some_steps(&history, 20).map(|step| history.at(step)) {
            for node in state.live_commands().take(40) {
                let heading = details(state, Selection::Command(node.id)).unwrap().note.unwrap().heading.to_string();
                let is_being_deleted = heading == "Deleted" && state.cleanup().is_some();
                assert!(heading.starts_with("Kept: ") || is_being_deleted, "{name}, step {}: {heading}", state.step());
            }
        }
    }
}

#[test]
fn the_reason_for_keeping_a_node_follows_the_policy() {
    for (policy, reason) in [("none", "no cleanup"), ("horizon", "too recent"), ("wait", "unfinished")] {
        let history = history(&format!("set cleanup = {policy}\n{TWO_DEVICES}"));
        let state = after(&history, |event| matches!(event, Event::WaitBegan { .. }));
        let brief = |label| why_kept(state, command(&history, label)).unwrap().brief.to_string();
        assert_eq!([brief("seed"), brief("bump")], [reason, "leaf of y"]);
    }
}

#[test]
fn why_gives_each_decision_of_a_step() {
    let history = history(TWO_DEVICES);
    let state = after(&history, |event| matches!(event, Event::WaitBegan { .. }));
    let reasons = account(state, history.stop(state.step(), Stride::Statement, Direction::Back));
    for opening in ["The runtime copies y from a to the host", "bump waits for the copy of y", "y takes 256 B of b"] {
        assert!(reasons.iter().any(|reason| reason.to_string().starts_with(opening)), "{opening}: {reasons:?}");
    }
}

fn told_of_program(history: &History) -> Vec<String> {
    moves(history).map(|(since, step)| narrate_program(history.at(step), since).to_string()).collect()
}

#[test]
fn beside_the_program_graph_no_statement_is_told_by_its_cleanup() {
    for (name, history) in lessons().chain(cpp_lessons()) {
        for sentence in told_of_program(&history) {
            assert!(["delete", "Cleanup", "peaked"].iter().all(|word| !sentence.contains(word)), "{name}: {sentence}");
        }
    }
    let history = history(TWO_DEVICES);
    let waited = after(&history, |event| matches!(event, Event::WaitEnded { .. }));
    assert!(narrate(waited, 0).to_string().contains("deleted"));
    let visited = after(&history, |event| matches!(event, Event::Visited { .. }));
    assert!(narrate_program(visited, visited.step() - 1).to_string().ends_with(" Only the Runtime graph shows this."));
}

#[test]
fn every_statement_of_a_lesson_in_cpp_has_more_to_tell_than_its_line() {
    for (name, history) in cpp_lessons() {
        let told = told_of_program(&history);
        assert!(told.iter().all(|sentence| !sentence.contains("runs line")), "{name}: {told:#?}");
    }
}

#[test]
fn quiet_calls_and_local_arrays_of_cpp_are_told_as_what_they_are() {
    let text = "#include <cuda_runtime.h>
        void upload(float *device) {
          float local[4] = {};
          cudaMemcpy(device, local, sizeof local, cudaMemcpyHostToDevice);
          cudaGetLastError();
        }
        int main() {
          float *device, *heap = new float[4];
          cudaMalloc(&device, 16);
          upload(device);
          cudaMemcpy(heap, device, 16, cudaMemcpyDeviceToHost);
          delete[] heap;
          cudaFree(device);
        }";
    let program = crate::cpp::program("main.cu", text);
    let history: History = crate::cpp::events(&program, BackendKind::Cpu, &RunOptions::default()).into_iter().collect();
    let told = told_of_program(&history);
    for expected in [
        "The main thread goes into a function that line 10 calls.",
        "The main thread calls cudaGetLastError, which returns cudaSuccess.",
    ] {
        assert!(told.iter().any(|sentence| sentence == expected), "{expected}: {told:#?}");
    }
    let described: Vec<_> = (0..=history.last_step()).map(|step| describe(history.at(step)).to_string()).collect();
    let ending_in = |end: &str| described.iter().filter_map(|sentence| sentence.strip_suffix(end)).collect::<Vec<_>>();
    assert_eq!(ending_in(" is freed."), ["heap", "device"]);
    assert_eq!(ending_in(" has gone out of scope, as the function that it is local to has ended.").len(), 1);
}
