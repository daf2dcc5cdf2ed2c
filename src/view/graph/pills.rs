//! What the picture holds beside commands: a thread that waits, and the edge that a race lacks.

use super::Request;
use super::frame::Frame;
use super::layout::Placed;
use super::node::SMALLEST_TEXT;
use crate::log::history::{Cleanup, Direction, State, Stride, Wait};
use crate::log::{CleanupTrigger, Event, WaitKind};
use crate::model::{Code, CommandId, Finding, Line, Place, ThreadId};
use crate::view::Selection;
use crate::view::draw::{Anchor, Group, Paint, Pen, Rect, Svg, Text, overlap};

const MOST_WAITS: usize = 4;
const MOST_RACES: usize = 4;
/// How many of a walk's first visits are searched for its roots.
const ROOT_REACH: u64 = 64;
const MOST_ROOTS: usize = 3;

/// A line of the program, standing in the host's lane.
#[derive(Clone, Debug, PartialEq)]
pub struct Pill {
    pub key: String,
    pub rect: Rect,
    pub line: Line,
    text: Text,
    mood: Mood,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mood {
    Waiting,
    /// The statement has waited, and its wait is over.
    Done,
    AtFault,
}

/// An arrow that is no edge of the graph.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tie {
    pub from: Rect,
    pub to: Rect,
    pub kind: TieKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TieKind {
    Awaited,
    WalkRoot,
    /// With the race's position among the findings.
    Missing(usize),
}

impl Tie {
    pub fn is_missing(&self) -> bool {
        matches!(self.kind, TieKind::Missing(_))
    }
}

pub struct Extras<'a> {
    state: State<'a>,
    placed: Placed<'a>,
    source: &'a str,
    pub pills: Vec<Pill>,
    pub ties: Vec<Tie>,
}

pub fn is_race(finding: &Finding) -> bool {
    matches!(finding.code, Code::Race | Code::UseAfterFree)
}

/// The one command that a wait is for, if it is for one.
fn awaited(kind: WaitKind) -> Option<CommandId> {
    match kind {
        WaitKind::Event(command) | WaitKind::HostAccessor(command) => Some(command),
        WaitKind::PageableCopy(command) | WaitKind::Migration(command) => Some(command),
        _ => None,
    }
}

/// The latest wait that the current statement has come through.
fn ended_wait(state: State) -> Option<(ThreadId, Wait)> {
    let ended = state.history().stop(state.step() + 1, Stride::Sync, Direction::Back);
    let is_recent = state.statement().is_some() && Some(ended) > state.statement_step();
    match state.history().event(ended).filter(|_| is_recent)? {
        Event::WaitEnded { thread, kind, site, .. } => Some((thread, Wait { kind, site, began: ended })),
        _ => None,
    }
}

impl<'a> Extras<'a> {
    pub fn new(request: Request<'a>, placed: Placed<'a>) -> Self {
        let Request { state, source, selection, options } = request;
        let mut extras = Extras { state, placed, source, pills: Vec::new(), ties: Vec::new() };
        let cleanup = state.cleanup();
        for (thread, wait) in state.threads().filter_map(|thread| Some((thread.thread, thread.wait?))).take(MOST_WAITS)
        {
            if options.is_program() {
                extras.add_plain_wait(thread, wait, Mood::Waiting);
            } else {
                extras.add_wait(thread, wait, cleanup);
            }
        }
        if let Some((thread, wait)) = ended_wait(state).filter(|_| options.is_program() && extras.pills.is_empty()) {
            extras.add_plain_wait(thread, wait, Mood::Done);
        }
        let races = state.history().findings().iter().enumerate().filter(|(_, (_, finding))| is_race(finding));
        let shown = races.filter(|&(index, (step, finding))| match selection {
            Some(Selection::Finding(selected)) => selected == index,
            // The host's end of a race is a line of code and not a node, so it is shown only during that statement.
            _ if finding.commands.len() < 2 => (state.statement_step().unwrap_or(0)..=state.step()).contains(step),
            _ => *step <= state.step(),
        });
        for (index, (_, finding)) in shown.rev().take(MOST_RACES) {
            extras.add_race(index, finding);
        }
        extras
    }

    fn rect_of(&self, command: CommandId) -> Option<Rect> {
        self.placed.node_of(self.state.history(), command).map(|index| self.placed.nodes[index].rect)
    }

    /// A wait in the Program graph, which says what it waits for and leaves the code to the editor.
    fn add_plain_wait(&mut self, thread: ThreadId, wait: Wait, mood: Mood) {
        let history = self.state.history();
        let what = match wait.kind {
            WaitKind::Queue(queue) | WaitKind::LaunchBlocking(queue) => history.queue_label(queue),
            WaitKind::Device(_) | WaitKind::FreeSync(_) if history.devices().len() == 1 => "all".into(),
            WaitKind::Device(device) | WaitKind::FreeSync(device) => history.place_label(Place::Device(device)).into(),
            WaitKind::ProgramEnd => "all".into(),
            WaitKind::Join(other) => history.thread_label(other),
            _ => String::new(),
        };
        let who = if thread == ThreadId(1) { String::new() } else { format!("{} ", history.thread_label(thread)) };
        let (verb, paint) = if mood == Mood::Done { ("waited", Paint::Ink) } else { ("waits", Paint::OnNow) };
        let wordings = (!what.is_empty()).then(|| format!("{who}{verb} for {what}")).into_iter().chain([who + verb]);
        let text =
            Text::first_to_fit(wordings.map(|words| Text::new(SMALLEST_TEXT).bold(words, paint)), self.pill_room());
        let beside = awaited(wait.kind).and_then(|command| self.rect_of(command));
        let to = self.add_pill(format!("wait {}", thread.0), wait.site.line, text, beside, mood);
        self.ties.extend(beside.map(|from| Tie { from, to, kind: TieKind::Awaited }));
    }

