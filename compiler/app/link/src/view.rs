//! The arrangement of the page: which panes are open, and what each shows.

use std::sync::atomic::{AtomicU32, Ordering};

use core_pipeline::{Family, Part, Stage};
use core_session::{IrKind, PassRef};
use core_source::Span;
use run_data::{FileLine, Painted, Watch};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::{Profiling, SweepSetUp};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    pub columns: Vec<Column>,
    /// The index of the source in the editor.
    pub file: u32,
    /// The stage that the output panes show; that of the source in the editor when unset.
    pub stage: Option<Stage>,
    /// An extra program, such as an epilog, to show in place of the stage's own.
    pub extra: Option<Part>,
    /// The selected source text.
    pub selection: Option<Span>,
    /// The pixel or invocation that the debugger follows.
    pub watch: Option<Watch>,
    /// The source lines at which debuggers stop.
    pub breakpoints: Vec<FileLine>,
    /// It outlasts its pane.
    pub sweep: SweepSetUp,
    /// Leaves out the page's own bars, for a frame in another page.
    pub embed: bool,
}

/// What a link means by leaving the view out. New work starts from [`View::opening`].
impl Default for View {
    fn default() -> Self {
        use PaneKind::*;
        let mut view = Self::of(&[&[Source], &[Nir, Aco], &[Isa, Clauses]]);
        for pane in view.panes_mut() {
            pane.words = true;
        }
        view
    }
}

impl View {
    /// The source, its picture and its machine code, above the steps that lie between them.
    pub fn opening() -> Self {
        use PaneKind::*;
        const UPPER_SHARE: u16 = 145;
        let mut view = Self::of(&[&[Source, Nir], &[Preview, Aco], &[Isa, Clauses]]);
        for column in &mut view.columns {
            column.panes[0].share = UPPER_SHARE;
        }
        view
    }

    /// Columns of equal width, each of panes of equal height.
    pub fn of(columns: &[&[PaneKind]]) -> Self {
        let column =
            |kinds: &&[PaneKind]| Column::of(kinds.iter().copied().map(Pane::of).collect());
        Self {
            columns: columns.iter().map(column).collect(),
            file: 0,
            stage: None,
            extra: None,
            selection: None,
            watch: None,
            breakpoints: Vec::new(),
            sweep: SweepSetUp::default(),
            embed: false,
        }
    }

    pub fn panes(&self) -> impl Iterator<Item = &Pane> {
        self.columns.iter().flat_map(|column| &column.panes)
    }

    pub fn has(&self, kind: PaneKind) -> bool {
        self.panes().any(|pane| pane.kind == kind)
    }

    /// Whether some pane shows a diff against this baseline.
    pub fn compares_with(&self, baseline: Baseline) -> bool {
        self.panes()
            .any(|pane| pane.presentation == Presentation::Diff && pane.baseline == baseline)
    }

    /// Closes the other panes, and any column that is then empty.
    pub fn retain_panes(&mut self, keep: impl Fn(&Pane) -> bool) {
        for column in &mut self.columns {
            column.panes.retain(&keep);
        }
        self.columns.retain(|column| !column.panes.is_empty());
    }

    /// Without the panes that a maximised one covers.
    pub fn uncovered(&self) -> Self {
        let mut view = self.clone();
        if self.panes().any(|pane| pane.maximised) {
            view.retain_panes(|pane| pane.maximised);
        }
        view
    }

    pub fn panes_mut(&mut self) -> impl Iterator<Item = &mut Pane> {
        self.columns.iter_mut().flat_map(|column| &mut column.panes)
    }
}

/// The share of the room that a column or a pane has until it is resized.
const EVEN_SHARE: u16 = 100;

/// Tells a pane or a column from the others while its neighbours come and go, so that the page need
/// not rebuild it.
///
/// A new one has a number of its own, and a copy keeps it. It is no part of what is shown: it is
/// not stored, and all keys compare as equal.
#[derive(Clone, Copy, Debug)]
pub struct Key(pub u32);

