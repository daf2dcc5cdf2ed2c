//! The compiler's results on disk, each under the hash of its step. A cache that fails costs only time.

use crate::model::{GIB, MIB};
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::time::SystemTime;

const MOST_BYTES: u64 = GIB;
const LARGEST_ANSWER: u64 = 16 * MIB;

pub(super) fn folder() -> PathBuf {
    super::home().join("compiled")
}

/// Marks a result as used, and says whether there is one.
pub(super) fn touch(key: &str) -> bool {
    File::open(folder().join(key)).map(|file| file.set_modified(SystemTime::now())).is_ok()
}

pub(super) fn read(key: &str) -> Option<Vec<u8>> {
    touch(key).then(|| fs::read(folder().join(key)).ok()).flatten()
}

/// Another process sees the whole of it, or nothing.
pub(super) fn write(key: &str, bytes: &[u8]) {
    if bytes.len() as u64 <= LARGEST_ANSWER
        && let Ok(mut file) = tempfile::NamedTempFile::new_in(folder())
        && file.write_all(bytes).is_ok()
    {
        file.persist(folder().join(key)).ok();
    }
}

/// Makes the folder, and deletes what has gone unused the longest until the rest is within the limit.
pub(super) fn prepare() {
    let Ok(entries) = fs::create_dir_all(folder()).and_then(|()| folder().read_dir()) else { return };
    let describe = |entry: fs::DirEntry| {
        let details = entry.metadata().ok()?;
        Some((details.modified().ok()?, details.len(), entry.path()))
    };
    let mut files: Vec<_> = entries.flatten().filter_map(describe).collect();
    files.sort();
    let mut total = 0;
    for (_, bytes, path) in files.into_iter().rev() {
        total += bytes;
        if total > MOST_BYTES {
            fs::remove_file(path).ok();
        }
    }
}
