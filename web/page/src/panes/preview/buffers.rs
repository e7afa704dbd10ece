//! The storage buffers: what fills each, its values before and after the run, and saving it.

use leptos::prelude::*;
use model::data_job::{DataJob, Slot};
use model::protocol::RunJob;
use run_data::{BufferInput, BufferRow, BufferSource, BufferTable, ROWS_IN_PAGE};

use super::Run;
use super::controls::{choice, drop_zone, each, file_button, labels, line, named, section, when};
use super::tables::table;
use crate::edit::Edit;
use crate::widgets::{Icon, button, icon_button, number_field};
use crate::{data, export};

const FILLS: [(&str, BufferSource); 4] = [
    ("made up", BufferSource::MadeUp),
    ("zeros", BufferSource::Zeros),
    ("ramp", BufferSource::Ramp),
    ("noise", BufferSource::Noise(0)),
];

#[derive(Clone, Copy)]
struct Buffer {
    run: Run,
    key: StoredValue<String>,
    input: Memo<BufferInput>,
    /// `None` if the run could not start.
    table: Memo<Option<BufferTable>>,
}

/// A test's buffers have no slots, since its commands fill them.
pub fn all(run: Run) -> AnyView {
    let keys = move || {
        let preview = run.preview.get();
        let mut keys: Vec<_> = preview.slots.buffers.iter().map(|(key, _)| key.clone()).collect();
        if keys.is_empty() {
            keys.extend(preview.buffers.iter().map(|table| table.key.clone()));
        }
        keys
    };
    let buffers = each(Box::new(keys), Box::new(move |key| Buffer::new(run, key).view()));
    view! { <div class="buffers">{buffers}</div> }.into_any()
}

impl Buffer {
    fn new(run: Run, key: String) -> Self {
        let key = StoredValue::new(key);
        let input = Memo::new(move |_| {
            run.app.inputs.read().buffers.get(&*key.read_value()).cloned().unwrap_or_default()
        });
        let table = Memo::new(move |_| {
            run.preview.get().buffers.iter().find(|table| table.key == *key.read_value()).cloned()
        });
        Self { run, key, input, table }
    }

    fn slot(self) -> Slot {
        Slot::Buffer(self.key.get_value())
    }

    /// A figure of the table, or 0.
    fn figure(self, of: fn(&BufferTable) -> u32) -> u32 {
        self.table.read().as_ref().map_or(0, of)
    }

    fn change(self, change: &dyn Fn(&mut BufferInput)) {
        self.run.app.inputs.edit(|inputs| {
            change(inputs.buffers.entry(self.key.get_value()).or_default());
            inputs.buffers.retain(|_, input| *input != BufferInput::default());
        });
    }

    fn name(self) -> String {
        let preview = self.run.preview.get();
        let slot = preview.slots.buffers.iter().find(|(key, _)| *key == *self.key.read_value());
        let of_table = || Some(self.table.read().as_ref()?.name.clone());
        slot.map(|(_, name)| name.clone()).or_else(of_table).unwrap_or_default()
    }

    fn view(self) -> AnyView {
        let is_changed = move || self.table.read().as_ref().is_some_and(|table| table.is_changed);
        let title = Signal::derive(move || {
            let state = if is_changed() { ", changed by the run" } else { "" };
            format!("{} ({}){state}", self.name(), self.key.get_value())
        });
        let takes_data = !self.run.preview.get().slots.buffers.is_empty();
        let content = vec![
            when(move || takes_data, move || self.source()),
            when(move || self.table.read().is_some(), move || self.values(takes_data)),
        ];
        let section = section(title, true, content.into_any());
        let zone = if takes_data { drop_zone(self.run.app, self.slot(), section) } else { section };
        view! { <div class:changed=is_changed>{zone}</div> }.into_any()
    }

