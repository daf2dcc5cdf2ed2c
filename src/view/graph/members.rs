//! Which commands the picture holds.

use super::program;
use crate::log::history::{CommandOutline, History, LiveEdge, State};
use crate::log::{CommandInfo, Edge, Step};
use crate::model::CommandId;

/// A run whose graph grows past this many nodes is folded, unless the user says otherwise.
const FOLD_FROM: usize = 300;
/// Past this many it is always folded.
const UNFOLDED_LIMIT: usize = 200_000;
const MAP_FROM: usize = 60;
/// How many later nodes are searched for a node's users.
const NEIGHBOUR_REACH: usize = 20_000;

/// Which of a run's two graphs is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum GraphKind {
    /// The work that the program asks for, in a lane for each queue. Finished commands stay.
    Program,
    /// The runtime's own graph, with its allocations, leaves and cleanup.
    #[default]
    Runtime,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Options {
    pub kind: GraphKind,
    /// The width and height of the panel to fit. None for a file.
    pub panel: Option<(u32, u32)>,
    /// Deleted nodes keep their places.
    pub ghosts: bool,
    /// Ghosts are drawn like any other node, which gives a picture of the whole run.
    pub revives: bool,
    /// Whether the commands that one line makes again and again share a node. None leaves it to the graph's size.
    pub fold: Option<bool>,
    /// Shows only this command, what it waits for, and what waits for it.
    pub around: Option<CommandId>,
}

impl Options {
    pub fn is_program(self) -> bool {
        self.kind == GraphKind::Program
    }

    /// Whether a node stays in the picture once cleanup has deleted it.
    pub(super) fn keeps_deleted(self) -> bool {
        self.ghosts || self.is_program()
    }

    /// Whether the picture gets so long that a map of the whole earns its room.
    pub fn needs_map(self, history: &History) -> bool {
        self.around.is_none() && !self.folds(history) && self.most_nodes(history) > MAP_FROM
    }

    fn most_nodes(self, history: &History) -> usize {
        if self.keeps_deleted() { history.commands().len() } else { history.peak_nodes() as usize }
    }

    pub fn can_unfold(self, history: &History) -> bool {
        self.most_nodes(history) <= UNFOLDED_LIMIT
    }

    pub fn folds(self, history: &History) -> bool {
        let wanted = self.fold.unwrap_or(self.most_nodes(history) > FOLD_FROM);
        self.around.is_none() && (wanted || !self.can_unfold(history))
    }

    /// The step since which commands have only joined the picture, and none has left it.
    pub(super) fn growing_since(self, state: State) -> Step {
        if self.keeps_deleted() { state.history().first_step() } else { state.last_removal() }
    }

    /// The edges that the picture gives a command, each with the command whose own edge accounts for it.
    pub(super) fn edges(self, state: State, info: &CommandInfo) -> Vec<(CommandId, LiveEdge)> {
        let as_submitted = |(index, &edge): (usize, &Edge)| (info.id, LiveEdge { index, edge, target: edge.on });
        match self.kind {
            GraphKind::Program => program::edges(state.history(), info),
            GraphKind::Runtime if self.ghosts => info.edges.iter().enumerate().map(as_submitted).collect(),
            GraphKind::Runtime if state.is_linked(info.id) => state.edges(info).map(|live| (info.id, live)).collect(),
            GraphKind::Runtime => Vec::new(),
        }
    }

    /// The commands from `first` on, in order of submission.
    pub(super) fn members<'a>(
        self,
        state: State<'a>,
        first: CommandId,
    ) -> Box<dyn Iterator<Item = CommandOutline> + 'a> {
        let all = move |first| -> Box<dyn Iterator<Item = CommandOutline>> {
            if self.is_program() {
                let is_work = move |outline: &CommandOutline| program::is_work(state.history(), outline.id);
                Box::new(state.submitted_commands_from(first).filter(is_work))
            } else if self.ghosts {
                Box::new(state.submitted_commands_from(first))
            } else {
                Box::new(state.live_commands_from(first))
            }
        };
        let Some(centre) = self.around else { return all(first) };
        let targets = move |command| {
            let edges = state.history().command(command).map(|info| self.edges(state, &info));
            edges.into_iter().flatten().map(|(_, live)| live.target)
        };
        let mut earlier: Vec<_> = targets(centre).chain([centre]).filter(|&command| command >= first).collect();
        earlier.sort_unstable();
        earlier.dedup();
        let earlier =
            earlier.into_iter().filter_map(move |command| all(command).next().filter(|found| found.id == command));
        let later = all(centre).take(NEIGHBOUR_REACH).filter(move |later| later.id >= first && later.id != centre);
        Box::new(earlier.chain(later.filter(move |later| targets(later.id).any(|target| target == centre))))
    }
}
