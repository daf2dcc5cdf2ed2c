//! Files as people really save them, and files given to the wrong command.

use crate::running::{dagscope, project_path};

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn a_file_that_is_no_program_is_named_for_what_it_is() {
    let exported = |format| dagscope(&["export", "-", "--to", format], "queue(gpu0).barrier()").out.into_bytes();
    let read = |path| std::fs::read(project_path(path)).unwrap();
    let cases = [
        (read("tests/fixtures/run-v1.dagrun"), "a saved Dagscope run"),
        (read("docs/screenshot.png"), "a PNG picture"),
        (read("tests/dumps/before-2020-03.dot"), "a graph dump of DPC++"),
        (exported("dot"), "a Graphviz graph"),
        (exported("svg"), "(SVG) picture"),
        (exported("trace"), "a Chrome trace"),
        (dagscope(&["run", "-", "--json"], "").out.into_bytes(), "a report"),
        (b"PK\x03\x04".to_vec(), "a zip archive"),
        (b"\x01\x02\x00\xff".to_vec(), "binary data"),
        (utf16("print(1)", u16::to_le_bytes), "UTF-16 text with no byte-order mark"),
    ];
    for (bytes, kind) in cases {
        for command in ["run", "check", "grade"] {
            let run = dagscope(&[command, "-"], &bytes);
            assert!(run.status == 2 && run.errors.contains(kind), "{kind}: {run:?}");
        }
    }
    assert_eq!(dagscope(&["run", "-"], "{ print(\"a\") }").out, "a\n");
}

#[test]
fn an_empty_saved_run_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("lost.dagrun");
    std::fs::write(&path, "").unwrap();
    let run = dagscope(&["export", path.to_str().unwrap(), "--to", "dot"], "");
    assert!(run.status == 2 && run.out.is_empty() && run.errors.contains("an empty file"), "{run:?}");
}

#[test]
fn utf16_with_a_byte_order_mark_opens() {
    let dump = std::fs::read_to_string(project_path("tests/dumps/before-2020-03.dot")).unwrap();
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(dagscope(&["run", "-"], utf16("\u{feff}print(\"é\")\r\n", order)).out, "é\n");
        let imported = dagscope(&["import", "-"], utf16(&format!("\u{feff}{dump}"), order));
        assert_eq!(imported.out, dagscope(&["import", "-"], &dump).out);
    }
}

#[test]
fn a_unicode_line_separator_hides_no_code_in_a_comment() {
    for separator in ['\u{85}', '\u{2028}', '\u{2029}'] {
        for text in ["// first\nprint(1)", "print(1)\nprint(2)", "kernel k(y: write f32) { // set\ny[i] = 1.0; }"] {
            let run = dagscope(&["run", "-"], text.replace('\n', &separator.to_string()));
            assert!(run.status == 1 && run.errors.contains("line separator"), "{run:?}");
        }
        assert_eq!(
            dagscope(&["run", "-"], format!("// end{separator}\nprint(len(\"{separator}\") > 0)")).out,
            "true\n"
        );
    }
}
