//! The program that the user is working on. Whenever it changes, it is saved and run again.

use super::answer::Answer;
use super::browser::{self, Preference};
use super::drafts::Drafts;
use super::recorder::Recorder;
use crate::backend::BackendKind;
use crate::cpp::{Language, Program, SourceFile};
use crate::lesson::{Lesson, Notes};
use crate::log::history::Anchor;
use crate::log::{History, Step};
use crate::model::{FileName, Target};
use crate::player::Status;
use crate::share::{Draft, Overrides, SaveError};
use crate::worker::Job;
use leptos::ev;
use leptos::prelude::*;
use std::time::Duration;

/// How long the typing must rest before the program runs again.
const TYPING_REST: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
pub struct AppState {
    /// The editor follows this, undoably.
    pub text: RwSignal<String>,
    /// The file that the text came from, and is saved as.
    pub file_name: RwSignal<Option<String>>,
    /// The other files of a C++ program.
    pub others: RwSignal<Vec<SourceFile>>,
    /// None for `.dag`.
    pub language: Memo<Option<Language>>,
    pub overrides: RwSignal<Overrides>,
    pub backend: RwSignal<BackendKind>,
    /// Whether a C++ program runs on the `dry` back end. It lasts only until another program is opened.
    pub is_dry: RwSignal<bool>,
    pub notes: Memo<Notes>,
    pub answer: Answer,
    /// The draft as it was opened. It changes only when another is.
    pub opened: RwSignal<Draft>,
    /// Something that went wrong outside any run, until the user dismisses it.
    pub complaint: RwSignal<Option<String>>,
    /// The name of the imported files that are on show in the program's place, if any are.
    pub import: RwSignal<Option<String>>,
    pub recorder: Recorder,
    pub drafts: Drafts,
    /// Whether the app is inside a slide or a course page, where it keeps nothing.
    pub is_embedded: bool,
    /// The line of the latest edit. The next run is shown at least that far.
    pub edited_line: StoredValue<u32>,
    /// The latest job to have been run, or deliberately not run.
    settled: RwSignal<Job>,
}

impl AppState {
    pub fn new(is_embedded: bool) -> Self {
        let text = RwSignal::new(String::new());
        let (file_name, others) = (RwSignal::new(None::<String>), RwSignal::new(Vec::new()));
        let program = move || Program::in_editor(file_name.read().as_deref(), &text.read(), &others.read());
        let remembered = Preference::Backend.get().and_then(|name| name.parse().ok());
        let notes = Memo::new(move |_| Notes::parse(&text.read()));
        let app = AppState {
            text,
            file_name,
            others,
            language: Memo::new(move |_| program().as_ref().map(Program::language)),
            is_dry: RwSignal::new(false),
            overrides: RwSignal::default(),
            backend: RwSignal::new(remembered.unwrap_or(BackendKind::WebGpu)),
            notes,
            answer: Answer::new(text, notes),
            opened: RwSignal::default(),
            complaint: RwSignal::default(),
            import: RwSignal::default(),
            recorder: Recorder::default(),
            drafts: Drafts::new(!is_embedded),
            is_embedded,
            edited_line: StoredValue::new(0),
            settled: RwSignal::default(),
        };
        app.follow_changes();
        app.drafts.follow(move || app.draft(), app.recorder.status);
        window_event_listener(ev::beforeunload, move |event| {
            if app.unsaved_edit().is_some() {
                event.prevent_default();
            }
        });
        app
    }

    /// Saves the draft, and says why if an edit could not be saved.
    fn unsaved_edit(self) -> Option<SaveError> {
        let draft = self.draft();
        self.drafts.save(&draft);
        self.drafts.failure.get_untracked().filter(|_| {
            self.opened.with_untracked(|opened| (&draft.text, &draft.others) != (&opened.text, &opened.others))
        })
    }

    /// Whether another program may take this one's place. If that would lose an edit, the user decides.
    fn may_leave(self) -> bool {
        self.unsaved_edit().is_none_or(|why| {
            let question = format!("{why} Your changes will be lost. Cancel to keep them, or to download them first.");
            window().confirm_with_message(&question).unwrap_or(false)
        })
    }

    pub fn has_import(self) -> bool {
        self.import.read().is_some()
    }

    /// Shows imported files. The program stays as it is, and nothing acts on it until [`AppState::leave_import`].
    pub fn show_import(self, name: &str, history: History, step: Step) {
        self.import.set(Some(name.into()));
        self.recorder.show(history, None, step, Status::Done);
    }

