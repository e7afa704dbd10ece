//! A Shadertoy project is several pipelines, and an edit may be in any of them. So its tabs are
//! compared one by one, each on generated channels. Anything else is a single pipeline.

use std::collections::BTreeSet;

use inputs::Front;
use run_data::{Likeness, SameRequest, Sameness, Variant};

use crate::comparer::{PipelineComparer, Refusal};

/// A comparison that is made a slice at a time.
pub struct Comparer {
    /// Each with its tab's name. The last is at work.
    waiting: Vec<(Option<String>, PipelineComparer)>,
    count: usize,
    /// The verdict on the tabs that are done.
    so_far: Option<Sameness>,
}

impl Comparer {
    pub fn new(request: &SameRequest) -> Result<Self, Refusal> {
        let mut waiting = Vec::new();
        for tab in tabs(&request.variants).into_iter().rev() {
            let mut of_tab = request.clone();
            for variant in &mut of_tab.variants {
                variant.options.entry = Some(tab.clone());
            }
            waiting.push((Some(tab), PipelineComparer::new(&of_tab)?));
        }
        if waiting.is_empty() {
            waiting.push((None, PipelineComparer::new(request)?));
        }
        Ok(Self { count: waiting.len(), waiting, so_far: None })
    }

    /// Does one slice of the work, and gives the verdict once there is one.
    pub fn advance(&mut self) -> Option<Sameness> {
        if let Some((tab, comparer)) = self.waiting.last_mut() {
            let mut sameness = comparer.advance()?;
            if let Some(tab) = tab {
                name_tab(&mut sameness, tab);
            }
            self.waiting.pop();
            if matches!(sameness.verdict, Likeness::Differs(_)) {
                self.waiting.clear();
            } else if let Some(earlier) = self.so_far.take() {
                sameness = combined(earlier, sameness);
            }
            self.so_far = Some(sameness);
        }
        self.so_far.clone().filter(|_| self.waiting.is_empty())
    }

    /// Why the verdict will not be "same", if that is known before it is in.
    pub fn doubt(&self) -> Option<&str> {
        self.waiting.last()?.1.doubt.as_deref()
    }

    /// From 0 to 1. A difference ends the work early.
    pub fn progress(&self) -> f32 {
        let current = self.waiting.last().map_or(0.0, |(_, comparer)| comparer.progress());
        ((self.count - self.waiting.len()) as f32 + current) / self.count as f32
    }
}

/// The tabs of either project, in the order of drawing. None unless both are projects, or if the
/// user has chosen a tab.
fn tabs(variants: &[Variant; 2]) -> Vec<String> {
    let mut tabs = BTreeSet::new();
    for Variant { sources, options, .. } in variants {
        let is_candidate = sources.len() > 1 && options.entry.is_none();
        let project = is_candidate.then(|| Front::new(sources, options).project).flatten();
        let Some(project) = project else { return Vec::new() };
        tabs.extend(project.tabs.into_iter().map(|(tab, _)| tab));
    }
    tabs.iter().map(ToString::to_string).collect()
}

fn name_tab(sameness: &mut Sameness, tab: &str) {
    let headline = match &mut sameness.verdict {
        Likeness::Same => None,
        Likeness::Differs(divergence) => Some(&mut divergence.what),
        Likeness::CannotTell(reason) => Some(reason),
    };
    for text in sameness.notes.iter_mut().chain(headline) {
        *text = format!("in {tab}, {text}");
    }
}

/// Of two verdicts that are no difference.
fn combined(mut earlier: Sameness, later: Sameness) -> Sameness {
    if earlier.verdict == Likeness::Same {
        earlier.verdict = later.verdict;
    }
    earlier.rounds += later.rounds;
    earlier.compared += later.compared;
    earlier.notes.extend(later.notes);
    earlier
}
