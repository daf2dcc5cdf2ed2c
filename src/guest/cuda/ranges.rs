//! NVTX's and ROCTX's ranges, as events for the timeline.

use super::session::Session;
use crate::guest::{Call, Import};
use crate::log::Event;
use crate::runtime::Result;
use std::cell::RefCell;

/// Characters of a name that the log keeps.
const LONGEST_NAME: usize = 200;

pub fn imports() -> [Import; 5] {
    [
        Import::new("range_push", push),
        Import::new("range_pop", pop),
        Import::new("range_start", start),
        Import::new("range_end", end),
        Import::new("range_mark", mark),
    ]
    .map(Import::quiet)
}

async fn start(call: &mut Call, name: u32) -> Result<u32> {
    let name = if name == 0 { "unnamed".into() } else { call.read_string(name)? };
    let (session, host) = (call.state::<RefCell<Session>>(), call.host());
    let session = &mut *session.borrow_mut();
    session.ranges_begun += 1;
    let range = session.ranges_begun;
    session.open_ranges.insert(range);
    let (name, time_ns) = (name.chars().take(LONGEST_NAME).collect::<String>().into(), host.now());
    host.log(|| Event::RangeBegan { thread: host.thread_id(), range, name, time_ns });
    Ok(range)
}

async fn end(call: &mut Call, range: u32) -> Result<i32> {
    if call.state::<RefCell<Session>>().borrow_mut().open_ranges.remove(&range) {
        let time_ns = call.host().now();
        call.host().log(|| Event::RangeEnded { range, time_ns });
    }
    Ok(0)
}

async fn mark(call: &mut Call, name: u32) -> Result<i32> {
    let range = start(call, name).await?;
    end(call, range).await
}

fn with_stack<T>(call: &Call, act: impl FnOnce(&mut Vec<u32>) -> T) -> T {
    let session = call.state::<RefCell<Session>>();
    act(&mut session.borrow_mut().threads.entry(call.host().thread_id()).or_default().ranges)
}

async fn push(call: &mut Call, name: u32) -> Result<i32> {
    let range = start(call, name).await?;
    Ok(with_stack(call, |stack| {
        stack.push(range);
        stack.len() as i32 - 1
    }))
}

async fn pop(call: &mut Call) -> Result<i32> {
    let (Some(range), depth) = with_stack(call, |stack| (stack.pop(), stack.len())) else { return Ok(-1) };
    end(call, range).await?;
    Ok(depth as i32)
}
