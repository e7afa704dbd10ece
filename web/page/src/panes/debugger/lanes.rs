//! The state of the wave's lanes: the exec mask and the registers.

use leptos::prelude::*;
use model::figures::register_value;
use run_data::{Moment, Register, Write as RegisterWrite};

use super::Debugger;
use crate::widgets::{button, number_field};

/// These hold a bit for each lane, which only hexadecimal shows.
const MASKS: [&str; 2] = ["exec", "vcc"];

/// The lanes whose pixels make a square, within which derivatives are taken.
const QUAD: usize = 4;

impl Debugger {
    pub fn exec_mask(self, moment: &Moment) -> AnyView {
        let exec = moment.exec;
        let lanes = usize::from(moment.wave_size);
        let chosen = usize::from(moment.lane);
        let choose = move |lane: usize| {
            self.pane.change(|pane| pane.debugging.lane = Some(lane.min(lanes - 1) as u8))
        };
        let cell = |lane: usize| {
            view! {
                <i
                    class:on={exec >> lane & 1 == 1}
                    class:chosen={lane == chosen}
                    title=format!("Lane {lane}")
                    on:click=move |_| choose(lane)
                />
            }
        };
        let cells = (0..lanes).map(cell).collect_view();
        let label = format!("{} of {lanes} lanes are active", exec.count_ones());
        let number = Signal::stored(chosen as f64);
        let mask = view! {
            <code>"exec"</code>
            <div class="lanes" role="img" aria-label=label>{cells}</div>
            <small>"lane"</small>
            {number_field("Lane".into(), number, move |lane| choose(lane as usize))}
        };
        mask.into_any()
    }

    /// A table of every register that has been written so far, in the chosen lane's quad.
    pub fn registers(self, moment: &Moment) -> AnyView {
        let chosen = usize::from(moment.lane);
        let as_floats = !self.state.read().hex;
        let first_of_quad = chosen - chosen % QUAD;
        let quad = first_of_quad..first_of_quad + QUAD;
        let row = |Register { name, contents: write, is_new }: &Register| {
            let lanes = if is_scalar(write) { 0..1 } else { quad.clone() };
            let as_float = as_floats && !MASKS.iter().any(|mask| name.starts_with(mask));
            let cell = |lane: usize| {
                let is_chosen = lane == chosen && !is_scalar(write);
                view! { <td class:chosen=is_chosen>{format_value(write, lane, as_float)}</td> }
            };
            view! {
                <tr class:added=*is_new>
                    <th scope="row">{name.clone()}</th>
                    {lanes.map(cell).collect_view()}
                </tr>
            }
        };
        let switch = button(if as_floats { "float" } else { "hex" }, move || {
            self.pane.change(|pane| pane.debugging.hex = as_floats)
        });
        let heading = |lane| view! { <th>{format!("lane {lane}")}</th> };
        view! {
            <table>
                <thead><tr><th>{switch}</th>{quad.clone().map(heading).collect_view()}</tr></thead>
                <tbody>{moment.registers.iter().map(row).collect_view()}</tbody>
            </table>
        }
        .into_any()
    }
}

fn is_scalar(write: &RegisterWrite) -> bool {
    write.values.len() == 1
}

fn format_value(write: &RegisterWrite, lane: usize, as_float: bool) -> String {
    let Some(&bits) = write.values.get(lane).filter(|_| write.poison >> lane & 1 == 0) else {
        return "poison".to_owned();
    };
    if as_float { register_value(bits) } else { format!("{bits:08x}") }
}