    /// Shows a saved run of the draft that has just been taken up.
    pub fn show_saved(self, history: History, is_dry: bool, step: Step) {
        self.is_dry.set(is_dry);
        self.settled.set(self.job());
        self.note_goals();
        self.recorder.show_saved(history, self.job(), step);
    }

    pub fn leave_import(self) {
        self.import.set(None);
        self.run(vec![self.opening_place()]);
    }

    /// What is on show: the imported files, or else the program.
    pub fn title(self) -> Option<String> {
        self.import.get().or_else(|| self.notes.read().title.clone()).or_else(|| self.file_name.get())
    }

    /// How the names of exported files begin.
    pub fn file_stem(self) -> String {
        let name = self.import.get_untracked().unwrap_or_else(|| self.draft().name_to_save_as());
        name.rsplit_once('.').map_or(&*name, |(stem, _)| stem).into()
    }

    pub fn draft(self) -> Draft {
        let (text, settings) = (self.text.get_untracked(), self.overrides.get_untracked());
        let (file_name, others) = (self.file_name.get_untracked(), self.others.get_untracked());
        let (original, predictions) = (self.answer.original.get_untracked(), self.answer.predictions.get_untracked());
        Draft { text, settings, original, file_name, others, predictions, saved_ms: browser::now_ms() as u64 }
    }

    /// The name of the main file, unless the program is `.dag`.
    pub fn main_name(self) -> Option<String> {
        Some(
            Program::in_editor(self.file_name.read().as_deref(), &self.text.read(), &self.others.read())?
                .main()
                .name
                .clone(),
        )
    }

    /// `file` is None for the main one.
    pub fn text_of(self, file: Option<FileName>) -> String {
        let Some(name) = file.map(FileName::text) else { return self.text.get() };
        self.others.read().iter().find(|file| *file.name == *name).map(|file| file.text.clone()).unwrap_or_default()
    }

    /// Takes a file's new text. `line` is where it changed, or 0.
    pub fn edit(self, file: Option<FileName>, text: String, line: u32) {
        match file.map(FileName::text) {
            Some(name) => {
                if let Some(file) = self.others.write().iter_mut().find(|file| *file.name == *name) {
                    file.text = text;
                }
            }
            None => {
                self.edited_line.set_value(line);
                self.text.set(text);
            }
        }
    }

    /// A link's targets hold for as long as its text does.
    pub fn job(self) -> Job {
        untrack(|| self.tracked_job())
    }

    fn tracked_job(self) -> Job {
        let (text, settled) = (self.text.get(), self.settled.read());
        let targets = if text == settled.text { settled.targets.clone() } else { Vec::new() };
        let (file_name, others, overrides) = (self.file_name.get(), self.others.get(), self.overrides.get());
        let backend =
            if self.is_dry.get() && self.language.get().is_some() { BackendKind::Dry } else { self.backend.get() };
        Job { text, file_name, others, compiled: None, overrides, targets, backend }
    }

