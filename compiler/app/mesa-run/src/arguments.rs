//! Works out what each register holds when a wave starts.
//!
//! RADV declares the scalar arguments in this order, and leaves out those that a shader does not
//! need:
//!
//! | Stage | Arguments |
//! |---|---|
//! | Both | rings, an address for each set, that of the push constants, some push constants, … |
//! | Compute | … the size of the dispatch, the workgroup's ids, its waves, the scratch offset |
//! | Fragment | … the epilog's address, state bits, the primitive mask, the scratch offset |
//!
//! NIR names most arguments by their index. The others are read only by ACO, and so are the
//! registers that ACO uses and NIR does not name.

use std::collections::BTreeSet;

use core_pipeline::Stage;
use core_pipeline::executable::gcn::{Arg, Argument, Barycentric, RegisterFile};
use gcn_isa::{Chip, Reg};
use itertools::Itertools;

use crate::aco_dump::{AcoDump, Parameter};
use crate::choice::Choice;
use crate::loads::Loads;
use crate::needs::Needs;
use crate::nir_dump::NirDump;
use crate::{Obstacle, counted};

/// The first argument takes two registers.
const RING_DWORDS: u8 = 2;
/// Only push constants among so many dwords are ever passed in registers.
const INLINE_DWORDS: u32 = 64;

/// Every vector argument that a pixel wave can have, with its dwords. Those that the shader has
/// not enabled take no registers, but keep their indices.
const PIXEL_ARGUMENTS: [(Arg, u8); 16] = [
    (Arg::Barycentric(Barycentric::PerspectiveSample), 2),
    (Arg::Barycentric(Barycentric::PerspectiveCenter), 2),
    (Arg::Barycentric(Barycentric::PerspectiveCentroid), 2),
    (Arg::PullModel, 3),
    (Arg::Barycentric(Barycentric::LinearSample), 2),
    (Arg::Barycentric(Barycentric::LinearCenter), 2),
    (Arg::Barycentric(Barycentric::LinearCentroid), 2),
    // The line's stipple.
    (Arg::Unused, 1),
    (Arg::FragPosition(0), 1),
    (Arg::FragPosition(1), 1),
    (Arg::FragPosition(2), 1),
    (Arg::FragPosition(3), 1),
    (Arg::FrontFace, 1),
    (Arg::Ancillary, 1),
    (Arg::SampleCoverage, 1),
    (Arg::PixelPosition, 1),
];

pub struct Clues<'a> {
    pub chip: &'static Chip,
    pub nir: &'a NirDump<'a>,
    pub aco: &'a AcoDump,
    pub loads: &'a Loads,
    pub needs: &'a Needs,
    /// The sets whose addresses are arguments.
    pub sets: &'a [u32],
    /// The size of the whole pipeline's push constants.
    pub push_constant_bytes: u32,
    pub has_epilog: bool,
}

fn scalar(arg: Arg, register: u16, dwords: u8) -> Argument {
    Argument { arg, file: RegisterFile::Scalar, register, dwords }
}

fn vector(arg: Arg, register: u16, dwords: u8) -> Argument {
    Argument { arg, file: RegisterFile::Vector, register, dwords }
}

fn unknown_abi() -> Obstacle {
    "the shader's arguments are not laid out as in Mesa 25.0".to_owned()
}

/// That of an argument before the size of the dispatch, up to which each has one register.
fn register_of(index: u32) -> u16 {
    index as u16 + u16::from(RING_DWORDS) - 1
}

