//! Calls the whole CUDA table at random, with handles and pointers that are mostly real, so that calls get far.

use super::{program, report};
use dagscope::model::Code;

const TABLE: &str = include_str!("../../../src/guest/cuda/table.rs");
const SEEDS: u32 = 24;

const PRELUDE: &str = r#"
__device__ int variable[4];
__global__ void kernel(int unused) {}
void function(void *) {}
void callback(void *, int, void *) {}

unsigned seed, results[256], pageable[64], zero, *arguments[] = {&zero}, words[32];
unsigned pick(unsigned count) { return ((seed = seed * 1664525 + 1013904223) >> 8) % count; }
unsigned number() {
  const unsigned edges[] = {4, 4, 5, 8, 16, 32, 64, 256, 1025, 1u << 20, 0x7fffffff, -2u, -1u};
  return pick(3) ? pick(pick(2) ? 2 : 4) : edges[pick(13)];
}
// The latest few of each kind of thing that calls have given.
struct Kept {
  unsigned values[4];
  unsigned any() { return pick(16) ? values[pick(4)] : number(); }
} streams, events, graphs, execs, nodes, pools, pointers, nothing;
unsigned pointer() { return pick(4) ? pointers.any() + 4 * !pick(8) : (unsigned)pageable; }
unsigned list(unsigned (*item)()) {
  for (unsigned &word : words) word = item();
  return (unsigned)words;
}
unsigned sides() {
  static unsigned lists[2][3], turn;
  unsigned *sides = lists[turn ^= 1];
  for (int i = 0; i < 3; i++) sides[i] = pick(16) ? 1 + pick(2) : pick(2) * -1u;
  return (unsigned)sides;
}
unsigned parameters(const char *call) {
  list(number);
  if (strstr(call, "Kernel")) {
    for (int i = 1; i < 7; i++) words[i] = pick(16) != 0;
    words[0] = (unsigned)kernel, words[8] = (unsigned)arguments;
  } else if (strstr(call, "Host")) words[0] = (unsigned)function;
  else if (strstr(call, "Alloc")) words[8] %= 2000;
  else if (strstr(call, "Memset")) words[0] = pointer();
  else if (strstr(call, "Memcpy")) words[0] = words[8] = 0, words[4] = pointer(), words[12] = pointer();
  return (unsigned)words;
}
"#;

fn argument(call: &str, parameter: &str) -> String {
    match parameter {
        _ if parameter.starts_with("out") && parameter != "out" => {
            "(results[128] = pick(5), (unsigned)(results + 128))".into()
        }
        "out" => "(unsigned)results".into(),
        "stream" | "event" | "graph" | "exec" | "node" | "pool" => format!("{parameter}s.any()"),
        "start" | "end" => "events.any()".into(),
        "child" => "graphs.any()".into(),
        "to" | "from" | "pointer" => "pointer()".into(),
        "after" | "data" => "list([] { return nodes.any(); })".into(),
        "parameters" | "pitched" => format!("parameters(\"{call}\")"),
        "grid" | "block" | "extent" => "sides()".into(),
        "count" | "room" => "pick(5)".into(),
        "symbol" => "(unsigned)variable".into(),
        "function" if call.ends_with("Callback") => "(unsigned)callback".into(),
        "kernel" | "arguments" | "function" => format!("(unsigned){parameter}"),
        // Asking for more than the 4 GiB of addresses would end the run.
        _ if call.contains("lloc") => "number() % 2000".into(),
        _ => "number()".into(),
    }
}

/// Where the program keeps the call's result.
fn keeper(call: &str) -> &'static str {
    let makers = [
        ("StreamCreate", "streams"),
        ("EventCreate", "events"),
        ("GraphCreate GraphClone StreamEndCapture GraphChildGraph", "graphs"),
        ("GraphInstantiate", "execs"),
        ("GraphAdd", "nodes"),
        ("MemPoolCreate DeviceGetMemPool", "pools"),
        ("Malloc HostAlloc GetSymbolAddress", "pointers"),
    ];
    let makes = |(starts, _): &(&str, &str)| starts.split(' ').any(|start| call.starts_with(start));
    makers.into_iter().find(makes).map_or("nothing", |(_, keeper)| keeper)
}

fn source() -> String {
    let shared = TABLE.split_once("const DEVICES").unwrap().1.split_once("const HIP_ONLY").unwrap().0;
    let calls = shared.lines().filter_map(|line| line.strip_prefix("    ")?.split_once(") =>")?.0.split_once('('));
    let (mut declarations, mut cases, mut count) = (String::new(), String::new(), 0);
    for (call, parameters) in calls {
        let arguments: Vec<_> =
            parameters.split(", ").filter(|it| !it.is_empty()).map(|it| argument(call, it)).collect();
        let (types, arguments) = (vec!["unsigned"; arguments.len()].join(", "), arguments.join(", "));
        declarations += &format!("DAGSCOPE_CALL(\"cuda{call}\") int call{call}({types});\n");
        // These undo so much that they must be rare.
        let odds = if ["DeviceReset", "ThreadExit"].contains(&call) { 20 } else { 1 };
        let keeper = keeper(call);
        cases += &format!(
            "case {count}: if (!pick({odds}) && !call{call}({arguments})) worked++, {keeper}.values[pick(4)] = *results; break;\n"
        );
        count += 1;
    }
    assert!(count > 150, "only {count} calls were found in the table");
    format!(
        "{PRELUDE}{declarations}int worked;\nvoid call(int which) {{ switch (which) {{\n{cases}}} }}\n\
         int main(int, char **words) {{ seed = atoi(words[1]); for (int i = 0; i < 3000; i++) call(pick({count})); \
         printf(\"%d\\n\", worked); }}"
    )
}

#[test]
fn no_sequence_of_calls_panics_the_runtime() {
    let (mut program, mut finished) = (program("main.cu", &source()), 0);
    for seed in 0..SEEDS {
        program.flags.arguments = Some(vec![seed.to_string()]);
        program.flags.devices = Some(2);
        let report = report(&program);
        assert!(report.findings.iter().all(|finding| finding.code != Code::Compile), "{:?}", report.findings);
        finished += u32::from(report.output.first().is_some_and(|worked| worked.parse::<u32>().unwrap() > 500));
    }
    assert!(finished >= SEEDS / 4, "only {finished} runs got far");
}
