//! Kernels that call every primitive with arguments of no sense, and write over Dagscope's own tables. Nothing may
//! panic or hang.

use super::{compile, program};
use dagscope::backend::{AnyBackend, BackendKind};
use dagscope::cpp::Setup;
use dagscope::guest;
use dagscope::host::RunOptions;
use dagscope::log::Event;
use dagscope::model::{Code, Limits};
use std::collections::BTreeSet;

const SEEDS: u32 = 240;

/// The seed sets how often a thread goes its own way, and how often an address is wild.
const SOURCE: &str = r#"
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
__device__ unsigned variable[8];
__constant__ unsigned constant[8];
extern __shared__ unsigned dynamic[];

struct Dice {
  unsigned state, wildness, *global, *shared, *heap;
  __host__ __device__ unsigned pick(unsigned count) { return ((state = state * 1664525 + 1013904223) >> 8) % count; }
  __device__ bool is_wild() { return pick(4000) < wildness; }
  __device__ unsigned number() { return is_wild() ? state >> pick(32) : pick(9); }
  __device__ unsigned long long lanes() { return is_wild() ? state * 0x100000001ull : pick(2) ? ~0ull : 0; }
  __device__ unsigned *pointer() {
    unsigned *sound[] = {global, shared, variable, dynamic};
    if (!is_wild()) return sound[pick(4)] + 2 * pick(2);
    // The words for unwinding, and then the tables of threads, turns and blocks, and the trace.
    const unsigned tables[] = {0x1000, 0x800000, 0x820000, 0x830000, 0x840000, 0x900000, 0x900400};
    switch (pick(8)) {
      case 0: return (unsigned *)state;
      case 1: return (unsigned *)((char *)sound[pick(4)] + pick(300));
      case 2: return pick(2) ? heap : constant;
      default: return (unsigned *)tables[pick(7)] + pick(16);
    }
  }
};

__device__ __noinline__ unsigned dive(unsigned depth, volatile unsigned *above) {
  volatile unsigned here[64] = {*above};
  return depth ? dive(depth - 1, here) + here[1] : 0;
}

__device__ __forceinline__ void touch(Dice &dice) {
  switch (dice.pick(12)) {
    case 0: case 1: case 2: *dice.pointer() = dice.number(); break;
    case 3: *(unsigned char *)dice.pointer() = *(unsigned long long *)dice.pointer(); break;
    case 4: __builtin_memmove(dice.pointer(), dice.pointer(), dice.number()); break;
    case 5: memset(dice.pointer(), dice.number(), dice.number()); break;
    case 6: free(dice.is_wild() ? dice.pointer() : dice.heap), dice.heap = (unsigned *)malloc(dice.number()); break;
    case 7: dagscope_device_print((char *)dice.pointer(), dice.number()); break;
    case 8: dice.is_wild() ? printf((char *)dice.pointer(), 1) : printf("%*.3s", dice.number(), (char *)dice.pointer()); break;
    case 9: dagscope_device_sleep(dice.number()), dagscope_device_clock((long long *)dice.pointer()); break;
    case 10: dagscope_fence((dagscope_scope)dice.number()); break;
    default: assert(!dice.is_wild() || dice.pick(4));
  }
}

__device__ __forceinline__ void wait(Dice &dice) {
  switch (dice.pick(12)) {
    case 0: case 1: dagscope_barrier(dice.number()); break;
    case 2: if (dice.is_wild()) dagscope_grid_barrier(); break;
    case 3: dagscope_shuffle(dice.lanes(), dice.state, dice.number()); break;
    case 4: dagscope_ballot(dice.lanes(), dice.number()); break;
    case 5: dagscope_match(dice.lanes(), dice.number()); break;
    case 6: dagscope_reduce(dice.lanes(), dice.state, (dagscope_reduction)dice.number()); break;
    case 7: dagscope_atomic_begin(dice.pointer(), dice.number()); break;
    case 8: dagscope_atomic_commit(dice.pointer(), dice.number(), dice.lanes()); break;
    case 9: dagscope_atomic_commit_sum(dice.pointer(), dice.number(), dagscope_thread_index(dice.number())); break;
    case 10: *(volatile unsigned *)dice.pointer() = *(volatile unsigned *)dice.pointer(); break;
    default: dive(dice.number(), variable);
  }
}

template <bool can_wait> __global__ void kernel(Dice dice, unsigned parting) {
  __shared__ __align__(8) unsigned shared[8];
  dice.shared = shared;
  for (int round = 0; round < 12; round++) {
    if (dice.pick(16) < parting) dice.state += threadIdx.x + 64 * blockIdx.x;
    if (can_wait && dice.pick(2)) wait(dice);
    else touch(dice);
  }
}

int main(int, char **words) {
  Dice dice{atoi(words[1]) * 2654435761u};
  cudaMalloc(&dice.global, 64), cudaMemset(dice.global, 0, 64);
  for (int launch = 0; launch < 2; launch++) {
    dice.wildness = dice.pick(3) ? 1 << dice.pick(10) : 0;
    unsigned parting = dice.pick(3);
    void *arguments[] = {&dice, &parting};
    void *chosen = dice.pick(3) ? (void *)kernel<true> : (void *)kernel<false>;
    dim3 grid(1 + dice.pick(2) * dice.pick(40)), block(1 + dice.pick(70));
    if (dice.pick(2)) cudaLaunchKernel(chosen, grid, block, arguments, 64, 0);
    else cudaLaunchCooperativeKernel(chosen, grid, block, arguments, 64, 0);
    printf("\nended with %d\n", cudaDeviceSynchronize());
  }
}
"#;

#[test]
fn no_kernel_can_panic_its_checker() {
    let program = program("fuzz.cu", SOURCE);
    let (compiled, mut setup) = (compile(&program).unwrap(), Setup::of(&program).unwrap());
    let limits = Limits { kernel_iterations: 1 << 14, ..Limits::default() };
    let options = RunOptions { limits, ..RunOptions::default() };
    let mut backend = pollster::block_on(AnyBackend::open(BackendKind::Cpu, false)).unwrap();
    let (mut codes, mut whole_launches) = (BTreeSet::new(), 0);
    for seed in 0..SEEDS {
        println!("seed {seed}");
        setup.arguments = vec!["fuzz".into(), seed.to_string()];
        let log =
            pollster::block_on(guest::start(&compiled, &setup, &options, &mut backend).unwrap().run(&mut backend));
        assert!(matches!(log.last(), Some(Event::Ended(_))));
        for event in &log {
            match event {
                Event::Found(finding) => _ = codes.insert(finding.code.to_string()),
                Event::Printed { text, .. } if &**text == "ended with 0" => whole_launches += 1,
                _ => {}
            }
        }
    }
    assert!(whole_launches > SEEDS / 4, "only {whole_launches} launches ran to their ends");
    for code in [Code::Crash, Code::OutOfBounds, Code::KernelRace, Code::Assertion, Code::Deadlock] {
        assert!(codes.contains(&code.to_string()), "no run met {code}: {codes:?}");
    }
}
