//! The samples in the README and the docs.
//!
//! A `dag` block is a program, and an `output` block after it is what it prints. In a `console` block, each `$` line
//! is followed by its output, which a line of `...` cuts short.

use crate::running::{Runner, execute, project_path};
use dagscope::lang::{Entry, SETTING_NAMES, device_keys};
use dagscope::model::Code;
use std::path::Path;
use std::process::Command;
use strum::VariantNames;

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap()
}

/// The language and text of every fenced block, in order.
fn blocks() -> Vec<(String, String)> {
    let pages =
        project_path("docs").read_dir().unwrap().map(|entry| entry.unwrap().path()).chain([project_path("README.md")]);
    let pages: Vec<_> = pages
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .map(|path| read(&path))
        .collect();
    let fenced = pages.iter().flat_map(|page| page.split("```").skip(1).step_by(2));
    fenced.filter_map(|block| block.split_once('\n')).map(|(language, text)| (language.into(), text.into())).collect()
}

#[test]
fn every_program_prints_what_the_page_says() {
    let (blocks, mut runner, mut checked) = (blocks(), Runner::cpu(), 0);
    for (position, (_, text)) in blocks.iter().enumerate().filter(|(_, (language, _))| language == "dag") {
        match blocks.get(position + 1).filter(|(language, _)| language == "output") {
            Some((_, output)) => assert_eq!(runner.output(text), output.lines().collect::<Vec<_>>(), "{text}"),
            None => assert!(runner.report(text, &[]).finished, "{text}"),
        }
        checked += 1;
    }
    assert!(checked >= 10);
}

#[test]
fn every_command_prints_what_the_page_says() {
    let binaries = Path::new(env!("CARGO_BIN_EXE_dagscope")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let sessions: String = blocks()
        .into_iter()
        .filter(|(language, _)| language == "console")
        .map(|(_, text)| format!("\n{text}"))
        .collect();
    let samples: Vec<_> = sessions.split("\n$ ").filter_map(|sample| sample.split_once('\n')).collect();
    assert!(samples.len() >= 5);
    for (line, expected) in samples {
        let printed =
            execute(Command::new("sh").arg("-c").arg(format!("exec 2>&1; {line}")).env("PATH", &path), "").out;
        match expected.trim_end().strip_suffix("...") {
            Some(start) => assert!(printed.starts_with(start), "{line}\n{printed}"),
            None => assert_eq!(printed.trim_end(), expected.trim_end(), "{line}"),
        }
    }
}

#[test]
fn the_manual_names_every_built_in_key_setting_and_finding() {
    let page = read(&project_path("docs/language.md")) + &read(&project_path("docs/time.md"));
    let code: Vec<_> = page
        .split('`')
        .skip(1)
        .step_by(2)
        .flat_map(|span| span.split(|letter: char| !letter.is_alphanumeric() && letter != '_'))
        .collect();
    for name in
        Entry::all().map(Entry::name).chain(device_keys()).chain(SETTING_NAMES).chain(Code::VARIANTS.iter().copied())
    {
        assert!(code.contains(&name), "{name}");
    }
}
