//! A diff as two listings side by side. Their rows line up, so they scroll and select as one.

use leptos::html::Div;
use leptos::prelude::*;
use model::diff::Change;
use web_sys::Element;

use super::{Viewer, details, text};
use crate::panes::search;
use crate::widgets::{Icon, icon_button};

impl Viewer {
    /// This viewer has the new lines, and `old` those that they replace.
    pub fn view_beside(self, old: Viewer) -> AnyView {
        let hunks = Memo::new(move |_| {
            let halves = [old.listing.get(), self.listing.get()];
            let differs = |row: usize| halves.iter().any(|half| half.change(row).counts());
            let starts_hunk = |&row: &usize| differs(row) && (row == 0 || !differs(row - 1));
            (0..halves[0].len()).filter(starts_hunk).collect::<Vec<_>>()
        });
        // Each half would turn to its own first change, and the other's may come before that.
        Effect::new(move || {
            self.listing.track();
            let first = hunks.read().first().copied().unwrap_or_default();
            request_animation_frame(move || {
                if self.selection.try_get_untracked() == Some(None) {
                    self.wanted.set(Some(first));
                }
            });
        });
        let matches = Memo::new(move |_| {
            let mut rows = [old.matches.get(), self.matches.get()].concat();
            rows.sort_unstable();
            rows.dedup();
            rows
        });
        let go_to_match = Callback::new(move |forward| self.go_to_next(&matches.get(), forward));
        let step = move |glyph, label, is_forward| {
            icon_button(glyph, label, move || self.go_to_next(&hunks.get(), is_forward))
        };

        let both = NodeRef::<Div>::new();
        let follow = move |event: web_sys::Event| {
            let moved = event_target::<Element>(&event);
            let Some(both) = both.get_untracked() else { return };
            for half in [both.first_element_child(), both.last_element_child()] {
                if let Some(other) = half.and_then(|half| half.first_element_child())
                    && other.scroll_top() != moved.scroll_top()
                {
                    other.set_scroll_top(moved.scroll_top());
                }
            }
        };
        view! {
            {search::bar(self.pane, Signal::derive(move || matches.read().len()), go_to_match)}
            <div class="strip comparison of-halves">
                <div>{move || old.heading(Change::Removed)}</div>
                <div>
                    {move || self.heading(Change::Added)}<span class="spacer" />
                    {step(Icon::Up, "Previous change", false)}
                    {step(Icon::Down, "Next change", true)}
                </div>
            </div>
            <div class="halves" node_ref=both on:scroll:capture=follow>
                {text::text(old, None)}{text::text(self, None)}
            </div>
            {move || details::details(self)}
        }
        .into_any()
    }

    /// The half's label, and how many of its lines the other lacks.
    fn heading(self, own: Change) -> Option<AnyView> {
        let listing = self.listing.get();
        let comparison = listing.comparison.as_ref()?;
        let count = comparison.changes.iter().filter(|&&change| change == own).count();
        let (class, sign, label) = match own {
            Change::Removed => ("removed", '−', comparison.old_label.clone()),
            _ => ("added", '+', comparison.new_label.clone()),
        };
        let count = format!("{sign}{count}");
        Some(view! { <span class=class>{label}</span><b class="figure">{count}</b> }.into_any())
    }
}
