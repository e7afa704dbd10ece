//! The helped and hurt table of two logs, or of two runs of shader-db.

use leptos::prelude::*;
use model::log_pair::{FigureRow, ShaderList, Totals, Trend};

pub fn view(totals: &Totals) -> AnyView {
    if totals.rows.is_empty() && totals.notes.is_empty() {
        return view! { <p class="scroll-area">"No figure changed."</p> }.into_any();
    }
    let heading = |text| view! { <th scope="col">{text}</th> };
    let cell = |(text, trend): &(String, Trend)| {
        let (class, title) = match trend {
            Trend::Neither => ("", None),
            Trend::Better => ("added", Some("Better")),
            Trend::Worse => ("removed", Some("Worse")),
        };
        view! { <td class=class title=title>{text.clone()}</td> }
    };
    let row = |row: &FigureRow| {
        let cells = row.cells.iter().map(cell).collect_view();
        view! { <tr><th scope="row">{row.figure.clone()}</th>{cells}</tr> }
    };
    let list = |list: &ShaderList| {
        view! {
            <details>
                <summary>{list.title.clone()}</summary>
                <pre>{list.lines.clone()}</pre>
            </details>
        }
    };
    view! {
        <div class="scroll-area helped-hurt" tabindex="0" role="group" aria-label="Totals">
            <table>
                <tr>{heading("Figure")}{FigureRow::HEADINGS.map(heading)}</tr>
                {totals.rows.iter().map(row).collect_view()}
            </table>
            {totals.notes.iter().map(|note| view! { <p>{note.clone()}</p> }).collect_view()}
            {totals.lists.iter().map(list).collect_view()}
        </div>
    }
    .into_any()
}