    fn source(self) -> AnyView {
        let app = self.run.app;
        let names = Signal::derive(move || {
            let mut names = labels(&FILLS.map(|(name, _)| name));
            names.extend(self.input.read().source.file().map(|file| file.name.clone()));
            names
        });
        let chosen = Signal::derive(move || {
            let kind = std::mem::discriminant(&self.input.read().source);
            let is_same = |(_, fill): &(_, _)| std::mem::discriminant(fill) == kind;
            FILLS.iter().position(is_same).unwrap_or(FILLS.len())
        });
        let fill = move |index: usize| {
            let Some((_, source)) = FILLS.into_iter().nth(index) else { return };
            // The length of a file stays when a fill takes its place.
            let input = self.input.get();
            let of_file = input.source.file().and(self.table.get()).and_then(|table| table.length);
            let new =
                BufferInput { source, length: of_file.or(input.length), ..BufferInput::default() };
            data::replace(app, self.slot(), &|inputs| {
                inputs.buffers.insert(self.key.get_value(), new.clone());
                inputs.buffers.retain(|_, input| *input != BufferInput::default());
            });
        };
        let number = move |name: &str, value: Signal<u32>, set: fn(&mut BufferInput, u32)| {
            let set = move |number: f64| self.change(&|input| set(input, number as u32));
            let value = Signal::derive(move || value.get().into());
            named(name, number_field(format!("{name} of {}", self.key.get_value()), value, set))
        };

        let length = Signal::derive(move || {
            self.input.read().length.unwrap_or(self.figure(|table| table.length.unwrap_or(0)))
        });
        let seed = move || match self.input.read().source {
            BufferSource::Noise(seed) => Some(seed),
            _ => None,
        };
        let forget_edits = move || {
            data::replace(app, self.slot(), &|inputs| {
                inputs.buffers.entry(self.key.get_value()).or_default().edits.clear();
            });
        };
        line(vec![
            choice("Contents", names, chosen, Box::new(fill)),
            file_button(app, self.slot()),
            when(
                move || length.get() > 0 && self.input.read().source.file().is_none(),
                move || {
                    number("length", length, |input, length| input.length = Some(length.max(1)))
                },
            ),
            when(
                move || seed().is_some(),
                move || {
                    let seed = Signal::derive(move || seed().unwrap_or(0));
                    number("seed", seed, |input, seed| input.source = BufferSource::Noise(seed))
                },
            ),
            when(
                move || !self.input.read().edits.is_empty(),
                move || button("Clear edits", forget_edits),
            ),
        ])
    }

    fn values(self, is_editable: bool) -> AnyView {
        let first = move || self.figure(|table| table.first_row);
        let go_to = move |row: u32| {
            self.run.first_rows.edit(|rows| {
                rows.insert(self.key.get_value(), row);
            });
        };
        let save = move |index: usize| {
            let extension = ["", "npy", "csv", "bin"][index];
            let Some(request) = self.run.request.get().filter(|_| index > 0) else { return };
            let name = format!("{}.{extension}", self.name());
            export::save_files(
                self.run.app,
                RunJob::Data(DataJob::Save(request, self.key.get_value(), name)),
            );
        };
        let saver = move |index, label| button(label, move || save(index));
        let from = Signal::derive(move || first().into());
        let paging = line(vec![
            icon_button(Icon::Up, "Earlier rows", move || {
                go_to(first().saturating_sub(ROWS_IN_PAGE))
            }),
            icon_button(Icon::Down, "Later rows", move || {
                go_to(first().saturating_add(ROWS_IN_PAGE))
            }),
            named("from row", number_field("First row".into(), from, move |row| go_to(row as u32))),
            named("save as", line(vec![saver(1, ".npy"), saver(2, ".csv"), saver(3, ".bin")])),
        ]);

        let caption = Signal::derive(move || {
            let shown = self.figure(|table| table.rows.len() as u32);
            let [rows, bytes] =
                [self.figure(|table| table.row_count), self.figure(|table| table.bytes)];
            format!("{shown} of {rows} rows; {bytes} bytes")
        });
        let count = Memo::new(move |_| self.figure(|table| table.rows.len() as u32) as usize);
        let rows = move || (0..count.get()).map(|at| self.row(at, is_editable)).collect::<Vec<_>>();
        let table = table(caption, &["Member", "Before", "After"], rows.into_any());
        (paging, view! { <div class="values" tabindex="0">{table}</div> }).into_any()
    }

    /// The `at`th of the page. Its field stays as runs come and go.
    fn row(self, at: usize, is_editable: bool) -> AnyView {
        let read = move |of: &dyn Fn(&BufferRow) -> String| {
            self.table
                .read()
                .as_ref()
                .and_then(|table| table.rows.get(at))
                .map(of)
                .unwrap_or_default()
        };
        let name = Signal::derive(move || read(&|row| row.name.clone()));
        let after = Signal::derive(move || read(&|row| row.after.clone()));
        let before = Memo::new(move |_| read(&|row| row.before.clone()));
        let edit = move |event| {
            // A field that is removed while it has the focus reports one last change.
            let Some(shown) = before.try_get_untracked() else { return };
            let field = event_target::<web_sys::HtmlInputElement>(&event);
            let typed = field.value();
            self.change(&|input| match typed.trim() {
                "" => drop(input.edits.remove(&name.get_untracked())),
                value => drop(input.edits.insert(name.get_untracked(), value.to_owned())),
            });
            // The run says what the buffer then holds, which may be what it held.
            field.set_value(&shown);
        };
        view! {
            <tr>
                <td>{name}</td>
                <td>
                    <input
                        type="text"
                        aria-label=name
                        readonly=!is_editable
                        class:edited=move || self.input.read().edits.contains_key(&name.get())
                        prop:value=before
                        on:change=edit
                    />
                </td>
                <td class:added=move || before.get() != after.get()>{after}</td>
            </tr>
        }
        .into_any()
    }
}
