//! Everything that a link holds.
//!
//! The JSON of these types is the wire format. Fields may be added, with a default; any other
//! change needs a new format version, and the frozen links in tests/ fail until it has one.

use std::collections::BTreeMap;

use core_pipeline::{Executable, Family, Options, Target};
use core_source::{Source, SourceFile};
use run_data::Inputs;
use serde::{Deserialize, Serialize};

use crate::{Baseline, Lesson, LogDifference, PaneKind, SweepSetUp, View};

/// With the escapes of JSON, more could come to a link that is too large to be opened.
pub const MAX_LINKED_LOG_BYTES: usize = 12 << 20;

pub fn can_hold_logs<'a>(logs: impl Iterator<Item = &'a SourceFile>) -> bool {
    logs.map(|log| log.text.len()).sum::<usize>() <= MAX_LINKED_LOG_BYTES
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Workspace {
    pub sources: Vec<Source>,
    pub chips: Chips,
    pub options: Options,
    pub view: View,
    pub inputs: Inputs,
    /// The sender's words to the reader.
    pub note: String,
    pub lesson: Option<Lesson>,
    pub pinned: Option<Variant>,
    /// What the sender had before their last edit, if a pane compares with that.
    pub previous_edit: Option<Variant>,
    /// A log from real Mesa, or a part of one.
    pub log: Option<SourceFile>,
    /// What `log` is compared with.
    pub good_log: Option<SourceFile>,
    /// Shown in place of any log.
    pub log_difference: Option<LogDifference>,
    pub provenance: Option<Provenance>,
}

impl Workspace {
    /// The default view of `sources`, with `target` as the chip of its family.
    pub fn new(sources: Vec<Source>, target: Target, options: Options) -> Self {
        let mut chips = Chips::default();
        chips.choose(target);
        Self { sources, chips, options, ..Self::default() }
    }

    /// Holds nothing but the difference, and opens on it.
    pub fn of_difference(difference: LogDifference) -> Self {
        let view = View::of(&[&[PaneKind::Log]]);
        Self { log_difference: Some(difference), view, ..Self::default() }
    }

    /// The good log first, if there are two.
    pub fn logs(&self) -> impl Iterator<Item = &SourceFile> {
        self.good_log.iter().chain(&self.log)
    }

    /// Without the logs, if they are more than a link can hold.
    pub fn within_limits(self) -> Self {
        if can_hold_logs(self.logs()) { self } else { Self { log: None, good_log: None, ..self } }
    }

    /// Without what no visible pane shows or uses. Closing or covering a pane leaves its content in
    /// the workspace, but whoever shares the view does not mean to send that.
    pub fn as_seen(mut self) -> Self {
        let seen = self.view.uncovered();
        if !seen.has(PaneKind::Log) {
            self.leave_out_log();
        }
        // While an exercise is open, the source itself is part of the lesson.
        if !seen.has(PaneKind::Lesson) && self.open_exercise().is_none() {
            self.leave_out_lesson();
        }
        if !seen.compares_with(Baseline::PreviousEdit) {
            self.previous_edit = None;
        }

        // A lesson's links may open more panes.
        let is_in_lesson =
            self.lesson.as_ref().is_some_and(|it| it.compares_with(Baseline::Pinned));
        if !seen.compares_with(Baseline::Pinned) && !is_in_lesson {
            self.pinned = None;
        }
        if !seen.has(PaneKind::Sweep) {
            self.view.sweep = SweepSetUp::default();
        }
        let runs = [
            PaneKind::Preview,
            PaneKind::Profile,
            PaneKind::Sweep,
            PaneKind::Debugger,
            PaneKind::Triage,
            PaneKind::Lesson,
        ];
        // The verdict on a pinned variant or a copy comes from runs, too.
        let has_verdict = self.pinned.is_some() || self.has_copy();
        if !runs.into_iter().any(|kind| seen.has(kind)) && !has_verdict {
            self.inputs = Inputs::default();
        }

        // A view of a log alone shows nothing of the user's own shaders.
        if seen.has(PaneKind::Log) && seen.panes().all(|pane| pane.kind == PaneKind::Log) {
            let view = View { sweep: SweepSetUp::default(), ..seen };
            let Self { note, log, good_log, log_difference, .. } = self;
            self = Self { view, note, log, good_log, log_difference, ..Self::default() };
        }
        self.within_limits()
    }

    /// Only what a bug report spells out, so that its link holds no shader that its text lacks.
    pub fn as_reported(mut self) -> Self {
        self.leave_out_log();
        self.leave_out_lesson();
        Self { pinned: None, previous_edit: None, ..self }
    }

    fn leave_out_log(&mut self) {
        self.log = None;
        self.good_log = None;
        self.log_difference = None;
        self.view.retain_panes(|pane| pane.kind != PaneKind::Log);
    }

    fn leave_out_lesson(&mut self) {
        self.lesson = None;
        self.view.retain_panes(|pane| pane.kind != PaneKind::Lesson);
    }
}

/// One chip of each family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Chips {
    pub gcn: Target,
    pub r600: Target,
    /// The family chosen last. The command line compiles a link for its chip.
    pub main: Family,
}

