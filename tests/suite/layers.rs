//! Each layer knows only what `docs/architecture.md` allows.

use crate::running::project_path;
use std::path::Path;

/// The name and the text of a Rust file, or of each in a folder.
fn sources(path: &Path) -> Vec<(String, String)> {
    match path.extension() {
        None => path.read_dir().unwrap().flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Some(extension) if extension == "rs" => {
            vec![(path.display().to_string(), std::fs::read_to_string(path).unwrap())]
        }
        Some(_) => Vec::new(),
    }
}

#[test]
fn no_layer_names_what_it_must_not_know() {
    let (runtime, screen, gpu) =
        (&["crate::runtime", "crate::managers"][..], &["crate::ui", "leptos::", "web_sys::"][..], &["wgpu::"][..]);
    let managers = &["crate::managers", "Network", "Workspace"][..];
    let rules: [(&str, &[&[&str]]); 9] = [
        ("model", &[&["crate::"], screen, gpu]),
        ("caching lang kernel cpp log analysis report lesson view player import export share", &[runtime, screen, gpu]),
        (
            "runtime",
            &[&["crate::lang", "crate::host", "crate::guest", "crate::cpp", "std::time"], managers, screen, gpu],
        ),
        ("managers", &[&["crate::lang", "crate::host", "crate::guest", "crate::cpp", "std::time"], screen, gpu]),
        ("backend", &[&["crate::log"], runtime, screen]),
        ("host cli", &[screen, gpu]),
        ("guest", &[&["std::time", "std::fs", "std::env", "std::net"], screen, gpu]),
        ("worker", &[&["crate::ui", "leptos::"]]),
        ("ui", &[runtime, gpu]),
    ];
    let mut breaches = Vec::new();
    for (layers, forbidden) in rules {
        for layer in layers.split(' ') {
            let files = sources(&project_path("src").join(layer));
            assert!(!files.is_empty(), "src/{layer} is empty");
            for (path, text) in &files {
                let named = forbidden.concat().into_iter().filter(|name| text.contains(name));
                breaches.extend(named.map(|name| format!("{path} names {name}")));
            }
        }
    }
    assert_eq!(breaches, Vec::<String>::new());
}

#[test]
fn the_parts_of_the_runtime_know_nothing_of_the_whole() {
    let parts = "cleanup hints ledger race storage buffer/leaves clock.rs event_writer.rs exchange.rs graph.rs \
                 memory/paging.rs threads/deadlock.rs";
    let files = parts.split(' ').flat_map(|part| sources(&project_path("src/runtime").join(part)));
    let knows_the_whole = |text: &str| ["Simulation", "impl Host", "&Host"].iter().any(|name| text.contains(name));
    let breaches: Vec<String> = files.filter(|(_, text)| knows_the_whole(text)).map(|(path, _)| path).collect();
    assert_eq!(breaches, Vec::<String>::new());
}