impl Clues<'_> {
    pub fn arguments(&self) -> Result<Choice<Vec<Argument>>, Obstacle> {
        let is_compute = self.needs.shader.stage() == Stage::Compute;
        let rings = if is_compute { Arg::ScratchBase } else { Arg::RingTable };
        let mut known = vec![scalar(rings, 0, RING_DWORDS)];
        let mut end = self.aco.sgpr_count();
        if !self.chip.sets_up_scratch {
            end -= 1;
            known.push(scalar(Arg::ScratchOffset, end, 1));
        }
        let mut named = self.indices_of("load_scalar_arg_amd");
        named.remove(&0);
        if named.last().is_some_and(|&last| last >= end.into()) {
            return Err(unknown_abi());
        }

        for &pointer in &self.loads.pointers {
            let arg = match self.sets.get(pointer as usize - 1) {
                Some(&set) => Arg::DescriptorSet(set as u8),
                None if pointer as usize == self.sets.len() + 1 => Arg::PushConstants,
                None => return Err("the code uses more descriptor sets than the source".to_owned()),
            };
            known.push(scalar(arg, register_of(pointer), 1));
        }
        let mut values = named.difference(&self.loads.pointers).copied().collect_vec();
        let mut of_aco = self.aco.used_sgprs().collect_vec();
        of_aco.retain(|register| (RING_DWORDS.into()..end).contains(register));
        let of_stage = if is_compute {
            self.compute_arguments(&mut values, &mut of_aco, end)?
        } else {
            self.pixel_arguments(&values, &mut of_aco, end)?
        };
        Ok(Choice::certain(known).followed_by(of_stage).followed_by(self.push_constants(&values)))
    }

    fn indices_of(&self, opcode: &'static str) -> BTreeSet<u32> {
        self.nir.all(opcode).filter_map(|load| load.number("base")).collect()
    }

    /// Leaves in `used` the registers that none of these arguments accounts for.
    fn remove_named(&self, values: &[u32], used: &mut Vec<u16>) {
        let named =
            values.iter().chain(&self.loads.pointers).map(|&it| register_of(it)).collect_vec();
        used.retain(|register| !named.contains(register));
    }

    /// The dwords that the source reads and the code does not load from memory.
    fn dwords_in_registers(&self) -> Vec<u32> {
        self.needs.push_constants.difference(&self.loads.push_constants).copied().collect()
    }

    /// Gives the arguments with these indices to the push constants, which are in their order.
    fn push_constants(&self, indices: &[u32]) -> Choice<Vec<Argument>> {
        let needed = self.dwords_in_registers();
        let declared = (0..self.push_constant_bytes.div_ceil(4).min(INLINE_DWORDS)).collect_vec();
        let doubt = format!(
            "the log does not say which push constants are in registers: the source reads {} and \
             the code {}",
            counted(needed.len(), "dword"),
            indices.len()
        );
        let mut dwords = Choice::in_order(indices.len(), &needed, &declared, doubt);
        // With dynamic state, the last may be the driver's switches for it.
        if indices.len() == needed.len() + 1 {
            dwords.options.insert(0, needed);
        }
        dwords.filter_map(|dwords| {
            let args = dwords.into_iter().map(|dword| Arg::InlinePushConstant(dword as u8));
            let args = args.chain([Arg::DriverState]);
            Some(
                args.zip(indices).map(|(arg, &index)| scalar(arg, register_of(index), 1)).collect(),
            )
        })
    }

    /// Takes from `values` what is no push constant. `end` is the register after the last.
    fn compute_arguments(
        &self,
        values: &mut Vec<u32>,
        used: &mut Vec<u16>,
        end: u16,
    ) -> Result<Choice<Vec<Argument>>, Obstacle> {
        let mut args = self.fixed_compute_arguments();
        let mut id_axes = self.nir.axes_read("load_workgroup_id");
        id_axes.retain(|_| !self.chip.has_ids_in_trap_sgprs);
        let grid_axes = self.nir.axes_read("load_num_workgroups");

        // The size of the dispatch is one argument in two or three registers.
        let shifts = if grid_axes.is_empty() { 0..=0 } else { 1..=2 };
        let is_last =
            |&index: &u32| shifts.clone().any(|shift| register_of(index) + shift + 1 == end);
        let follows_grid = |&index: &u32| {
            used.iter().any(|&it| it < register_of(index) && !self.is_named(it, values))
        };
        let is_extra = values.len() > self.dwords_in_registers().len();
        if values.last().is_some_and(|last| is_last(last) && (is_extra || follows_grid(last))) {
            values.pop();
            used.retain(|&register| register != end - 1);
            args.push(scalar(Arg::WorkgroupInfo, end - 1, 1));
        }

        self.remove_named(values, used);
        let first_id = used.len().checked_sub(id_axes.len()).ok_or_else(unknown_abi)?;
        let (grid, ids) = used.split_at(first_id);
        args.extend(
            id_axes.iter().zip(ids).map(|(&axis, &at)| scalar(Arg::WorkgroupId(axis), at, 1)),
        );
        let mut grids = Vec::new();
        match (grid, &grid_axes[..]) {
            ([], []) => grids.push(Vec::new()),
            (&[first, ..], &[first_axis, ..]) => {
                if grid.len() == 2 {
                    grids.push(vec![scalar(Arg::NumWorkgroupsAddress, first, 2)]);
                }
                if grid.len() == 3 || grid.len() == grid_axes.len() {
                    let skipped = if grid.len() == 3 { 0 } else { first_axis.into() };
                    grids.push(vec![scalar(Arg::NumWorkgroups, first - skipped, 3)]);
                }
            }
            _ => {}
        }
        if grids.is_empty() {
            return Err(unknown_abi());
        }
        // Arguments are written in order, so the ids must come last to be whole.
        Ok(Choice::one_of(grids).followed_by(Choice::certain(args)))
    }

    fn is_named(&self, register: u16, values: &[u32]) -> bool {
        values.iter().chain(&self.loads.pointers).any(|&index| register_of(index) == register)
    }

    fn fixed_compute_arguments(&self) -> Vec<Argument> {
        let mut args = Vec::new();
        if self.chip.packs_local_ids {
            args.push(vector(Arg::PackedLocalIds, 0, 1));
        } else {
            args.extend((0..3).map(|axis| vector(Arg::LocalId(axis), axis.into(), 1)));
        }
        if self.chip.has_ids_in_trap_sgprs {
            let in_traps = [Arg::PackedWorkgroupIds, Arg::ComputeWaveInfo, Arg::WorkgroupId(0)];
            args.extend(
                in_traps.into_iter().zip(7..).map(|(arg, at)| scalar(arg, Reg::ttmp(at).0, 1)),
            );
        }
        args
    }

    fn pixel_arguments(
        &self,
        values: &[u32],
        used: &mut Vec<u16>,
        end: u16,
    ) -> Result<Choice<Vec<Argument>>, Obstacle> {
        self.remove_named(values, used);
        let primitive_mask = end.checked_sub(1).ok_or_else(unknown_abi)?;
        used.retain(|&register| register != primitive_mask);
        let mut args = vec![scalar(Arg::PrimMask, primitive_mask, 1)];
        match used[..] {
            [] if !self.has_epilog => {}
            [register] if self.has_epilog => args.push(scalar(Arg::EpilogAddress, register, 1)),
            _ => return Err(unknown_abi()),
        }

        let first_index = u32::from(self.aco.sgpr_count()) + 1 - u32::from(RING_DWORDS);
        let mut read = Vec::new();
        for index in self.indices_of("load_vector_arg_amd") {
            let position = index.checked_sub(first_index).map(|position| position as usize);
            read.push(position.filter(|&it| it < PIXEL_ARGUMENTS.len()).ok_or_else(unknown_abi)?);
        }
        let placements = pixel_placements(&read, &self.aco.vectors);
        if placements.is_empty() {
            return Err(unknown_abi());
        }
        Ok(Choice::certain(args).followed_by(Choice::one_of(placements)))
    }
}

/// The ways in which the arguments that are read, by their positions in [`PIXEL_ARGUMENTS`], can
/// lie among the wave's parameters. Some may be enabled and not read.
fn pixel_placements(read: &[usize], parameters: &[Parameter]) -> Vec<Vec<Argument>> {
    let mut placements = Vec::new();
    for enabled in (0..PIXEL_ARGUMENTS.len()).combinations(parameters.len()) {
        let pairs = || enabled.iter().zip(parameters);
        let fits = read.iter().all(|position| enabled.contains(position))
            && pairs().all(|(&position, parameter)| {
                PIXEL_ARGUMENTS[position].1 == parameter.dwords
                    && (read.contains(&position) || !parameter.is_used)
            });
        if fits {
            let of_read = pairs().filter(|(position, _)| read.contains(position));
            let placement = of_read
                .map(|(&position, it)| vector(PIXEL_ARGUMENTS[position].0, it.register, it.dwords))
                .collect_vec();
            if !placements.contains(&placement) {
                placements.push(placement);
            }
        }
    }
    placements
}
