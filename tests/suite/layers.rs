//! Each layer knows only what `docs/architecture.md` allows.

use crate::running::project_path;
use std::path::Path;

fn sources(folder: &Path) -> Vec<(String, String)> {
    let read = |path: &Path| match path.extension() {
        None => sources(path),
        Some(extension) if extension == "rs" => {
            vec![(path.display().to_string(), std::fs::read_to_string(path).unwrap())]
        }
        Some(_) => Vec::new(),
    };
    folder.read_dir().unwrap().flat_map(|entry| read(&entry.unwrap().path())).collect()
}

#[test]
fn no_layer_names_what_it_must_not_know() {
    let (runtime, screen, gpu) =
        (&["crate::runtime"][..], &["crate::ui", "leptos::", "web_sys::"][..], &["wgpu::"][..]);
    let rules: [(&str, &[&[&str]]); 8] = [
        ("model", &[&["crate::"], screen, gpu]),
        ("caching lang kernel cpp log analysis report lesson view player import export share", &[runtime, screen, gpu]),
        ("runtime", &[&["crate::lang", "crate::host", "crate::guest", "crate::cpp", "std::time"], screen, gpu]),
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
