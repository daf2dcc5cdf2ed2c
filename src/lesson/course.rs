//! An instructor's own course: a folder of lessons, and an index that puts them in order.

use super::gallery::{Lesson, Track};

/// The index's name within the folder.
pub const COURSE_INDEX: &str = "course.txt";
const MOST_FILES: usize = 500;
const EXTENSIONS: [&str; 4] = ["cu", "hip", "cpp", "dag"];

/// What an index says: a title after `#`, and then a file's name on each line.
#[derive(Debug, PartialEq)]
pub struct CourseIndex {
    pub title: String,
    pub files: Vec<String>,
}

#[derive(Debug)]
pub struct Course {
    pub title: String,
    pub lessons: Vec<Lesson>,
}

impl CourseIndex {
    /// The error names the line at fault.
    pub fn parse(text: &str) -> Result<CourseIndex, String> {
        let (mut title, mut files) = (None, Vec::new());
        for (line, number) in text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..) {
            let is_lesson =
                line.rsplit_once('.').is_some_and(|(stem, end)| !stem.is_empty() && EXTENSIONS.contains(&end));
            let problem = match line.strip_prefix('#') {
                Some(words) => {
                    title.get_or_insert(words.trim());
                    continue;
                }
                None if line.is_empty() => continue,
                None if line.contains(['/', '\\', ':']) || line.contains(char::is_control) => {
                    "is not the name of a file in the course's own folder"
                }
                None if !is_lesson => "does not end in .cu, .hip, .cpp or .dag",
                None if files.iter().any(|file| file == line) => "is listed twice",
                None if files.len() == MOST_FILES => "is past the limit of 500 files",
                None => {
                    files.push(line.to_owned());
                    continue;
                }
            };
            let shown: String = line.chars().take(80).flat_map(char::escape_debug).collect();
            return Err(format!("line {number} of {COURSE_INDEX}: `{shown}` {problem}"));
        }
        if files.is_empty() {
            return Err(format!("{COURSE_INDEX} lists no lessons. Put a file's name on each line"));
        }
        Ok(CourseIndex { title: title.filter(|title| !title.is_empty()).unwrap_or("Course").into(), files })
    }
}

impl Course {
    /// `texts` are those of the index's files, in its order. Files that differ only in their extension are one lesson.
    ///
    /// A process opens one course and keeps it to its end, so its lessons live as long as the bundled ones.
    pub fn of(index: CourseIndex, texts: Vec<String>) -> &'static Course {
        let mut grouped: Vec<(&'static str, Vec<(&'static str, &'static str)>)> = Vec::new();
        for (file, text) in index.files.into_iter().zip(texts) {
            let (name, extension) = file.leak().rsplit_once('.').unwrap_or_default();
            let version = (extension, &*crate::cpp::SourceFile::new("", &text).text.leak());
            match grouped.iter_mut().find(|(known, _)| *known == name) {
                Some((_, versions)) => versions.push(version),
                None => grouped.push((name, vec![version])),
            }
        }
        let lessons = grouped
            .iter()
            .zip(1..)
            .filter_map(|((name, versions), number)| Lesson::of(name, Track::Course, number, versions));
        Box::leak(Box::new(Course { title: index.title, lessons: lessons.collect() }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_of_one_name_are_one_lesson_in_several_languages() {
        let index = CourseIndex::parse("\u{feff}# Week 3\r\n\r\nsum.cu\r\n café.dag \r\nsum.dag\r\n# later").unwrap();
        let course = Course::of(index, ["//! Sum\n", "//! Café\r\n", "//! Sum\n"].map(String::from).into());
        let lessons: Vec<_> = course.lessons.iter().map(|it| (it.name, it.title(), it.versions.len())).collect();
        assert_eq!((&*course.title, lessons), ("Week 3", vec![("sum", "Sum", 3), ("café", "Café", 1)]));
    }

    #[test]
    fn an_index_names_only_lessons_beside_it() {
        for wrong in ["../a.dag", "https://example.org/a.dag", "a.txt", "b.dag"] {
            assert!(CourseIndex::parse(&format!("b.dag\n{wrong}")).unwrap_err().starts_with("line 2 "), "{wrong}");
        }
        assert!(CourseIndex::parse("# Empty").unwrap_err().contains("no lessons"));
    }
}
