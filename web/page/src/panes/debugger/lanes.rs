//! The state of the wave's lanes: the exec mask and the registers.

use leptos::prelude::*;
use model::figures::register_value;
use run_data::Write as RegisterWrite;

use super::Debugger;
use crate::widgets::{button, number_field};

/// These hold a bit for each lane, which only hexadecimal shows.
const MASKS: [&str; 2] = ["exec", "vcc"];

impl Debugger {
    fn lane(self) -> usize {
        let chosen = self.state.read().lane;
        self.with_trace(|trace| chosen.filter(|&lane| lane < trace.wave_size).unwrap_or(trace.lane))
            .unwrap_or(0)
            .into()
    }

    pub fn exec_mask(self) -> Option<AnyView> {
        let (exec, lanes) = (
            self.with_step(|step| step.exec)?,
            self.with_trace(|trace| usize::from(trace.wave_size))?,
        );
        let choose = move |lane: usize| {
            self.pane.change(|pane| pane.debugging.lane = Some(lane.min(lanes - 1) as u8))
        };
        let cell = |lane: usize| {
            view! { <i class:on={exec >> lane & 1 == 1} class:chosen={lane == self.lane()} title=format!("Lane {lane}") on:click=move |_| choose(lane) /> }
        };
        let label = format!("{} of {lanes} lanes are active", exec.count_ones());
        let mask = view! {
            <code>"exec"</code><div class="lanes" role="img" aria-label=label>{(0..lanes).map(cell).collect_view()}</div>
            <small>"lane"</small>{number_field("Lane".into(), Signal::stored(self.lane() as f64), move |lane| choose(lane as usize))}
        };
        Some(mask.into_any())
    }

    pub fn registers(self) -> Option<AnyView> {
        let (position, lane, as_floats) = (self.position(), self.lane(), !self.state.read().hex);
        // The chosen lane's quad, since derivatives are taken within it.
        let quad = lane & !3..(lane & !3) + 4;
        self.with_trace(|trace| {
            let just_written = position.checked_sub(1).and_then(|last| trace.steps.get(last)).map_or(&[][..], |step| &step.writes);
            let mut written: Vec<_> = trace.registers.iter().zip(trace.registers_after(position)).filter_map(|(name, write)| Some((name, write?))).collect();
            written.sort_by_key(|&(name, write)| (write.values.len() == 1, name.chars().next(), name.len(), name));
            let row = |(name, write): (&String, &RegisterWrite)| {
                let lanes = if write.values.len() == 1 { 0..1 } else { quad.clone() };
                let as_floats = as_floats && !MASKS.iter().any(|mask| name.starts_with(mask));
                let cell = |at: usize| view! { <td class:chosen={at == lane && write.values.len() > 1}>{format_value(write, at, as_floats)}</td> };
                let is_new = just_written.iter().any(|other| other.register == write.register);
                view! { <tr class:added=is_new><th scope="row">{name.clone()}</th>{lanes.map(cell).collect_view()}</tr> }
            };
            let switch = button(if as_floats { "float" } else { "hex" }, move || self.pane.change(|pane| pane.debugging.hex = as_floats));
            view! {
                <table>
                    <thead><tr><th>{switch}</th>{quad.clone().map(|lane| view! { <th>{format!("lane {lane}")}</th> }).collect_view()}</tr></thead>
                    <tbody>{written.into_iter().map(row).collect_view()}</tbody>
                </table>
            }
            .into_any()
        })
    }
}

fn format_value(write: &RegisterWrite, lane: usize, as_float: bool) -> String {
    let Some(&bits) = write.values.get(lane).filter(|_| write.poison >> lane & 1 == 0) else {
        return "poison".to_owned();
    };
    if as_float { register_value(bits) } else { format!("{bits:08x}") }
}
