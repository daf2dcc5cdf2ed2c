//! A lesson's steps as one printable page: for each, the line, what the lesson says, and the graph.

use super::svg;
use crate::analysis::narrate;
use crate::lesson::{Notes, Piece, Question, Quiz, Sight, pieces};
use crate::log::history::{Direction, Stride};
use crate::log::{History, Step};
use crate::view::graph::{GraphKind, Options};
use html_escape::encode_text;

/// Nobody prints more.
const MOST_STEPS: usize = 40;
/// A long run is searched only so far for statements with words of their own.
const MOST_STATEMENTS: usize = 100_000;

const STYLE: &str = "body { max-width: 46rem; margin: 2rem auto; padding: 0 1rem; font: 11pt/1.45 Inter, sans-serif }
pre, code { font: 9.5pt/1.4 monospace } pre { padding: 0.5rem; border: 1px solid #bbb; white-space: pre-wrap }
section { break-inside: avoid } h2 { margin-bottom: 0; font-size: 12pt } svg { max-width: 100%; height: auto; max-height: 11cm }
.answers { break-before: page }";

fn prose(text: &str) -> String {
    let markup = |piece| match piece {
        Piece::Code(code) => format!("<code>{}</code>", encode_text(code)),
        Piece::Text(text) | Piece::Term(text, _) => encode_text(text).into(),
    };
    pieces(text).into_iter().map(markup).collect()
}

/// The first run of each line that the lesson speaks of, or of each line if it speaks of none: its line, and the steps
/// before and after it.
fn shown_statements(history: &History, notes: &Notes) -> Vec<(u32, Step, Step)> {
    let is_wanted = |line: &u32| {
        notes.narration.is_empty() || notes.narration.contains_key(line) || notes.predictions.contains_key(line)
    };
    let (mut shown, mut before) = (Vec::<(u32, Step, Step)>::new(), history.first_step());
    for _ in 0..MOST_STATEMENTS {
        let after = history.stop(before, Stride::Statement, Direction::Forward);
        if after == before || shown.len() == MOST_STEPS {
            break;
        }
        let line = history.at(after).statement().and_then(|(_, site)| site.line.in_main_file());
        let line = line.filter(|line| is_wanted(line) && shown.iter().all(|(seen, ..)| seen != line));
        shown.extend(line.map(|line| (line, before, after)));
        before = after;
    }
    shown
}

fn questions(history: &History, notes: &Notes) -> Vec<Question> {
    let mut quiz = Quiz::new(notes);
    history.events(history.first_step()..history.last_step()).for_each(|(_, event)| quiz.observe(&event));
    quiz.questions()
}

/// A page that needs nothing else. The questions stand beside the program, and the steps that answer them come later.
pub fn handout(history: &History, source: &str) -> String {
    let (notes, lines) = (Notes::parse(source), source.lines().collect::<Vec<_>>());
    let title = encode_text(notes.title.as_deref().unwrap_or("Dagscope"));
    let mut page = format!("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>{title}</title>\n");
    page += &format!("<style>{STYLE}</style>\n<h1>{title}</h1>\n");
    page.extend(notes.introduction.iter().map(|paragraph| format!("<p>{}</p>\n", prose(paragraph))));
    let is_code = |(_, line): &(u32, &&str)| !["//!", "///", "//@"].iter().any(|it| line.trim_start().starts_with(it));
    let listing: String =
        (1..).zip(&lines).filter(is_code).map(|(number, line)| format!("{number:>3}  {line}\n")).collect();
    page += &format!("<pre>{}</pre>\n", encode_text(&listing));

    let questions = questions(history, &notes);
    for Question { line, prompt, answer, .. } in &questions {
        let choices: String = answer.choices().iter().map(|it| format!(" ☐ {}", encode_text(&it.label))).collect();
        page += &format!("<p><strong>Predict line {line}:</strong> {}{choices}</p>\n", prose(prompt));
    }
    page.extend(
        notes.goals.iter().map(|goal| format!("<p>☐ <strong>Goal:</strong> {}</p>\n", prose(&goal.to_string()))),
    );

    let kind = if notes.shows.contains(&Sight::Program) { GraphKind::Program } else { GraphKind::Runtime };
    page += "<h1 class=\"answers\">Step by step</h1>\n<p>Times and capacities are simulated.</p>\n";
    for (line, before, after) in shown_statements(history, &notes) {
        let (state, code) = (history.at(after), lines.get(line as usize - 1).map_or("", |code| code.trim()));
        let words = notes.narration.get(&line).cloned().unwrap_or_else(|| narrate(state, before).to_string());
        let answer = questions.iter().find(|question| question.line == line).map_or("", |it| &it.explanation);
        let picture = svg::graph(state, &Options { kind, ..Options::default() });
        page += &format!("<section>\n<h2>Line {line}: <code>{}</code></h2>\n", encode_text(code));
        page += &format!("<p>{} {}</p>\n{picture}</section>\n", prose(&words), prose(answer));
    }
    page + "</html>\n"
}
