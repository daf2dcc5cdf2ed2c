//! Sparse vector clocks over chains of accesses.
//!
//! A chain is a totally ordered run of commands and host accesses. A million independent commands make a million
//! chains, so a clock is a persistent trie: copies share nodes, and a join skips whatever is shared.

use std::rc::Rc;

const BITS: u32 = 4;
const FAN: usize = 1 << BITS;

/// A point in the happens-before order: a position in a chain, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Epoch {
    chain: u32,
    position: u32,
}

impl Epoch {
    pub(super) fn chain_start(self) -> Epoch {
        Epoch { position: 0, ..self }
    }

    pub(super) fn next_chain_start(self) -> Epoch {
        Epoch { chain: self.chain + 1, position: 0 }
    }
}

type Link = Option<Rc<Node>>;

#[derive(Clone, Debug)]
enum Node {
    Positions([u32; FAN]),
    Children([Link; FAN]),
}

/// The latest known position of each chain.
#[derive(Clone, Debug, Default)]
struct Clock {
    height: u32,
    root: Link,
}

fn digit(chain: u32, level: u32) -> usize {
    (chain >> (BITS * level)) as usize % FAN
}

fn same(a: &Link, b: &Link) -> bool {
    a.as_ref().map(Rc::as_ptr) == b.as_ref().map(Rc::as_ptr)
}

impl Clock {
    fn spans(&self, chain: u32) -> bool {
        u64::from(chain) >> (BITS * (self.height + 1)) == 0
    }

    fn get(&self, chain: u32) -> u32 {
        if !self.spans(chain) {
            return 0;
        }
        let (mut link, mut level) = (&self.root, self.height);
        loop {
            match link.as_deref() {
                None => return 0,
                Some(Node::Positions(positions)) => return positions[digit(chain, 0)],
                Some(Node::Children(children)) => (link, level) = (&children[digit(chain, level)], level - 1),
            }
        }
    }

    /// The first chain from `first` on of which it knows anything.
    fn first_known(&self, first: u32) -> Option<u32> {
        fn below(link: &Link, level: u32, base: u32, first: u32) -> Option<u32> {
            let from = if first > base { digit(first, level) } else { 0 };
            (from..FAN).find_map(|index| {
                let chain = base + ((index as u32) << (BITS * level));
                match link.as_deref()? {
                    Node::Positions(positions) => (positions[index] > 0).then_some(chain),
                    Node::Children(children) => {
                        below(children.get(index).filter(|it| it.is_some())?, level - 1, chain, first)
                    }
                }
            })
        }
        below(&self.root, self.height, 0, first).filter(|_| self.spans(first))
    }

    fn grow(&mut self) {
        self.height += 1;
        if let Some(root) = self.root.take() {
            let mut children: [Link; FAN] = Default::default();
            children[0] = Some(root);
            self.root = Some(Rc::new(Node::Children(children)));
        }
    }

    fn grown_to(&self, height: u32) -> Clock {
        let mut clock = self.clone();
        while clock.height < height {
            clock.grow();
        }
        clock
    }

    fn raise(&mut self, epoch: Epoch) {
        if self.get(epoch.chain) >= epoch.position {
            return;
        }
        while !self.spans(epoch.chain) {
            self.grow();
        }
        let (mut link, mut level) = (&mut self.root, self.height);
        loop {
            let empty = || if level == 0 { Node::Positions([0; FAN]) } else { Node::Children(Default::default()) };
            match Rc::make_mut(link.get_or_insert_with(|| Rc::new(empty()))) {
                Node::Positions(positions) => return positions[digit(epoch.chain, 0)] = epoch.position,
                Node::Children(children) => (link, level) = (&mut children[digit(epoch.chain, level)], level - 1),
            }
        }
    }

    /// `included` is any clock that this one already includes: what `other` shares with it needs no visit.
    fn join(&mut self, other: &Clock, included: &Clock) {
        if other.root.is_none() || same(&other.root, &included.root) || same(&other.root, &self.root) {
            return;
        }
        if self.root.is_none() {
            return self.clone_from(other);
        }
        let height = self.height.max(other.height).max(included.height);
        let [ours, theirs, included] = [&*self, other, included].map(|clock| clock.grown_to(height).root);
        *self = Clock { height, root: joined(&ours, &theirs, &included) };
    }
}

/// Returns one of its inputs where it can, to keep nodes shared.
fn joined(ours: &Link, theirs: &Link, included: &Link) -> Link {
    if same(ours, theirs) || same(theirs, included) {
        return ours.clone();
    }
    match (ours.as_deref(), theirs.as_deref()) {
        (Some(Node::Positions(a)), Some(Node::Positions(b))) => {
            let latest = std::array::from_fn(|index| a[index].max(b[index]));
            match (latest == *a, latest == *b) {
                (_, true) => theirs.clone(),
                (true, _) => ours.clone(),
                _ => Some(Rc::new(Node::Positions(latest))),
            }
        }
        (Some(Node::Children(a)), Some(Node::Children(b))) => {
            let mut changed: Option<[Link; FAN]> = None;
            for index in 0..FAN {
                let known = if let Some(Node::Children(known)) = included.as_deref() { &known[index] } else { &None };
                if b[index].is_some() && !same(&a[index], &b[index]) && !same(&b[index], known) {
                    let child = joined(&a[index], &b[index], known);
                    if !same(&child, &a[index]) {
                        changed.get_or_insert_with(|| a.clone())[index] = child;
                    }
                }
            }
            match changed {
                None => ours.clone(),
                Some(children) if children.iter().zip(b).all(|(x, y)| same(x, y)) => theirs.clone(),
                Some(children) => Some(Rc::new(Node::Children(children))),
            }
        }
        (None, _) => theirs.clone(),
        _ => ours.clone(),
    }
}

