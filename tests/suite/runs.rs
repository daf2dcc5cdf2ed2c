//! Driving a run as the app's worker does: in slices, with probes and a trace.

use dagscope::analysis::trace::{TraceFilter, TraceIndex, Tracer};
use dagscope::backend::{AnyBackend, BackendKind};
use dagscope::host::{self, Probe, Run, RunOptions};
use dagscope::log::{Event, History};
use dagscope::model::{DeviceId, MemoryId, Place, ThreadId};
use pollster::block_on;

const PROGRAM: &str = "kernel bump(y: read_write u32) { y[i] += 1u; }
let y = buffer(u32, 2, fill: 7)
let s = stream(gpu0)
thread { s.launch(bump(y)).wait() }.join()
print(\"launched\")
print(host_accessor(y, read))";

fn cpu() -> AnyBackend {
    block_on(AnyBackend::open(BackendKind::Cpu, false)).unwrap()
}

fn events() -> Vec<Event> {
    block_on(host::record(PROGRAM, &RunOptions::default(), &mut cpu())).unwrap()
}

#[test]
fn an_endless_loop_comes_back_after_each_slice() {
    for text in ["while true { }", "while true { 1 }", "thread { while true { } }.join()"] {
        for record in [true, false] {
            let (mut backend, mut events) = (cpu(), Vec::new());
            let options = RunOptions { record, ..RunOptions::default() };
            let mut run = Run::start(&host::compile(text, &backend).unwrap(), &options, &mut backend).unwrap();
            assert!((0..3).all(|_| !block_on(run.advance(&mut backend, &mut events))), "{text}");
            assert!(events.len() < 100_000, "{text}");
        }
    }
}

#[test]
fn leaving_out_the_steps_changes_nothing_else() {
    let options = RunOptions { steps: false, ..RunOptions::default() };
    let mut expected = events();
    expected.retain(|event| !matches!(event, Event::Statement { .. } | Event::Called { .. } | Event::Returned { .. }));
    assert_eq!(block_on(host::record(PROGRAM, &options, &mut cpu())).unwrap(), expected);
}

#[test]
fn a_probe_sees_the_stale_copy_beside_the_current_one() {
    let step = events().iter().position(|event| matches!(event, Event::Printed { .. })).unwrap() as u64;
    let mut backend = cpu();
    let (program, probe) =
        (host::compile(PROGRAM, &backend).unwrap(), Probe { step, memory: MemoryId(0), range: 1..2 });
    let copies = block_on(host::probe(&program, &RunOptions::default(), &mut backend, probe));
    let seen: Vec<_> = copies.iter().map(|copy| (copy.place, copy.words[0])).collect();
    assert_eq!(seen, [(Place::Host, Some(7)), (Place::Device(DeviceId(0)), Some(8))]);
}

#[test]
fn a_probe_sees_a_host_write_with_its_own_statement() {
    let (text, mut backend) = ("let a = array(u32, 1)\na[0] = 5\na[0] = 6", cpu());
    let events = block_on(host::record(text, &RunOptions::default(), &mut backend)).unwrap();
    let is_second = |event: &Event| matches!(event, Event::Statement { site, .. } if site.line.number == 2);
    let probe = Probe { step: events.iter().position(is_second).unwrap() as u64 + 1, memory: MemoryId(0), range: 0..1 };
    let program = host::compile(text, &backend).unwrap();
    assert_eq!(block_on(host::probe(&program, &RunOptions::default(), &mut backend, probe))[0].words, [Some(5)]);
}

#[test]
fn the_trace_panel_has_a_row_for_each_line_of_the_command() {
    let (history, mut tracer) = (events().into_iter().collect::<History>(), Tracer::default());
    let streamed: Vec<_> = events().iter().filter_map(|event| tracer.line(event)).collect();
    for thread in [None, Some(ThreadId(2))] {
        let mut index = TraceIndex::new(TraceFilter { thread, ..TraceFilter::default() });
        while !index.catch_up(&history, 7) {}
        let rows = (0..index.row_count()).map(|row| index.row(&history, row).unwrap().line);
        let lines = streamed.iter().filter(|line| thread.is_none_or(|only| only == line.thread));
        assert!(index.row_count() > 5);
        assert!(rows.map(|row| (row.thread, row.call, row.kind)).eq(lines.map(|line| (
            line.thread,
            line.call,
            line.kind
        ))));
    }
}
