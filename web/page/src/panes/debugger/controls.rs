//! The buttons, the slider and the keys that move the debugger.

use leptos::prelude::*;
use run_data::Direction::{Backwards, Forwards};
use run_data::Move;
use web_sys::KeyboardEvent;

use super::Debugger;
use crate::widgets::{Icon, icon_button};

impl Debugger {
    pub fn controls(self) -> AnyView {
        let length = move || self.with_moment(|moment| moment.length).unwrap_or(0);
        let position = move || self.with_moment(|moment| moment.cursor.steps).unwrap_or(0);
        // While it is dragged, the slider is ahead of the replies.
        let dragged = move || match self.moves.read().last() {
            Some(&Move::To(steps)) => steps,
            _ => position(),
        };
        let slide = move |event| {
            self.make_move(Move::To(event_target_value(&event).parse().unwrap_or(0)));
        };
        let run = |icon, label, direction| {
            icon_button(icon, label, move || self.make_move(Move::Run(direction)))
        };
        let by_line = [
            ("Back", "Back a line", Move::Line(Backwards)),
            ("Step", "Step a line", Move::Line(Forwards)),
            ("Over", "Step a line, over its calls", Move::LineOverCalls(Forwards)),
        ];
        let by_instruction = [
            ("Back", "Back an instruction", Move::Instruction(Backwards)),
            ("Step", "Step an instruction", Move::Instruction(Forwards)),
        ];
        view! {
            <div class="strip wrapping">
                {self.buttons("Line", &by_line)}
                {self.buttons("Instruction", &by_instruction)}
            </div>
            <div class="strip">
                {run(Icon::Rewind, "Run back to a breakpoint", Backwards)}
                {run(Icon::Play, "Run to a breakpoint", Forwards)}
                <input
                    type="range"
                    aria-label="Steps run"
                    min="0"
                    max=length
                    prop:value=dragged
                    on:input=slide
                />
                <small class="count">{move || format!("{} / {}", position(), length())}</small>
            </div>
        }
        .into_any()
    }

    /// Each has its text, what it does in full, and its move.
    fn buttons(self, title: &'static str, all: &[(&'static str, &'static str, Move)]) -> AnyView {
        let button = |&(text, label, step): &(&'static str, &'static str, Move)| {
            let press = move |_| self.make_move(step);
            view! {
                <button type="button" title=label aria-label=label on:click=press>{text}</button>
            }
        };
        let buttons = all.iter().map(button).collect_view();
        view! { <span class="moves"><small>{title}</small>{buttons}</span> }.into_any()
    }
}

pub fn move_of_key(event: &KeyboardEvent) -> Option<Move> {
    let direction = if event.shift_key() { Backwards } else { Forwards };
    match event.key().as_str() {
        // These are the browser's.
        _ if event.ctrl_key() || event.meta_key() || event.alt_key() => None,
        "ArrowRight" => Some(Move::Instruction(Forwards)),
        "ArrowLeft" => Some(Move::Instruction(Backwards)),
        "s" | "S" => Some(Move::Line(direction)),
        "n" | "N" => Some(Move::LineOverCalls(direction)),
        "c" | "C" => Some(Move::Run(direction)),
        _ => None,
    }
}
