//! Layouts for the jobs that people come with.

use link::{Baseline, Column, PaneKind, Presentation, View};
use strum::{Display, EnumString, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, VariantArray)]
#[strum(ascii_case_insensitive)]
pub enum Preset {
    Explore,
    Optimise,
    Debug,
    Compare,
    Learn,
}

impl Preset {
    pub fn about(self) -> &'static str {
        match self {
            Self::Explore => "The source, its picture, and each step to machine code",
            Self::Optimise => "What each line costs, and where the registers go",
            Self::Debug => "Step through one pixel or invocation",
            Self::Compare => "Pin this variant, and see what each change does",
            Self::Learn => "A lesson beside the panes that it speaks of",
        }
    }

    pub fn columns(self) -> Vec<Column> {
        use PaneKind::*;
        let mut view = match self {
            Self::Explore => View::opening(),
            Self::Optimise => View::of(&[&[Source], &[Profile], &[Isa, Registers]]),
            Self::Debug => View::of(&[&[Source], &[Debugger], &[Preview, Triage]]),
            Self::Compare => View::of(&[&[Source, Preview], &[Isa]]),
            Self::Learn => View::of(&[&[Lesson], &[Source, Preview], &[Nir, Isa]]),
        };
        for pane in view.panes_mut().filter(|pane| self == Self::Compare && pane.kind == Isa) {
            pane.presentation = Presentation::Diff;
            pane.baseline = Baseline::Pinned;
        }
        view.columns
    }

    /// The layout that the view has, whatever the panes' sizes. Lessons arrange their own.
    pub fn of(view: &View) -> Option<Self> {
        if view.has(PaneKind::Lesson) {
            return Some(Self::Learn);
        }
        let kinds = |columns: &[Column]| -> Vec<Vec<PaneKind>> {
            columns.iter().map(|it| it.panes.iter().map(|pane| pane.kind).collect()).collect()
        };
        let shown = kinds(&view.columns);
        Self::VARIANTS.iter().copied().find(|preset| kinds(&preset.columns()) == shown)
    }
}
