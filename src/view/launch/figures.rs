//! A launch's figures, and what sets its time.

use super::TEXT;
use crate::log::launch::LaunchRecord;
use crate::model::{Bytes, Nanoseconds};
use crate::view::draw::{Paint, Pen, Picture, Rect, Sheet, Text, Theme, grouped};
use std::cmp::Reverse;

/// Each with what it shows, in words.
pub fn cards(record: &LaunchRecord, width: f64) -> [(Picture, String); 2] {
    [figures(record, width), terms(record, width)]
}

fn figures(LaunchRecord { figures, .. }: &LaunchRecord, width: f64) -> (Picture, String) {
    let rows = [
        Some(("Threads", grouped(figures.threads))),
        Some(("Blocks", grouped(figures.blocks))),
        (figures.shared_bytes > 0).then(|| ("Shared memory", Bytes(figures.shared_bytes.into()).to_string())),
        Some(("Occupancy", format!("{}%", figures.occupancy_percent))),
        (figures.active_lanes_percent < 100).then(|| ("Lanes at work", format!("{}%", figures.active_lanes_percent))),
        Some(("Simulated time", Nanoseconds(figures.kernel_ns).to_string())),
    ];
    let (mut sheet, mut words) = (Sheet::new(Theme::Page, width), String::new());
    for (name, figure) in rows.into_iter().flatten() {
        sheet.line(3.0, Text::new(TEXT).plain(name, Paint::Muted), &Text::new(TEXT).bold(&figure, Paint::Ink), None);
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
        sheet.line(
            2.0,
            Text::new(TEXT).plain(term.to_string(), Paint::Muted).squeezed(width - 30.0, 12.0),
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
