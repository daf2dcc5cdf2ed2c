//! Which commands the picture holds.

use crate::log::Step;
use crate::log::history::{CommandOutline, History, State};
use crate::model::CommandId;

/// A run whose graph grows past this many nodes is folded, unless the user says otherwise.
const FOLD_FROM: usize = 300;
/// Past this many it is always folded.
const UNFOLDED_LIMIT: usize = 200_000;
/// How many later nodes are searched for a node's users.
const NEIGHBOUR_REACH: usize = 20_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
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
    fn most_nodes(self, history: &History) -> usize {
        if self.ghosts { history.commands().len() } else { history.peak_nodes() as usize }
    }

    pub fn can_unfold(self, history: &History) -> bool {
        self.most_nodes(history) <= UNFOLDED_LIMIT
    }

    pub fn folds(self, history: &History) -> bool {
        let wanted = self.fold.unwrap_or(self.most_nodes(history) > FOLD_FROM);
        self.around.is_none() && (wanted || !self.can_unfold(history))
    }

    /// Between two steps with the same epoch, commands only join the picture.
    pub(super) fn epoch(self, state: State) -> Step {
        if self.ghosts { state.history().first_step() } else { state.last_removal() }
    }

    /// The commands from `first` on, in order of submission.
    pub(super) fn members<'a>(
        self,
        state: State<'a>,
        first: CommandId,
    ) -> Box<dyn Iterator<Item = CommandOutline> + 'a> {
        let all = move |first| -> Box<dyn Iterator<Item = CommandOutline>> {
            if self.ghosts {
                Box::new(state.submitted_commands_from(first))
            } else {
                Box::new(state.live_commands_from(first))
            }
        };
        let Some(centre) = self.around else { return all(first) };
        let targets = move |command| {
            let edges = state.history().command(command).into_iter().flat_map(|info| info.edges);
            edges.filter_map(
                move |edge| if self.ghosts || state.is_live(edge.on) { Some(edge.on) } else { edge.allocation },
            )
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
