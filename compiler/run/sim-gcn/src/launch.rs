//! Starts the waves of one workgroup with their arguments, and runs them in turn from barrier to
//! barrier.

use std::ops::Range;

use core_pipeline::executable::gcn::{Arg, Argument, HwStage, RegisterFile};
use gcn_isa::{Operand, Reg, RegisterSet};
use run_data::WaveTrace;
use sim::mask::first_lanes;
use sim::{Context, Result, objection};

use crate::core::{Addresses, Attributes, Core, Staging};
use crate::memory::{Memory, Private, Region};
use crate::program::Program;
use crate::registers::{Scalar, Vector, Word};
use crate::tables::Tables;
use crate::wave::Wave;

/// In a merged hull wave, these come before those of the vertex shader.
const CONTROL_VGPRS: u16 = 2;

/// The bits of [`Arg::MergedWaveInfo`] that count the lanes of the second shader.
const SECOND_HALF_LANES: u32 = 0xff00;

/// What the hardware puts into the registers of a new wave.
pub trait Arguments {
    /// The dwords of an argument for the thread of the given number; `None` leaves its registers
    /// unwritten. A scalar argument is asked for with the first thread of its wave.
    fn of_thread(&self, arg: Arg, thread: usize) -> Option<[u32; 3]>;

    /// Writes a vector argument for the threads of one wave.
    fn of_wave(&self, arg: Arg, threads: Range<usize>, vgprs: &mut [Vector]) {
        write_each_thread(self, arg, threads, vgprs);
    }
}

impl<F: Fn(Arg, usize) -> Option<[u32; 3]>> Arguments for F {
    fn of_thread(&self, arg: Arg, thread: usize) -> Option<[u32; 3]> {
        self(arg, thread)
    }
}

pub fn write_each_thread(
    arguments: &(impl Arguments + ?Sized),
    arg: Arg,
    threads: Range<usize>,
    vgprs: &mut [Vector],
) {
    for (lane, thread) in threads.enumerate() {
        let Some(values) = arguments.of_thread(arg, thread) else { continue };
        for (vgpr, value) in vgprs.iter_mut().zip(values) {
            vgpr.set(lane, Word::from(value));
        }
    }
}

/// An argument of one dword.
pub fn one(value: impl TryInto<u32>) -> Option<[u32; 3]> {
    Some([value.try_into().ok()?, 0, 0])
}

/// The threads of one workgroup.
pub struct Launch<'a, 'p> {
    pub program: &'p Program,
    pub threads: usize,
    pub arguments: &'a dyn Arguments,
    /// A pixel wave starts with only these lanes active; the others are helpers.
    pub coverage: Option<u64>,
    /// The thread whose wave the debugger records.
    pub watched: Option<usize>,
}

impl<'a, 'p> Launch<'a, 'p> {
    /// Of any stage but the pixel shader.
    pub fn new(
        program: &'p Program,
        threads: usize,
        arguments: &'a dyn Arguments,
        watched: Option<usize>,
    ) -> Self {
        Launch { program, threads, arguments, coverage: None, watched }
    }

    fn threads_in_wave(&self, wave: usize) -> usize {
        (self.threads - wave * self.program.wave_size).min(self.program.wave_size)
    }
}

/// The chip during one call of the engine.
pub struct Gpu<'a, 'p> {
    pub programs: &'p [Program],
    pub tables: &'a Tables,
    pub memory: &'a mut Memory,
    pub context: &'a mut Context,
    pub attributes: Attributes,
    /// The waves of the last launch, as they ended.
    pub waves: Vec<Wave<'p>>,
    staging: Staging,
    addresses: Addresses,
}

impl<'a, 'p> Gpu<'a, 'p> {
    pub fn new(
        programs: &'p [Program],
        tables: &'a Tables,
        memory: &'a mut Memory,
        context: &'a mut Context,
    ) -> Self {
        Gpu {
            programs,
            tables,
            memory,
            context,
            attributes: Attributes::default(),
            waves: Vec::new(),
            staging: Staging::EMPTY,
            addresses: Addresses::EMPTY,
        }
    }

