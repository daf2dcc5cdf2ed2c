//! Clocks and sleeps, in simulated time.

use super::wasi::errno;
use crate::guest::{Call, Guest, Import};
use crate::model::Code;
use crate::runtime::Result;

const REAL_TIME: u32 = 0;
/// Every run begins at the start of 2025, in nanoseconds since 1970.
const DATE: u64 = 1_735_689_600_000_000_000;
/// What reading a clock or yielding takes.
const POLL_NS: u64 = 25;

pub fn imports() -> Vec<Import> {
    vec![
        Import::new("clock_time_get", read_clock).quiet(),
        Import::immediate("clock_res_get", |guest: &Guest, _: u32, out| guest.write(out, 1u64).map(|()| errno::NONE)),
        Import::new("sched_yield", async |call: &mut Call| poll(call).await.map(|()| errno::NONE)).quiet(),
        Import::new("poll_oneoff", sleep).quiet(),
    ]
}

/// The simulated time of a reading of any clock. No run lasts until the date, so the kinds cannot be confused.
pub fn simulated(reading: u64) -> u64 {
    reading.checked_sub(DATE).unwrap_or(reading)
}

/// A loop that only polls takes ever longer steps, so that waiting for seconds needs few rounds.
async fn poll(call: &Call) -> Result<()> {
    let polls = &call.thread.steps.quiet_calls;
    polls.update(|polls| polls + 1);
    call.host().work_for(POLL_NS + (polls.get() / 256).pow(3)).await
}

async fn read_clock(call: &mut Call, clock: u32, _precision: u64, out: u32) -> Result<u32> {
    poll(call).await?;
    call.write(out, call.host().now() + if clock == REAL_TIME { DATE } else { 0 }).map(|()| errno::NONE)
}

/// Of all that WASI can wait for, only one clock.
async fn sleep(call: &mut Call, subscription: u32, event: u32, count: u32, out: u32) -> Result<u32> {
    let [owner, kind, _clock, time, _precision, flags] = call.read::<[u64; 6]>(subscription)?;
    if count != 1 || kind as u8 != 0 {
        return Ok(errno::NOT_IMPLEMENTED);
    }
    let now = call.thread.host.now();
    let until = if flags & 1 == 1 { simulated(time) } else { now.saturating_add(time) };
    call.trace("sleep", || format!("{} ns", until.saturating_sub(now)));
    call.trace_result("", false);
    if until >= DATE {
        return call.host().fail(Code::Limit, "the limit for a sleep is 55 years");
    }
    call.thread.guest.system.threads.park(&call.thread, Some(until)).await;
    call.write(event, [owner, 0, 0, 0])?;
    call.write(out, 1u32).map(|()| errno::NONE)
}
