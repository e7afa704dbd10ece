//! Line icons, as paths on a 16-unit square.

use leptos::prelude::*;

#[derive(Clone, Copy)]
pub enum Icon {
    Close,
    Maximise,
    Find,
    Copy,
    Download,
    Timeline,
    Add,
    Remove,
    Bin,
    Rename,
    Up,
    Down,
    Play,
    Rewind,
    Theme,
    Words,
    Logo,
}

impl Icon {
    fn path(self) -> &'static str {
        match self {
            Self::Close => "M4 4l8 8M12 4l-8 8",
            Self::Maximise => "M9.5 3H13v3.5M6.5 13H3V9.5M13 3L9 7M3 13l4-4",
            Self::Find => "M11 7A4 4 0 1 1 3 7a4 4 0 0 1 8 0M10 10l3.5 3.5",
            Self::Copy => "M6 6h7v7H6zM3 10V3h7",
            Self::Download => "M8 2.5V10M5 7.5l3 3 3-3M3 13h10",
            Self::Timeline => "M3 4h.5M3 8h.5M3 12h.5M6.5 4H13M6.5 8H13M6.5 12H13",
            Self::Add => "M8 3.5v9M3.5 8h9",
            Self::Remove => "M3.5 8h9",
            Self::Bin => "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9",
            Self::Rename => "M3 13l.5-3L11 2.5 13.5 5 6 12.5zM9.5 4l2.5 2.5",
            Self::Up => "M4 10l4-4 4 4",
            Self::Down => "M4 6l4 4 4-4",
            Self::Play => "M5 3.5v9L12 8z",
            Self::Rewind => "M11 3.5v9L4 8z",
            Self::Theme => "M13.5 8a5.5 5.5 0 1 1-11 0 5.5 5.5 0 0 1 11 0M8 2.5v11M10 4v8M12 6v4",
            Self::Words => "M6.5 3l-1 10M10.5 3l-1 10M3.5 6H13M3 10h9.5",
            Self::Logo => {
                "M12.5 7a5.5 5.5 0 1 1-11 0 5.5 5.5 0 0 1 11 0M11 11l4 4M7 4l2.7 4.7H4.3z"
            }
        }
    }
}

pub fn icon(icon: Icon) -> AnyView {
    view! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=icon.path() /></svg> }
        .into_any()
}
