//! The CUDA and HIP host API. Each `.out` file is what its program printed under CUDA 13.0 on an H100.

use super::{check_folder, check_folder_as_hip, events, program};
use crate::running::project_path;
use dagscope::backend::BackendKind;
use dagscope::host::RunOptions;
use dagscope::log::{Cause, Event, GraphEvent};

fn log_of(text: &str) -> Vec<Event> {
    events(&program("main.cu", text), BackendKind::Cpu, &RunOptions::default())
}

fn graph_capture() -> Vec<Event> {
    log_of(&std::fs::read_to_string(project_path("tests/cpp/portable/graph-capture.cu")).unwrap())
}

#[test]
fn programs_print_what_the_real_runtime_prints() {
    check_folder("cuda");
}

#[test]
fn portable_programs_run_as_cuda() {
    check_folder("portable");
}

#[test]
fn portable_programs_run_as_hip() {
    check_folder_as_hip("portable");
}

#[test]
fn mistakes_are_found_in_cuda() {
    check_folder("mistakes");
}

#[test]
fn mistakes_are_found_in_hip() {
    check_folder_as_hip("mistakes");
}

#[test]
fn each_launch_of_a_graph_has_the_edges_of_its_template() {
    let (mut templates, mut launches, mut commands) = (Vec::new(), Vec::new(), Vec::new());
    for event in graph_capture() {
        match event {
            Event::Graph(GraphEvent::Made(template)) => templates.push(template),
            Event::Graph(GraphEvent::Launched(launch)) => launches.push(launch),
            Event::Submitted(command) => commands.push(command),
            _ => {}
        }
    }
    let [template] = &templates[..] else { panic!("{templates:?}") };
    let shape: Vec<_> = template.nodes.iter().map(|node| (&*node.label, &node.after[..])).collect();
    assert_eq!(shape, [("add", &[][..]), ("add", &[0]), ("add", &[0]), ("join", &[1, 2]), ("copy host", &[3])]);
    assert_eq!(launches.iter().map(|launch| launch.number).collect::<Vec<_>>(), [1, 2, 3]);
    for launch in launches {
        for (node, command) in template.nodes.iter().zip(&launch.commands).skip(1) {
            let edges: Vec<_> = commands[command.index()].edges.iter().map(|edge| (edge.on, edge.cause)).collect();
            let wanted: Vec<_> = node.after.iter().map(|&at| (launch.commands[at as usize], Cause::Graph)).collect();
            assert_eq!(edges, wanted);
        }
    }
}

#[test]
fn the_trace_names_calls_and_their_arguments() {
    let word = |event| match event {
        Event::Called { function, arguments, .. } => Some(format!("{function}({arguments})")),
        _ => None,
    };
    let calls: Vec<String> = graph_capture().into_iter().filter_map(word).collect();
    for call in
        ["cudaStreamCreate(&side)", "cudaStreamWaitEvent(side, forked, 0)", "cudaGraphLaunch(exec, main_stream)"]
    {
        assert!(calls.iter().any(|it| it == call), "{call} is not in {calls:#?}");
    }
    assert!(calls.iter().any(|it| it.starts_with("cudaLaunchKernel(join, {1,1,1}, {64,1,1}")), "{calls:#?}");
}

#[test]
fn ranges_nest_and_take_simulated_time() {
    let text = "#include <nvtx3/nvToolsExt.h>
        #include <roctx.h>
        __global__ void slow() { __nanosleep(100000); }
        int main() {
          nvtxRangePushA(\"outer\");
          int depth = roctxRangePush(\"inner\");
          slow<<<1, 1>>>();
          roctxRangePop();
          cudaDeviceSynchronize();
          nvtxRangePop();
          printf(\"%d %d\\n\", depth, nvtxRangePop());
        }";
    let (mut names, mut ends, mut printed) = (Vec::new(), Vec::new(), Vec::new());
    for event in log_of(text) {
        match event {
            Event::RangeBegan { name, .. } => names.push(name.to_string()),
            Event::RangeEnded { range, time_ns } => ends.push((range, time_ns >= 100_000)),
            Event::Printed { text, .. } => printed.push(text),
            _ => {}
        }
    }
    assert_eq!(names, ["outer", "inner"]);
    assert_eq!(ends, [(2, false), (1, true)]);
    assert_eq!(printed, ["1 -1"]);
}
