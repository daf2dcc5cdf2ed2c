//! Picks one program out of the files that were dropped on the app, which may be a course's whole folder.

use super::program::without_climb;
use super::{FileRole, Flags, Program, SourceFile, includes};

pub struct Choice {
    pub program: Program,
    /// The names of other programs' main files.
    pub left_out: Vec<String>,
}

fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Takes the outermost `main`, and what is not beside another. None if there is no C++ among the files.
pub fn choose(mut files: Vec<SourceFile>) -> Option<Choice> {
    files.sort_by_cached_key(|file| (file.name.matches('/').count(), file.name.clone()));
    let mains: Vec<_> = files.iter().filter(|file| file.has_main()).cloned().collect();
    let (main, rivals) = mains.split_first().map_or((None, &[][..]), |(main, rivals)| (Some(main), rivals));
    let is_rivals = |file: &SourceFile| {
        let holds = |rival: &SourceFile| file.name.starts_with(&format!("{}/", rival.folder()));
        rivals.iter().any(|rival| {
            rival.name == file.name || Some(rival.folder()) != main.map(SourceFile::folder) && holds(rival)
        })
    };
    let (code, others): (Vec<_>, Vec<_>) =
        files.into_iter().filter(|file| !is_rivals(file)).partition(|file| FileRole::of(&file.name) != FileRole::Other);
    // Any other file is of use only if the code names it.
    let is_named =
        |other: &SourceFile| code.iter().any(|file| file.text.contains(&format!("{}\"", base_name(&other.name))));
    let others: Vec<_> = others.into_iter().filter(is_named).collect();
    let mut files = [code, others].concat();
    while let Some(folder) = files.first()?.name.split_inclusive('/').next().map(String::from)
        && folder.ends_with('/')
        && files.iter().all(|file| file.name.starts_with(&folder))
    {
        files.iter_mut().for_each(|file| drop(file.name.drain(..folder.len())));
    }
    let left_out = rivals.iter().map(|rival| rival.name.clone()).collect();
    Some(Choice { program: Program::new(files, Flags::default()), left_out })
}

impl Program {
    /// The name under which a file that is added is found by the `#include` that asks for it, if one does.
    pub fn name_for_added(&self, name: &str) -> String {
        let own = self.files.iter().map(|file| file.name.clone());
        let asked = self.files.iter().flat_map(|file| includes(&file.text)).map(|include| without_climb(&include.path));
        own.chain(asked).find(|path| base_name(path) == base_name(name)).unwrap_or_else(|| name.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_program_is_taken_from_an_exercises_folder() {
        let files = [
            ("week/README.md", "int main("),
            ("week/sum/solution/sum.cu", "int main() {}"),
            ("week/sum/solution/kernels.cu", ""),
            ("week/sum/kernels.cu", ""),
            ("week/sum/sum.cu", "#include \"../../common/check.h\"\nint main() { fopen(\"input.txt\"); }"),
            ("week/sum/sum2.cu", "int main() {}"),
            ("week/sum/input.txt", "1 2"),
        ];
        let Choice { program, left_out } =
            choose(files.map(|(name, text)| SourceFile::new(name, text)).into()).unwrap();
        assert_eq!(
            program.files.iter().map(|file| &file.name).collect::<Vec<_>>(),
            ["sum.cu", "kernels.cu", "input.txt"]
        );
        assert_eq!(left_out, ["week/sum/sum2.cu", "week/sum/solution/sum.cu"]);
        assert_eq!(program.name_for_added("check.h"), "common/check.h");
        assert!(choose(vec![SourceFile::new("notes.txt", "")]).is_none());
    }
}
