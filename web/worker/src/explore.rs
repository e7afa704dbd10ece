//! Answers the page's question: compiles once for each chip, and turns the dumps into listings and
//! diffs.

use core_pipeline::{Executable, Family, Part, Stage, Target};
use core_session::{IrKind, PassRole};
use core_source::Language;
use link::{Baseline, Variant};
use model::diff::{self, Preloads, Program, Relation};
use model::lazy_listing::{Comparison, LazyListing};
use model::protocol::{Answer, Moment, Query, Question};
use model::{Lazy, Shared, figures};
use request::{Dump, DumpRequest, InputInfo, Report, Request, Step, TargetReport};

use crate::compare::{diff_listing, differing, uncompared};

/// The answer leaves before the dumps are freed, which takes a while.
pub fn answer(question: &Question, send: impl FnOnce(Answer)) {
    if let Some(language) = lacking_front_end(question) {
        let is_half = question.only.is_some();
        return send(Answer { lacking: Some(language), is_half, ..Answer::default() });
    }
    let started = js_sys::Date::now();
    let is_wanted = |query: &&Query| question.only.is_none_or(|family| family == query.family);
    let queries: Vec<Query> = question.queries.iter().filter(is_wanted).cloned().collect();
    let mut compilation =
        Compilation::of(question, &question.variant, question.only, &queries, None);
    let answer = compilation.take_answer();
    send(Answer { milliseconds: js_sys::Date::now() - started, ..answer });
}

fn lacking_front_end(question: &Question) -> Option<Language> {
    let baselines = [&question.pinned, &question.previous_edit].into_iter().flatten();
    let mut variants = [&question.variant].into_iter().chain(baselines);
    variants.find_map(|variant| inputs::language_without_front_end(&variant.sources))
}

fn dump_request(query: &Query, target: Target) -> DumpRequest {
    let last = DumpRequest::new(target, query.kind);
    let scheduler = Some(PassRole::Scheduler);
    match &query.moment {
        Moment::Last => last,
        Moment::After(pass) => DumpRequest { after: Some(pass.clone()), ..last },
        Moment::BeforeScheduling => DumpRequest { role: scheduler, before: true, ..last },
        Moment::AfterScheduling => DumpRequest { role: scheduler, ..last },
    }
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
        // Which stage to show is known only afterwards, so the dumps are of all stages, unless they
        // are a baseline's.
        let mut dumps = Vec::new();
        let mut slots = Vec::new();
        for query in queries {
            let target = variant.chips.of(query.family);
            let dump = DumpRequest { stage: compared_stage, ..dump_request(query, target) };
            let shown = dumps.len();
            let before = (query.against == Some(Baseline::PreviousPass)).then_some(shown + 1);
            dumps.push(dump.clone());
            if before.is_some() {
                dumps.push(DumpRequest { before: true, ..dump });
            }
            slots.push(Slots { shown, before });
        }

        let report = shaderscope::explore(&Request {
            sources: variant.sources.clone(),
            targets,
            options: variant.options.clone(),
            dumps,
            timeline: true,
            remarks: question.remarks,
            history: question.history,
            ..Request::default()
        });
        Self { question, variant, queries, compared_stage, report, slots }
    }

    fn target(&self, query: &Query) -> Target {
        self.variant.chips.of(query.family)
    }

    /// The stage to show, or `None` if the sources have none.
    fn stage(&self) -> Option<Stage> {
        let inputs = &self.report.inputs;
        let present = || inputs.iter().flat_map(|input| input.stages.iter().copied());
        let chosen = self.question.stage.filter(|&chosen| present().any(|stage| stage == chosen));
        let of_open_file = self.open_file().and_then(|input| input.stages.iter().copied().max());
        let of_open_copy = present().filter(|&it| self.copied_parts().contains(&it.into())).max();
        self.compared_stage.or(chosen).or(of_open_file).or(of_open_copy).or(present().max())
    }

    fn open_file(&self) -> Option<&InputInfo> {
        self.report.inputs.get(self.question.file as usize)
    }

    /// The program that the editor has a copy of, if it has one open.
    fn copied_parts(&self) -> &[Part] {
        let header = self.open_file().and_then(|input| input.copy.as_ref());
        header.map_or(&[], |header| &header.parts)
    }

    /// Picks the program to show among a request's dumps: the extra one that was asked for, such as
    /// an epilog, or else the stage's own.
    fn dump(&self, slot: usize) -> Option<&Dump> {
        let dumps = self.report.dumps.get(slot)?;
        // Plain assembly is of no stage.
        let Some(stage) = self.stage().map(Part::from) else { return dumps.first() };
        let wanted = self.question.extra.as_ref().or(self.copied_parts().first());
        let serving = || dumps.iter().filter(|dump| dump.parts.contains(&stage));
        let extra = serving().find(|dump| dump.parts.first() == wanted);
        extra.or_else(|| serving().find(|dump| matches!(dump.parts.first(), Some(Part::Stage(_)))))
    }

    fn chip(&self, query: &Query) -> Option<&TargetReport> {
        self.report.targets.iter().find(|chip| chip.target == self.target(query))
    }

    fn executable(&self, query: &Query, dump: &Dump) -> Option<&Executable> {
        let chip = self.chip(query)?;
        let Some(part) = dump.parts.first() else { return chip.executables.first() };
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
                let dumps_before = &self.report.dumps[slots.before?];
                self.against_pass(
                    query,
                    dump,
                    dumps_before.iter().find(|old| old.parts == dump.parts),
                )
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
        let made_dump = |step: &&Step| {
            step.kind == query.kind && step.parts == dump.parts && step.pass == dump.after
        };
        let steps = self.chip(query).into_iter().flat_map(|chip| &chip.timeline).filter(made_dump);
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
            lacking: None,
        }
    }
}
