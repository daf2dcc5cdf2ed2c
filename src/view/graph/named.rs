//! The nodes that a lesson's words speak of.

use crate::log::history::State;
use crate::model::CommandId;

/// How many of the newest commands a name is looked for among.
const REACH: usize = 200;

/// For each of `names` that is a command's label, the newest such command.
pub fn commands_named<'a>(state: State, names: impl IntoIterator<Item = &'a str>) -> Vec<CommandId> {
    let newest = || state.submitted_commands().rev().take(REACH).map(|outline| outline.id);
    names.into_iter().filter_map(|name| newest().find(|&command| state.history().label(command) == name)).collect()
}
