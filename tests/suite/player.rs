//! The rules by which the app records a run and moves through it.

use crate::running::Runner;
use dagscope::host::RunOptions;
use dagscope::log::history::{Anchor, ChunkWriter, Direction, Stride};
use dagscope::log::{Event, History, Step};
use dagscope::model::Line;
use dagscope::player::{
    LessonProgress, LiveRun, Move, Next, Pace, Position, Runs, Status, Stepping, Ticket, tick_interval,
};
use dagscope::worker::{Job, Listings};
use std::collections::BTreeSet;

const PRINTS: &str = "print(1)\nprint(2)\nprint(3)\nprint(4)";
const QUESTION: &str = "print(1)\n//@ predict output\nprint(2)\nprint(3)";
const RESTING: Stepping = Stepping { is_playing: false, latest_stride: Stride::Statement };
const PLAYING: Stepping = Stepping { is_playing: true, ..RESTING };
const TICK: Move = Move::Tick(Stride::Statement);

fn events(text: &str) -> Vec<Event> {
    Runner::cpu().events(text, &RunOptions::default())
}

fn history(text: &str) -> History {
    events(text).into_iter().collect()
}

fn chunk(events: &[Event]) -> Vec<u8> {
    let mut writer = ChunkWriter::default();
    events.iter().for_each(|event| writer.push(event));
    writer.take()
}

fn live_run(ticket: Ticket, text: &str, aims: Vec<Anchor>) -> LiveRun {
    LiveRun::new(ticket, Job { text: text.into(), ..Job::default() }, Listings::default(), aims, false)
}

fn at(history: &History, cursor: Step) -> Position<'_> {
    static NONE: BTreeSet<Line> = BTreeSet::new();
    Position { history, cursor, is_recording: false, breakpoints: &NONE, questions: &[] }
}

fn printed(history: &History, step: Step) -> String {
    history.at(step).output().collect()
}

/// Where playing stops by itself.
fn play(mut from: Position) -> Step {
    let mut stepping = PLAYING;
    while stepping.is_playing {
        let before = from.cursor;
        (stepping, from.cursor) = stepping.after(TICK, from);
        assert!(from.cursor > before);
    }
    from.cursor
}

#[test]
fn a_run_that_was_replaced_can_neither_end_nor_pause_the_newer_one() {
    let mut runs = Runs::default();
    assert_eq!(*runs.status(), Status::Held);
    let (old, new) = (runs.replace(Status::Recording), runs.replace(Status::Recording));
    runs.conclude(old, Status::Crashed("it was stopped".into()));
    runs.pause(live_run(old, "", Vec::new()));
    assert!(runs.resume().is_none());
    assert_eq!((runs.status(), runs.is_current(old), runs.is_current(new)), (&Status::Recording, false, true));
    runs.conclude(new, Status::Done);
    assert_eq!(*runs.status(), Status::Done);
}

#[test]
fn a_paused_run_goes_on_once_and_not_after_a_stop() {
    let mut runs = Runs::default();
    let ticket = runs.replace(Status::Recording);
    runs.pause(live_run(ticket, "", Vec::new()));
    assert_eq!(*runs.status(), Status::Paused);
    let run = runs.resume().unwrap();
    assert!(runs.resume().is_none() && runs.is_current(run.ticket));
    assert_eq!(*runs.status(), Status::Recording);

    runs.pause(run);
    runs.replace(Status::Stopped);
    assert!(runs.resume().is_none());
    assert_eq!(*runs.status(), Status::Stopped);
}

#[test]
fn a_long_run_is_shown_now_and_then_and_pauses_unless_it_has_just_ended() {
    let mut pace = Pace::new(1000.0);
    let decisions = [1100.0, 1201.0, 1300.0, 1402.0, 31_001.0].map(|now_ms| pace.after_chunk(false, now_ms));
    assert_eq!(decisions, [Next::Ask, Next::ShowAndAsk, Next::Ask, Next::ShowAndAsk, Next::Pause]);
    assert_eq!(pace.after_chunk(true, 31_002.0), Next::Finish);
}

#[test]
fn the_old_log_stays_on_show_until_the_new_one_is_revealed() {
    let (events, mut on_show) = (events(PRINTS), history("print(0)"));
    let mut run = live_run(Ticket::default(), PRINTS, Vec::new());
    run.take_chunk(&mut on_show, &chunk(&events[..3]));
    assert_eq!(printed(&on_show, Step::MAX), "0");
    (on_show, _) = run.reveal(0).unwrap();
    run.take_chunk(&mut on_show, &chunk(&events[3..]));
    assert_eq!(printed(&on_show, Step::MAX), "1234");
    assert!(run.reveal(0).is_none());
}

