//! One wave: its registers, and the rules for reading and writing them.

mod alu;
mod atomics;
mod buffers;
mod control;
mod counters;
mod doubles;
mod interpolate;
mod joint;
mod lds;
mod rats;
mod sampling;
mod sources;
mod stores;
mod texture;

use core_pipeline::executable::r600::SystemValue;
use core_source::Diagnostic;
use r600_isa::{Chan, Chip, Select, Swizzle};
use run_data::WaveTrace;
use sim::mask::{self, first_lanes};
use sim::{Context, Result, objection};

pub use alu::Workspace;
pub use interpolate::{InputSource, Pixels};
pub use stores::{Emission, Exported};

use crate::lanes::{LANES, Lanes, Taint};
use crate::memory::Memory;
use crate::shader::Shader;

/// An instruction with three sources always writes. Mesa sends a result that it does not want here,
/// past the program's registers, where the chip drops it.
const DISCARD_GPR: usize = 123;

#[derive(Clone, Copy, Default)]
pub struct DrawValues {
    pub base_vertex: u32,
    pub view_index: u32,
    pub patch_vertices: u32,
    pub workgroups: [u32; 3],
    pub is_adjacency_strip: bool,
}

/// What a wave shares with others.
pub struct Environment<'a> {
    pub context: &'a mut Context,
    pub draw: DrawValues,
    pub fetch_shader: Option<&'a Shader>,
    pub lds: Memory,
    pub input_ring: Memory,
    pub tess_factors: Memory,
    pub pixels: Option<Pixels<'a>>,
    /// Lent to each wave while it runs.
    pub workspace: Option<Box<Workspace>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    AtBarrier,
    Finished,
}

pub struct Wave<'a> {
    shader: &'a Shader,
    /// The shader, or the fetch shader while that runs.
    running: &'a Shader,
    pub launched: u64,
    /// The lanes that are neither helpers nor discarded.
    pub valid: u64,
    active: u64,
    /// The helper lanes that a loop has left out, whose registers therefore lack what it computed.
    left_out: u64,
    flow: control::Flow,
    /// Four channels for each GPR.
    gprs: Vec<Lanes>,
    clause: alu::ClauseState,
    /// For each channel, a bit for each GPR in which a fetch has written it since the last barrier.
    in_flight: [u128; 4],
    index_registers: [Option<u32>; 2],
    scratch: Memory,
    /// A later read may not see the last writes to scratch yet.
    scratch_is_unacknowledged: bool,
    rats: rats::State,
    pub exports: Vec<Exported>,
    /// For each stream, an item for each lane.
    pub output_rings: [Memory; 4],
    pub emissions: Vec<Emission>,
    /// The geometry stream that a copy shader's vertices are of. Only those of 0 are exported.
    pub stream: u8,
    /// What it has written for transform feedback, each with its lane.
    pub captured: Vec<(usize, sim::CapturedValue)>,
    trace: Option<WaveTrace>,
}

impl<'a> Wave<'a> {
    /// A wave of `lanes` lanes, with its registers preloaded from `value`. It records itself if a
    /// lane is `watched`.
    pub fn launch(
        shader: &'a Shader,
        lanes: usize,
        watched: Option<usize>,
        value: impl Fn(SystemValue, usize) -> Option<u32>,
    ) -> Result<Self> {
        Self::launch_with(shader, lanes, watched, |what, values| {
            for (lane, bits) in values[..lanes].iter_mut().enumerate() {
                *bits = value(what, lane)?;
            }
            Some(())
        })
    }

