//! C++ programs through the `dagscope` command.

use super::need_compiler;
use crate::running::{Finished, dagscope, execute};
use dagscope::export::SavedRun;
use dagscope::share::Draft;
use serde_json::json;
use std::process::Command;
use tempfile::TempDir;

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Folder {
        need_compiler();
        let folder = Folder(tempfile::tempdir().unwrap());
        for (name, text) in files {
            let path = folder.0.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, text)).unwrap();
        }
        folder
    }

    /// An argument that begins with `./` is a path in this folder.
    fn dagscope(&self, arguments: &str) -> Finished {
        let resolve = |word: &str| word.strip_prefix("./").map_or(word.into(), |path| self.0.path().join(path));
        execute(Command::new(env!("CARGO_BIN_EXE_dagscope")).args(arguments.split(' ').map(resolve)), "")
    }
}

const MAIN: &str = r#"#include <cuda_runtime.h>
#include <cstdio>
#include "store.h"
int main(int, char **words) {
  int devices, *value;
  cudaGetDeviceCount(&devices);
  cudaMallocManaged(&value, 4);
  store(value);
  cudaDeviceSynchronize();
  printf("%d %d %s\n", *value, devices, words[1]);
  fprintf(stderr, "%s\n", __FILE__);
  cudaFree(value);
  return status();
}"#;

#[test]
fn several_files_run_with_their_flags_and_the_report_names_each() {
    let folder = Folder::with(&[
        ("main.cpp", MAIN),
        ("include/store.h", "\u{feff}void store(int *);\r\nextern \"C\" int status();\r\n"),
        ("store.cu", "static __global__ void k(int *p) { *p = N; }\nvoid store(int *p) { k<<<1, 1>>>(p); }"),
        ("status.c", "int status(void) { void *same = 0; int *none = same; return none ? 0 : 3; }"),
    ]);
    let program = "./store.cu ./main.cpp ./status.c -I ./include -D N=7 --devices 2";
    let run = folder.dagscope(&format!("run {program} -- hello"));
    assert_eq!((run.status, &*run.out, &*run.errors), (1, "7 2 hello\n", "main.cpp\n"));

    let report = folder.dagscope(&format!("run {program} --json --backend webgpu -- hello")).json();
    assert_eq!([&report["exit_status"], &report["error_output"]], [&json!(3), &json!(["main.cpp"])]);
    assert_eq!(report["backend"], "cpu");
    let kernel = report["commands"].as_array().unwrap().iter().find(|command| command["kind"] == "kernel").unwrap();
    assert_eq!([&kernel["file"], &kernel["line"]], [&json!("store.cu"), &json!(2)]);

    assert_eq!(folder.dagscope(&format!("export {program} --to run -o ./saved.dagrun -- hello")).status, 1);
    let (saved, _) = SavedRun::open(&std::fs::read(folder.0.path().join("saved.dagrun")).unwrap()).unwrap();
    let draft = Draft::of_cpp(&saved.cpp.unwrap());
    assert_eq!(super::report(&draft.cpp().unwrap()).output, ["7 2 hello"]);
}

#[test]
fn include_reaches_only_the_programs_folders() {
    let folder = Folder::with(&[
        ("secret.h", "#error the secret"),
        ("a/up.cpp", "#include \"../secret.h\"\nint main() {}"),
        ("a/linked.cpp", "#include \"link.h\"\nint main() {}"),
    ]);
    let secret = folder.0.path().join("secret.h");
    std::fs::write(folder.0.path().join("a/absolute.cpp"), format!("#include {secret:?}\nint main() {{}}")).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(&secret, folder.0.path().join("a/link.h")).unwrap();
    for name in ["up", "linked", "absolute"] {
        let run = folder.dagscope(&format!("check ./a/{name}.cpp"));
        assert!(run.status == 1 && run.errors.contains("not one of the program's files"), "{run:?}");
        assert!(!run.errors.contains("the secret"), "{run:?}");
    }
    let finding = &folder.dagscope("check ./a/up.cpp -I ./ --json").json()["findings"][0];
    assert_eq!([&finding["message"], &finding["file"]], ["the secret", "secret.h"]);
}

#[test]
fn a_missing_compiler_names_the_command_that_installs_it() {
    let empty = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_dagscope"));
    let run = execute(command.args(["run", "-"]).env("DAGSCOPE_CACHE", empty.path()), "int main() {}");
    assert!(run.status == 2 && run.errors.contains("run `dagscope install-compiler`"), "{run:?}");
}

#[test]
fn flags_for_cpp_are_refused_elsewhere() {
    for (arguments, words) in [
        (&["run", "-", "-D", "N=1"][..], "are for C++ programs"),
        (&["run", "-", "-D", "1N"], "NAME or NAME=VALUE"),
        (&["run", "-", "--devices", "0"], "1..=64"),
    ] {
        let run = dagscope(arguments, "print(1)");
        assert!(run.status == 2 && run.errors.contains(words), "{run:?}");
    }
}
