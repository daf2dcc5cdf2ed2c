//! Runs answers, and marks them against their exercises. Each exercise is run only once.

use super::arguments::{GradeArguments, ProgramFlags};
use super::findings::Printer;
use super::input::Source;
use super::program::{Faults, Input};
use super::run::drive;
use super::{Failure, Result};
use crate::backend::BackendKind;
use crate::cpp::node::NodeDriver;
use crate::host::RunOptions;
use crate::lesson::{Course, Goal, Grade, Lesson, Notes, Question, Quiz, RunFigures, exercise_of, lessons};
use crate::log::Event;
use crate::share::Draft;
use rustc_hash::FxHashMap;
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// The lesson that sets an answer's goals.
pub struct Exercise {
    pub title: String,
    /// Whether it is the grader's own copy, and not one that came with an answer.
    pub is_trusted: bool,
    goals: Vec<Goal>,
    /// The run of the unedited lesson, if anything needs it.
    original: Option<RunFigures>,
    questions: Vec<Question>,
}

pub struct Marks {
    pub exercise: Rc<Exercise>,
    pub grades: Vec<(String, Grade)>,
    /// How many predictions were right, how many were made, and how many the exercise asks for.
    pub predictions: [usize; 3],
    /// Why the answer did not run to its end.
    pub cause: Option<String>,
}

impl Marks {
    pub fn passed(&self) -> bool {
        self.grades.iter().all(|(_, grade)| grade.met)
    }
}

/// What a run showed.
pub struct Trial {
    pub figures: RunFigures,
    pub quiz: Quiz,
    /// Why it did not run to its end.
    pub cause: Option<String>,
}

/// Runs programs with one compiler, which stays warm.
#[derive(Default)]
pub struct Tester {
    compiler: NodeDriver,
    pub timeout: Option<Duration>,
    /// Whether faults and findings go to standard error.
    pub tells: bool,
}

impl Tester {
    pub async fn run(&mut self, input: &Input, backend: BackendKind, options: &RunOptions) -> Result<Trial> {
        let (printer, text) = (Printer::new(input), &input.main().text);
        let mut trial = Trial { figures: RunFigures::of(text), quiz: Quiz::new(&Notes::parse(text)), cause: None };
        let mut backend = input.open_backend(backend).await?;
        let program = match input.compile_with(&backend, &mut self.compiler).await? {
            Ok(program) => program,
            Err(faults) => {
                self.tells.then(|| faults.print(&printer)).transpose()?;
                let first = faults.findings(input).into_iter().next();
                trial.cause = first.map(|fault| format!("does not compile: line {}: {}", fault.line, fault.message));
                return Ok(trial);
            }
        };
        let (began, mut is_late, mut last) = (Instant::now(), false, None);
        let observe = |events: &mut Vec<Event>| {
            for event in events.iter() {
                trial.figures.observe(event);
                trial.quiz.observe(event);
                if let Event::Found(finding) = event {
                    self.tells.then(|| printer.finding(finding)).transpose()?;
                    last = Some(format!("{} on line {}: {}", finding.code, finding.line, finding.message));
                }
            }
            is_late = trial.figures.summary.is_none() && self.timeout.is_some_and(|most| began.elapsed() > most);
            if is_late { Err(Failure::of("stopped")) } else { Ok(()) }
        };
        match drive(&program, options, &mut backend, observe).await {
            Err(_) if is_late => {
                trial.cause = self.timeout.map(|most| format!("still running after {} s", most.as_secs()))
            }
            result => trial.cause = result.map(|()| last.filter(|_| trial.figures.fatal_finding().is_some()))?,
        }
        Ok(trial)
    }
}

pub struct Marker<'a> {
    arguments: &'a GradeArguments,
    pub tester: Tester,
    course: Option<&'static Course>,
    /// By their text.
    exercises: FxHashMap<String, Rc<Exercise>>,
}

impl<'a> Marker<'a> {
    pub fn new(arguments: &'a GradeArguments) -> Result<Marker<'a>> {
        let course = arguments.course.as_deref().map(super::course::read_course).transpose()?;
        let tester = Tester { timeout: arguments.timeout.map(Duration::from_secs), ..Tester::default() };
        let marker = Marker { arguments, tester, course, exercises: FxHashMap::default() };
        marker.chosen_lesson(None)?;
        Ok(marker)
    }

    fn known<'any>(&self) -> impl Iterator<Item = &'any Lesson> + use<'any> {
        self.course.into_iter().flat_map(|course| &course.lessons).chain(lessons())
    }

