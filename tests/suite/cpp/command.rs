//! C++ programs through the `dagscope` command.

use super::need_compiler;
use crate::running::{Finished, dagscope, execute};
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