    /// The same, where `fill` gives a value for all the lanes at once.
    pub fn launch_with(
        shader: &'a Shader,
        lanes: usize,
        watched: Option<usize>,
        fill: impl Fn(SystemValue, &mut [u32; LANES]) -> Option<()>,
    ) -> Result<Self> {
        let launched = first_lanes(lanes);
        let config = &shader.config;
        let mut wave = Wave {
            shader,
            running: shader,
            launched,
            valid: launched,
            active: launched,
            left_out: 0,
            flow: control::Flow::default(),
            gprs: vec![Lanes::POISON; config.gprs as usize * 4],
            clause: alu::ClauseState::default(),
            in_flight: [0; 4],
            index_registers: [None; 2],
            scratch: Memory::new(config.scratch_vec4s as usize * 4 * lanes),
            scratch_is_unacknowledged: false,
            rats: rats::State::default(),
            exports: Vec::new(),
            output_rings: std::array::from_fn(|stream| {
                Memory::new(stores::item_words(config, stream) * lanes)
            }),
            emissions: Vec::new(),
            stream: 0,
            captured: Vec::new(),
            trace: watched.map(|lane| WaveTrace::new(LANES as u8, lane as u8)),
        };
        // Whether an array's element is written before it is read is up to the source, even at a
        // constant index.
        let unset = Lanes { taint: Taint { poison: 0, undefined: u64::MAX }, ..Lanes::POISON };
        let first_array = shader.first_array_gpr.map_or(usize::MAX, |gpr| 4 * usize::from(gpr));
        for channel in wave.gprs.iter_mut().skip(first_array) {
            *channel = unset;
        }
        for preload in &config.preloads {
            let mut values = Lanes::splat(0);
            let missing = || wave.error(format!("this stage is not given {:?}", preload.value));
            fill(preload.value, &mut values.bits).ok_or_else(missing)?;
            let chan = Chan::ALL[usize::from(preload.chan) % 4];
            wave.write(preload.gpr.into(), chan, &values, launched)?;
        }
        Ok(wave)
    }

    /// Runs until the program ends or waits at a barrier.
    pub fn resume(&mut self, env: &mut Environment<'a>) -> Result<Status> {
        if let Some(trace) = &mut self.trace {
            trace.goal.clone_from(&env.context.goal);
        }
        let mut workspace = env.workspace.take().unwrap_or_default();
        let status = self.run_control_flow(env, &mut workspace);
        env.workspace = Some(workspace);
        if !matches!(status, Ok(Status::AtBarrier)) && self.trace.is_some() {
            env.context.trace = self.trace.take();
        }
        status
    }

    /// Runs a wave that has no other to wait for.
    pub fn run(&mut self, env: &mut Environment<'a>) -> Result<()> {
        env.context.budget.start_wave();
        while self.resume(env)? == Status::AtBarrier {}
        Ok(())
    }

    /// An error that names the stage and the place in its program.
    #[cold]
    #[inline(never)]
    pub fn error(&self, why: impl std::fmt::Display) -> Diagnostic {
        objection(format!("{} at CF {}: {why}", self.running.config.stage.name(), self.flow.pc))
    }

    /// Checks a value that decides something in these lanes. Poison is an error, and undefined a
    /// warning.
    #[inline]
    fn require(&self, taint: Taint, lanes: u64, what: &str, context: &mut Context) -> Result<()> {
        let taint = taint.within(lanes & self.valid);
        if let Some(lane) = mask::lanes(taint.poison).next() {
            return Err(
                self.error(format!("{what} depends on a register that lane {lane} never wrote"))
            );
        }
        if taint.undefined != 0 {
            context.warn_undefined(Diagnostic::warning(format!(
                "{what} depends on an undefined value"
            )));
        }
        Ok(())
    }

    #[inline(always)]
    fn is_in_flight(&self, gpr: usize, chan: Chan) -> bool {
        let gprs = self.in_flight[chan as usize];
        gprs != 0 && gprs.unbounded_shr(gpr as u32) & 1 != 0
    }

