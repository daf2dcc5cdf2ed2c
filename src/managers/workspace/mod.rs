//! Scratch memory that routines borrow from their queue's block, after rocBLAS.

mod loans;
mod work_list;

pub use work_list::WorkList;

use crate::log::{BlockPurpose, Borrow, Event, Lender, MemoryKind, WaitKind, WorkspaceEvent, WorkspaceId};
use crate::model::{Bytes, Code, Element, ElementType, Name, QueueId, ThreadId, WORD};
use crate::runtime::{Host, Memory, Options, Queue, Result, Slice};
use loans::Loans;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;

/// Workspaces alive at once: more than calls can nest.
const MOST_BORROWED: usize = 16_384;

#[derive(Clone)]
struct Block {
    words: Slice,
    /// Whether it is the program's own.
    fixed: bool,
    loans: Loans,
}

impl Block {
    fn capacity(&self) -> u64 {
        self.words.bytes()
    }
}

#[derive(Default)]
pub struct Workspaces {
    blocks: RefCell<BTreeMap<QueueId, Block>>,
    /// Managed blocks that were outgrown while borrowed. Each goes with its queue's next growth.
    outgrown: RefCell<Vec<(QueueId, Block)>>,
    /// The size queries that each thread is inside, innermost last.
    queries: RefCell<BTreeMap<ThreadId, Vec<Query>>>,
    next: Cell<WorkspaceId>,
    borrowed: Cell<usize>,
}

/// A size query under way. It places each loan as a fixed block would, so that its answer always suffices.
#[derive(Default)]
struct Query {
    loans: BTreeMap<QueueId, Loans>,
    most: u64,
}

/// Borrowed work items. Give it to [`Workspaces::give_back`]; its queue's work may still be in flight then.
#[must_use]
pub struct Workspace {
    id: WorkspaceId,
    work: WorkList,
    words: Slice,
    loan: Option<(Loans, Range<u64>)>,
}

impl Workspace {
    /// A work item, as device memory. `routine` is the function that asks.
    pub fn item(&self, host: &Host, name: &str, element: Element, routine: Option<Name>) -> Result<Slice> {
        let layout = &self.work.0;
        let Some(position) = layout.items.iter().position(|item| &*item.name == name) else {
            let known: Vec<String> = layout.items.iter().take(12).map(|item| format!("`{}`", item.name)).collect();
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            return host.fail(Code::InvalidValue, format!("this workspace has no item `{name}`. It has {known}"));
        };
        host.log(|| Event::Workspace(WorkspaceEvent::LookedUp { workspace: self.id, item: position as u32, routine }));
        let item = &layout.items[position];
        let start = layout.offset(item.slot) / WORD;
        Ok(self.words.slice(start..start + item.bytes.div_ceil(WORD)).expect("an item lies in its slot").cast(element))
    }
}

impl Workspaces {
    /// Borrows room for a list of work items from the queue's block, which grows unless it is the program's own.
    pub async fn borrow(&self, host: &Host, queue: &Queue, work: &WorkList) -> Result<Workspace> {
        if self.borrowed.get() >= MOST_BORROWED {
            return host.fail(Code::Limit, format!("the limit is {MOST_BORROWED} workspaces at once"));
        }
        let bytes = work.bytes();
        let (lender, words, loan) = if bytes == 0 || host.skips_commands() {
            let words = host.unreal_memory(queue.device(), bytes)?.all();
            (if bytes == 0 { Lender::Unneeded } else { Lender::Query }, words, self.count_in_query(host, queue, bytes))
        } else {
            let block = self.block_with_room(host, queue, work).await?;
            let range = block.loans.lend(bytes);
            let words = block.words.slice(range.start / WORD..range.end / WORD).expect("the block has room");
            let (memory, capacity) = (words.memory().id(), block.capacity());
            (
                Lender::Block { memory, offset: range.start, capacity, fixed: block.fixed },
                words,
                Some((block.loans, range)),
            )
        };
        self.borrowed.update(|count| count + 1);
        Ok(Workspace { id: self.log_borrow(host, queue, work, lender), work: work.clone(), words, loan })
    }

