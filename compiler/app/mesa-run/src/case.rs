//! One shader on trial: gathers what the log says of it, runs it, and gives the verdict.

use core_pipeline::{Api, Options, Pipeline, Stage};
use core_session::{IrKind, Session};
use core_source::Diagnostic;
use inputs::Front;
use run_data::{Divergence, DriverRun, DriverRunRequest, DriverVerdict, Variant};
use same::{CodeComparer, CodeOutcome, Loss};

use crate::aco_dump::AcoDump;
use crate::arguments::Clues;
use crate::choice::Choice;
use crate::code::{self, Code};
use crate::colours::Colours;
use crate::descriptors::Matcher;
use crate::launch::{self, Launcher, Layout};
use crate::loads::Loads;
use crate::modules::Sources;
use crate::needs::Needs;
use crate::nir_dump::NirDump;
use crate::{HOW_TO_LOG, LogRunner, Obstacle, doubts, last_step, runnable_stage, varyings};

pub struct Case {
    /// All but its verdict.
    run: DriverRun,
    comparer: CodeComparer,
    /// Why a difference would not count against the code.
    doubt: Option<String>,
}

/// What the log has of one shader.
struct Evidence<'a> {
    stage: Stage,
    sources: Sources,
    nir: NirDump<'a>,
    aco: AcoDump,
    code: Code,
}

fn unreadable(error: &Diagnostic) -> Obstacle {
    format!("its SPIR-V cannot be run: {}", error.message)
}

fn read(variant: &Variant) -> Result<Front, Obstacle> {
    let front = Front::new(&variant.sources, &variant.options);
    match front.first_error() {
        Some(error) => Err(unreadable(error)),
        None if front.stages.is_empty() => Err("its SPIR-V has no entry point".to_owned()),
        None => Ok(front),
    }
}

fn pipeline_of(variant: &Variant) -> Result<Pipeline, Obstacle> {
    let mut session = Session::new(variant.target, &variant.options);
    let linked = compile::link(&read(variant)?, &mut session).map_err(|it| unreadable(&it))?;
    Ok(linked.pipeline)
}

impl<'a> Evidence<'a> {
    fn gather(runner: &'a LogRunner, index: usize) -> Result<Self, Obstacle> {
        let shader = &runner.log.shaders[index];
        let stage = runnable_stage(shader).ok_or("only compute and fragment shaders are run")?;
        let text_of = |kind| last_step(shader, kind).map(|step| &runner.text[step.range.clone()]);
        let lacks = |what: &str| format!("the log lacks {what}; {HOW_TO_LOG}");
        let sources = runner.modules.sources_of(&runner.log, index, stage)?;
        let nir = text_of(IrKind::Nir)
            .ok_or_else(|| lacks("its NIR, which gives the argument layout"))?;
        let steps = shader.steps.iter().filter(|step| step.kind == IrKind::Aco);
        let aco = steps.rev().find_map(|step| AcoDump::read(&runner.text[step.range.clone()]));
        let aco = aco.ok_or_else(|| lacks("its ACO IR, which gives the arguments' registers"))?;
        let mut code = runner.machines.code(&runner.log, index, aco.initialises_scratch)?;
        if let Some(last) = shader.code.last() {
            let disassembly = &runner.text[shader.steps[last.step].range.clone()];
            code::append_constant_data(disassembly, &mut code.words);
        }
        Ok(Self { stage, sources, nir: NirDump::read(nir), aco, code })
    }
}

impl Case {
    /// Fails with the verdict, if there is one without a run.
    pub fn open(runner: &LogRunner, shader: usize) -> Result<Self, Box<DriverRun>> {
        let mut run = DriverRun {
            shader,
            machine: None,
            verdict: DriverVerdict::CannotTell(String::new()),
            notes: Vec::new(),
            assumed_constants: Vec::new(),
        };
        let prepared = Evidence::gather(runner, shader)
            .map_err(DriverVerdict::CannotTell)
            .and_then(|evidence| {
                run.machine = Some(evidence.code.machine());
                // A missing wait is a fault whatever the layout is.
                if let Some(rule) = evidence.code.broken_rule {
                    return Err(DriverVerdict::Faults(rule));
                }
                Self::prepare(evidence, &runner.request, &mut run)
                    .map_err(DriverVerdict::CannotTell)
            });
        prepared.map_err(|verdict| Box::new(DriverRun { verdict, ..run }))
    }

