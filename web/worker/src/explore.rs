//! Answers the page's question: compiles once for each chip, and turns the dumps into listings and
//! diffs.

use core_pipeline::{Executable, Family, Part, Stage, Target};
use core_session::{IrKind, PassRef};
use link::{Baseline, Variant};
use model::diff::{self, Preloads, Program, Relation};
use model::lazy_listing::{Comparison, LazyListing};
use model::protocol::{Answer, Moment, Query, Question};
use model::{Lazy, Shared, figures};
use request::{Dump, DumpRequest, Report, Request, Step};

use crate::compare::{diff_listing, differing, uncompared};

/// The passes that `Moment::BeforeScheduling` and `Moment::AfterScheduling` refer to have this in
/// their names.
const SCHEDULER: &str = "schedul";

/// The answer leaves before the dumps are freed, which takes a while.
pub fn answer(question: &Question, send: impl FnOnce(Answer)) {
    let started = js_sys::Date::now();
    let is_wanted = |query: &&Query| question.only.is_none_or(|family| family == query.family);
    let queries: Vec<Query> = question.queries.iter().filter(is_wanted).cloned().collect();
    let mut compilation =
        Compilation::of(question, &question.variant, question.only, &queries, None);
    let answer = compilation.take_answer();
    send(Answer { milliseconds: js_sys::Date::now() - started, ..answer });
}

/// One variant of the shader, compiled with the dumps that some queries need.
struct Compilation<'a> {
    question: &'a Question,
    variant: &'a Variant,
    queries: &'a [Query],
    /// Set for a baseline, which must show the stage that it is compared with, or nothing.
    compared_stage: Option<Stage>,
    report: Report,
    /// One for each query.
    slots: Vec<Slots>,
}

/// The indices of a query's dumps in the report.
#[derive(Clone, Copy)]
struct Slots {
    shown: usize,
    /// The listing that the shown pass started from, if the query compares the two.
    before: Option<usize>,
}

impl<'a> Compilation<'a> {
    fn of(
        question: &'a Question,
        variant: &'a Variant,
        only: Option<Family>,
        queries: &'a [Query],
        compared_stage: Option<Stage>,
    ) -> Self {
        let targets = match only {
            Some(family) => vec![variant.chips.of(family)],
            None => variant.chips.both().to_vec(),
        };
        let mut request = Request {
            sources: variant.sources.clone(),
            targets,
            options: variant.options.clone(),
            timeline: true,
            ..Request::default()
        };
        let mut this = Self {
            question,
            variant,
            queries,
            compared_stage,
            report: Report::default(),
            slots: Vec::new(),
        };
        // Naming a pass by its neighbour takes the timeline, and so a first compilation.
        let is_relative = |query: &Query| {
            query.against == Some(Baseline::PreviousPass)
                || !matches!(query.moment, Moment::Last | Moment::After(_))
        };
        if queries.iter().any(is_relative) {
            this.report = shaderscope::explore(&request);
        }
        for query in queries {
            let (after, before) = this.passes_for(query);
            let mut ask = |after| {
                request.dumps.push(DumpRequest {
                    stage: this.stage(),
                    after,
                    ..DumpRequest::new(this.target(query), query.kind)
                });
                request.dumps.len() - 1
            };
            let shown = ask(after);
            let before = before.map(|pass| ask(Some(pass)));
            this.slots.push(Slots { shown, before });
        }
        this.report = shaderscope::explore(&Request {
            remarks: question.remarks,
            history: question.history,
            ..request
        });
        this
    }

    fn target(&self, query: &Query) -> Target {
        self.variant.chips.of(query.family)
    }

    /// The stage to show; `None` until a compilation has told which stages there are.
    fn stage(&self) -> Option<Stage> {
        let inputs = &self.report.inputs;
        let present = || inputs.iter().flat_map(|input| input.stages.iter().copied());
        let chosen = self.question.stage.filter(|&chosen| present().any(|stage| stage == chosen));
        let open_file = inputs.iter().find(|input| input.file.0 == self.question.file);
        let of_open_file = open_file.and_then(|input| input.stages.iter().copied().max());
        self.compared_stage.or(chosen).or(of_open_file).or(present().max())
    }

