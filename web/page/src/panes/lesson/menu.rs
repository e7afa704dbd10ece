//! The Lessons menu: the course with the user's progress, and each case study with the switch that
//! brings its bug back.

use core_pipeline::Fault;
use leptos::prelude::*;
use model::catalogue::{self, Entry, LESSONS};

use super::{open_lesson, write_lesson};
use crate::host;
use crate::state::App;
use crate::widgets::{checkbox, menu_item};

/// Those of the course have their number.
pub fn lesson_label(entry: &Entry) -> String {
    match catalogue::course().position(|other| other == entry) {
        Some(index) => format!("{}. {}", index + 1, entry.title),
        None => entry.title.to_owned(),
    }
}

pub fn lesson_menu(app: App) -> AnyView {
    let item = move |entry: &'static Entry| {
        let open = menu_item(lesson_label(entry), move || open_lesson(app, entry));
        let progress = host::describe_progress(entry.name);
        let switches = entry.faults.iter().map(|&fault| fault_switch(app, fault)).collect_view();
        view! { <div class="entry">{open}<small>{progress}</small></div> {switches} }
    };
    let group = |entries: &'static [Entry]| {
        let items = entries.iter().map(item).collect_view();
        view! { <section><h2>{entries[0].group.title()}</h2>{items}</section> }
    };
    let groups = LESSONS.chunk_by(|a, b| a.group == b.group).map(group).collect_view();
    let has_no_study = |fault: &Fault| LESSONS.iter().all(|entry| !entry.faults.contains(fault));
    let other_faults = Fault::ALL.into_iter().filter(has_no_study);
    view! {
        <div class="lessons">
            {groups}
            <section>
                <h2>"Other faults"</h2>
                {other_faults.map(|fault| fault_switch(app, fault)).collect_view()}
                <hr />
                {menu_item("Write a lesson of your own…", move || write_lesson(app))}
            </section>
        </div>
    }
    .into_any()
}

fn fault_switch(app: App, fault: Fault) -> AnyView {
    let is_on = Signal::derive(move || app.options.read().has_fault(fault));
    let set = move |is_on| app.set_fault(fault, is_on);
    view! {
        <div class="fault-switch" title=fault.about()>
            <small>"Break the compiler:"</small>
            {checkbox(<&str>::from(fault), is_on, set)}
        </div>
    }
    .into_any()
}
