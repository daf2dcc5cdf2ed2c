//! The CPU back end finds races between invocations, and only those.

use super::{Trial, open};
use dagscope::backend::{BackendKind, Fault};
use dagscope::model::Code;

/// `z` is `y` again, one element further on, and `counts` is `y` as atomics.
fn race(ending: &str, over: [u32; 3]) -> Option<Fault> {
    let text = format!(
        "kernel k(y: read_write u32, z: read u32, counts: read_write atomic<u32>, tile: local u32[8]) {ending}"
    );
    let trial = Trial::new(&text, over).storage(vec![0; 70_001]).slice(0, 0, 70_000).slice(0, 1, 70_000).slice(0, 0, 8);
    let mut outcome = trial.run(&mut open(BackendKind::Cpu));
    assert!(outcome.faults.iter().all(|fault| fault.code == Code::KernelRace), "{:?}", outcome.faults);
    assert_eq!(outcome.reads.len(), 1, "the run goes on");
    outcome.faults.pop()
}

#[test]
fn conflicts_with_no_barrier_between_them_are_races() {
    let endings = [
        "{ y[0] += 1u; }",
        "{ y[i / 2u] = i; }",
        "{ y[i] = z[i]; }",
        "{ if i == 0u { y[5] = 1u; } if i == 599u { y[0] = y[5]; } }",
        "{ let seen = y[0]; if i == 0u { y[0] = seen + 1u; } }",
        "{ if i == 9u { y[0] = 1u; } else { atomicAdd(&counts[0], 1u); } }",
        "workgroup(8) { tile[lid.x] = i; y[i] = tile[7u - lid.x]; }",
        "workgroup(8) { tile[lid.x] = i; workgroupBarrier(); y[i] = tile[7u - lid.x]; tile[lid.x] = 0u; }",
        "workgroup(8) { _ = tile[0]; for (var k = 0u; k < 2000u; k++) { _ = tile[lid.x]; } tile[lid.x] = 1u; }",
        "workgroup(8) { y[i] = i; storageBarrier(); _ = y[(i + 8u) % 600u]; }",
    ];
    for ending in endings {
        assert!(race(ending, [600, 1, 1]).is_some(), "{ending}");
    }
    assert!(race("{ y[i] = 1u; }", [4, 2, 1]).is_some_and(|fault| fault.message.contains("(0, 1)")));
}

#[test]
fn ordered_atomic_and_disjoint_accesses_are_not() {
    let endings = [
        "{ y[i] += 1u; }",
        "{ y[2u * i] = z[2u * i]; y[2u * i] += 1u; }",
        "{ y[i + 8u] = y[0] + atomicAdd(&counts[1], 1u) + atomicLoad(&counts[1]); }",
        "workgroup(8) { tile[lid.x] = i; workgroupBarrier(); y[i] = tile[7u - lid.x]; workgroupBarrier(); tile[lid.x] = 0u; }",
        "workgroup(8) { y[i] = i; storageBarrier(); tile[lid.x] = y[i ^ 7u]; }",
    ];
    for ending in endings {
        assert_eq!(race(ending, [600, 1, 1]), None, "{ending}");
    }
}

#[test]
fn a_race_names_both_invocations_and_lines_up_to_65536_invocations() {
    let ending = "{\n if i == 3u { y[9] = 1u; }\n if i == 65535u { _ = y[9]; }\n}";
    let fault = race(ending, [65_536, 1, 1]).unwrap();
    assert_eq!(fault.related_lines, [2, 3]);
    let expected = "element 9 of `y`: invocation 3 writes it on line 2 and invocation 65535 reads it on line 3";
    assert!(fault.message.contains(expected), "{}", fault.message);
    assert_eq!(race(ending, [65_537, 1, 1]), None);
}