#[test]
fn the_cursor_goes_once_to_the_furthest_aim_unless_the_user_has_moved_it() {
    let events = events(PRINTS);
    let destinations = |cursor: Step| {
        let mut run = live_run(Ticket::default(), PRINTS, vec![Anchor::AfterLine(3), Anchor::Step(1)]);
        run.take_chunk(&mut History::default(), &chunk(&events[..3]));
        // The old run's cursor lies past the end of the new log, which holds it back.
        let (mut on_show, _) = run.reveal(100).unwrap();
        let early = run.destination(&on_show, 3);
        run.take_chunk(&mut on_show, &chunk(&events[3..]));
        [early, run.destination(&on_show, cursor), run.destination(&on_show, 3)]
            .map(|step| step.map(|step| printed(&on_show, step)))
    };
    assert_eq!(destinations(3), [None, Some("123".into()), None]);
    assert_eq!(destinations(2), [None, None, None]);
}

#[test]
fn only_a_lesson_has_questions_and_an_outcome() {
    let progress = |text: &str, has_goals| {
        let mut run = LiveRun::new(
            Ticket::default(),
            Job { text: text.into(), ..Job::default() },
            Listings::default(),
            Vec::new(),
            has_goals,
        );
        events(text).chunks(2).for_each(|events| run.take_chunk(&mut History::default(), &chunk(events)));
        (run.lesson.questions().len(), run.lesson.into_figures().is_some())
    };
    let all = [progress(PRINTS, false), progress(PRINTS, true), progress(QUESTION, false)];
    assert_eq!(all, [(0, false), (0, true), (1, true)]);
}

#[test]
fn a_move_by_hand_stops_the_playing_and_sets_how_far_the_sentence_looks_back() {
    let history = history(PRINTS);
    let second = history.locate(Anchor::AfterLine(2)).unwrap();
    for (direction, output) in [(Direction::Forward, "123"), (Direction::Back, "1")] {
        let (stepping, step) = PLAYING.after(Move::By(Stride::Over, direction), at(&history, second));
        assert_eq!((stepping, &*printed(&history, step)), (Stepping::at_rest(Stride::Over), output));
    }
    let jump = PLAYING.after(Move::To(Step::MAX), at(&history, second));
    assert_eq!(jump, (Stepping::at_rest(Stride::Event), history.last_step()));
}

#[test]
fn playing_ends_with_the_run_and_starts_again_from_its_end() {
    let history = history(PRINTS);
    let end = at(&history, play(at(&history, 0)));
    assert_eq!(end.cursor, history.last_step());
    assert_eq!(RESTING.after(Move::PlayOrPause, end), (PLAYING, 0));
    assert_eq!(PLAYING.after(Move::PlayOrPause, end), (RESTING, end.cursor));
    assert_eq!(RESTING.after(Move::PlayOrPause, at(&history, 2)), (PLAYING, 2));

    let growing = Position { is_recording: true, ..end };
    assert_eq!(PLAYING.after(TICK, growing), (PLAYING, end.cursor));
    assert_eq!(RESTING.after(Move::PlayOrPause, growing), (PLAYING, end.cursor));
}

#[test]
fn a_breakpoint_halts_playing_before_its_line_and_playing_then_leaves_it() {
    let (history, breakpoints) = (history(PRINTS), BTreeSet::from([Line::from(3)]));
    let from = |cursor| Position { breakpoints: &breakpoints, ..at(&history, cursor) };
    let halt = play(from(0));
    assert_eq!((printed(&history, halt), history.at(halt).statement().unwrap().1.line), ("12".into(), 3.into()));
    assert_eq!(play(from(halt)), history.last_step());

    let run = |cursor, direction| RESTING.after(Move::ToBreakpoint(direction), from(cursor)).1;
    assert_eq!([run(0, Direction::Forward), run(history.last_step(), Direction::Back)], [halt, halt]);
    assert_eq!([run(halt, Direction::Forward), run(halt, Direction::Back)], [history.last_step(), 0]);
}

#[test]
fn no_stride_passes_a_question_or_its_answer() {
    let (history, mut lesson) = (history(QUESTION), LessonProgress::new(QUESTION, false));
    lesson.catch_up(&history, 0);
    let questions = lesson.questions();
    let (asked, settled) = (questions[0].asked, questions[0].settled);
    let from = |cursor| Position { questions: &questions, ..at(&history, cursor) };
    assert_eq!([play(from(0)), play(from(asked))], [asked, settled]);
    let stride = |cursor, direction| RESTING.after(Move::By(Stride::Sync, direction), from(cursor)).1;
    assert_eq!([stride(0, Direction::Forward), stride(history.last_step(), Direction::Back)], [asked, settled]);
}

#[test]
fn events_play_twice_as_fast_as_statements() {
    let intervals = [(Stride::Statement, 0), (Stride::Statement, 1), (Stride::Event, 1)];
    assert_eq!(intervals.map(|(stride, speed)| tick_interval(stride, speed).as_millis()), [2800, 1400, 700]);
}
