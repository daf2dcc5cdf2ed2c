//! Says what a file that is no dump looks like.

const SIGNATURES: [(&[u8], &str); 8] = [
    (b"\x89PNG", "a PNG picture"),
    (b"\xFF\xD8\xFF", "a JPEG picture"),
    (b"%PDF", "a PDF document"),
    (b"PK\x03\x04", "a zip archive; unpack it first"),
    (b"\x1F\x8B", "a gzip archive; unpack it first"),
    (b"\x7FELF", "a compiled program; run it to get its dumps"),
    (b"\xFF\xFE", "UTF-16 text; save it as UTF-8"),
    (b"\xFE\xFF", "UTF-16 text; save it as UTF-8"),
];

/// How much of a file is looked at.
const HEAD: usize = 4096;

/// None if the file may be text.
pub fn describe_binary(bytes: &[u8]) -> Option<&'static str> {
    if crate::export::SavedRun::has_signature(bytes) {
        return Some("a saved Dagscope run; open it in the app");
    }
    let known = SIGNATURES.iter().find(|(signature, _)| bytes.starts_with(signature));
    known.map(|&(_, description)| description).or(bytes
        .iter()
        .take(HEAD)
        .any(|&byte| byte == 0)
        .then_some("binary data"))
}

pub fn describe_text(text: &str) -> &'static str {
    let text = text.trim_start();
    let head = &text[..text.floor_char_boundary(HEAD)];
    let has_line = |start: &str| head.lines().any(|line| line.trim_start().starts_with(start));
    match head.chars().next() {
        None => "an empty file",
        Some('<') if head.contains("<svg") => "an SVG picture; import the .dot file that it was drawn from",
        Some('<') => "HTML or XML",
        Some('{' | '[') if head.contains("traceEvents") => "a Chrome trace in JSON",
        Some('{' | '[') => "JSON",
        _ if has_line("#include") => "C++ source; build and run it to get its dumps",
        _ if ["kernel ", "device ", "let ", "//!"].into_iter().any(has_line) => "a Dagscope program; run it instead",
        _ if ["digraph", "strict digraph"].into_iter().any(has_line) => "a Graphviz graph with other text before it",
        _ => "plain text",
    }
}