/// Everything that happens before some point of a run. It is said to *know* those epochs.
#[derive(Clone, Debug, Default)]
pub struct Stamp {
    known: Clock,
    /// Kept outside `known`, so that the commands of one chain share their clock.
    latest: Option<Epoch>,
    /// The clock absorbed last, which the next one probably resembles.
    absorbed: Clock,
    /// Whether it has learnt nothing since it got `latest`, so that to know `latest` is to know it all.
    sealed: bool,
}

impl Stamp {
    pub fn is_empty(&self) -> bool {
        self.latest.is_none() && self.known.root.is_none()
    }

    pub fn knows(&self, epoch: Epoch) -> bool {
        self.latest.is_some_and(|latest| latest.chain == epoch.chain && latest.position >= epoch.position)
            || self.known.get(epoch.chain) >= epoch.position
    }

    /// The last that it knows of the first chain, from that of `epoch` on, of which it knows anything.
    pub(super) fn known_from(&self, epoch: Epoch) -> Option<Epoch> {
        let latest = self.latest.filter(|latest| latest.chain >= epoch.chain);
        let chain = self.known.first_known(epoch.chain).into_iter().chain(latest.map(|latest| latest.chain)).min()?;
        let own = latest.filter(|latest| latest.chain == chain).map_or(0, |latest| latest.position);
        Some(Epoch { chain, position: own.max(self.known.get(chain)) })
    }

    /// A quick test that may miss: true only if this knows all that `other` knows.
    pub fn surely_includes(&self, other: &Stamp) -> bool {
        let shares = |ours: &Clock| same(&other.known.root, &ours.root);
        other.latest.is_none_or(|latest| self.knows(latest))
            && (other.sealed || other.known.root.is_none() || shares(&self.known) || shares(&self.absorbed))
    }

    #[inline]
    pub fn absorb(&mut self, other: &Stamp) {
        if !other.is_empty() && !self.surely_includes(other) {
            self.learn(other);
        }
    }

    fn learn(&mut self, other: &Stamp) {
        if other.surely_includes(self) {
            return self.clone_from(other);
        }
        self.sealed = false;
        self.known.join(&other.known, &self.absorbed);
        self.absorbed = other.known.clone();
        let Some(theirs) = other.latest.filter(|&theirs| !self.knows(theirs)) else { return };
        match self.latest {
            Some(ours) if ours.chain != theirs.chain => self.known.raise(theirs),
            _ => self.latest = Some(theirs),
        }
    }

    /// What a command knows: all that its dependencies do, and all that its thread did on submitting it.
    pub fn after(submitter: &Stamp, mut dependencies: impl Iterator<Item = Stamp>) -> Stamp {
        let mut stamp = dependencies.next().unwrap_or_default();
        stamp.absorb(submitter);
        let submitted = stamp.absorbed.clone();
        dependencies.for_each(|dependency| stamp.absorb(&dependency));
        stamp.absorbed = submitted;
        stamp
    }
}

/// Hands out epochs, extending a chain wherever the newcomer is ordered after its end.
#[derive(Debug, Default)]
pub struct Chains {
    ends: Vec<u32>,
    /// Rotates through the chains, so that finished ones are found again and their number stays near the run's width.
    cursor: usize,
}

impl Chains {
    const PROBES: usize = 3;

    /// Gives `stamp` an epoch that nothing else knows yet.
    pub fn advance(&mut self, stamp: &mut Stamp) -> Epoch {
        let chain = match stamp.latest {
            Some(latest) if self.ends[latest.chain as usize] == latest.position => latest.chain,
            latest => {
                if let Some(latest) = latest {
                    stamp.known.raise(latest);
                }
                self.reusable(stamp).unwrap_or_else(|| {
                    self.ends.push(0);
                    self.ends.len() as u32 - 1
                })
            }
        };
        self.ends[chain as usize] += 1;
        let epoch = Epoch { chain, position: self.ends[chain as usize] };
        (stamp.latest, stamp.sealed) = (Some(epoch), true);
        epoch
    }

    fn reusable(&mut self, stamp: &Stamp) -> Option<u32> {
        (0..Self::PROBES.min(self.ends.len())).find_map(|_| {
            self.cursor = (self.cursor + 1) % self.ends.len();
            let end = Epoch { chain: self.cursor as u32, position: self.ends[self.cursor] };
            stamp.knows(end).then_some(end.chain)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fan_in_knows_every_branch_and_the_branches_do_not_know_each_other() {
        let mut chains = Chains::default();
        let mut branches = vec![Stamp::default(); 5000];
        let epochs: Vec<Epoch> = branches.iter_mut().map(|stamp| chains.advance(stamp)).collect();
        assert!(!branches[4999].knows(epochs[0]));
        let joined = Stamp::after(&Stamp::default(), branches.into_iter());
        assert!(epochs.iter().all(|&epoch| joined.knows(epoch)));
    }

    #[test]
    fn rounds_that_are_waited_for_reuse_their_chains() {
        let (mut chains, mut thread) = (Chains::default(), Stamp::default());
        for _ in 0..1000 {
            let mut round = vec![thread.clone(); 10];
            for stamp in &mut round {
                chains.advance(stamp);
            }
            round.iter().for_each(|stamp| thread.absorb(stamp));
        }
        assert!(chains.ends.len() <= 30, "{} chains", chains.ends.len());
    }
}
