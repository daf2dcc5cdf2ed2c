//! Lists of named work items, after rocSOLVER: `merge` overlays them slot by slot, and `join` appends them.

use crate::log::{WorkCall, WorkItem, WorkLayout, WorkOperation};
use crate::model::{Code, Name};
use crate::runtime::{Host, Result};
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::sync::Arc;

/// A list of work items. Where one is made, `routine` is the function that makes it, for the view of the call tree.
#[derive(Clone)]
pub struct WorkList(pub(super) Arc<WorkLayout>);

impl WorkList {
    /// The sum of its slots, each rounded up to 64 bytes.
    pub fn bytes(&self) -> u64 {
        self.0.bytes()
    }

    /// A slot for each item, largest first.
    pub fn new(host: &Host, mut items: Vec<(Name, u64)>, routine: Option<Name>) -> Result<WorkList> {
        items.sort_by_key(|&(_, bytes)| Reverse(bytes));
        let slots = items
            .iter()
            .map(|(_, bytes)| bytes.div_ceil(WorkLayout::ALIGNMENT).saturating_mul(WorkLayout::ALIGNMENT))
            .collect();
        let items = (0..).zip(items).map(|(slot, (name, bytes))| WorkItem { name, bytes, slot }).collect();
        WorkList::finish(host, WorkLayout { slots, items, calls: Vec::new() }, WorkOperation::Work, routine)
    }

    /// For uses that never hold data at the same time: each slot is the largest in its position.
    pub fn merge(host: &Host, lists: &[WorkList], routine: Option<Name>) -> Result<WorkList> {
        WorkList::combine(host, lists, WorkOperation::Merge, routine)
    }

    /// For uses that overlap: nothing is shared.
    pub fn join(host: &Host, lists: &[WorkList], routine: Option<Name>) -> Result<WorkList> {
        WorkList::combine(host, lists, WorkOperation::Join, routine)
    }

    fn combine(host: &Host, lists: &[WorkList], operation: WorkOperation, routine: Option<Name>) -> Result<WorkList> {
        // Empty lists stay out of the tree, which is then never larger than twice its items.
        let filled: Vec<&WorkList> = lists.iter().filter(|list| !list.0.items.is_empty()).collect();
        if let [only] = filled[..] {
            return Ok(only.clone());
        }
        let mut layout = WorkLayout::default();
        for WorkList(list) in filled {
            let first_slot = if operation == WorkOperation::Join { layout.slots.len() } else { 0 };
            layout.slots.resize(layout.slots.len().max(first_slot + list.slots.len()), 0);
            layout.slots[first_slot..]
                .iter_mut()
                .zip(&list.slots)
                .for_each(|(ours, &theirs)| *ours = theirs.max(*ours));
            let first_item = layout.items.len() as u32;
            layout
                .items
                .extend(list.items.iter().map(|item| WorkItem { slot: item.slot + first_slot as u32, ..item.clone() }));
            layout.calls.extend(list.calls.iter().map(|call| WorkCall {
                depth: call.depth + 1,
                items: call.items.start + first_item..call.items.end + first_item,
                ..call.clone()
            }));
        }
        WorkList::finish(host, layout, operation, routine)
    }

    fn finish(
        host: &Host,
        mut layout: WorkLayout,
        operation: WorkOperation,
        routine: Option<Name>,
    ) -> Result<WorkList> {
        let mut names = FxHashSet::default();
        if let Some(item) = layout.items.iter().find(|item| !names.insert(&item.name)) {
            let message =
                format!("the work item `{}` is listed twice, so a look-up could mean either. Rename one", item.name);
            return host.fail(Code::InvalidValue, message);
        }
        let bytes = layout.slots.iter().copied().fold(0, u64::saturating_add);
        if bytes > i64::MAX as u64 {
            return host.fail(Code::InvalidValue, "these work items are more than a 64-bit size can count in bytes");
        }
        let items = 0..layout.items.len() as u32;
        layout.calls.insert(0, WorkCall { operation, depth: 0, routine, site: host.site(), bytes, items });
        Ok(WorkList(Arc::new(layout)))
    }
}
