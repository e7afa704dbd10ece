//! Answers the page's question: compiles once for each chip, and turns the dumps into sheets and diffs.

use core_listing::Listing;
use core_pipeline::{Executable, Family, Part, Stage, Target};
use core_session::{IrKind, PassRef};
use link::{Baseline, Variant};
use model::diff::{self, Kinship, Launch, Program};
use model::protocol::{Answer, Moment, Query, Question};
use model::sheet::{Comparison, Sheet};
use model::{Lazy, Shared, figures};
use request::{Dump, DumpRequest, Report, Request, Step};

/// The passes that `Moment::BeforeScheduling` and `Moment::AfterScheduling` refer to have this in their names.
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

struct Compilation<'a> {
    question: &'a Question,
    variant: &'a Variant,
    queries: &'a [Query],
    /// Set for a baseline, which must show the stage that it is compared with, or nothing.
    compared_stage: Option<Stage>,
    report: Report,
    /// Where each query's dumps are in the report.
    slots: Vec<(usize, Option<usize>)>,
}

impl<'a> Compilation<'a> {
    fn of(
        question: &'a Question,
        variant: &'a Variant,
        only: Option<Family>,
        queries: &'a [Query],
        compared_stage: Option<Stage>,
    ) -> Self {
        let mut request = Request {
            sources: variant.sources.clone(),
            targets: only
                .map_or(variant.chips.both().to_vec(), |family| vec![variant.chips.of(family)]),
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
            let slots = (ask(after), before.map(|pass| ask(Some(pass))));
            this.slots.push(slots);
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
        let of_open_file = inputs.iter().find(|input| input.file.0 == self.question.file);
        self.compared_stage
            .or(self.question.stage.filter(|&chosen| present().any(|stage| stage == chosen)))
            .or_else(|| of_open_file?.stages.iter().copied().max())
            .or_else(|| present().max())
    }

    /// Picks the program to show among those of a pipeline.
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
        // Executables are in pipeline order, so the last epilog is the fragment shader's and the first the other one.
        let mut matching =
            chip.executables.iter().filter(|executable| executable.parts.contains(part));
        if dump.parts.contains(&Stage::Fragment.into()) {
            matching.next_back()
        } else {
            matching.next()
        }
    }

    fn sheet(&self, query: &Query, (slot, slot_before): (usize, Option<usize>)) -> Option<Sheet> {
        let dump = self.dump(slot)?;
        let sheet = match query.against {
            None => Sheet::new(&dump.listing),
            Some(Baseline::PreviousPass) => {
                self.against_pass(query, dump, slot_before.and_then(|slot| self.dump(slot)))
            }
            Some(Baseline::PreviousEdit) => {
                self.against_variant(query, dump, "previous", &self.question.previous_edit)
            }
            Some(Baseline::Pinned) => {
                self.against_variant(query, dump, "pinned", &self.question.pinned)
            }
        };
        Some(Sheet {
            parts: dump.parts.clone(),
            after: Some(dump.after.clone()),
            stats: self.executable(query, dump).map(figures::shown),
            ..sheet
        })
    }

    /// The figures that a diff reports for a dump.
    fn figures(&self, query: &Query, dump: &Dump, of_executable: bool) -> Vec<(String, u32)> {
        match self.executable(query, dump).filter(|_| of_executable).map(figures::shown) {
            Some(stats) => {
                let whose =
                    if matches!(query.kind, IrKind::Spirv | IrKind::Nir) { "ISA " } else { "" };
                stats
                    .figures
                    .into_iter()
                    .map(|stat| (format!("{whose}{}", stat.name), stat.value))
                    .collect()
            }
            None => (self.steps(query).iter().filter(|step| step.pass == dump.after))
                .map(|step| ("instructions".to_owned(), step.instructions))
                .collect(),
        }
    }

    fn launch(&self, query: &Query, dump: &Dump) -> Launch {
        self.executable(query, dump)
            .map(|executable| Launch::of(&executable.hardware))
            .unwrap_or_default()
    }

    fn against_pass(&self, query: &Query, new: &Dump, old: Option<&Dump>) -> Sheet {
        let Some(old) = old else {
            return uncompared(&new.listing, "this pass makes the first form");
        };
        let comparison = Comparison {
            old_label: format!("after {}", old.after),
            new_label: format!("after {}", new.after),
            figures: differing(self.figures(query, old, false), self.figures(query, new, false)),
            ..Comparison::default()
        };
        let launch = &self.launch(query, new);
        let [old, new] = [old, new].map(|dump| Program { listing: &dump.listing, launch });
        diff_sheet(old, new, Kinship::OneCompilation, comparison)
    }

    fn against_variant(
        &self,
        query: &Query,
        new: &Dump,
        name: &str,
        variant: &Option<Variant>,
    ) -> Sheet {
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
        let executables = other.executable(query, old).zip(self.executable(query, new));
        let remarks =
            executables.map(|(old, new)| diff::differences_of_launch(&old.hardware, &new.hardware));
        let comparison = Comparison {
            old_label: other.label(name, query),
            new_label: self.label("now", query),
            figures: differing(other.figures(query, old, true), self.figures(query, new, true)),
            remarks: remarks.filter(|_| query.kind > IrKind::Nir).unwrap_or_default(),
            ..Comparison::default()
        };
        let old = Program { listing: &old.listing, launch: &other.launch(query, old) };
        let new = Program { listing: &new.listing, launch: &self.launch(query, new) };
        diff_sheet(old, new, Kinship::Unrelated, comparison)
    }

    fn label(&self, name: &str, query: &Query) -> String {
        format!("{name}: {}", self.variant.describe(query.family))
    }

    /// Leaves only the dumps.
    fn take_answer(&mut self) -> Answer {
        let sheet = |(query, &slots): (&Query, _)| {
            (query.clone(), self.sheet(query, slots).map(Shared::new))
        };
        let sheets = self.queries.iter().zip(&self.slots).map(sheet).collect();
        let stage = self.stage();
        let mut report = std::mem::take(&mut self.report);
        self.report.dumps = std::mem::take(&mut report.dumps);
        let histories = (report.targets.iter_mut())
            .map(|chip| (chip.target.family(), Lazy::new(&std::mem::take(&mut chip.history))))
            .collect();
        Answer {
            report,
            sources: Lazy::new(&self.variant.sources),
            stage,
            sheets,
            histories,
            passes: Lazy::new(&shaderscope::passes()),
            milliseconds: 0.0,
            is_half: self.question.only.is_some(),
        }
    }
}

fn differing(old: Vec<(String, u32)>, new: Vec<(String, u32)>) -> Vec<(String, u32, u32)> {
    let changed = |(name, value): (String, u32)| {
        let &(_, was) = old.iter().find(|&(old_name, was)| *old_name == name && *was != value)?;
        Some((name, was, value))
    };
    new.into_iter().filter_map(changed).collect()
}

pub fn diff_sheet(old: Program, new: Program, kinship: Kinship, comparison: Comparison) -> Sheet {
    let (listing, changes) = diff::compare(old, new, kinship);
    Sheet { comparison: Some(Comparison { changes, ..comparison }), ..Sheet::new(&listing) }
}

/// The listing as it is, in a pane that asked for a diff.
pub fn uncompared(listing: &Listing, why: &str) -> Sheet {
    let comparison = Comparison { remarks: vec![why.to_owned()], ..Comparison::default() };
    Sheet { comparison: Some(comparison), ..Sheet::new(listing) }
}