    /// The lesson that this program is, or began as.
    pub fn lesson(self) -> Option<&'static Lesson> {
        let title = self.answer.notes.read().title.clone().filter(|_| !self.has_import())?;
        self.answer.lessons().find(|lesson| lesson.has_title(&title))
    }

    pub fn next_lesson(self) -> Option<&'static Lesson> {
        let open = self.lesson().filter(|_| !self.is_embedded)?;
        let mut later = self.answer.lessons().skip_while(|lesson| !std::ptr::eq(*lesson, open)).skip(1);
        // Someone who is learning one API passes over the topics that it lacks.
        let language = self.language.get();
        let is_for_them =
            |lesson: &&Lesson| lesson.versions.iter().any(|it| it.language.is_none() || it.language == language);
        later.find(is_for_them).filter(|next| next.number > open.number)
    }

    /// In the language that is open, if the lesson has it.
    pub fn open_lesson(self, lesson: &Lesson) {
        self.open_lesson_in(lesson, self.language.get_untracked());
    }

    pub fn open_lesson_in(self, lesson: &Lesson, language: Option<Language>) {
        let text = lesson.text_in(language);
        let unusual = lesson.versions.iter().find(|version| version.text == text && text != lesson.text);
        if self.take_up(Draft::of(text), Vec::new()) {
            self.run(vec![self.opening_place()]);
            let language = unusual.map(|version| format!("&language={}", version.name())).unwrap_or_default();
            self.set_address(&format!("?lesson={}{language}", lesson.name));
        }
    }

    /// Opens a program as a new draft, and runs it.
    pub fn open(self, draft: Draft) {
        if self.take_up(draft, Vec::new()) {
            self.run(vec![self.opening_place()]);
        }
    }

    /// Opens a program as a new draft, unless the user would rather keep an unsaved one. Says whether it did.
    #[must_use]
    pub fn take_up(self, mut draft: Draft, targets: Vec<Target>) -> bool {
        if !self.may_leave() {
            return false;
        }
        let Notes { goals, predictions, .. } = Notes::parse(&draft.text);
        if !goals.is_empty() || !predictions.is_empty() {
            draft.original.get_or_insert_with(|| draft.text.clone());
        }
        self.drafts.begin(&draft);
        self.load(draft, targets);
        true
    }

    /// Opens a stored draft, and says whether it did.
    pub fn reopen(self, id: &str) -> bool {
        let Some(draft) = self.may_leave().then(|| self.drafts.take(id)).flatten() else { return false };
        self.load(draft, Vec::new());
        self.run_if_safe(self.opening_place());
        true
    }

    /// Runs the draft that has just been opened, unless its last run crashed or hung.
    pub fn run_if_safe(self, place: Anchor) {
        if !self.drafts.is_unfinished() || Lesson::is_bundled(&self.text.read_untracked()) {
            self.run(vec![place]);
        }
    }

    fn load(self, draft: Draft, targets: Vec<Target>) {
        self.text.set(draft.text.clone());
        self.file_name.set(draft.file_name.clone());
        self.others.set(draft.others.clone());
        self.is_dry.set(false);
        self.overrides.set(draft.settings.clone());
        self.answer.load(&draft);
        self.opened.set(draft);
        self.import.set(None);
        self.complaint.set(None);
        self.edited_line.set_value(0);
        self.settled.set(Job { targets, ..self.job() });
        self.recorder.show(History::default(), None, 0, Status::Held);
        self.set_address("");
    }

    fn opening_place(self) -> Anchor {
        self.notes.read_untracked().opening()
    }

    /// Runs the program as it now stands, and keeps the user's place in it.
    pub fn run_again(self) {
        if untrack(|| self.has_import()) {
            return;
        }
        let playback = self.recorder.playback;
        let kept = match playback.history.read_untracked() {
            history if history.last_step() == 0 => self.opening_place(),
            history => history.anchor(playback.cursor.get_untracked()),
        };
        let edited = Some(self.edited_line.get_value()).filter(|&line| line > 0).map(Anchor::Through);
        self.edited_line.set_value(0);
        self.run([Some(kept), edited].into_iter().flatten().collect());
    }

    fn note_goals(self) {
        self.recorder.has_goals.set_value(!self.answer.notes.read_untracked().goals.is_empty());
    }

    pub fn run_to(self, place: Anchor) {
        self.set_address("");
        self.run(vec![place]);
    }

    fn run(self, aims: Vec<Anchor>) {
        let job = self.job();
        self.settled.set(job.clone());
        self.drafts.save(&self.draft());
        self.drafts.note_run();
        self.note_goals();
        self.recorder.record(job, aims);
    }

    /// Whether there is a change that has not been run yet.
    pub fn has_changed(self) -> bool {
        self.tracked_job() != *self.settled.read() && !self.has_import()
    }

    fn follow_changes(self) {
        Effect::new(move |waiting: Option<Option<TimeoutHandle>>| {
            waiting.flatten().inspect(|waiting| waiting.clear());
            if !self.has_changed() {
                return None;
            }
            let (job, settled) = (self.job(), self.settled.read());
            let is_edited = (&job.text, &job.others) != (&settled.text, &settled.others);
            if is_edited || job.overrides != settled.overrides {
                // From here on, a reload must bring back the draft, not the lesson or link that it began as.
                self.set_address("");
            }
            self.drafts.save_soon(move || self.draft());
            let rest = if is_edited { TYPING_REST } else { Duration::ZERO };
            set_timeout_with_handle(move || self.run_again(), rest).ok()
        });
    }

    pub fn set_address(self, ending: &str) {
        if !self.is_embedded {
            browser::set_address(ending);
        }
    }

    pub fn download(self) {
        let draft = self.draft();
        // An answer's file says which exercise it answers. One too large for that is still saved.
        let is_answer = draft.original.as_ref().is_some_and(|original| {
            *original != draft.text || !draft.predictions.is_empty() || !draft.settings.is_empty()
        });
        let text = draft.stamped().ok().filter(|_| is_answer).unwrap_or_else(|| draft.text.clone());
        browser::download(&draft.name_to_save_as(), text.as_bytes());
        for file in &draft.others {
            browser::download(file.name.rsplit('/').next().unwrap_or_default(), file.text.as_bytes());
        }
    }
}
