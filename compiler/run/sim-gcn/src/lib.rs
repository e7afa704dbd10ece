//! A strict emulator of GCN and RDNA chips, which runs the bytes of a compiled pipeline.
//!
//! It plays three parts. The driver (`tables`) puts code and descriptors into memory. The
//! fixed-function hardware (`stages`, `launch`) starts waves with the arguments that each
//! executable asks for, and collects their exports. The shader core (`core`) runs the waves.
//!
//! These are errors, as they would be hangs or wrong pictures on a GPU:
//!
//! - touching a register that a load or an export still owns, or any other hazard
//!   (`gcn_isa::hazard`, `watchlist`);
//! - poison in a branch, an address, an export or a store that outlives the shaders (`registers`);
//! - an illegal operand, or a register that the wave was not given;
//! - a store by a helper lane;
//! - a missing `done` export or geometry message, and exports that differ from what was announced.

mod core;
mod launch;
mod memory;
mod program;
mod registers;
mod stages;
mod tables;
mod watchlist;
mod wave;

use std::sync::Arc;

use core_pipeline::executable::gcn::BindingPlace;
use core_pipeline::{Executable, Pipeline};
use sim::{Context, Draw, Engine, FragmentBatch, Geometry, QuadOutput, Result, Workgroups};

use crate::launch::Gpu;
use crate::memory::Memory;
use crate::program::Program;
use crate::tables::Tables;

const CODE_ALIGNMENT: u32 = 256;

#[derive(Clone)]
pub struct Emulator {
    programs: Arc<[Program]>,
    pipeline: Pipeline,
    memory: Memory,
    tables: Tables,
    dynamic_buffers: Vec<BindingPlace>,
}

impl Emulator {
    /// `executables` are all the programs of one pipeline, for one chip.
    pub fn new(executables: &[Executable], pipeline: &Pipeline) -> Result<Emulator> {
        let mut programs = Vec::new();
        let mut address = CODE_ALIGNMENT;
        for executable in executables {
            programs.push(Program::new(executable, address)?);
            // At least a byte lies between two programs, so that the end of one is never the start
            // of the next.
            address += (executable.code.len() as u32 + 1).next_multiple_of(CODE_ALIGNMENT);
        }
        let first =
            programs.first().ok_or_else(|| sim::objection("the pipeline has no program"))?;
        let memory = Memory::new(first.config.address_high);
        Ok(Emulator {
            programs: programs.into(),
            pipeline: pipeline.clone(),
            memory,
            tables: Tables::default(),
            dynamic_buffers: Vec::new(),
        })
    }

    /// RADV keeps the descriptors of dynamic buffers behind the push constants, and not in their
    /// sets. The offsets of these places count from the first push constant.
    pub fn with_dynamic_buffers(self, dynamic_buffers: Vec<BindingPlace>) -> Emulator {
        Emulator { dynamic_buffers, ..self }
    }

    fn gpu<'a>(&'a mut self, context: &'a mut Context) -> Gpu<'a, 'a> {
        Gpu::new(&self.programs, &self.tables, &mut self.memory, context)
    }
}

impl Engine for Emulator {
    fn prepare(&mut self, context: &mut Context) -> Result<()> {
        self.tables = Tables::build(
            &self.programs,
            &self.pipeline,
            &self.dynamic_buffers,
            &context.resources,
            &mut self.memory,
        );
        Ok(())
    }

    fn run_geometry(&mut self, draw: &Draw, context: &mut Context) -> Result<Geometry> {
        stages::run_geometry(self.gpu(context), draw)
    }

    fn run_fragments(
        &mut self,
        batch: &FragmentBatch,
        outputs: &mut [QuadOutput],
        context: &mut Context,
    ) -> Result<()> {
        stages::run_pixels(self.gpu(context), batch, outputs)
    }

    fn dispatch(&mut self, workgroups: &Workgroups, context: &mut Context) -> Result<()> {
        stages::run_compute(self.gpu(context), workgroups)
    }
}