impl Default for Chips {
    fn default() -> Self {
        Self { gcn: Target::Gfx1030, r600: Target::Cypress, main: Family::Gcn }
    }
}

impl Chips {
    pub fn of(self, family: Family) -> Target {
        match family {
            Family::Gcn => self.gcn,
            Family::R600 => self.r600,
        }
    }

    pub fn main_target(self) -> Target {
        self.of(self.main)
    }

    pub fn both(self) -> [Target; 2] {
        [self.gcn, self.r600]
    }

    pub fn choose(&mut self, target: Target) {
        self.main = target.family();
        match self.main {
            Family::Gcn => self.gcn = target,
            Family::R600 => self.r600 = target,
        }
    }
}

/// Another source, chip or set of options, kept to compare against.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Variant {
    pub sources: Vec<Source>,
    pub chips: Chips,
    pub options: Options,
}

impl Variant {
    /// Such as `lit.frag, gfx900 --wave 32`.
    pub fn describe(&self, family: Family) -> String {
        let names: Vec<&str> = self.sources.iter().map(|source| source.name.as_str()).collect();
        let chip = self.chips.of(family);
        let options = crate::describe_options(&self.options);
        format!("{}, {chip} {options}", names.join(" ")).trim_end().to_owned()
    }
}

/// What the sender saw, so that a later release can say when its output differs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    pub compiler_version: String,
    /// A hash of the machine code for each chip that the sender compiled for.
    pub output_hashes: BTreeMap<Target, u32>,
}

impl Provenance {
    /// Records this release's output, given the executables of all chips.
    pub fn of<'a>(executables: impl IntoIterator<Item = &'a Executable>) -> Self {
        // FNV-1a: part of the format, so it cannot be left to a hasher that may change.
        const OFFSET_BASIS: u32 = 0x811c_9dc5;
        const PRIME: u32 = 0x0100_0193;
        let mut output_hashes = BTreeMap::new();
        for executable in executables {
            let hash = output_hashes.entry(executable.target).or_insert(OFFSET_BASIS);
            for &byte in &executable.code {
                *hash = (*hash ^ u32::from(byte)).wrapping_mul(PRIME);
            }
        }
        Self { compiler_version: env!("CARGO_PKG_VERSION").to_owned(), output_hashes }
    }

    /// The chips for which `now` lacks the code that was shared.
    pub fn changed_chips(&self, now: &Provenance) -> Vec<Target> {
        let has_changed =
            |chip: &Target| self.output_hashes.get(chip) != now.output_hashes.get(chip);
        self.output_hashes.keys().copied().filter(has_changed).collect()
    }
}
