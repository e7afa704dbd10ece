//! The workspace's Mesa logs, and what opening or removing one does to the others.

use core_source::SourceFile;
use leptos::prelude::*;
use link::{LogDifference, PaneKind, Workspace};
use model::Shared;

use crate::state::App;

/// All three are large, and are kept apart from the rest of the work.
#[derive(Clone, Default, PartialEq)]
pub struct Logs {
    /// The only log, or the bad one of two.
    pub log: Option<Shared<SourceFile>>,
    pub good: Option<Shared<SourceFile>>,
    pub difference: Option<Shared<LogDifference>>,
}

impl Logs {
    pub fn take_from(workspace: &mut Workspace) -> Self {
        let mut good = workspace.good_log.take().map(Shared::new);
        let log = workspace.log.take().map(Shared::new).or_else(|| good.take());
        let difference = workspace.log_difference.take().filter(|_| log.is_none());
        Self { log, good, difference: difference.map(Shared::new) }
    }

    pub fn put_into(&self, workspace: Workspace) -> Workspace {
        Workspace {
            log: self.log.as_deref().cloned(),
            good_log: self.good.as_deref().cloned(),
            log_difference: self.difference.as_deref().cloned(),
            ..workspace
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Unlike `==`, this looks at the texts.
    pub fn has_same_content(&self, other: &Self) -> bool {
        self.log.as_deref() == other.log.as_deref()
            && self.good.as_deref() == other.good.as_deref()
            && self.difference.as_deref() == other.difference.as_deref()
    }

    pub fn fit_in_a_link(&self) -> bool {
        link::can_hold_logs([self.good.as_deref(), self.log.as_deref()].into_iter().flatten())
    }
}

impl App {
    pub fn logs(self) -> Logs {
        Logs {
            log: self.log.get(),
            good: self.good_log.get(),
            difference: self.log_difference.get(),
        }
    }

    pub fn set_logs(self, logs: Logs) {
        self.log.set(logs.log);
        self.good_log.set(logs.good);
        self.log_difference.set(logs.difference);
    }
}

/// Shows the logs from their start.
fn show(app: App, logs: Logs) {
    app.set_logs(logs);
    let has_pane = app.view.read_untracked().has(PaneKind::Log);
    app.show_pane(PaneKind::Log, |pane| {
        pane.log_step = None;
        pane.lines = None;
        pane.search = None;
        pane.camera = None;
        pane.maximised |= !has_pane;
    });
}

/// `news` says what the user may want to undo.
fn replace(app: App, logs: Logs, news: Option<String>) {
    let old = untrack(|| app.logs());
    if let Some(news) = news {
        app.offer_undo(news, move || show(app, old.clone()));
    }
    show(app, logs);
}

/// One log is compared with the one that is there, or with the good one of two. Two are compared
/// with each other. `opened` is from the oldest file to the newest.
pub fn open(app: App, mut opened: Vec<SourceFile>) {
    if opened.len() > 2 {
        let count = opened.len();
        return app.warn(format!("Two logs can be compared, and these are {count}. Open two."));
    }
    opened.sort_by_key(|log| model::log_pair::badness(&log.name));
    let Some(log) = opened.pop().map(Shared::new) else { return };
    let old = untrack(|| app.logs());
    let (good, news) = match (opened.pop(), old.good, old.log) {
        (Some(good), None, Some(lost)) => (Some(Shared::new(good)), Some(unloaded(&[&lost]))),
        (Some(good), Some(first), Some(second)) => {
            (Some(Shared::new(good)), Some(unloaded(&[&first, &second])))
        }
        (None, Some(good), Some(lost)) => {
            let news = format!("{} took the place of {} as the bad log.", log.name, lost.name);
            (Some(good), Some(news))
        }
        (None, None, Some(good)) => {
            let news = format!("{} is compared with {}, as the bad log.", log.name, good.name);
            (Some(good), Some(news))
        }
        (good, _, None) => {
            (good.map(Shared::new), old.difference.map(|_| DIFFERENCE_UNLOADED.to_owned()))
        }
    };
    replace(app, Logs { log: Some(log), good, difference: None }, news);
}

const DIFFERENCE_UNLOADED: &str = "The difference that came in the link was unloaded.";

fn unloaded(logs: &[&SourceFile]) -> String {
    match logs {
        [first, second] => format!("The logs {} and {} were unloaded.", first.name, second.name),
        [only, ..] => format!("The log {} was unloaded.", only.name),
        [] => DIFFERENCE_UNLOADED.to_owned(),
    }
}

pub fn swap(app: App) {
    let Logs { log, good, .. } = untrack(|| app.logs());
    show(app, Logs { log: good, good: log, difference: None });
}

/// Unloads all but `kept`.
pub fn keep_only(app: App, kept: Option<Shared<SourceFile>>) {
    let Logs { log, good, .. } = untrack(|| app.logs());
    let lost = [&good, &log].into_iter().filter(|&log| *log != kept);
    let lost: Vec<&SourceFile> = lost.filter_map(Option::as_deref).collect();
    replace(app, Logs { log: kept, ..Logs::default() }, Some(unloaded(&lost)));
}