    /// Ends a loan.
    pub fn give_back(&self, host: &Host, workspace: Workspace) {
        self.borrowed.update(|count| count - 1);
        if let Some((loans, range)) = workspace.loan {
            loans.take_back(range);
        }
        host.log(|| Event::Workspace(WorkspaceEvent::Returned { workspace: workspace.id }));
    }

    /// Gives the queue a fixed block of the program's own.
    pub async fn set_block(&self, host: &Host, queue: &Queue, block: &Slice) -> Result<()> {
        if !matches!(block.memory().kind(), MemoryKind::Device(_) | MemoryKind::Shared(_) | MemoryKind::Pinned) {
            return host.fail(
                Code::Type,
                format!(
                    "a workspace needs explicit memory, and {} is not from `malloc_device`",
                    block.memory().label()
                ),
            );
        }
        host.check_reach(queue.device(), block)?;
        if host.skips_commands() {
            return Ok(());
        }
        let old = self.blocks.borrow().get(&queue.id()).cloned();
        if old.as_ref().is_some_and(|old| old.loans.lent() > 0) {
            return host.fail(
                Code::Busy,
                "the queue's workspace is borrowed, so its block cannot be replaced. Let the workspace die first",
            );
        }
        self.free_idle_blocks(host, queue).await?;
        let fixed = Block { words: block.clone(), fixed: true, loans: Loans::default() };
        self.blocks.borrow_mut().insert(queue.id(), fixed);
        let memory = block.memory().id();
        host.log(|| Event::Workspace(WorkspaceEvent::Fixed { queue: queue.id(), memory, bytes: block.bytes() }));
        Ok(())
    }

    /// Until the matching [`Workspaces::end_size_query`], this thread's submissions and waits do nothing.
    pub fn begin_size_query(&self, host: &Host) {
        host.skip_commands();
        self.queries.borrow_mut().entry(host.thread_id()).or_default().push(Query::default());
    }

    /// The most bytes that were borrowed at once.
    pub fn end_size_query(&self, host: &Host) -> u64 {
        host.stop_skipping_commands();
        let mut queries = self.queries.borrow_mut();
        let query = queries.get_mut(&host.thread_id()).and_then(Vec::pop);
        if !host.skips_commands() {
            queries.remove(&host.thread_id());
        }
        let bytes = query.map_or(0, |query| query.most);
        host.log(|| Event::Workspace(WorkspaceEvent::Sized { bytes }));
        bytes
    }

    fn count_in_query(&self, host: &Host, queue: &Queue, bytes: u64) -> Option<(Loans, Range<u64>)> {
        let mut queries = self.queries.borrow_mut();
        let query = queries.get_mut(&host.thread_id())?.last_mut().filter(|_| bytes > 0)?;
        let loans = query.loans.entry(queue.id()).or_default().clone();
        let range = loans.lend(bytes);
        let at_once = query.loans.values().map(Loans::lent).fold(0, u64::saturating_add);
        query.most = query.most.max(range.end).max(at_once).min(i64::MAX as u64);
        Some((loans, range))
    }

    fn log_borrow(&self, host: &Host, queue: &Queue, work: &WorkList, lender: Lender) -> WorkspaceId {
        let workspace = self.next.replace(WorkspaceId(self.next.get().0.wrapping_add(1)));
        let borrow = || Borrow { workspace, queue: queue.id(), layout: work.0.clone(), lender, site: host.site() };
        host.log(|| Event::Workspace(WorkspaceEvent::Borrowed(Box::new(borrow()))));
        workspace
    }

