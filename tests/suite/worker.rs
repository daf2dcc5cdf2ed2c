//! What the page can ask of a worker.

use dagscope::backend::BackendKind;
use dagscope::cpp::{DriverError, Rejection};
use dagscope::export::SavedRun;
use dagscope::host::RunOptions;
use dagscope::lesson::RunFigures;
use dagscope::log::History;
use dagscope::model::{Target, TargetKey};
use dagscope::worker::{Answers, Chunk, Job, OpenedRun, Planned, Request, Service, Started};
use serde::de::DeserializeOwned;

fn ask<Answer: DeserializeOwned>(service: &mut Service, request: Request) -> Answer {
    postcard::from_bytes(&pollster::block_on(service.answer(request))).unwrap()
}

fn job(text: &str) -> Job {
    Job { text: text.into(), backend: BackendKind::Cpu, ..Job::default() }
}

/// The log, and how many chunks it came in.
fn record(job: Job) -> (History, usize) {
    let (mut service, mut history) = (Service::new(|| 0.0), History::default());
    ask::<Started>(&mut service, Request::Start(job)).compiled.unwrap();
    for count in 1.. {
        let Chunk { events, is_last } = ask(&mut service, Request::Advance);
        history.push_chunk(&events).unwrap();
        if is_last {
            return (history, count);
        }
    }
    unreachable!("a range without an end")
}

#[test]
fn the_chunks_add_up_to_the_log_of_a_direct_run() {
    let text = "let q = queue(gpu0)\nlet b = buffer(f32, 4)\nfor turn in 0..3000 { q.fill(b, 1.0).wait() }";
    let (history, chunks) = record(job(text));
    let events: Vec<_> = history.events(0..history.last_step()).map(|(_, event)| event).collect();
    assert!(chunks > 1);
    assert!(events == crate::running::Runner::cpu().events(text, &RunOptions::default()));
}

#[test]
fn a_saved_run_comes_back_whole() {
    let (history, _) = record(job("let b = buffer(f32, 4)\nfor turn in 0..3000 { queue(gpu0).fill(b, 1.0).wait() }"));
    let saved = SavedRun { source: "the text".into(), backend: "dry".into(), step: 7, ..SavedRun::default() };
    let (mut service, mut opened) = (Service::new(|| 0.0), History::default());
    ask::<()>(&mut service, Request::TakePart { bytes: saved.save(&history).unwrap(), is_first: true });
    let run = ask::<Result<OpenedRun, String>>(&mut service, Request::OpenRun).unwrap();
    assert_eq!((&*run.source, run.was_dry, run.step), ("the text", true, 7));
    loop {
        let Chunk { events, is_last } = ask(&mut service, Request::Advance);
        opened.push_chunk(&events).unwrap();
        if is_last {
            break;
        }
    }
    assert!(opened.events(0..opened.last_step()).eq(history.events(0..history.last_step())));
}

#[test]
fn a_compiler_that_cannot_be_had_ends_the_plan_with_its_reason() {
    let mut service = Service::new(|| 0.0);
    let first = ask(&mut service, Request::Plan(crate::cpp::program("a.cu", "int main() {}")));
    assert!(matches!(first, Planned::Step { is_kept: true, .. }));
    let last = ask(&mut service, Request::StepDone(Err(DriverError::Unavailable("no network".into()))));
    assert!(matches!(last, Planned::Done(Err(Rejection::Unavailable(why))) if why == "no network"));
}

#[test]
fn a_loop_with_nothing_in_it_still_reports() {
    let mut service = Service::new(|| std::time::UNIX_EPOCH.elapsed().unwrap().as_secs_f64() * 1e3);
    ask::<Started>(&mut service, Request::Start(job("while true { }"))).compiled.unwrap();
    assert!(!ask::<Chunk>(&mut service, Request::Advance).is_last);
}

#[test]
fn a_links_targets_stand_in_for_the_adapters_but_not_for_declared_ones() {
    let mut stored = Target::default();
    stored.adopt(TargetKey::LocalMemSize, 65_536);
    stored.adopt(TargetKey::NumExecUnits, 7);
    let text = "device d { num_exec_units: 9 }\nprint(d.target.local_mem_size, d.target.num_exec_units)";
    let (history, _) = record(Job { targets: vec![stored], ..job(text) });
    assert_eq!(history.at(u64::MAX).output().collect::<Vec<_>>(), ["65536 9"]);
}

#[test]
fn a_problem_spans_characters_not_bytes() {
    let started: Started = ask(&mut Service::new(|| 0.0), Request::Start(job("print(\"é\", missing)")));
    let problem = &started.compiled.unwrap_err()[0];
    assert_eq!((problem.finding.column, problem.end_column), (Some(12), 19));
}

#[test]
fn surveys_tell_how_two_runs_differ() {
    let mut service = Service::new(|| 0.0);
    let mut survey = |text| {
        ask::<Option<RunFigures>>(&mut service, Request::Survey { job: job(text), with_commands: false }).unwrap()
    };
    let usual = survey("print(1)");
    assert_eq!(survey("print(2 - 1)").departure_from(&usual, &usual), None);
    assert_eq!(survey("print(2)").departure_from(&usual, &usual).unwrap(), "it prints “2” in place of “1”");
    let stuck = survey("let m = mutex()\nm.lock()\nm.lock()");
    assert_eq!(stuck.departure_from(&usual, &usual).unwrap(), "the run ends in deadlock on line 3");
}
