//! The latest load of a network: how it was cut, and the figures by which each part was placed.

use super::Card;
use super::device::capacity_bar;
use crate::analysis::{count, why_cut};
use crate::log::history::State;
use crate::model::{Bytes, Place};
use crate::view::Selection;
use crate::view::draw::{Paint, Sheet, Text, Theme};

const MOST_PLACEMENTS: usize = 6;
const MOST_CANDIDATES: usize = 4;

pub fn card(state: State, width: f64, theme: Theme) -> Option<Card> {
    let (history, (changed, load)) = (state.history(), state.latest_load()?);
    let (partition, placements) = (state.partition(load)?, state.placements(load));
    let subject = Selection::Line(partition.site.line);
    let mut sheet = Sheet::new(theme, width);
    let name = Text::new(15.0).bold("Placement", Paint::Ink).plain(format!(" of {}", partition.network), Paint::Muted);
    sheet.line(0.0, name, &Text::of(&count(partition.parts.len(), "part"), 13.0, Paint::Muted), Some(subject));
    sheet.paragraph(&why_cut(&partition), Paint::Muted);
    for placement in &placements[placements.len().saturating_sub(MOST_PLACEMENTS)..] {
        let parts = placement.parts.iter().filter_map(|&part| partition.parts.get(part as usize));
        let layers = parts.map(|part| match part.layers.len() {
            1 => part.layers.end.to_string(),
            _ => format!("{}–{}", part.layers.start + 1, part.layers.end),
        });
        let layers = layers.collect::<Vec<_>>().join(", ");
        let noun = if layers.parse::<u32>().is_ok() { "layer" } else { "layers" };
        let replica =
            if partition.replicas > 1 { format!(", replica {}", placement.replica + 1) } else { String::new() };
        let name = Text::new(13.0).bold(format!("{noun} {layers}"), Paint::Ink).plain(replica, Paint::Muted);
        let (verdict, paint) =
            if placement.chosen.is_some() { ("", Paint::Ink) } else { ("no room for ", Paint::Error) };
        sheet.line(9.0, name, &Text::new(13.0).bold(format!("{verdict}{}", Bytes(placement.bytes)), paint), None);
        let most = placement.candidates.iter().map(|candidate| candidate.free).max().unwrap_or(0);
        for candidate in placement.candidates.iter().take(MOST_CANDIDATES) {
            let (is_chosen, name) =
                (placement.chosen == Some(candidate.device), history.place_label(Place::Device(candidate.device)));
            let name = if is_chosen {
                Text::new(12.0).bold(format!("{name}, chosen"), Paint::Ink)
            } else {
                Text::new(12.0).plain(name, Paint::Muted)
            };
            let figure = match candidate.estimated {
                true => format!("≈ {} free, truly {}", Bytes(candidate.free), Bytes(candidate.truly_free)),
                false => format!("{} free", Bytes(candidate.free)),
            };
            sheet.line(
                2.0,
                name,
                &Text::new(12.0).plain(figure, Paint::Muted),
                Some(Selection::Device(candidate.device)),
            );
            capacity_bar(&mut sheet, candidate.free, most, if is_chosen { Paint::Ink } else { Paint::Outline });
        }
    }
    let summary = placements
        .iter()
        .take(MOST_PLACEMENTS)
        .fold(why_cut(&partition), |summary, placement| summary.then(crate::analysis::why_placed(history, placement)));
    Some(Card {
        name: "Placement of a network".into(),
        summary: summary.to_string(),
        subject,
        changed,
        picture: sheet.finish(Paint::Rule),
    })
}
