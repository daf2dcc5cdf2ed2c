//! The bundled lessons. A file named `TRACK-NN-NAME.dag` is the lesson `NAME`, and `NN` orders it within its track.
//! A `.cu` or `.cpp` file of the same name is that lesson in CUDA or SYCL, and its HIP is made from its CUDA.

use super::{Notes, snapshot};
use crate::cpp::{Language, as_hip};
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
    /// Counts from 1 in each track.
    pub number: usize,
    /// Of the version that opens unless another is asked for: `.dag` if there is one.
    pub text: &'static str,
    pub notes: Notes,
    /// In the order CUDA, HIP, SYCL, `.dag`.
    pub versions: Vec<Version>,
}

/// A lesson in one language.
#[derive(Debug)]
pub struct Version {
    /// None for `.dag`.
    pub language: Option<Language>,
    pub text: String,
    title: Option<String>,
}

impl Version {
    fn new(language: Option<Language>, text: String) -> Version {
        Version { language, title: Notes::parse(&text).title, text }
    }

    /// As an address or a flag spells its language.
    pub fn name(&self) -> String {
        self.language.map_or("dag".into(), |language| language.to_string().to_lowercase())
    }
}

/// What "New program" begins with. None is `.dag`.
pub fn new_program(language: Option<Language>) -> String {
    const CUDA: &str = include_str!("../../assets/new.cu");
    match language {
        None => include_str!("../../assets/new.dag").into(),
        Some(Language::Cuda) => CUDA.into(),
        Some(Language::Hip) => as_hip(CUDA),
        Some(Language::Sycl) => include_str!("../../assets/new.cpp").into(),
    }
}

/// Every lesson, in teaching order.
pub fn lessons() -> &'static [Lesson] {
    static LESSONS: LazyLock<Vec<Lesson>> = LazyLock::new(|| {
        let mut files: Vec<_> = FILES.files().collect();
        files.sort_by_key(|file| file.path());
        let read = |files| read(files).expect("a lesson is UTF-8 and named TRACK-NN-NAME.EXTENSION");
        files.chunk_by(|one, next| one.path().file_stem() == next.path().file_stem()).map(read).collect()
    });
    &LESSONS
}

/// What a first visit opens: it needs no compiler, and shows the most in the fewest steps.
pub fn opening_lesson() -> &'static Lesson {
    Lesson::named("two-gpus").expect("it is bundled")
}

fn read(files: &[&'static include_dir::File]) -> Option<Lesson> {
    let (track, rest) = files[0].path().file_stem()?.to_str()?.split_once('-')?;
    let (number, name) = rest.split_once('-')?;
    let version = |file: &&'static include_dir::File| Some((file.path().extension()?.to_str()?, file.contents_utf8()?));
    Lesson::of(name, track.parse().ok()?, number.parse().ok()?, &files.iter().map(version).collect::<Option<Vec<_>>>()?)
}

impl Lesson {
    /// `files` are the extension and the text of each of its files. None if no file is a program.
    pub(super) fn of(
        name: &'static str,
        track: Track,
        number: usize,
        files: &[(&str, &'static str)],
    ) -> Option<Lesson> {
        let [cuda, hip, sycl, dag] =
            ["cu", "hip", "cpp", "dag"].map(|wanted| files.iter().find(|file| file.0 == wanted).map(|file| file.1));
        let versions = [
            cuda.map(|text| Version::new(Some(Language::Cuda), text.into())),
            hip.map(String::from).or(cuda.map(as_hip)).map(|text| Version::new(Some(Language::Hip), text)),
            sycl.map(|text| Version::new(Some(Language::Sycl), text.into())),
            dag.map(|text| Version::new(None, text.into())),
        ];
        let (text, versions) = (dag.or(cuda).or(hip).or(sycl)?, versions.into_iter().flatten().collect());
        Some(Lesson { name, track, number, text, notes: Notes::parse(text), versions })
    }

    /// Whether any of its versions has this title.
    pub fn has_title(&self, title: &str) -> bool {
        self.versions.iter().any(|version| version.title.as_deref() == Some(title))
    }

    /// The error says that there is none, and names the nearest.
    pub fn named(name: &str) -> Result<&'static Lesson, String> {
        if name == snapshot::NAME {
            return Err(format!("The lesson `{name}` steps through a recording, and has no program to run."));
        }
        lessons().iter().find(|lesson| lesson.name == name).ok_or_else(|| {
            let nearest = super::nearest(name, lessons().iter().map(|lesson| lesson.name).chain([snapshot::NAME]));
            format!("There is no lesson named `{name}`. The nearest is `{nearest}`.")
        })
    }

    /// Whether a program is a bundled lesson, unedited.
    pub fn is_bundled(text: &str) -> bool {
        lessons().iter().flat_map(|lesson| &lesson.versions).any(|version| version.text == text)
    }

    /// Its text in a language, or else the one that it opens with. None is `.dag`.
    pub fn text_in(&self, language: Option<Language>) -> &str {
        self.versions.iter().find(|version| version.language == language).map_or(self.text, |version| &version.text)
    }

    /// The error names the languages that it does have.
    pub fn version_named(&self, name: &str) -> Result<&Version, String> {
        self.versions.iter().find(|version| version.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let known: Vec<_> = self.versions.iter().map(Version::name).collect();
            format!("The lesson `{}` has no version in `{name}`. It has: {}.", self.name, known.join(", "))
        })
    }

    pub fn title(&self) -> &str {
        self.notes.title.as_deref().unwrap_or(self.name)
    }

    /// The title and the point of the version that opens for a language, and whether that is an exercise.
    pub fn summary_in(&self, language: Option<Language>) -> (String, String, bool) {
        let Notes { title, introduction, goals, .. } = Notes::parse(self.text_in(language));
        (title.unwrap_or(self.name.into()), introduction.into_iter().next().unwrap_or_default(), !goals.is_empty())
    }
}