    /// What `--lesson` names, in the answer's language if it has several.
    fn chosen_lesson(&self, answer: Option<&Input>) -> Result<Option<Input>> {
        let Some(path) = &self.arguments.lesson else { return Ok(None) };
        if path.exists() || path.extension().is_some() {
            return Input::read(std::slice::from_ref(path), &self.arguments.program).map(Some);
        }
        let name = path.to_string_lossy();
        let lesson = self.known().find(|lesson| lesson.name == name).map_or_else(|| Lesson::named(&name), Ok);
        let language = answer.and_then(|answer| Some(answer.cpp.as_ref()?.language()));
        of_text(lesson.map_err(Failure::of)?.text_in(language), &name, &self.arguments.program).map(Some)
    }

    /// `extras` has what came with the answer: its original, its settings and its predictions.
    pub async fn mark(&mut self, answer: &Input, extras: &Draft) -> Result<Marks> {
        let exercise = self.exercise_for(answer, extras).await?;
        let mut options = self.arguments.setup.options();
        options.overrides.splice(..0, extras.settings.iter().map(|(name, value)| format!("{name}={value}")));
        let Trial { figures, cause, .. } = self.tester.run(answer, self.arguments.setup.backend, &options).await?;
        let grade = |goal: &Goal| (goal.to_string(), goal.grade(&figures, exercise.original.as_ref()));
        let guesses = exercise
            .questions
            .iter()
            .filter_map(|it| Some(it.answer.accepts_spelled(extras.predictions.get(&it.line)?)));
        let predictions = [guesses.clone().filter(|&right| right).count(), guesses.count(), exercise.questions.len()];
        Ok(Marks { grades: exercise.goals.iter().map(grade).collect(), predictions, cause, exercise })
    }

    async fn exercise_for(&mut self, answer: &Input, extras: &Draft) -> Result<Rc<Exercise>> {
        let Source { name, text } = answer.main();
        let (lesson, is_trusted) = match self.chosen_lesson(Some(answer))? {
            Some(lesson) => (lesson, true),
            None => {
                let original = exercise_of(text, extras.original.as_deref(), self.known());
                let is_known = self.known().flat_map(|lesson| &lesson.versions).any(|it| it.text == original);
                (of_text(original, name, &self.arguments.program)?, is_known)
            }
        };
        let Source { name, text } = lesson.main();
        if let Some(exercise) = self.exercises.get(text) {
            return Ok(exercise.clone());
        }
        let Notes { title, goals, predictions, errors, .. } = Notes::parse(text);
        if !errors.is_empty() {
            self.tester.tells.then(|| Faults::Spans(errors).print(&Printer::new(&lesson))).transpose()?;
            return Err(Failure::of(format!("the lesson {name} has mistakes, so nothing was graded")));
        }
        if goals.is_empty() && (predictions.is_empty() || extras.predictions.is_empty()) {
            return Err(Failure::of(format!("{name} sets no goals; add a line such as `//@ goal no race`")));
        }
        let (mut original, mut questions) = (None, Vec::new());
        // An answer that is its own exercise would be compared with itself.
        let is_itself = !is_trusted && extras.original.is_none();
        if !is_itself && (goals.iter().any(Goal::needs_original) || !predictions.is_empty()) {
            let tells = std::mem::take(&mut self.tester.tells);
            let trial = self.tester.run(&lesson, self.arguments.setup.backend, &self.arguments.setup.options()).await?;
            (self.tester.tells, original, questions) = (tells, Some(trial.figures), trial.quiz.questions());
        }
        let title = title.unwrap_or_else(|| name.clone());
        let exercise = Rc::new(Exercise { title, is_trusted, goals, original, questions });
        self.exercises.extend((!is_itself).then(|| (text.clone(), exercise.clone())));
        Ok(exercise)
    }
}

fn of_text(text: &str, name: &str, flags: &ProgramFlags) -> Result<Input> {
    let name = Path::new(name).with_extension("").display().to_string();
    Input::of_text(Source { name, text: text.into() }, flags)
}
