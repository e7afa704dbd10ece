//! One line that tells a newcomer what the page is, and what to try.

use leptos::prelude::*;
use model::gallery;

use crate::state::App;
use crate::widgets::{Icon, icon_button, single_click};

/// It is for the untouched first example alone. It stays while the user edits that, so that the
/// panes do not jump.
pub fn banner(app: App) -> impl IntoView {
    let is_first_visit = untrack(|| app.workspace()) == gallery::first_visit();
    let is_dismissed = RwSignal::new(!is_first_visit);
    let opening = app.openings.get_untracked();
    let is_shown = Memo::new(move |_| !is_dismissed.get() && app.openings.get() == opening);
    let draw = move || {
        view! {
            <div class="banner welcome">
                <p>
                    <b>"Watch a shader become GPU code."</b>
                    " Change a number in the source, and every pane follows."
                    " Point at a line to see what it became. Or paste a shader of your own."
                </p>
                {single_click(icon_button(Icon::Close, "Hide this hint", move || is_dismissed.set(true)))}
            </div>
        }
    };
    move || is_shown.get().then(draw)
}
