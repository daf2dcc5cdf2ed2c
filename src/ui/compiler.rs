//! Compiles a job's C++ before a worker runs it. The page has one compiler, which all its runs share.

use super::browser::{self, CompilerLine};
use crate::cpp::{Compiled, Rejection};
use crate::worker::Job;
use leptos::prelude::*;
use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::Duration;

/// Enough for the editor's program, Compare's, a goal's original and an edit that is undone.
const KEPT_PROGRAMS: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Activity {
    #[default]
    Idle,
    /// In bytes.
    Fetching {
        done: u32,
        total: u32,
    },
    Compiling,
}

thread_local! {
    static ACTIVITY: ArcRwSignal<Activity> = ArcRwSignal::default();
    static IS_BUSY: Cell<bool> = const { Cell::new(false) };
    /// The latest comes first.
    static RECENT: RefCell<Vec<Arc<Compiled>>> = RefCell::default();
    static LINE: CompilerLine = CompilerLine::reporting(|done, total| {
        if IS_BUSY.get() {
            show(if total > 0 { Activity::Fetching { done, total } } else { Activity::Compiling });
        }
    });
}

/// A reactive read.
pub fn activity() -> Activity {
    ACTIVITY.with(ArcRwSignal::get)
}

fn show(activity: Activity) {
    ACTIVITY.with(|shown| shown.set(activity));
}

/// The job with its compiled modules, if it is C++. Once `is_wanted` says no, the result means nothing.
pub async fn ready(mut job: Job, is_wanted: impl Fn() -> bool) -> Result<Job, Rejection> {
    let Some(program) = job.cpp() else { return Ok(Job { compiled: None, ..job }) };
    let find_recent = || {
        let is_its = |compiled: &Arc<Compiled>| compiled.sources == program.files;
        RECENT.with_borrow_mut(|recent| Some(recent.remove(recent.iter().position(is_its)?)))
    };
    let line = LINE.with(CompilerLine::clone);
    let mut known = find_recent();
    if known.is_none() {
        known = line.bundled(&program).await.map(Arc::new);
    }
    while known.is_none() && IS_BUSY.get() {
        browser::sleep(Duration::from_millis(20)).await;
        if !is_wanted() {
            return Err(Rejection::Unavailable("it was stopped".into()));
        }
        known = find_recent();
    }
    let compiled = match known {
        Some(compiled) => compiled,
        None => {
            IS_BUSY.set(true);
            show(Activity::Compiling);
            let compiled = line.compile(program, &is_wanted).await;
            IS_BUSY.set(false);
            show(Activity::Idle);
            Arc::new(compiled?)
        }
    };
    RECENT.with_borrow_mut(|recent| {
        recent.insert(0, compiled.clone());
        recent.truncate(KEPT_PROGRAMS);
    });
    job.compiled = Some(compiled);
    Ok(job)
}

/// Like [`ready`], for a caller that shows only a few words of what went wrong.
pub async fn ready_or_why(job: Job) -> Result<Job, String> {
    ready(job, || true).await.map_err(|rejection| match rejection {
        Rejection::Faulty(_) => "the program does not compile".into(),
        Rejection::Unavailable(why) => format!("the C++ compiler could not be loaded ({why})"),
    })
}
