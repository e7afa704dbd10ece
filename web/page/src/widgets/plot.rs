//! A small plot of a count, such as of instructions or of live registers.

use leptos::prelude::*;

/// Draws a column for each level, on a scale up to `top`, and a line through the one at `cursor`.
pub fn step_plot(label: &'static str, levels: &[u32], top: u32, cursor: Option<usize>) -> AnyView {
    // Each column is one unit wide, and SVG's y runs downwards.
    let mut outline = format!("M0 {top}");
    for (index, level) in levels.iter().enumerate() {
        outline += &format!("V{}H{}", top - level, index + 1);
    }
    outline += &format!("V{top}");
    let line = |column| view! { <path class="cursor" d=format!("M{column}.5 0V{top}") /> };
    view! {
        <svg
            class="plot"
            role="img"
            aria-label=label
            viewBox=format!("0 0 {} {top}", levels.len().max(1))
            preserveAspectRatio="none"
        >
            <path class="area" d=outline />
            {cursor.map(line)}
        </svg>
    }
    .into_any()
}
