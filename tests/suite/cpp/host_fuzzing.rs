//! Calls every import, of the system, CUDA, HIP and SYCL alike, with arguments of no sense. Nothing may panic or hang.

use super::{compile, program};
use dagscope::backend::{AnyBackend, BackendKind};
use dagscope::cpp::Setup;
use dagscope::guest::{self, Import};
use dagscope::host::RunOptions;
use dagscope::log::Event;
use dagscope::model::Limits;
use std::collections::BTreeSet;

/// A wrong argument usually ends a run, so each import gets to be the first call of this many.
const RUNS_PER_IMPORT: usize = 3;

/// Results and out-pointers feed later calls, so that some handles are real.
const PRELUDE: &str = r#"
#include <stdio.h>
#include <stdlib.h>
__global__ void kernel(int *) {}
void callback(void *) {}
unsigned seed, blocks[8][64], *device, *freed;
unsigned pick(unsigned count) { return ((seed = seed * 1664525 + 1013904223) >> 8) % count; }
unsigned word() {
  const unsigned odd[] = {4, 16, 64, 1000, 1 << 20, 0x1000, 0x80000001, -16u, -1u, (unsigned)device, (unsigned)freed,
                          (unsigned)kernel, (unsigned)callback, (unsigned)"text", (unsigned)&blocks[7][63] + 1};
  switch (pick(8)) {
    case 0: case 1: case 2: return (unsigned)blocks[pick(8)];
    case 3: case 4: return pick(3);
    case 5: return blocks[pick(8)][0];
    default: return odd[pick(15)];
  }
}
unsigned long long wide() { return pick(4) ? word() : pick(2) ? -1ull : (unsigned long long)word() << 32; }
void call(unsigned number);
int main(int, char **argv) {
  seed = atoi(argv[1]);
  cudaMalloc(&device, 256);
  free(freed = (unsigned *)malloc(256));
  for (auto &block : blocks) for (unsigned &it : block) it = pick(3) ? pick(2) : word();
  for (unsigned count = 0, number = atoi(argv[2]); count < 30; count++, number += pick(16)) {
    call(number);
    printf("%u\n", number);
  }
}
"#;

fn source(imports: &[Import]) -> String {
    let (mut declarations, mut cases) = (String::new(), String::new());
    for (number, Import { name, signature, .. }) in imports.iter().enumerate() {
        let ty = |letter| ["unsigned", "unsigned long long", "float", "double"]["iIfF".find(letter).unwrap()];
        let (parameters, result) = signature.split_once(':').unwrap();
        let list = |each: &dyn Fn(char) -> &'static str| Vec::from_iter(parameters.chars().map(each)).join(", ");
        declarations += &format!(
            "__attribute__((import_module(\"dagscope\"), import_name(\"{name}\"))) {} import{number}({});\n",
            result.chars().next().map_or("void", ty),
            list(&ty),
        );
        let keeping = if result.is_empty() { "" } else { "blocks[pick(8)][pick(2)] = " };
        let arguments = list(&|letter| if letter == 'I' { "wide()" } else { "word()" });
        cases += &format!("case {number}: {keeping}import{number}({arguments}); break;\n");
    }
    format!("{PRELUDE}{declarations}void call(unsigned number) {{ switch (number % {}) {{ {cases} }} }}", imports.len())
}

#[test]
fn no_import_can_be_made_to_panic() {
    let imports = guest::imports();
    let program = program("fuzz.cu", &source(&imports));
    let (compiled, mut setup) = (compile(&program).unwrap(), Setup::of(&program).unwrap());
    let options = RunOptions { limits: Limits { statements: 200_000, ..Limits::default() }, ..RunOptions::default() };
    let mut backend = pollster::block_on(AnyBackend::open(BackendKind::Cpu, false)).unwrap();
    let mut survived = BTreeSet::new();
    for seed in 0..RUNS_PER_IMPORT * imports.len() {
        let first = seed % imports.len();
        println!("seed {seed} begins with {}", imports[first].name);
        setup.arguments = vec!["fuzz".into(), seed.to_string(), first.to_string()];
        let log =
            pollster::block_on(guest::start(&compiled, &setup, &options, &mut backend).unwrap().run(&mut backend));
        assert!(matches!(log.last(), Some(Event::Ended(_))));
        survived.extend(log.iter().filter_map(|event| match event {
            Event::Printed { text, .. } => text.parse::<usize>().ok().map(|number| number % imports.len()),
            _ => None,
        }));
    }
    assert!(survived.len() > imports.len() / 2, "only {} of {} calls ever returned", survived.len(), imports.len());
}