    #[inline(always)]
    fn read(&self, gpr: usize, chan: Chan) -> Result<&Lanes> {
        let found = match gpr.checked_sub(Chip::FIRST_CLAUSE_TEMP.into()) {
            _ if self.is_in_flight(gpr, chan) => None,
            Some(temp) => self.clause.temporary(temp, chan),
            None => self.gprs.get(gpr * 4 + chan as usize),
        };
        found.ok_or_else(|| self.unreadable(gpr, chan))
    }

    #[cold]
    fn unreadable(&self, gpr: usize, chan: Chan) -> Diagnostic {
        let name = register_name(gpr, chan);
        if self.is_in_flight(gpr, chan) {
            self.error(format!("{name} is read before its fetch was waited for"))
        } else if gpr >= Chip::FIRST_CLAUSE_TEMP.into() {
            self.error(format!("{name} is read in another clause than the one that wrote it"))
        } else {
            self.past_last_gpr(gpr)
        }
    }

    #[cold]
    fn past_last_gpr(&self, gpr: usize) -> Diagnostic {
        self.error(format!(
            "R{gpr} is used, but the program declares {} GPRs",
            self.shader.config.gprs
        ))
    }

    #[inline(always)]
    fn write(&mut self, gpr: usize, chan: Chan, values: &Lanes, lanes: u64) -> Result<()> {
        let register = match gpr.checked_sub(Chip::FIRST_CLAUSE_TEMP.into()) {
            Some(temp @ 0..4) => self.clause.temporary_mut(temp, chan),
            _ if gpr * 4 >= self.gprs.len() && gpr == DISCARD_GPR => return Ok(()),
            _ if gpr * 4 >= self.gprs.len() => return Err(self.past_last_gpr(gpr)),
            _ => &mut self.gprs[gpr * 4 + chan as usize],
        };
        register.blend(values, lanes);
        if let Some(trace) = &mut self.trace {
            trace.write(&register_name(gpr, chan), &register.bits, register.taint.any());
        }
        Ok(())
    }

    /// One component of a fetch's or an export's source. A masked one holds poison.
    fn select(&self, gpr: u8, select: Select) -> Result<Lanes> {
        Ok(match (select, select.chan()) {
            (_, Some(chan)) => *self.read(gpr.into(), chan)?,
            (Select::Zero, _) => Lanes::splat(0),
            (Select::One, _) => Lanes::splat(1f32.to_bits()),
            _ => Lanes::POISON,
        })
    }

    /// Writes a fetch's result, which no instruction may read before the next barrier.
    fn deliver(
        &mut self,
        gpr: u8,
        swizzle: Swizzle,
        result: &[Lanes; 4],
        lanes: u64,
    ) -> Result<()> {
        if gpr >= Chip::FIRST_CLAUSE_TEMP {
            return Err(self.error("a fetch writes a clause temporary"));
        }
        for (chan, select) in
            Chan::ALL.into_iter().zip(swizzle).filter(|pair| pair.1 != Select::Masked)
        {
            match select.chan() {
                Some(component) => {
                    self.write(gpr.into(), chan, &result[component as usize], lanes)?
                }
                None => self.write(gpr.into(), chan, &self.select(gpr, select)?, lanes)?,
            }
            self.in_flight[chan as usize] |= 1 << gpr;
        }
        Ok(())
    }

    /// Counts an instruction or a group, and shows it to the debugger. `slot` is its address in
    /// 64-bit slots.
    #[inline(always)]
    fn step(&mut self, slot: u32, steps: u64, context: &mut Context) -> Result<()> {
        if let Some(trace) = &mut self.trace {
            trace.step(self.running.part, slot * 8, self.active);
        }
        if let Some(meter) = &mut context.meter {
            meter.issue(slot * 8, self.active);
        }
        context.budget.spend(steps)
    }
}

fn register_name(gpr: usize, chan: Chan) -> String {
    match gpr.checked_sub(Chip::FIRST_CLAUSE_TEMP.into()) {
        Some(temp) => format!("T{temp}.{}", chan.letter()),
        None => format!("R{gpr}.{}", chan.letter()),
    }
}
