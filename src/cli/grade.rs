//! `dagscope grade` and `dagscope lessons`.

use super::arguments::{GradeArguments, Setup};
use super::findings::Printer;
use super::input::Source;
use super::program::{Faults, Input};
use super::run::drive;
use super::{Failure, Result, Status, print_json};
use crate::cpp;
use crate::host::RunOptions;
use crate::lesson::{self, Goal, Lesson, Notes, Outcome};
use crate::log::Event;
use serde_json::json;
use std::io::{self, Write};

pub async fn grade(arguments: &GradeArguments) -> Result<Status> {
    let answer = Input::read(&arguments.files, &arguments.program)?;
    let lesson = find_lesson(arguments, &answer)?;
    let goals = goals_of(lesson.as_ref().unwrap_or(&answer))?;
    let run = outcome(&answer, &arguments.setup, true).await?;
    let original = match lesson {
        Some(lesson) if goals.iter().any(Goal::needs_original) => {
            Some(outcome(&lesson, &arguments.setup, false).await?)
        }
        _ => None,
    };
    let grades: Vec<_> = goals.iter().map(|goal| (goal.to_string(), goal.grade(&run, original.as_ref()))).collect();
    let passed = grades.iter().all(|(_, grade)| grade.met);
    if arguments.json {
        let goals =
            grades.iter().map(|(goal, grade)| json!({"goal": goal, "met": grade.met, "evidence": grade.evidence}));
        print_json(&json!({"format": 1, "passed": passed, "goals": goals.collect::<Vec<_>>()}))?;
    } else {
        for (goal, grade) in &grades {
            let evidence = if grade.evidence.is_empty() { String::new() } else { format!(" ({})", grade.evidence) };
            writeln!(io::stdout(), "{:<8} {goal}{evidence}", if grade.met { "met" } else { "not met" })?;
        }
    }
    Ok(Status::faulty_if(!passed))
}

/// The unedited lesson, whose goals hold whatever the learner has done to the comments.
fn find_lesson(arguments: &GradeArguments, answer: &Input) -> Result<Option<Input>> {
    let bundled = |lesson: &Lesson| {
        let text = lesson.text_in(answer.cpp.as_ref().map(cpp::Program::language)).into();
        Input::of_text(Source { name: lesson.name.into(), text }, &arguments.program)
    };
    let lesson = match &arguments.lesson {
        Some(path) if path.exists() || path.extension().is_some() => {
            Some(Input::read(std::slice::from_ref(path), &arguments.program))
        }
        Some(name) => Some(bundled(Lesson::named(&name.to_string_lossy()).map_err(Failure::of)?)),
        None => Notes::parse(&answer.main().text).title.and_then(|title| Lesson::titled(&title)).map(bundled),
    };
    lesson.transpose()
}

fn goals_of(input: &Input) -> Result<Vec<Goal>> {
    let lesson = input.main();
    let notes = Notes::parse(&lesson.text);
    if !notes.errors.is_empty() {
        Faults::Spans(notes.errors).print(&Printer::new(input))?;
        return Err(Failure::of(format!("the lesson {} has mistakes, so nothing was graded", lesson.name)));
    }
    if notes.goals.is_empty() {
        return Err(Failure::of(format!("{} sets no goals; add a line such as `//@ goal no race`", lesson.name)));
    }
    Ok(notes.goals)
}

async fn outcome(input: &Input, setup: &Setup, tell: bool) -> Result<Outcome> {
    let (printer, mut outcome) = (Printer::new(input), Outcome::default());
    let mut backend = input.open_backend(setup.backend).await?;
    match input.compile(&backend).await? {
        Err(faults) => faults.print(&printer)?,
        Ok(program) => {
            let observe = |events: &mut Vec<Event>| {
                events.iter().inspect(|event| outcome.observe(event)).try_for_each(|event| match event {
                    Event::Found(finding) if tell => printer.finding(finding),
                    _ => Ok(()),
                })
            };
            drive(&program, &RunOptions { steps: false, ..setup.options() }, &mut backend, observe).await?;
        }
    }
    Ok(outcome)
}

pub fn lessons(name: Option<&str>, language: Option<&str>) -> Result<Status> {
    let mut out = io::stdout();
    match name {
        Some(name) => {
            let lesson = Lesson::named(name).map_err(Failure::of)?;
            let version = language.map(|language| lesson.version_named(language)).transpose().map_err(Failure::of)?;
            out.write_all(version.map_or(lesson.text, |version| &version.text).as_bytes())?;
        }
        None => {
            lesson::lessons().iter().try_for_each(|lesson| writeln!(out, "{:<22} {}", lesson.name, lesson.title()))?
        }
    }
    Ok(Status::Clean)
}
