//! Keeps account of the code that no round has reached, and tells whether an edit hides there.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use core_source::Language;
use itertools::Itertools;
use nir::{Function, Instr, InstrId, Op, Shader};
use run_data::{Sameness, SourceLine};
use sim_nir::{Evidence, Interpreter};

use crate::side::Side;

const MAX_LISTED_LINES: usize = 6;

/// The instructions of one side that have yet to run.
pub struct Unreached {
    working: BTreeSet<InstrId>,
    left: BTreeSet<InstrId>,
}

impl Unreached {
    pub fn new(interpreter: &Interpreter) -> Self {
        let working = interpreter.working_instructions();
        Self { left: working.clone(), working }
    }

    pub fn add(&mut self, evidence: &Evidence) {
        self.left.retain(|&id| !evidence.has_reached(id));
    }

    pub fn is_empty(&self) -> bool {
        self.left.is_empty()
    }

    /// Whether the stage has code that no round has reached.
    pub fn has_some_of(&self, shader: &Shader) -> bool {
        let mut is_found = false;
        shader.main().for_each_instr(|_, instr| is_found |= self.left.contains(&instr.id));
        is_found
    }
}

/// Hashes of one side's instructions, in their order.
#[derive(Default)]
struct Survey {
    /// These cover all that an instruction's result is computed from.
    reached: Vec<u64>,
    unreached: Vec<u64>,
    /// These cover only an operation and its constants, so that edits elsewhere leave them alone.
    unreached_outline: Vec<u64>,
    lines: Vec<SourceLine>,
}

impl Survey {
    fn new(side: &Side, unreached: &Unreached) -> Self {
        let mut survey = Self::default();
        for shader in side.own_shaders() {
            let function = shader.main();
            // An inlined function has been tried if any copy of it has.
            let reached = unreached.working.difference(&unreached.left);
            let spans = reached.filter_map(|&id| shader.trace.span(id));
            let tried: BTreeSet<_> =
                spans.map(|span| (span.file.index(), span.start, span.end)).collect();
            let mut hashes = BTreeMap::new();
            function.for_each_instr(|value, instr| {
                let sources = instr.srcs.iter().map(|src| (hashes.get(&src.value), src.channels()));
                let hash = hash_of((instr.op, sources.collect_vec()));
                hashes.insert(value, hash);
                let span = shader.trace.span(instr.id);
                if unreached.left.contains(&instr.id) {
                    if !span.is_some_and(|it| tried.contains(&(it.file.index(), it.start, it.end)))
                    {
                        survey.unreached.push(hash);
                        survey.unreached_outline.push(outline(function, instr));
                        survey.lines.extend(side.line_of(span));
                    }
                } else if unreached.working.contains(&instr.id) {
                    survey.reached.push(hash);
                }
            });
        }
        survey
    }

    /// Such as ` (a.frag:3, a.frag:7)`; empty if the lines are not known.
    fn listed_lines(&self) -> String {
        let mut lines = self.lines.iter().map(|it| format!("{}:{}", it.file, it.line)).unique();
        let listed = lines.by_ref().take(MAX_LISTED_LINES).join(", ");
        let more = if lines.next().is_some() { " and more" } else { "" };
        if listed.is_empty() { listed } else { format!(" ({listed}{more})") }
    }
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn outline(function: &Function, instr: &Instr) -> u64 {
    let constant_or_swizzle = |src: &nir::Src| match function[src.value].op {
        Op::Const(bits) => (Some(bits), src.swizzle),
        _ => (None, src.swizzle),
    };
    hash_of((instr.op.name(), instr.srcs.iter().map(constant_or_swizzle).collect_vec()))
}

/// Gives a reason to doubt that the two are the same, if there is one, and notes on each side.
pub fn assess(sides: &[Side; 2], unreached: &[Unreached; 2]) -> (Option<String>, Vec<String>) {
    let surveys = [0, 1].map(|side| Survey::new(&sides[side], &unreached[side]));
    let [first, second] = &surveys;
    let is_only_difference = first.reached == second.reached && first.unreached != second.unreached;
    // Different compilers write the same thing in different ways, but one front end does not.
    let [first_language, second_language] = sides.each_ref().map(source_language);
    let is_edited = first_language.is_some()
        && first_language == second_language
        && first.unreached_outline != second.unreached_outline;
    let doubt = (is_only_difference || is_edited).then(|| {
        let survey = if second.unreached.is_empty() { first } else { second };
        format!("the two differ in code that no data reached{}", survey.listed_lines())
    });

    let mut notes = Vec::new();
    for (survey, name) in surveys.iter().zip(Sameness::SIDES) {
        if !survey.unreached.is_empty() {
            notes.push(format!("no data reached some code of the {name}{}", survey.listed_lines()));
        }
    }
    (doubt, notes)
}

/// Unless it is one that compilers write.
fn source_language(side: &Side) -> Option<Language> {
    let mut inputs = side.subject.front.inputs.iter();
    let language = inputs.find(|input| !input.stages.is_empty())?.language;
    let is_compiled =
        matches!(language, Language::SpirvBinary | Language::SpirvAssembly | Language::Nir);
    (!is_compiled).then_some(language)
}
