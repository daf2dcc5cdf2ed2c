//! Dagscope's own headers, and the C++ that is linked into every program. They are the files of `assets/cpp`.

use super::includes;
use super::program::normal_path;
use include_dir::{Dir, DirEntry, include_dir};
use std::collections::BTreeMap;
use std::sync::LazyLock;

static ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/cpp");

/// By their paths within `assets/cpp`.
static FILES: LazyLock<BTreeMap<String, &str>> = LazyLock::new(|| {
    let (mut files, mut unread) = (BTreeMap::new(), vec![&ASSETS]);
    while let Some(folder) = unread.pop() {
        for entry in folder.entries() {
            match entry {
                DirEntry::Dir(folder) => unread.push(folder),
                DirEntry::File(file) => {
                    let path = file.path().to_string_lossy().replace('\\', "/");
                    files.insert(path, file.contents_utf8().expect("the assets are UTF-8"));
                }
            }
        }
    }
    files
});

/// A file's path from the compiler's root, and its contents.
pub(super) type File<'a> = (String, &'a [u8]);

fn file<'a>(path: &str) -> File<'a> {
    (format!("dagscope/{path}"), FILES[path].as_bytes())
}

pub(super) fn headers<'a>() -> impl Iterator<Item = File<'a>> {
    FILES.keys().filter(|path| path.starts_with("include/")).map(|path| file(path))
}

/// Each source of the library, followed by only the files that it includes, so that other headers' changes keep its object.
pub(super) fn sources() -> impl Iterator<Item = Vec<File<'static>>> {
    FILES.keys().filter(|path| path.ends_with(".cpp")).map(|source| {
        let (mut reached, mut done) = (vec![source.clone()], 0);
        while let Some(path) = reached.get(done).cloned() {
            for include in includes(FILES[&path]) {
                let candidates = [folder_of(&path), "include"].map(|folder| format!("{folder}/{}", include.path));
                for found in candidates.iter().filter_map(|path| normal_path(path)) {
                    if FILES.contains_key(&found) && !reached.contains(&found) {
                        reached.push(found);
                    }
                }
            }
            done += 1;
        }
        reached.iter().map(|path| file(path)).collect()
    })
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}
