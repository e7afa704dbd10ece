//! What "the previous edit" is: the last thing that compiled before the present change began.
//!
//! A change of an option is one edit, and so is a paste. Keystrokes make one edit until the user
//! pauses on text that compiles.

use leptos::prelude::*;
use link::Variant;

const PAUSE_MILLISECONDS: f64 = 2000.0;

/// What is known of the change that is about to happen.
#[derive(Default)]
enum Next {
    #[default]
    NewEdit,
    SameEdit,
    /// Another workspace, which may have a previous edit of its own.
    Opening(Option<Variant>),
}

#[derive(Clone, Copy)]
pub struct PreviousEdit {
    /// It is worked out as a change happens, so something must read it after each.
    pub variant: Memo<Option<Variant>>,
    next: StoredValue<Next>,
    opened: Trigger,
    last_keystroke: StoredValue<Option<f64>>,
}

impl PreviousEdit {
    pub fn new(present: Memo<Variant>, compiled: RwSignal<Option<Variant>>) -> Self {
        let next = StoredValue::<Next>::default();
        let opened = Trigger::new();
        let last_keystroke = StoredValue::default();
        let variant = Memo::new(move |last: Option<&Option<Variant>>| {
            // Only tracking it would leave it stale, and this would run a second time once it is
            // not.
            present.with(|_| ());
            opened.track();
            match std::mem::take(&mut *next.write_value()) {
                Next::NewEdit => compiled.get_untracked(),
                Next::SameEdit => last.cloned().flatten(),
                Next::Opening(brought) => brought,
            }
        });
        Self { variant, next, opened, last_keystroke }
    }

    pub fn open(self, brought: Option<Variant>) {
        self.next.set_value(Next::Opening(brought));
        self.end_typing();
        self.opened.notify();
    }

    /// To be called before the keystroke changes the text.
    pub fn note_keystroke(self, has_error: bool) {
        let now = js_sys::Date::now();
        let last = self.last_keystroke.write_value().replace(now);
        if last.is_some_and(|last| has_error || now - last < PAUSE_MILLISECONDS) {
            self.next.set_value(Next::SameEdit);
        }
    }

    pub fn end_typing(self) {
        self.last_keystroke.set_value(None);
    }
}