    /// Adds to `run` what it learns, even if it then fails.
    fn prepare(
        evidence: Evidence,
        request: &DriverRunRequest,
        run: &mut DriverRun,
    ) -> Result<Self, Obstacle> {
        let Evidence { stage, sources, nir, aco, code } = evidence;
        let options = Options {
            wave: Some(code.wave_size),
            api: Some(Api::Vulkan),
            spec_constants: request.spec_constants.clone(),
            ..Options::default()
        };
        let mut variant =
            Variant { sources: vec![sources.own.clone()], options, target: code.target };
        let front = read(&variant)?;
        run.assumed_constants = doubts::assumed_constants(&front, &variant.options);
        let needs = Needs::of(&front, &variant).map_err(|error| unreadable(&error))?;
        doubts::check_support(&needs, &nir)?;
        let workgroup_size = needs.shader.info.workgroup_size.unwrap_or([1; 3]);
        let doubt = sources.doubt.or(doubts::first(&run.assumed_constants, &needs, &nir, &code));
        let doubt = doubt.or(doubts::of_precision(sources.own.content.text(), &needs));
        if stage == Stage::Compute && nir.header_numbers("workgroup_size") != workgroup_size {
            return Err(
                doubt.unwrap_or("the code has another workgroup size than the source".to_owned())
            );
        }

        let mut colours = Colours::default();
        let mut attributes = Choice::certain(Vec::new());
        if stage == Stage::Fragment {
            colours = Colours::find(&nir, &needs, code.chip)?;
            attributes = varyings::attributes(&nir, &needs, sources.has_relaxed_precision)?;
        }
        // What linking has taken from the stages before holds only for their own outputs.
        if attributes.doubt.is_some() {
            variant.sources = [sources.producers, vec![sources.own]].concat();
        }
        let pipeline = pipeline_of(&variant)?;
        let loads = Loads::find(&nir)?;
        let matcher = Matcher::new(&needs, &pipeline.layout, &loads);
        let clues = Clues {
            chip: code.chip,
            nir: &nir,
            aco: &aco,
            loads: &loads,
            needs: &needs,
            sets: &matcher.sets,
            push_constant_bytes: pipeline.layout.push_constants.size,
            has_epilog: colours.epilog.is_some(),
        };
        let layouts =
            attributes.and(matcher.places(), |attributes, places| (attributes, places)).and(
                clues.arguments()?,
                |(attributes, places), args| Layout { args, places, attributes },
            );
        if layouts.options.is_empty() {
            return Err(layouts.doubt.unwrap_or("no layout fits the log".to_owned()));
        }

        run.notes = notes_on(&colours);
        let mut config = launch::config(&code, stage, &nir, &colours);
        config.workgroup_size = workgroup_size;
        let launcher = Launcher {
            code,
            stage,
            config,
            epilog: colours.epilog,
            pipeline,
            layouts: layouts.options,
            image_channels: nir.image_channels.clone(),
        };
        let comparer = CodeComparer::new(&variant, Box::new(launcher), colours.losses)
            .map_err(|error| unreadable(&error))?;
        Ok(Self { run: run.clone(), comparer, doubt: doubt.or(layouts.doubt).or(colours.doubt) })
    }

    /// Plays a round, and gives the verdict once there is one.
    pub fn advance(&mut self) -> Option<DriverRun> {
        let outcome = self.comparer.advance()?;
        let mut notes = self.run.notes.clone();
        let verdict = match (outcome, self.doubt.take()) {
            (CodeOutcome::Agrees { values, rounds, notes: more }, _) => {
                notes.extend(more);
                DriverVerdict::Agrees { values, rounds }
            }
            (_, Some(doubt)) => {
                notes.push("on a guess the results differ, which shows nothing".to_owned());
                DriverVerdict::CannotTell(doubt)
            }
            (
                CodeOutcome::Differs(Divergence {
                    what, invocation, values: [source, code], ..
                }),
                None,
            ) => DriverVerdict::Disagrees { invocation, what, source, code },
            (CodeOutcome::Faults(fault), None) => DriverVerdict::Faults(fault),
            (CodeOutcome::CannotTell(reason), None) => DriverVerdict::CannotTell(reason),
        };
        Some(DriverRun { verdict, notes, ..self.run.clone() })
    }

    pub fn progress(&self) -> f32 {
        self.comparer.progress()
    }
}

fn notes_on(colours: &Colours) -> Vec<String> {
    let has = |loss| colours.losses.iter().any(|it| it.loss == loss);
    let notes = [
        (colours.epilog.is_some(), "a stand-in exported the colours, in place of RADV's epilog"),
        (has(Loss::Narrowed), "the code exports halves, so colours were compared as such"),
        (has(Loss::Dropped), "colour channels that the code does not export were not compared"),
    ];
    notes.into_iter().filter(|&(holds, _)| holds).map(|(_, note)| note.to_owned()).collect()
}