    async fn block_with_room(&self, host: &Host, queue: &Queue, work: &WorkList) -> Result<Block> {
        let bytes = work.bytes();
        let has_block = self.blocks.borrow().contains_key(&queue.id());
        if has_block && !queue.is_in_order() {
            // The last borrower's commands may still be using the same bytes.
            host.barrier(queue, &Options { name: Some("workspace".into()), ..Options::default() }).await?;
        }
        let old = self.blocks.borrow().get(&queue.id()).cloned();
        match old {
            Some(block) if block.loans.first_fit(bytes).end <= block.capacity() => Ok(block),
            Some(block) if block.fixed => {
                let (memory, capacity) = (block.words.memory(), block.capacity());
                let available = block.loans.room_within(capacity);
                self.log_borrow(host, queue, work, Lender::TooSmall { memory: memory.id(), available });
                let message = format!(
                    "this needs a workspace of {} ({bytes} bytes), but the queue's fixed block, {}, has room for {available} bytes. \
                     The device's own free memory does not count. Ask `workspace_size` how much to give",
                    Bytes(bytes),
                    memory.label(),
                );
                host.fail(Code::WorkspaceTooSmall, message).map_err(|error| Box::new(error.related(memory.line())))
            }
            _ => self.grow(host, queue, old.as_ref(), bytes).await,
        }
    }

    /// The new block has room for what is borrowed too, so that the same calls fit it next time.
    async fn grow(&self, host: &Host, queue: &Queue, old: Option<&Block>, bytes: u64) -> Result<Block> {
        let (device, to) = (queue.device(), old.map_or(bytes, |old| old.loans.first_fit(bytes).end));
        let idle = old.filter(|old| old.loans.lent() == 0).map(|old| old.words.memory());
        host.check_room(device, to, BlockPurpose::Workspace, idle)?;
        host.log(|| {
            Event::Workspace(WorkspaceEvent::Growing {
                queue: queue.id(),
                device,
                from: old.map_or(0, Block::capacity),
                to,
            })
        });
        self.free_idle_blocks(host, queue).await?;
        let memory = host.malloc(MemoryKind::Device(device), ElementType::U32, to, BlockPurpose::Workspace).await?;
        host.name_memory(&memory, &"workspace".into());
        let block = Block { words: memory.all(), fixed: false, loans: Loans::default() };
        let borrowed = self.blocks.borrow_mut().insert(queue.id(), block.clone()).filter(|old| !old.fixed);
        self.outgrown.borrow_mut().extend(borrowed.map(|old| (queue.id(), old)));
        Ok(block)
    }

    /// Frees the queue's managed blocks that nobody borrows, after the wait for the whole device that this costs.
    async fn free_idle_blocks(&self, host: &Host, queue: &Queue) -> Result<()> {
        let is_idle = |id: QueueId, block: &Block| id == queue.id() && !block.fixed && block.loans.lent() == 0;
        let any = {
            let (blocks, outgrown) = (self.blocks.borrow(), self.outgrown.borrow());
            blocks.get(&queue.id()).is_some_and(|block| is_idle(queue.id(), block))
                || outgrown.iter().any(|(id, block)| is_idle(*id, block))
        };
        if any {
            host.wait_for_device(queue.device(), WaitKind::WorkspaceGrowth(queue.device())).await?;
            let idle: Vec<Memory> = {
                let (mut blocks, mut outgrown) = (self.blocks.borrow_mut(), self.outgrown.borrow_mut());
                let current = blocks.extract_if(queue.id()..=queue.id(), |id, block| is_idle(*id, block));
                current
                    .chain(outgrown.extract_if(.., |(id, block)| is_idle(*id, block)))
                    .map(|(_, block)| block.words.memory().clone())
                    .collect()
            };
            host.free_own(&idle).await;
        }
        Ok(())
    }

    pub(super) async fn free_all(&self, host: &Host) {
        let blocks = self.blocks.take();
        let outgrown = self.outgrown.take();
        let managed = blocks.into_iter().chain(outgrown).filter(|(_, block)| !block.fixed);
        host.free_own(&managed.map(|(_, block)| block.words.memory().clone()).collect::<Vec<_>>()).await;
    }
}
