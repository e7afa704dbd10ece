//! What `lint` says of the shader that the log pane shows. Each finding leads to its line.

use leptos::prelude::*;
use model::lazy_listing::Verdict;
use model::protocol::{LintFinding, LintResult};

use super::Handle;

/// The listing marks them all.
const MOST_LISTED: usize = 50;

pub fn class_of(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Clean => "clean",
        Verdict::Incomplete => "incomplete",
        Verdict::Broken => "broken",
    }
}

pub fn view(pane: Handle, shader: u32, result: &LintResult) -> AnyView {
    let item = |finding: &LintFinding| {
        let step = (shader, finding.step);
        let row = finding.flag.row as u32;
        let go = move |_| {
            pane.app.clear_selection();
            pane.change(|pane| {
                pane.presentation = link::Presentation::Text;
                pane.log_step = Some(step);
                pane.lines = Some((row, row));
            });
        };
        view! {
            <li>
                <button type="button" class="link" on:click=go>
                    {format!("{:#x}", finding.address)}
                </button>
                <span>{finding.flag.message.clone()}</span>
            </li>
        }
    };
    let items = result.findings.iter().take(MOST_LISTED).map(item).collect_view();
    let unlisted = result.findings.len().saturating_sub(MOST_LISTED);
    let rest = (unlisted > 0)
        .then(|| view! { <li>{format!("{unlisted} more are marked in the listing.")}</li> });
    let unplaced = result.unplaced.iter().take(MOST_LISTED);
    let unplaced = unplaced.map(|text| view! { <li>{text.clone()}</li> }).collect_view();
    let class = format!("findings {}", class_of(result.verdict));
    view! {
        <div class=class tabindex="0" role="group" aria-label="Hazards and waits">
            <p><b>"Lint "</b>{result.summary.clone()}</p>
            <ul>{items}{rest}{unplaced}</ul>
        </div>
    }
    .into_any()
}
