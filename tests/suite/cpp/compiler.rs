//! What the compiler says of a program, before it runs.

use super::{compile, need_compiler, program};
use dagscope::cpp::node::NodeDriver;
use dagscope::cpp::{self, Flags, Program, Rejection, SourceFile};
use dagscope::model::{Code, FileName, Finding, Line};
use std::time::{Duration, SystemTime};

#[track_caller]
fn only(findings: Vec<Finding>, code: Code, line: impl Into<Line>, words: &str) -> Finding {
    let [finding] = &findings[..] else { panic!("not one finding: {findings:#?}") };
    assert!((finding.code, finding.line) == (code, line.into()) && finding.message.contains(words), "{finding:?}");
    finding.clone()
}

#[track_caller]
fn faults(name: &str, text: &str) -> Vec<Finding> {
    compile(&program(name, text)).map(|_| ()).expect_err(text)
}

fn several(files: &[(&str, &str)]) -> Program {
    Program::new(files.iter().map(|(name, text)| SourceFile::new(*name, text)).collect(), Flags::default())
}

#[test]
fn an_error_has_its_file_its_line_and_a_column_in_characters() {
    let files = [("main é.cu", "#include \"lib/a b.h\"\nint main() {}"), ("lib/a b.h", "\r\n/* é */ int x = y;")];
    let line = Line::of(FileName::new("lib/a b.h"), 2);
    let finding = only(compile(&several(&files)).unwrap_err(), Code::Compile, line, "undeclared identifier 'y'");
    assert_eq!(finding.column, Some(17));
}

#[test]
fn quotes_pasted_from_a_slide_are_one_mistake() {
    let text = "#include <bits/stdc++.h>\nint main() { puts(“hi”); }";
    assert_eq!(only(faults("a.cpp", text), Code::Compile, 2, "typographic quote").column, Some(19));
}

#[test]
fn a_warning_comes_once_though_there_are_two_passes() {
    let text = "__global__ void k() {}\nint main() { size_t cut = 5000000000; return cut; }";
    let compiled = compile(&program("a.cu", text)).unwrap();
    assert!(compiled.device.is_some());
    only(compiled.warnings, Code::CompilerWarning, 2, "changes value from 5000000000");
}

#[test]
fn a_kernel_cannot_call_a_host_function() {
    let text = "int f() { return 1; }\n__global__ void k(int *p) { *p = f(); }\nint main() {}";
    only(faults("a.cu", text), Code::Compile, 2, "call to __host__ function from __global__ function");
}

#[test]
fn a_mistake_inside_a_template_is_one_sentence_at_the_users_line() {
    let text = "#include <algorithm>\nstruct P { int x; } ps[2];\nint main() {\n  std::sort(ps, ps + 2);\n}";
    only(faults("a.cpp", text), Code::Compile, 4, "this use of `std::sort` does not compile: invalid operands");
}

#[test]
fn what_dagscope_lacks_is_named() {
    for (text, words) in [
        ("\n#include <cublas_v2.h>", "does not have cuBLAS"),
        ("\n#include <thrust/sort.h>", "does not have Thrust"),
        ("\n#include \"mpi.h\"", "does not have MPI"),
        ("\n#include <png.h>", "no header `png.h`"),
        ("\ntexture<float, 2> image;\nint main() { return image.x; }", "textures"),
        ("\nint main() { cudaSomethingNew(); }", "does not have `cudaSomethingNew`"),
        ("__global__ void k(int *p) {\n asm(\"mov.u32 %0, %%laneid;\" : \"=r\"(*p)); }\nint main() {}", "inline PTX"),
        ("__global__ void k(float *p) {\n asm(\"ex2.f32 %0, %0;\" : \"+f\"(*p)); }\nint main() {}", "inline PTX"),
        ("__global__ void c() {}\n__global__ void k() { c<<<1, 1>>>(); }\nint main() {}", "dynamic parallelism"),
        ("\n__global__ void k(int *p) { cudaGetDevice(p); }\nint main() {}", "only the host can call the runtime"),
        ("#include <unistd.h>\nint main() { return fork(); }", "do not have `fork`"),
        ("#include <stdlib.h>\nint main() { return system(\"ls\"); }", "do not have `system`"),
    ] {
        only(faults("a.cu", text), Code::Unsupported, 2, words);
    }
    only(faults("a.cu", "int main() { cudaDeviceSynchronise(); }"), Code::Compile, 1, "'cudaDeviceSynchronize'");
}

#[test]
fn a_definition_that_matches_no_declaration_is_still_an_error() {
    let text = "struct A { int f(); };\nint A::f(int) { return rand(); }\nint main() {}";
    only(faults("a.cu", text), Code::Compile, 2, "does not match any declaration");
}

#[test]
fn the_linker_never_speaks_for_itself() {
    only(faults("a.cpp", "int f(int);\nint main() { return f(1); }"), Code::Compile, 2, "`f(int)` is declared, but");
    only(faults("a.cpp", "extern int n;\nint main() { return n; }"), Code::Compile, 2, "`n` is declared, but");
    only(faults("a.cpp", "int f() { return 1; }"), Code::Compile, 0, "no function `main`");
    let twice = several(&[("a.cpp", "int main() {}"), ("b.cpp", "int main() {}")]);
    only(compile(&twice).unwrap_err(), Code::Compile, 1, "these are separate programs");
}

#[test]
fn a_template_or_macro_that_never_ends_is_refused() {
    let text = "template <int N> struct T { static const int v = T<N + 1>::v; };\nint main() { return T<0>::v; }";
    only(faults("a.cpp", text), Code::Compile, 1, "maximum depth");
    assert!(faults("a.cpp", "#include \"a.cpp\"\n")[0].message.contains("nested too deeply"));
    let nested = format!("int main() {{ return {}1; }}", "!".repeat(200_000));
    only(faults("a.cpp", &nested), Code::Limit, 0, "nests very deeply");
}

#[test]
fn a_compiler_that_overruns_is_ended_and_the_next_program_gets_a_new_one() {
    // Ten to the twelfth expansions, each of nothing.
    let tenfold = |level: u32| format!("#define M{} {}\n", level + 1, format!("M{level} ").repeat(10));
    let endless = format!("#define M0\n{}int main() {{ M12 }}", String::from_iter((0..12).map(tenfold)));
    need_compiler();
    let mut driver = NodeDriver::default();
    let usual = std::mem::replace(&mut driver.time_limit, Duration::from_secs(1));
    let refusal = pollster::block_on(cpp::compile(&program("a.cpp", &endless), &mut driver));
    let Err(Rejection::Faulty(findings)) = refusal else { panic!("it was not refused") };
    only(findings, Code::Limit, 0, "did not finish within 1 s");

    driver.time_limit = usual;
    let uncached = format!("// {:?}\nint main() {{}}", SystemTime::now());
    assert!(pollster::block_on(cpp::compile(&program("a.cpp", &uncached), &mut driver)).is_ok());
}

#[test]
fn a_name_may_be_that_of_a_header_which_the_program_did_not_include() {
    let text = "#include <utility>\nusing namespace std;\nint thread;\nint main() { return thread; }";
    assert_eq!(compile(&program("a.cpp", text)).unwrap().warnings, []);
}

#[test]
fn openmp_is_ignored_with_one_hint() {
    let text =
        "#include <omp.h>\nint main() {\n#pragma omp parallel\n{}\n#pragma omp barrier\nreturn omp_get_thread_num(); }";
    only(compile(&program("a.cpp", text)).unwrap().warnings, Code::IgnoredPragma, 3, "one host thread");
}
