//! A small plot of a count, such as of instructions or of live registers.

use leptos::prelude::*;

/// Draws a column for each level, on a scale up to `top`, and a line through the one at `cursor`.
pub fn step_plot(label: &'static str, levels: &[u32], top: u32, cursor: Option<usize>) -> AnyView {
    draw(label, levels, top, cursor.map(|column| ("cursor", format!("M{column}.5 0V{top}"))))
}

/// The same with a line across it, at the level `limit`.
pub fn limited_plot(label: &'static str, levels: &[u32], top: u32, limit: Option<u32>) -> AnyView {
    let across = |limit: u32| format!("M0 {}H{}", top.saturating_sub(limit), levels.len());
    draw(label, levels, top, limit.map(|limit| ("limit", across(limit))))
}

/// `line` is a class and a path.
fn draw(
    label: &'static str,
    levels: &[u32],
    top: u32,
    line: Option<(&'static str, String)>,
) -> AnyView {
    // Each column is one unit wide, and SVG's y runs downwards.
    let mut outline = format!("M0 {top}");
    for (index, level) in levels.iter().enumerate() {
        outline += &format!("V{}H{}", top - level, index + 1);
    }
    outline += &format!("V{top}");
    let line = line.map(|(class, path)| view! { <path class=class d=path /> });
    view! {
        <svg
            class="plot"
            role="img"
            aria-label=label
            viewBox=format!("0 0 {} {top}", levels.len().max(1))
            preserveAspectRatio="none"
        >
            <path class="area" d=outline />
            {line}
        </svg>
    }
    .into_any()
}
