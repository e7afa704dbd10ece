//! What the page tells the user: banners that stay until they are dismissed, and brief news.

use std::time::Duration;

use leptos::prelude::*;
use model::Shared;

use crate::edit::Edit;
use crate::export;
use crate::state::App;

/// More would crowd out the panes. What an older one offered to undo is still in the workspace's
/// history.
const MOST_NOTICES: usize = 4;
const TOAST_TIME: Duration = Duration::from_secs(2);

/// A button of a notice.
#[derive(Clone, PartialEq)]
pub struct Action {
    pub label: &'static str,
    pub run: Shared<Box<dyn Fn() + Send + Sync>>,
    /// It can be done once, and then the notice goes.
    pub is_final: bool,
}

impl Action {
    pub fn new(label: &'static str, run: impl Fn() + Send + Sync + 'static) -> Self {
        Self { label, run: Shared::new(Box::new(run)), is_final: false }
    }
}

#[derive(Clone, PartialEq)]
pub struct Notice {
    pub text: String,
    pub actions: Vec<Action>,
}

impl App {
    pub fn warn(self, text: impl Into<String>) {
        self.notify(text.into(), Vec::new());
    }

    /// Replaces any notice with the same text.
    pub fn notify(self, text: String, actions: Vec<Action>) {
        self.notices.edit(|notices| {
            notices.retain(|notice| notice.text != text);
            notices.push(Notice { text, actions });
            notices.drain(..notices.len().saturating_sub(MOST_NOTICES));
        });
    }

    pub fn offer_undo(self, text: String, undo: impl Fn() + Send + Sync + 'static) {
        self.notify(text, vec![Action { is_final: true, ..Action::new("Undo", undo) }]);
    }

    pub fn report_crash(self, failure: &str) {
        const OPENING: &str = "The worker stopped and was restarted; your text is kept. \
                               This is a bug in Shaderscope:";
        self.notices.edit(|notices| notices.retain(|notice| !notice.text.starts_with(OPENING)));
        let copy_link = Action::new("Copy a link to report", move || {
            export::copy_link(self, &export::reportable(self))
        });
        let save_report = Action::new("Save a bug report", move || export::bug_report(self));
        self.notify(format!("{OPENING} {failure}"), vec![copy_link, save_report]);
    }

    pub fn show_toast(self, text: &'static str) {
        self.toast.set(Some(text));
        let hide = move || {
            // Other news may have taken its place.
            if self.toast.get_untracked() == Some(text) {
                self.toast.set(None);
            }
        };
        set_timeout(hide, TOAST_TIME);
    }
}