    pub fn find(&self, stage: HwStage) -> Option<&'p Program> {
        self.programs.iter().find(|program| program.config.stage == stage)
    }

    pub fn require(&self, stage: HwStage) -> Result<&'p Program> {
        self.find(stage).ok_or_else(|| {
            objection(format!("the pipeline has no program for the {stage:?} stage"))
        })
    }

    pub fn epilog_of(&self, program: &Program) -> Option<&'p Program> {
        match program.config.stage {
            HwStage::Hull => self.find(HwStage::HullEpilog),
            HwStage::Pixel => self.find(HwStage::PixelEpilog),
            _ => None,
        }
    }

    /// Gives the next workgroup fresh LDS.
    pub fn allocate_lds(&mut self, bytes: u32) -> Result<()> {
        let chip = self.programs[0].chip;
        if bytes > chip.lds_bytes {
            return Err(objection(format!(
                "a workgroup asks for {bytes} bytes of LDS; there are {}",
                chip.lds_bytes
            )));
        }
        self.reset_memory(Private::Lds, bytes.next_multiple_of(chip.lds_granule) as usize);
        Ok(())
    }

    /// Gives some private memory a new size, and makes all of it unwritten.
    pub fn reset_memory(&mut self, which: Private, bytes: usize) {
        self.memory.private(which).reset(bytes);
    }

    /// Runs a workgroup to its end.
    pub fn launch(&mut self, launch: Launch<'_, 'p>) -> Result<()> {
        let program = launch.program;
        // An epilog runs in the same wave, so the wave gets what either needs.
        let epilog = self.epilog_of(program).unwrap_or(program);
        let vgprs = program.config.vgprs.max(epilog.config.vgprs).max(1) as usize;
        let lane_scratch = program.config.scratch_bytes.max(epilog.config.scratch_bytes) as usize;
        let scratch = lane_scratch * program.wave_size;
        let count = launch.threads.div_ceil(program.wave_size);
        self.reset_memory(Private::Scratch, scratch * count);
        self.waves.resize_with(count, || Wave::new(program));
        for index in 0..count {
            self.waves[index].restart(program, vgprs);
            self.start_wave(&launch, index, (scratch * index) as u32)?;
        }
        self.context.budget.start_wave();
        let outcome = self.run_waves();
        // The debugger gets the trace even of a wave that went wrong.
        if let Some(trace) = self.waves.iter_mut().find_map(|wave| wave.trace.take()) {
            self.context.trace = Some(trace);
        }
        outcome
    }

    fn start_wave(
        &mut self,
        launch: &Launch<'_, 'p>,
        index: usize,
        scratch_offset: u32,
    ) -> Result<()> {
        let program = launch.program;
        let first = index * program.wave_size;
        // What the debugger shows as the wave's first state.
        let exec = Operand::Reg(Reg::EXEC, (program.wave_size / 32) as u8);
        let mut written = RegisterSet::of(exec.range());
        for argument in &program.config.args {
            let registers = match argument.file {
                RegisterFile::Scalar => {
                    self.load_sgprs(launch, argument, index, scratch_offset)?;
                    Operand::sgprs(argument.register, argument.dwords)
                }
                RegisterFile::Vector => {
                    // A program need not be given the registers of arguments that it does not read.
                    let end = usize::from(argument.register) + usize::from(argument.dwords);
                    if end > self.waves[index].registers.vgprs.len() {
                        continue;
                    }
                    self.load_vgprs(launch, argument, index);
                    Operand::vgprs(argument.register, argument.dwords)
                }
            };
            if launch.watched.is_some() {
                written.insert(registers.range());
            }
        }
        let wave = &mut self.waves[index];
        // A merged program starts with exec undefined, and must set it for each of its halves.
        if program.config.find(Arg::MergedWaveInfo).is_none() {
            let lanes = first_lanes(launch.threads_in_wave(index));
            wave.registers.set_mask(Reg::EXEC, launch.coverage.unwrap_or(lanes).into());
        }
        wave.helpers = launch.coverage.map_or(0, |covered| !covered);
        if program.chip.sets_up_scratch {
            let scratch = self.memory.address_of(Region::Private(Private::Scratch));
            wave.scratch_base = Scalar::from(scratch + u64::from(scratch_offset));
        }
        if let Some(thread) = launch.watched.filter(|thread| thread / program.wave_size == index) {
            let mut trace = WaveTrace::new(program.wave_size as u8, (thread - first) as u8);
            trace.goal = self.context.goal.clone();
            wave.trace = Some(trace);
            wave.record(&written, false);
        }
        Ok(())
    }

    fn load_sgprs(
        &mut self,
        launch: &Launch,
        argument: &Argument,
        wave: usize,
        scratch_offset: u32,
    ) -> Result<()> {
        let program = launch.program;
        let last = Reg::sgpr(argument.register + u16::from(argument.dwords).saturating_sub(1));
        if last.0 >= program.chip.sgpr_limit && !last.is_ttmp() {
            return Err(program.error(format_args!("{:?} is past the last SGPR", argument.arg)));
        }
        let address = |[low, high]: [u32; 2]| [low, high, 0];
        let values = match argument.arg {
            Arg::ScratchOffset => one(scratch_offset),
            Arg::EpilogAddress => {
                self.epilog_of(program).map(|it| address([it.address, self.memory.address_high]))
            }
            arg => match self.tables.argument(arg, self.memory) {
                Some(of_driver) => Some(address(of_driver)),
                None => launch.arguments.of_thread(arg, wave * program.wave_size),
            },
        };
        for (dword, value) in (0..argument.dwords).zip(values.into_iter().flatten()) {
            let reg = Reg::sgpr(argument.register + u16::from(dword));
            self.waves[wave].registers.set_scalar(reg, 1, u64::from(value).into());
        }
        Ok(())
    }

    fn load_vgprs(&mut self, launch: &Launch, argument: &Argument, wave: usize) {
        let first = wave * launch.program.wave_size;
        // Vega's fault: a hull wave without control lanes gets no room for their VGPRs either.
        let lacks_control_lanes = || {
            let info = launch.arguments.of_thread(Arg::MergedWaveInfo, first);
            info.is_some_and(|[info, ..]| info & SECOND_HALF_LANES == 0)
        };
        let is_shifted = launch.program.chip.shifts_vertex_vgprs
            && launch.program.config.stage == HwStage::Hull
            && argument.register >= CONTROL_VGPRS
            && lacks_control_lanes();
        let register = argument.register - if is_shifted { CONTROL_VGPRS } else { 0 };
        let vgprs =
            &mut self.waves[wave].registers.vgprs[register.into()..][..argument.dwords.into()];
        launch.arguments.of_wave(argument.arg, first..first + launch.threads_in_wave(wave), vgprs);
    }

    /// Each round takes every wave to its next barrier. One that has ended no longer holds the
    /// others up.
    fn run_waves(&mut self) -> Result<()> {
        while self.waves.iter().any(|wave| !wave.ended) {
            for wave in self.waves.iter_mut().filter(|wave| !wave.ended) {
                let mut core = Core {
                    chip: wave.program.chip,
                    wave,
                    programs: self.programs,
                    memory: self.memory,
                    context: self.context,
                    attributes: &self.attributes,
                    staging: &mut self.staging,
                    addresses: &mut self.addresses,
                    exec: 0,
                };
                core.run()?;
                if wave.ended {
                    self.context.budget.start_wave();
                }
            }
        }
        Ok(())
    }
}
