//! `dagscope grade` and `dagscope lessons`.

use super::arguments::GradeArguments;
use super::findings::Printer;
use super::input::Source;
use super::run::{conclude_compilation, drive, open_backend};
use super::{Failure, Result, Status, print_json};
use crate::backend::AnyBackend;
use crate::host::{self, RunOptions};
use crate::lesson::{self, Goal, Lesson, Notes, Outcome};
use crate::log::Event;
use serde_json::json;
use std::io::{self, Write};

pub async fn grade(arguments: &GradeArguments) -> Result<Status> {
    let answer = Source::read(&arguments.file)?;
    let lesson = find_lesson(arguments, &answer)?;
    let goals = goals_of(lesson.as_ref().unwrap_or(&answer))?;
    let mut backend = open_backend(&arguments.setup).await?;
    let options = RunOptions { steps: false, ..arguments.setup.options() };
    let run = outcome(&answer, &options, &mut backend, true).await?;
    let original = match lesson {
        Some(lesson) if goals.iter().any(Goal::needs_original) => {
            Some(outcome(&lesson, &options, &mut backend, false).await?)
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
fn find_lesson(arguments: &GradeArguments, answer: &Source) -> Result<Option<Source>> {
    let bundled = |lesson: &Lesson| Source { name: lesson.name.into(), text: lesson.text.into() };
    Ok(match &arguments.lesson {
        Some(path) if path.exists() || path.extension().is_some() => Some(Source::read(path)?),
        Some(name) => Some(bundled(Lesson::named(&name.to_string_lossy()).map_err(Failure::of)?)),
        None => Notes::parse(&answer.text).title.and_then(|title| Lesson::titled(&title)).map(bundled),
    })
}

fn goals_of(lesson: &Source) -> Result<Vec<Goal>> {
    let notes = Notes::parse(&lesson.text);
    conclude_compilation(&Printer::new(lesson), &notes.errors, None)?;
    if !notes.errors.is_empty() {
        return Err(Failure::of(format!("the lesson {} has mistakes, so nothing was graded", lesson.name)));
    }
    if notes.goals.is_empty() {
        return Err(Failure::of(format!("{} sets no goals; add a line such as `//@ goal no race`", lesson.name)));
    }
    Ok(notes.goals)
}

async fn outcome(source: &Source, options: &RunOptions, backend: &mut AnyBackend, tell: bool) -> Result<Outcome> {
    let (printer, mut outcome) = (Printer::new(source), Outcome::default());
    match host::compile(&source.text, backend) {
        Err(faults) => drop(conclude_compilation(&printer, &faults, None)?),
        Ok(program) => {
            let observe = |events: &mut Vec<Event>| {
                events.iter().inspect(|event| outcome.observe(event)).try_for_each(|event| match event {
                    Event::Found(finding) if tell => printer.finding(finding),
                    _ => Ok(()),
                })
            };
            drive(&program, options, backend, observe).await?;
        }
    }
    Ok(outcome)
}

pub fn lessons(name: Option<&str>) -> Result<Status> {
    let mut out = io::stdout();
    match name {
        Some(name) => out.write_all(Lesson::named(name).map_err(Failure::of)?.text.as_bytes())?,
        None => {
            lesson::lessons().iter().try_for_each(|lesson| writeln!(out, "{:<22} {}", lesson.name, lesson.title()))?
        }
    }
    Ok(Status::Clean)
}
