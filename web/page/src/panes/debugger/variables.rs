//! The variables in scope, each with its value in the chosen lane and, once opened, in all lanes.

use leptos::prelude::*;
use run_data::{Declaration, Moment, Painted, Variable, Watch};

use super::Debugger;
use crate::edit::Edit;
use crate::widgets::button;

/// Names a row from one step to the next: its declaration and its path.
pub type RowKey = (u32, String);

impl Debugger {
    pub fn variables(self, moment: &Moment) -> AnyView {
        let declarations = self.listed.read().declarations.clone();
        let declaration_of = |row: &Variable| declarations.get(row.declaration as usize);
        let function_of = |row: &Variable| declaration_of(row).map(|it| &it.function);
        let mut views = Vec::new();
        for rows in moment.variables.chunk_by(|a, b| function_of(a) == function_of(b)) {
            let title = match function_of(&rows[0]) {
                Some(function) if !function.is_empty() => format!("{function}()"),
                _ => "Globals".to_owned(),
            };
            views.push(view! { <h4>{title}</h4> }.into_any());
            for row in rows {
                let Some(declaration) = declaration_of(row) else { continue };
                let is_namesake = |other: &Variable| {
                    other.path == row.path && other.declaration != row.declaration
                };
                views.push(self.variable(row, declaration, rows.iter().any(is_namesake)));
            }
        }
        views.into_any()
    }

    fn variable(self, row: &Variable, declaration: &Declaration, has_namesake: bool) -> AnyView {
        let key = (row.declaration, row.path.clone());
        let is_open = self.open_rows.read().contains(&key);
        let toggle = move |_| {
            self.open_rows.edit(|open| match open.iter().position(|other| *other == key) {
                Some(index) => drop(open.remove(index)),
                None => open.push(key.clone()),
            });
        };
        let line = declaration.line.filter(|_| has_namesake).map(|line| format!(", line {line}"));
        view! {
            <div class="variable">
                <button type="button" aria-expanded=is_open.to_string() on:click=toggle>
                    <b>{row.path.clone()}</b>
                    <small>{row.type_name.clone() + &line.unwrap_or_default()}</small>
                    <code class:unset=row.value.is_none()>
                        {row.value.clone().unwrap_or("no value yet".to_owned())}
                    </code>
                </button>
                {self.paint_button(row, declaration)}
                <small class="fate">{row.fate.clone()}</small>
                {is_open.then(|| across_the_wave(row))}
            </div>
        }
        .into_any()
    }

    /// Only pixels and compute invocations have places in a picture.
    fn paint_button(self, row: &Variable, declaration: &Declaration) -> Option<AnyView> {
        let painted = Painted {
            function: declaration.function.clone(),
            namesakes: declaration.namesakes,
            path: row.path.clone(),
            component: None,
        };
        let paint = move || {
            self.set_painted(Some(painted.clone()));
            // The picture is above the rows.
            if let Some(area) = self.variables_area.get_untracked() {
                area.set_scroll_top(0);
            }
        };
        (!matches!(self.watch.get(), Watch::Vertex { .. })).then(|| button("Paint", paint))
    }
}

fn across_the_wave(row: &Variable) -> AnyView {
    let run = |(lanes, value): &(String, String)| {
        view! { <dt>{lanes.clone()}</dt><dd>{value.clone()}</dd> }
    };
    let runs = row.lanes.iter().map(run).collect_view();
    view! { <dl class="by-lane"><dt>"lane"</dt><dd>"value"</dd>{runs}</dl> }.into_any()
}
