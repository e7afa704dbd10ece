//! Compiles once more, looking on, to learn how the machine code came from the source.
//!
//! It is the same compilation as any other, so it gives the same code. What it keeps is the NIR as
//! the front end left it, the instruction behind each address, and what each pass removed.

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;

use core_listing::{InstrId, Lineage};
use core_pipeline::{Executable, PipelineState, Stage};
use core_session::{Event, Ir, IrKind, Session};
use core_source::Diagnostic;
use nir::Shader;
use run_data::Address;
use sim::Result;

use super::fates::Sightings;
use crate::early::place_variables;
use crate::subject::Subject;

pub struct Compilation {
    /// All the stages, unoptimised and fit to run.
    pub shaders: Vec<Shader>,
    /// The instructions of the debugged stage once its functions are inlined.
    pub inlined: Vec<InstrId>,
    pub sightings: Sightings,
    /// What runs at each address: an instruction, or those of an ALU group.
    pub code: BTreeMap<Address, Vec<InstrId>>,
    pub executables: Vec<Executable>,
    pub lineage: Lineage,
}

#[derive(Default)]
struct Onlooker {
    earliest: BTreeMap<Stage, Shader>,
    /// For each stage that OpenGL's state has changed: the last pass to do so, and what it made.
    with_state: BTreeMap<Stage, (&'static str, Shader)>,
    sightings: Sightings,
    code: BTreeMap<Address, Vec<InstrId>>,
}

impl Compilation {
    pub fn new(subject: &Subject, state: &PipelineState, debugged: Stage) -> Result<Self> {
        let options = subject.options_for(state);
        let onlooker = RefCell::new(Onlooker::default());
        let mut observer = |event: &Event| onlooker.borrow_mut().see(event, debugged);
        let mut session = Session::new(subject.target, &options).observed_by(&mut observer);
        session.trace.collect_names();
        let mut linked = compile::link(&subject.front, &mut session)?;
        let unoptimised = linked.shaders.clone();
        let executables = subject.compile_linked(&mut linked, &mut session)?;
        let mut onlooker = onlooker.take();

        let stand_in = subject.stand_in(&unoptimised)?;
        let mut shaders = stand_in.map_or(Vec::new(), |built| built.lowered.shaders.clone());
        let mut inlined = Vec::new();
        for shader in unoptimised {
            if shader.stage() == debugged {
                shader.main().for_each_instr(|_, instr| inlined.push(instr.id));
                shaders.push(onlooker.source_form(&shader)?);
            } else {
                // Another stage need only give the right results.
                let with_state = onlooker.with_state.remove(&shader.stage());
                shaders.push(with_state.map_or(shader, |(_, changed)| changed));
            }
        }
        let Onlooker { sightings, code, .. } = onlooker;
        let lineage = session.trace.lineage();
        Ok(Self { shaders, inlined, sightings, code, executables, lineage })
    }
}

impl Onlooker {
    fn see(&mut self, event: &Event, debugged: Stage) {
        if !event.changed {
            return;
        }
        if let Some(shader) = (event.ir as &dyn Any).downcast_ref::<Shader>() {
            self.earliest.entry(shader.stage()).or_insert_with(|| shader.clone());
            if nir::pipeline::STATE_PASSES.iter().any(|pass| pass.name == event.pass.name) {
                self.with_state.insert(shader.stage(), (event.pass.name, shader.clone()));
            }
            if shader.stage() == debugged {
                self.sightings.add(event.pass.name, shader);
            }
        } else if event.ir.kind() == IrKind::Isa {
            note_addresses(&mut self.code, event.ir);
        }
    }

    /// The front end's output for a stage, unless running that would give untrue values.
    fn source_form(&mut self, linked: &Shader) -> Result<Shader> {
        if let Some((pass, _)) = self.with_state.get(&linked.stage()) {
            let why = format!("OpenGL's state changes what this shader computes, in {pass}");
            return Err(Diagnostic::warning(why));
        }
        let mut early = self.earliest.remove(&linked.stage()).unwrap_or_else(|| linked.clone());
        if !place_variables(&mut early, linked) {
            return Err(Diagnostic::warning("this shader has a sampler inside a structure"));
        }
        Ok(early)
    }
}

/// Adds the instructions of one program's machine code.
pub fn note_addresses(code: &mut BTreeMap<Address, Vec<InstrId>>, program: &dyn Ir) {
    let Some(&part) = program.parts().first() else { return };
    // An ALU group runs as one step, at the address of its first instruction.
    let mut groups = BTreeMap::new();
    for line in program.listing().lines.iter().filter(|line| !line.words.is_empty()) {
        let Some(own) = line.address else { continue };
        let offset = line.vliw.map_or(own, |slot| *groups.entry(slot.group).or_insert(own));
        code.entry((part, offset)).or_default().extend(line.id);
    }
}
