//! The bar above a diff: both sides' labels, the change in figures, and buttons that go from change
//! to change.

use leptos::prelude::*;
use model::diff::Change;

use super::Viewer;
use crate::widgets::{Icon, icon_button};

const MOST_FIGURES: usize = 8;

pub fn bar(viewer: Viewer) -> Option<AnyView> {
    let listing = viewer.listing.get();
    let comparison = listing.comparison.as_ref()?;
    let changes = &comparison.changes;
    if changes.is_empty() {
        let text = format!("Nothing to compare with: {}.", comparison.remarks.join("; "));
        return Some(view! { <div class="strip comparison"><div>{text}</div></div> }.into_any());
    }
    let count = |wanted| changes.iter().filter(|&&change| change == wanted).count();
    let starts_hunk =
        |&row: &usize| changes[row].counts() && (row == 0 || !changes[row - 1].counts());
    let hunks: Vec<usize> = (0..changes.len()).filter(starts_hunk).collect();
    let summary = match (count(Change::Removed), count(Change::Added)) {
        (0, 0) if comparison.remarks.is_empty() => "No change".to_owned(),
        (0, 0) => "The same lines, but".to_owned(),
        (removed, added) => format!("−{removed} +{added}"),
    };
    let reallocated = (count(Change::Reallocated) > 0).then(|| {
        let about = "The same work in other registers. These lines do not count as changes.";
        let text = format!("~{} in other registers", count(Change::Reallocated));
        view! { <span class="figure" title=about>{text}</span> }
    });
    let figure = |(name, old, new): &(String, u32, u32)| {
        let values = format!("{old} → {new}");
        view! { <span class="figure">{name.replace('_', " ")}" "<b>{values}</b></span> }
    };
    let remarks = (!comparison.remarks.is_empty()).then(|| {
        let text = comparison.remarks.join("; ");
        view! { <span class="remark" title=text.clone()>{text.clone()}</span> }
    });
    let step = |glyph, label, is_forward, hunks: Vec<usize>| {
        icon_button(glyph, label, move || viewer.go_to_next(&hunks, is_forward))
    };
    let bar = view! {
        <div class="strip comparison">
            <div>
                <span class="removed">"− "{comparison.old_label.clone()}</span>
                <span class="added">"+ "{comparison.new_label.clone()}</span>
                <b class="figure">{summary}</b> {remarks} {reallocated}
                {comparison.figures.iter().take(MOST_FIGURES).map(figure).collect_view()}
            </div>
            {step(Icon::Up, "Previous change", false, hunks.clone())}
            {step(Icon::Down, "Next change", true, hunks)}
        </div>
    };
    Some(bar.into_any())
}
