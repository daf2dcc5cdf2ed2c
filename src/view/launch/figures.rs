//! A launch's figures, and what sets its time.

use super::{TEXT, capitalised};
use crate::log::launch::LaunchRecord;
use crate::model::{Bytes, KernelWords, Nanoseconds};
use crate::view::draw::{Paint, Pen, Picture, Rect, Sheet, Text, Theme, grouped};
use std::cmp::Reverse;

/// Each with what it shows, in words.
pub fn cards(record: &LaunchRecord, width: f64) -> [(Picture, String); 2] {
    [figures(record, width), terms(record, width)]
}

fn figures(LaunchRecord { figures, dialect, .. }: &LaunchRecord, width: f64) -> (Picture, String) {
    let KernelWords { thread, block, shared, .. } = dialect.kernel_words();
    // A lone block fills so little of a device that its share rounds to nothing.
    let percent = |share: u32| if share == 0 { "under 1%".into() } else { format!("{share}%") };
    let rows = [
        Some((format!("{thread}s"), grouped(figures.threads))),
        Some((format!("{block}s"), grouped(figures.blocks))),
        (figures.shared_bytes > 0).then(|| (shared.into(), Bytes(figures.shared_bytes.into()).to_string())),
        Some(("occupancy".into(), percent(figures.occupancy_percent))),
        (figures.active_lanes_percent < 100).then(|| ("lanes at work".into(), percent(figures.active_lanes_percent))),
        Some(("simulated time".into(), Nanoseconds(figures.kernel_ns).to_string())),
    ];
    let (mut sheet, mut words) = (Sheet::new(Theme::Page, width), String::new());
    for (name, figure) in rows.into_iter().flatten() {
        let name = capitalised(&name);
        sheet.line(3.0, Text::new(TEXT).plain(&name, Paint::Muted), &Text::new(TEXT).bold(&figure, Paint::Ink), None);
        words += &format!("{name}: {figure}. ");
    }
    (sheet.finish(Paint::Rule), words)
}

/// A bar for each thing that holds the kernel back, as long as the kernel would take if only that did.
fn terms(record: &LaunchRecord, width: f64) -> (Picture, String) {
    let mut terms: Vec<_> = record.figures.terms.each().into_iter().filter(|&(_, time)| time > 0).collect();
    terms.sort_by_key(|&(_, time)| Reverse(time));
    let (mut sheet, mut words) = (Sheet::new(Theme::Page, width), String::from("What sets its time."));
    sheet.line(0.0, Text::new(TEXT).bold("What sets its time", Paint::Ink), &Text::new(TEXT), None);
    for (index, &(term, time)) in terms.iter().enumerate() {
        let term = term.in_words(record.dialect);
        sheet.line(
            2.0,
            Text::new(TEXT).plain(&term, Paint::Muted).squeezed(width - 30.0, 12.0),
            &Text::new(TEXT),
            None,
        );
        let band = sheet.band(1.0, 9.0);
        let right = band.x0 + (band.width() * time as f64 / terms[0].1 as f64).max(3.0);
        sheet.svg.rect(
            Rect { x1: right, ..band },
            5.0,
            if index == 0 { Pen::fill(Paint::Ink) } else { Pen::fill(Paint::Outline).faded(0.6) },
        );
        words += &format!(" {term}: {}.", Nanoseconds(time));
    }
    (sheet.finish(Paint::Rule), words)
}
