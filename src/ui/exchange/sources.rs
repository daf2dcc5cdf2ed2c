//! Opens dropped or picked C++: one file, several, or a folder.

use crate::cpp::{self, Choice, FILE_LIMIT, FileRole, SourceFile};
use crate::import::{Candidate, is_graph_name, source_text};
use crate::model::Bytes;
use crate::share::{Draft, MOST_BYTES};
use crate::ui::{AppState, browser};
use leptos::prelude::*;
use web_sys::File;

/// A larger file that is not code is taken for a build's product, and is not read.
const LARGEST_DATA: u64 = 1 << 20;

fn is_code(file: &Candidate<File>) -> bool {
    FileRole::of(file.name()) != FileRole::Other
}

/// A folder of DPC++'s dumps may hold the program that wrote them too.
pub fn are_cpp(files: &[Candidate<File>]) -> bool {
    files.iter().any(is_code) && !files.iter().any(|file| is_graph_name(file.name()))
}

/// Gives what the user should be told, if anything.
pub async fn open(app: AppState, mut files: Vec<Candidate<File>>) -> Result<Option<String>, String> {
    files.retain(|file| !file.path.split('/').any(|part| part.starts_with('.') || part == "CMakeFiles"));
    let (count, bytes) =
        files.iter().filter(|file| is_code(file)).fold((0, 0), |(n, sum), file| (n + 1, sum + file.bytes));
    if count > FILE_LIMIT || bytes > MOST_BYTES as u64 {
        let limit = format!("{FILE_LIMIT} files and {}", Bytes(MOST_BYTES as u64));
        return Err(format!("These hold {count} C++ files of {}, and a program may have {limit}.", Bytes(bytes)));
    }
    let data = files.iter().filter(|file| !is_code(file) && file.bytes <= LARGEST_DATA).take(FILE_LIMIT);
    let mut texts = Vec::new();
    for file in files.iter().filter(|file| is_code(file)).chain(data) {
        match source_text(file.name(), &browser::read(&file.handle).await?) {
            Ok(text) => texts.push(SourceFile::new(&file.path, &text)),
            Err(why) if is_code(file) => return Err(format!("{}: {why}.", file.path)),
            Err(_) => {}
        }
    }
    let Choice { program, left_out } = cpp::choose(texts).ok_or("These files hold no C++ that is not hidden.")?;
    let is_header = |file: &SourceFile| FileRole::of(&file.name) != FileRole::Source;
    if let Some(open) = app.draft().cpp().filter(|_| !program.main().has_main() && !untrack(|| app.has_import())) {
        let names: Vec<_> = program.files.iter().map(|file| open.name_for_added(&file.name)).collect();
        // What would replace a file of the user's opens on its own instead, so that nothing is lost.
        if open.files.iter().all(|file| !names.contains(&file.name)) {
            let added = names.iter().zip(program.files).map(|(name, file)| SourceFile { name: name.clone(), ..file });
            app.others.write().extend(added);
            return Ok(Some(format!("Added to the program: {}.", names.join(", "))));
        }
    }
    let draft = Draft::of_cpp(&program);
    let answer = Draft::of_file(&draft.text)
        .map_err(|why| format!("The last line of {} is at fault. {why}", program.main().name))?;
    let others = if draft.others.is_empty() { answer.others } else { draft.others };
    app.open(Draft { file_name: draft.file_name, others, ..answer });
    Ok(match &left_out[..] {
        [] if program.files.iter().all(is_header) => Some("These are only headers, so there is nothing to run.".into()),
        [] => None,
        others => Some(format!(
            "{} is open. Left out, since each has a `main` of its own: {}{}.",
            program.main().name,
            others[..others.len().min(5)].join(", "),
            if others.len() > 5 { ", and more" } else { "" }
        )),
    })
}
