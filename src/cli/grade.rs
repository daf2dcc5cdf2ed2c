//! `dagscope grade` and `dagscope lessons`.

use super::arguments::GradeArguments;
use super::marking::Marker;
use super::program::Input;
use super::{Failure, Result, Status, print_json};
use crate::lesson::{self, Lesson, snapshot};
use crate::share::Draft;
use serde_json::json;
use std::io::{self, Write};

pub async fn grade(arguments: &GradeArguments) -> Result<Status> {
    if let [folder] = &arguments.files[..]
        && folder.is_dir()
    {
        return super::class::grade_folder(folder, arguments).await;
    }
    let (mut answer, mut marker) = (Input::read(&arguments.files, &arguments.program)?, Marker::new(arguments)?);
    let extras = Draft::of_file(&answer.main().text).map_err(Failure::of)?;
    if !extras.others.is_empty() {
        answer = Input::of_draft(&extras, &answer.main().name);
    }
    marker.tester.tells = true;
    let marks = marker.mark(&answer, &extras).await?;
    let [right, made, asked] = marks.predictions;
    if arguments.json {
        let goals = marks.grades.iter().map(|(goal, it)| json!({"goal": goal, "met": it.met, "evidence": it.evidence}));
        let (goals, predictions) = (goals.collect::<Vec<_>>(), json!({"right": right, "made": made, "asked": asked}));
        print_json(&json!({"format": 1, "passed": marks.passed(), "goals": goals, "predictions": predictions}))?;
    } else {
        for (goal, grade) in &marks.grades {
            let evidence = if grade.evidence.is_empty() { String::new() } else { format!(" ({})", grade.evidence) };
            let line = format!("{:<8} {goal}{evidence}", if grade.met { "met" } else { "not met" });
            writeln!(io::stdout(), "{}", line.replace(char::is_control, " "))?;
        }
        (made > 0).then(|| writeln!(io::stdout(), "{right} of {asked} predictions right")).transpose()?;
    }
    Ok(Status::faulty_if(!marks.passed()))
}

pub fn lessons(name: Option<&str>, language: Option<&str>) -> Result<Status> {
    let mut out = io::stdout();
    match name {
        Some(snapshot::NAME) if language.is_none() => out.write_all(snapshot::SCRIPT.as_bytes())?,
        Some(name) => {
            let lesson = Lesson::named(name).map_err(Failure::of)?;
            let version = language.map(|language| lesson.version_named(language)).transpose().map_err(Failure::of)?;
            out.write_all(version.map_or(lesson.text, |version| &version.text).as_bytes())?;
        }
        None => {
            let programs = lesson::lessons().iter().map(|lesson| (lesson.name, lesson.title()));
            let mut all = programs.chain([(snapshot::NAME, snapshot::TITLE)]);
            all.try_for_each(|(name, title)| writeln!(out, "{name:<22} {title}"))?
        }
    }
    Ok(Status::Clean)
}
