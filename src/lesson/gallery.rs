//! The bundled lessons. A file named `TRACK-NN-NAME.dag` is the lesson `NAME`, and `NN` orders it within its track.

use super::Notes;
use include_dir::{Dir, include_dir};
use std::sync::LazyLock;
use strum::{EnumIter, EnumString};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/lessons");

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum Track {
    Course,
    Runtime,
}

impl Track {
    pub fn title(self) -> &'static str {
        match self {
            Track::Course => "Course",
            Track::Runtime => "Inside a runtime",
        }
    }
}

#[derive(Debug)]
pub struct Lesson {
    pub name: &'static str,
    pub track: Track,
    /// Counts from 1 through both tracks.
    pub number: usize,
    pub text: &'static str,
    pub notes: Notes,
}

/// Every lesson, in teaching order. The first is what a first visit opens.
pub fn lessons() -> &'static [Lesson] {
    static LESSONS: LazyLock<Vec<Lesson>> = LazyLock::new(|| {
        let mut files: Vec<_> = FILES.files().collect();
        files.sort_by_key(|file| file.path());
        let read = |(file, number)| read(file, number).expect("a lesson is UTF-8 and named TRACK-NN-NAME.dag");
        files.into_iter().zip(1..).map(read).collect()
    });
    &LESSONS
}

fn read(file: &'static include_dir::File, number: usize) -> Option<Lesson> {
    let (track, rest) = file.path().file_stem()?.to_str()?.split_once('-')?;
    let (_, name) = rest.split_once('-')?;
    let text = file.contents_utf8()?;
    Some(Lesson { name, track: track.parse().ok()?, number, text, notes: Notes::parse(text) })
}

impl Lesson {
    /// The error says that there is none, and names the nearest.
    pub fn named(name: &str) -> Result<&'static Lesson, String> {
        lessons().iter().find(|lesson| lesson.name == name).ok_or_else(|| {
            let nearest = super::nearest(name, lessons().iter().map(|lesson| lesson.name));
            format!("There is no lesson named `{name}`. The nearest is `{nearest}`.")
        })
    }

    /// The lesson that a program with this title came from, however it has been edited since.
    pub fn titled(title: &str) -> Option<&'static Lesson> {
        lessons().iter().find(|lesson| lesson.title() == title)
    }

    /// Whether a program is a bundled lesson, unedited.
    pub fn is_bundled(text: &str) -> bool {
        lessons().iter().any(|lesson| lesson.text == text)
    }

    pub fn title(&self) -> &str {
        self.notes.title.as_deref().unwrap_or(self.name)
    }

    /// The point that it makes: the first paragraph of its introduction.
    pub fn point(&self) -> &str {
        self.notes.introduction.first().map_or("", String::as_str)
    }

    pub fn next(&self) -> Option<&'static Lesson> {
        lessons().get(self.number)
    }
}