    fn add_wait(&mut self, thread: ThreadId, wait: Wait, cleanup: Option<Cleanup>) {
        let history = self.state.history();
        let walk = cleanup.filter(|cleanup| cleanup.trigger == CleanupTrigger::Wait(wait.kind));
        let visits = walk
            .into_iter()
            .flat_map(|walk| history.events(walk.began..walk.began + ROOT_REACH.min(walk.visited.into())));
        let roots = visits.filter_map(|(_, event)| match event {
            Event::Visited { command, via: None, .. } => Some(command),
            _ => None,
        });
        let awaited = awaited(wait.kind);
        let targets: Vec<_> =
            if awaited.is_some() { awaited.into_iter().collect() } else { roots.take(MOST_ROOTS).collect() };
        let beside = awaited.and_then(|command| self.rect_of(command));
        let who = if thread == ThreadId(1) { String::new() } else { format!("{}: ", history.thread_label(thread)) };
        let words = match wait.kind {
            WaitKind::BufferDeath(memory) => format!("{} dies", history.memory_label(memory)),
            WaitKind::ProgramEnd => "program ends".into(),
            _ => self.code(wait.site.line, &who).unwrap_or_else(|| format!("wait, line {}", wait.site.line)),
        };
        let text = self.code_text(who + &words, Paint::OnNow);
        let from = self.add_pill(format!("wait {}", thread.0), wait.site.line, text, beside, Mood::Waiting);
        let kind = if walk.is_some() { TieKind::WalkRoot } else { TieKind::Awaited };
        let ties: Vec<_> = targets.into_iter().filter_map(|command| self.rect_of(command)).collect();
        self.ties.extend(ties.into_iter().map(|node| Tie { from: node, to: from, kind }));
    }

    fn add_race(&mut self, index: usize, finding: &Finding) {
        let nodes: Option<Vec<_>> = finding.commands.iter().take(2).map(|&command| self.rect_of(command)).collect();
        let (from, to) = match nodes.as_deref() {
            Some(&[from, to]) if from != to => (from, to),
            Some(&[node]) if finding.commands.len() == 1 => {
                let own = self.state.history().command_outline(finding.commands[0]).map(|outline| outline.line);
                let comes_first = own != Some(finding.line);
                let line = if comes_first {
                    finding.line
                } else {
                    finding.related_lines.first().copied().unwrap_or(finding.line)
                };
                let words = self.code(line, "").unwrap_or_else(|| format!("line {line}"));
                let text = self.code_text(words, Paint::Error);
                let pill = self.add_pill(format!("race {index}"), line, text, Some(node), Mood::AtFault);
                if comes_first { (node, pill) } else { (pill, node) }
            }
            _ => return,
        };
        self.ties.push(Tie { from, to, kind: TieKind::Missing(index) });
    }

    /// A line of the program, if it is short enough for a pill.
    fn code(&self, line: Line, prefix: &str) -> Option<String> {
        let code = self.source.lines().nth(line.in_main_file()? as usize - 1)?.split("//").next()?.trim();
        let fits = Text::new(13.0).mono(format!("{prefix}{code}"), Paint::Ink).width() <= self.pill_room();
        (fits && code.contains(char::is_alphabetic)).then(|| code.into())
    }

    fn code_text(&self, words: String, paint: Paint) -> Text {
        Text::new(14.0).mono(words, paint).squeezed(self.pill_room(), SMALLEST_TEXT)
    }

    fn pill_room(&self) -> f64 {
        self.placed.frame().cell(0, 0, 0).width() - 8.0
    }

    /// It takes the first free cell of the host's lane that is level with `beside` or below it.
    fn add_pill(&mut self, key: String, line: Line, text: Text, beside: Option<Rect>, mood: Mood) -> Rect {
        let (placed, frame) = (self.placed, self.placed.frame());
        let first =
            beside.map_or(placed.rows().saturating_sub(1), |rect| Frame::row_at(rect.center().y)).max(frame.head_rows);
        let is_free = |&(row, cell): &(u32, Rect)| {
            let nodes = placed.in_rows(row..row + 1).map(|index| placed.nodes[index].rect);
            !nodes.chain(self.pills.iter().map(|pill| pill.rect)).any(|taken| overlap(taken, cell))
        };
        let column = frame.lanes[0].columns - 1;
        let (_, cell) = (first..).map(|row| (row, frame.cell(0, column, row))).find(is_free).expect("rows never end");
        let rect = Rect::from_center_size(cell.center(), ((text.width() + 32.0).min(cell.width() + 8.0), 34.0));
        self.pills.push(Pill { key, rect, line, text, mood });
        rect
    }
}

impl Pill {
    pub fn draw(&self, svg: &mut Svg) {
        let selects = self.line.is_known().then_some(Selection::Line(self.line));
        svg.group(Group { class: "pill".into(), selects, title: String::new() }, |svg| {
            let pen = match self.mood {
                Mood::Waiting => Pen::fill(Paint::Now),
                Mood::Done => Pen::fill(Paint::Rule),
                Mood::AtFault => Pen::fill(Paint::ErrorGround).outlined(Paint::Error, 2.0),
            };
            svg.rect(self.rect, self.rect.height(), pen);
            svg.text(self.rect.center(), Anchor::Middle, &self.text);
        });
    }
}