    /// Picks the program to show among those of a pipeline: the extra one that was asked for, such
    /// as an epilog, or else the stage's own.
    fn choose<'b, T>(&self, programs: &'b [T], parts_of: impl Fn(&T) -> &[Part]) -> Option<&'b T> {
        let stage = Part::from(self.stage()?);
        let serving = || programs.iter().filter(|program| parts_of(program).contains(&stage));
        let extra =
            serving().find(|program| parts_of(program).first() == self.question.extra.as_ref());
        extra.or_else(|| {
            serving().find(|program| matches!(parts_of(program).first(), Some(Part::Stage(_))))
        })
    }

    fn steps(&self, query: &Query) -> Vec<&Step> {
        let chip = self.report.targets.iter().filter(|chip| chip.target == self.target(query));
        let steps: Vec<&Step> =
            chip.flat_map(|chip| &chip.timeline).filter(|step| step.kind == query.kind).collect();
        let parts = self.choose(&steps, |step| &step.parts).map(|step| step.parts.clone());
        steps.into_iter().filter(|step| Some(&step.parts) == parts.as_ref()).collect()
    }

    /// The pass to show, and the one before it if the query compares the two.
    fn passes_for(&self, query: &Query) -> (Option<PassRef>, Option<PassRef>) {
        let steps = self.steps(query);
        let scheduler = || steps.iter().position(|step| step.pass.name.contains(SCHEDULER));
        let pass_at = |index: Option<usize>| Some(steps.get(index?)?.pass.clone());
        let after = match &query.moment {
            Moment::Last => None,
            Moment::After(pass) => Some(pass.clone()),
            Moment::BeforeScheduling => pass_at(scheduler().map(|index| index.saturating_sub(1))),
            Moment::AfterScheduling => pass_at(scheduler()),
        };
        let shown = steps
            .iter()
            .position(|step| Some(&step.pass) == after.as_ref())
            .unwrap_or(steps.len().saturating_sub(1));
        (
            after,
            pass_at(shown.checked_sub(1)).filter(|_| query.against == Some(Baseline::PreviousPass)),
        )
    }

    fn dump(&self, slot: usize) -> Option<&Dump> {
        self.choose(self.report.dumps.get(slot)?, |dump| &dump.parts)
    }

    fn executable(&self, query: &Query, dump: &Dump) -> Option<&Executable> {
        let chip = self.report.targets.iter().find(|chip| chip.target == self.target(query))?;
        let part = dump.parts.first()?;
        // Executables are in pipeline order, so the last epilog is the fragment shader's and the
        // first the other one.
        let mut matching =
            chip.executables.iter().filter(|executable| executable.parts.contains(part));
        if dump.parts.contains(&Stage::Fragment.into()) {
            matching.next_back()
        } else {
            matching.next()
        }
    }

    fn listing(&self, query: &Query, slots: Slots) -> Option<LazyListing> {
        let dump = self.dump(slots.shown)?;
        let listing = match query.against {
            None => LazyListing::new(&dump.listing),
            Some(Baseline::PreviousPass) => {
                self.against_pass(query, dump, slots.before.and_then(|slot| self.dump(slot)))
            }
            Some(Baseline::PreviousEdit) => {
                self.against_variant(query, dump, "previous", &self.question.previous_edit)
            }
            Some(Baseline::Pinned) => {
                self.against_variant(query, dump, "pinned", &self.question.pinned)
            }
        };
        Some(LazyListing {
            parts: dump.parts.clone(),
            after: Some(dump.after.clone()),
            stats: self.executable(query, dump).map(figures::shown),
            ..listing
        })
    }

    /// The only figure that is known of a program in mid-compilation.
    fn instruction_count(&self, query: &Query, dump: &Dump) -> Vec<(String, u32)> {
        let steps = self.steps(query).into_iter().filter(|step| step.pass == dump.after);
        steps.map(|step| ("instructions".to_owned(), step.instructions)).collect()
    }

    /// Those of the executable that the dump's program became, if it became one.
    fn final_figures(&self, query: &Query, dump: &Dump) -> Vec<(String, u32)> {
        let Some(executable) = self.executable(query, dump) else {
            return self.instruction_count(query, dump);
        };
        let prefix = if matches!(query.kind, IrKind::Spirv | IrKind::Nir) { "ISA " } else { "" };
        let figures = figures::shown(executable).figures.into_iter();
        figures.map(|stat| (format!("{prefix}{}", stat.name), stat.value)).collect()
    }

    fn preloads(&self, query: &Query, dump: &Dump) -> Preloads {
        match self.executable(query, dump) {
            Some(executable) => Preloads::of(&executable.hardware),
            None => Preloads::default(),
        }
    }

    fn against_pass(&self, query: &Query, new: &Dump, old: Option<&Dump>) -> LazyListing {
        let Some(old) = old else {
            return uncompared(&new.listing, "this pass makes the first form");
        };
        let comparison = Comparison {
            old_label: format!("after {}", old.after),
            new_label: format!("after {}", new.after),
            figures: differing(
                self.instruction_count(query, old),
                self.instruction_count(query, new),
            ),
            ..Comparison::default()
        };
        let preloads = &self.preloads(query, new);
        let [old, new] = [old, new].map(|dump| Program { listing: &dump.listing, preloads });
        diff_listing(old, new, Relation::SameCompilation, comparison)
    }

    /// Compiles the other variant too, which the user knows by `name`.
    fn against_variant(
        &self,
        query: &Query,
        new: &Dump,
        name: &str,
        variant: &Option<Variant>,
    ) -> LazyListing {
        let Some(variant) = variant else {
            return uncompared(&new.listing, &format!("there is no {name} version yet"));
        };
        let queries = [Query { against: None, ..query.clone() }];
        let other =
            Compilation::of(self.question, variant, Some(query.family), &queries, self.stage());
        // An epilog or a copy shader is not to be compared with the stage that it serves.
        let extra = |dump: &Dump| {
            dump.parts.first().copied().filter(|part| !matches!(part, Part::Stage(_)))
        };
        let Some(old) = other.dump(0).filter(|old| extra(old) == extra(new)) else {
            let stage = self.stage().map_or("such", Stage::long_name);
            let program = extra(new).map_or(format!("{stage} shader"), |part| part.to_string());
            return uncompared(
                &new.listing,
                &format!("the {name} version gives no {program} on this chip"),
            );
        };
        // Only a back end's forms depend on how the hardware is set up.
        let mut remarks = Vec::new();
        if query.kind > IrKind::Nir
            && let Some(old) = other.executable(query, old)
            && let Some(new) = self.executable(query, new)
        {
            remarks = diff::setup_differences(&old.hardware, &new.hardware);
        }
        let comparison = Comparison {
            old_label: other.label(name, query),
            new_label: self.label("now", query),
            figures: differing(other.final_figures(query, old), self.final_figures(query, new)),
            remarks,
            ..Comparison::default()
        };
        let old = Program { listing: &old.listing, preloads: &other.preloads(query, old) };
        let new = Program { listing: &new.listing, preloads: &self.preloads(query, new) };
        diff_listing(old, new, Relation::Unrelated, comparison)
    }

    fn label(&self, name: &str, query: &Query) -> String {
        format!("{name}: {}", self.variant.describe(query.family))
    }

    /// Leaves only the dumps, which the answer has as listings.
    fn take_answer(&mut self) -> Answer {
        let mut listings = Vec::new();
        for (query, &slots) in self.queries.iter().zip(&self.slots) {
            listings.push((query.clone(), self.listing(query, slots).map(Shared::new)));
        }
        let stage = self.stage();
        let mut report = std::mem::take(&mut self.report);
        self.report.dumps = std::mem::take(&mut report.dumps);
        let mut histories = Vec::new();
        for chip in &mut report.targets {
            let history = std::mem::take(&mut chip.history);
            histories.push((chip.target.family(), Lazy::new(&history)));
        }
        Answer {
            report,
            sources: Lazy::new(&self.variant.sources),
            stage,
            listings,
            histories,
            passes: Lazy::new(&shaderscope::passes()),
            milliseconds: 0.0,
            is_half: self.question.only.is_some(),
        }
    }
}