impl Default for Key {
    fn default() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl PartialEq for Key {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Column {
    #[serde(skip)]
    pub key: Key,
    pub share: u16,
    pub panes: Vec<Pane>,
}

impl Default for Column {
    fn default() -> Self {
        Self::of(Vec::new())
    }
}

impl Column {
    pub fn of(panes: Vec<Pane>) -> Self {
        Self { key: Key::default(), share: EVEN_SHARE, panes }
    }
}

/// Displays as the pane's `data-pane`.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum PaneKind {
    Source,
    Spirv,
    Nir,
    Aco,
    Clauses,
    Isa,
    Registers,
    Preview,
    Profile,
    Sweep,
    Debugger,
    Triage,
    Log,
    Lesson,
    Rules,
}

impl PaneKind {
    /// The form of the shader that the pane lists, if it lists one.
    pub fn ir(self) -> Option<IrKind> {
        match self {
            Self::Spirv => Some(IrKind::Spirv),
            Self::Nir => Some(IrKind::Nir),
            Self::Aco => Some(IrKind::Aco),
            Self::Clauses => Some(IrKind::Clauses),
            Self::Isa => Some(IrKind::Isa),
            _ => None,
        }
    }
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Presentation {
    #[default]
    Text,
    Graph,
    /// R600's ALU groups as rows of slots.
    Grid,
    Diff,
    /// The dominator tree.
    Dominators,
    /// The dependence graph of one block.
    Dependences,
    /// Which values are live at the same time.
    Interference,
}

/// What a diff compares with.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Baseline {
    #[default]
    PreviousPass,
    PreviousEdit,
    Pinned,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pane {
    #[serde(skip)]
    pub key: Key,
    pub kind: PaneKind,
    pub share: u16,
    /// Whose chip the pane follows, where its kind leaves a choice.
    pub family: Family,
    /// The last pass when unset, or when this release has no such pass.
    pub pass: Option<PassRef>,
    pub presentation: Presentation,
    pub baseline: Baseline,
    /// Shows the list of passes.
    pub timeline: bool,
    /// Shows addresses and machine words.
    pub words: bool,
    /// The first and the last selected line, from 0.
    pub lines: Option<(u32, u32)>,
    /// Which shader of a Mesa log is shown, and which of its steps; the first that is not internal
    /// when unset.
    pub log_step: Option<(u32, u32)>,
    pub maximised: bool,
    /// Covered until the reader asks to see it, as the answer to a lesson's question.
    pub concealed: bool,
    /// The text in the search field, while that is open.
    pub search: Option<String>,
    /// The timeline lists only the passes whose names hold this.
    pub pass_search: String,
    /// The timeline also lists the passes that changed nothing.
    pub unchanged_passes: bool,
    /// Shows every statistic.
    pub all_figures: bool,
    /// A graph fits the pane's width when unset.
    pub camera: Option<Camera>,
    /// The id of the block whose dependences are drawn; the longest block when unset.
    pub block: Option<u32>,
    /// The dominator tree is that of ACO's linear graph, and not of the logical one.
    pub linear: bool,
    /// Interference is drawn for SGPRs, and not for VGPRs.
    pub scalar: bool,
    /// The register pane lists only what is live at the peak.
    pub at_peak: bool,
    /// A log's list of shaders includes the driver's own.
    pub internal_shaders: bool,
    pub debugging: Debugging,
    pub profiling: Profiling,
}

/// Where the top centre of a graph is, in pixels from the top centre of its pane.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Camera {
    pub x: f32,
    pub y: f32,
    pub zoom: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { x: 0.0, y: 0.0, zoom: 1.0 }
    }
}

/// Where the debugger stands in the wave that [`View::watch`] names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Debugging {
    /// How many steps have run.
    pub steps: u32,
    /// How many pieces of source lines have, if the debugger came here by way of the source.
    pub visits: Option<u32>,
    /// The watched invocation's lane when unset.
    pub lane: Option<u8>,
    /// By executable and byte offset.
    pub breakpoints: Vec<(Part, u32)>,
    /// Shows registers as bits instead of numbers.
    pub hex: bool,
    /// The variable that is shown as a picture.
    pub painted: Option<Painted>,
}

impl Default for Pane {
    fn default() -> Self {
        Self::of(PaneKind::Source)
    }
}

impl Pane {
    pub fn of(kind: PaneKind) -> Self {
        Self {
            key: Key::default(),
            kind,
            share: EVEN_SHARE,
            family: Family::Gcn,
            pass: None,
            presentation: Presentation::Text,
            baseline: Baseline::PreviousPass,
            timeline: false,
            words: kind != PaneKind::Isa,
            lines: None,
            log_step: None,
            maximised: false,
            concealed: false,
            search: None,
            pass_search: String::new(),
            unchanged_passes: false,
            all_figures: false,
            camera: None,
            block: None,
            linear: false,
            scalar: false,
            at_peak: false,
            internal_shaders: false,
            debugging: Debugging::default(),
            profiling: Profiling::default(),
        }
    }

    /// The family whose chip the pane shows. A back end's own IR has only one.
    pub fn effective_family(&self) -> Family {
        match self.kind {
            PaneKind::Aco => Family::Gcn,
            PaneKind::Clauses => Family::R600,
            _ => self.family,
        }
    }
}
