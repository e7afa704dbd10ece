//! Vertex attributes, and the fetch shader that loads them.
//!
//! The fetch shader is a subroutine of its own, so that a driver can change vertex formats without
//! touching the vertex shader. It finds the vertex id in `R0.x` and leaves the attributes in `R1`
//! and up.

use std::collections::BTreeMap;

use core_pipeline::executable::r600::{Buffer, HardwareStage, SystemValue};
use core_pipeline::{Part, Pipeline, ScalarKind, Slot, Stage};
use core_source::Diagnostic;
use nir::Shader;
use r600_isa::{CfOp, Chip, Fetch, FetchKind, Format, Vtx};

use super::Selector;
use super::buffers::word_fetch;
use super::emit::{Emitter, Selected, Vector, results, vector};
use super::preloads::by_channel;
use crate::ir::{Instr, Op, Program, Reg, Spaces, Src};

const FIRST_ATTRIBUTE_GPR: u8 = 1;
const MAX_ATTRIBUTES: usize = 32;

/// For each location, the registers of the components that are read.
pub type Attributes = BTreeMap<u8, [Option<Reg>; 4]>;

/// The location, the GPR and the components read of each attribute that the shader uses.
fn attribute_gprs(shader: &Shader) -> impl Iterator<Item = (u8, u8, u8)> {
    let read = shader.info.inputs_read.iter().filter_map(|(slot, &mask)| match slot {
        Slot::Attribute(location) => Some((*location, mask)),
        _ => None,
    });
    read.zip(FIRST_ATTRIBUTE_GPR..=u8::MAX).map(|((location, mask), gpr)| (location, gpr, mask))
}

impl Selector<'_> {
    pub(super) fn load_attribute(&mut self, location: u8) -> Selected<Vector> {
        if self.shader.info.inputs_read.len() > MAX_ATTRIBUTES {
            return self.out.lacks(format_args!("more than {MAX_ATTRIBUTES} vertex attributes"));
        }
        let mask =
            self.shader.info.inputs_read.get(&Slot::Attribute(location)).copied().unwrap_or(0);
        let regs =
            self.attributes.entry(location).or_insert_with(|| self.out.channel_results(mask));
        Ok(results(*regs))
    }

    /// A pixel shader is not told its primitive's number. With no geometry shader to write it, this
    /// stage does.
    pub(super) fn pass_on_primitive_id(&mut self) {
        if let Some(inputs) = self.links.fragment_inputs()
            && inputs.contains_key(&Slot::PrimitiveId)
        {
            let id = self.out.system_value(SystemValue::PrimitiveId);
            self.outputs.insert(Slot::PrimitiveId, vector([id]));
        }
    }

    /// Starts the program with `CALL_FS`, if it has attributes. Gives the first GPR after them.
    pub(super) fn call_fetch_shader(&mut self) -> u8 {
        let mut dsts = Vec::new();
        let mut next_gpr = 0;
        for (location, gpr, mask) in attribute_gprs(self.shader) {
            let regs =
                self.attributes.remove(&location).unwrap_or_else(|| self.out.channel_results(mask));
            self.out.pin(gpr, &by_channel(regs));
            dsts.extend(regs.into_iter().filter(Option::is_some));
            next_gpr = gpr + 1;
        }
        if next_gpr > 0 {
            let vertex = self.out.system_value(SystemValue::VertexId);
            let call =
                Instr::new(self.out.trace.abi("vertex fetch"), Op::CallFetch, &dsts, &[vertex]);
            self.out.program.blocks[0].instrs.push(call);
        }
        next_gpr
    }
}

/// `None` if the shader reads no attribute.
pub fn fetch_shader(
    shader: &Shader,
    pipeline: &Pipeline,
    chip: &'static Chip,
) -> Result<Option<Program>, Diagnostic> {
    if attribute_gprs(shader).next().is_none() {
        return Ok(None);
    }
    let mut out = Emitter::new(
        chip,
        HardwareStage::Fetch,
        vec![Part::Fetch, Stage::Vertex.into()],
        shader.trace.clone(),
    );
    out.because("vertex fetch");
    let vertex: Src = out.system_value(SystemValue::VertexId);
    let resource = out.buffer_id(Buffer::Vertices, pipeline.vertex_stride)?;
    for (location, gpr, mask) in attribute_gprs(shader) {
        let fetch = attribute_fetch(pipeline, resource, location)?;
        let dsts = out.channel_results(mask);
        out.pin(gpr, &by_channel(dsts));
        // Reading what the return writes keeps every fetch before it.
        out.emit(Op::Fetch(Fetch::Vtx(fetch)), &dsts, &[vertex]).reads = Spaces::OUTPUT;
    }
    out.flow(CfOp::Ret, 0, Spaces::OUTPUT);
    out.finish_inputs(false, &[]);
    // The caller's `R0.x` is there already.
    out.program.config.preloads.clear();
    Ok(Some(out.program))
}

/// The fetch that reads one attribute from the vertex buffer.
fn attribute_fetch(pipeline: &Pipeline, resource: u8, location: u8) -> Selected<Vtx> {
    let found = pipeline.attributes.iter().find(|attribute| attribute.location == location);
    let Some(attribute) = found else {
        let message = format!("the pipeline has no vertex attribute at location {location}");
        return Err(Diagnostic::error(message));
    };
    let words = usize::from(attribute.components.clamp(1, 4));
    let mut fetch = word_fetch(resource, attribute.offset as u16, words);
    fetch.kind = FetchKind::Vertex;
    if attribute.kind == ScalarKind::Float {
        fetch.format = Format::floats(words);
    }
    Ok(fetch)
}
