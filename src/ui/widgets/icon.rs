//! Small pictures, each one path on a grid of 24.

use leptos::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glyph {
    Check,
    Close,
    Down,
    Expand,
    First,
    Last,
    Left,
    More,
    Pause,
    Play,
    Right,
    Search,
    Shrink,
    Split,
    Trash,
}

impl Glyph {
    fn path(self) -> &'static str {
        match self {
            Glyph::Check => "M5 12.5l4.5 4.5L19 7.5",
            Glyph::Close => "M6 6l12 12M18 6L6 18",
            Glyph::Down => "M7 10l5 5 5-5",
            Glyph::Expand => "M14 5h5v5M10 19H5v-5M19 5l-5.5 5.5M5 19l5.5-5.5",
            Glyph::First => "M6 6v12M18 6.5v11L10 12z",
            Glyph::Last => "M18 6v12M6 6.5v11l8-5.5z",
            Glyph::Left => "M15 6l-6 6 6 6",
            Glyph::More => "M5 11.5v1M12 11.5v1M19 11.5v1",
            Glyph::Pause => "M8 6h1.5v12H8zM14.5 6H16v12h-1.5z",
            Glyph::Play => "M8 5.5v13L18.5 12z",
            Glyph::Right => "M9 6l6 6-6 6",
            Glyph::Search => "M11 5a6 6 0 1 0 0 12 6 6 0 0 0 0-12zM15.5 15.5l4 4",
            Glyph::Shrink => "M19 10h-5V5M5 14h5v5M14 10l5.5-5.5M10 14l-5.5 5.5",
            Glyph::Split => "M5 5h14v14H5zM5 12h14",
            Glyph::Trash => "M5 7h14M10 7V4h4v3M7 7l1 13h8l1-13",
        }
    }

    fn is_filled(self) -> bool {
        matches!(self, Glyph::First | Glyph::Last | Glyph::Pause | Glyph::Play)
    }
}

#[component]
pub fn Icon(#[prop(into)] glyph: Signal<Glyph>) -> impl IntoView {
    view! {
        <svg class="icon" class:is-filled=move || glyph.get().is_filled() viewBox="0 0 24 24" aria-hidden="true">
            <path d=move || glyph.get().path() />
        </svg>
    }
}

#[component]
pub fn IconButton(#[prop(into)] glyph: Signal<Glyph>, #[prop(into)] label: Signal<&'static str>) -> impl IntoView {
    view! {
        <button class="icon-button" aria-label=label title=label>
            <Icon glyph />
        </button>
    }
}
