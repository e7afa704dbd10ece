//! The instructions that expose a feature of the hardware: clocks, fragment interlock, quad votes,
//! fragment masks, and AMD's instruction sets.

use features::AmdInstruction;
use nir::{AluOp, BaseType, Indices, Intrinsic, MemoryModes, Scope, Semantics, Shape, Src};
use rspirv::spirv::{Decoration, Op};

use super::Translator;
use super::value::{Index, Val};
use crate::Result;
use crate::module::{Id, Inst};

impl Translator<'_, '_> {
    /// `None` if the instruction is not of this group.
    pub(super) fn hardware(&mut self, inst: &Inst) -> Result<Option<Val>> {
        Ok(Some(Val::Vector(match inst.op {
            Op::ReadClockKHR => {
                let intrinsic = match self.scope_of(inst.arg(0))? {
                    Scope::Subgroup => Intrinsic::ShaderClock,
                    Scope::Device => Intrinsic::DeviceClock,
                    _ => return Err(inst.error("a clock's scope must be Subgroup or Device")),
                };
                self.clock(intrinsic, inst)?
            }
            Op::GroupNonUniformQuadAnyKHR => {
                let condition = self.vector(inst.arg(0))?;
                self.b.simple(Intrinsic::QuadVoteAny, &[condition], Shape::BOOL)
            }
            // It holds in all lanes if it fails in none.
            Op::GroupNonUniformQuadAllKHR => {
                let condition = self.vector(inst.arg(0))?;
                let fails = self.b.inot(condition);
                let fails_anywhere = self.b.simple(Intrinsic::QuadVoteAny, &[fails], Shape::BOOL);
                self.b.inot(fails_anywhere)
            }
            Op::FragmentMaskFetchAMD => self.fragment(Intrinsic::ImageDerefFragmentMask, inst)?,
            Op::FragmentFetchAMD => self.fragment(Intrinsic::ImageDerefFragmentLoad, inst)?,
            _ => return Ok(None),
        })))
    }

    /// The result is two dwords, or one integer of 64 bits.
    fn clock(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Result<Src> {
        let time = self.b.simple(intrinsic, &[], Shape::new(2, 32));
        let is_wide = self.shape(inst.ty)?.bits == 64;
        Ok(if is_wide { self.b.join(time.channel(0), time.channel(1)) } else { time })
    }

    fn fragment(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Result<Src> {
        let fragment = inst.args.get(2).map(|&id| self.word(id)).transpose()?;
        let mut texel = self.texel(inst.arg(0), inst.arg(1), fragment)?;
        texel.srcs.truncate(intrinsic.info().srcs.len());
        let (scalar, components) = self.vector_type(inst.ty)?;
        if fragment.is_some() {
            texel.indices.ty = scalar.base;
        }
        let shape = Shape::new(components, 32);
        let result = self.b.intrinsic(intrinsic, &texel.srcs, texel.indices, shape);
        Ok(self.b.resize(result, scalar.base, scalar.bits))
    }

    /// The two ends of the ordered section. A barrier on its inner side keeps accesses within it.
    pub(super) fn interlock(&mut self, begins: bool) {
        let barrier = Indices {
            memory_scope: Scope::QueueFamily,
            semantics: if begins { Semantics::ACQUIRE } else { Semantics::RELEASE },
            modes: MemoryModes::SSBO | MemoryModes::GLOBAL | MemoryModes::IMAGE,
            ..Indices::default()
        };
        if begins {
            self.b.simple(Intrinsic::BeginInvocationInterlock, &[], Shape::NONE);
        }
        self.b.intrinsic(Intrinsic::Barrier, &[], barrier, Shape::NONE);
        if !begins {
            self.b.simple(Intrinsic::EndInvocationInterlock, &[], Shape::NONE);
        }
    }

    pub(super) fn amd(&mut self, op: AmdInstruction, inst: &Inst) -> Result<Val> {
        use AluOp::{Fmax, Fmin, Imax, Imin, Umax, Umin};
        use AmdInstruction::*;
        let operands = inst.args_from(2);
        Ok(Val::Vector(match op {
            FMin3 => self.of_three([Fmin; 2], operands)?,
            UMin3 => self.of_three([Umin; 2], operands)?,
            SMin3 => self.of_three([Imin; 2], operands)?,
            FMax3 => self.of_three([Fmax; 2], operands)?,
            UMax3 => self.of_three([Umax; 2], operands)?,
            SMax3 => self.of_three([Imax; 2], operands)?,
            FMid3 => self.of_three([Fmin, Fmax], operands)?,
            UMid3 => self.of_three([Umin, Umax], operands)?,
            SMid3 => self.of_three([Imin, Imax], operands)?,
            SwizzleInvocations => self.swizzle_lanes(Intrinsic::QuadSwizzle, 2, inst)?,
            SwizzleInvocationsMasked => self.swizzle_lanes(Intrinsic::MaskedSwizzle, 5, inst)?,
            WriteInvocation => {
                let [kept, written, lane] = self.vectors(operands)?;
                let own = self.b.simple(Intrinsic::LoadSubgroupInvocation, &[], Shape::WORD);
                let is_chosen = self.b.alu(AluOp::Ieq, &[own, lane]);
                self.b.bcsel(is_chosen, written, kept)
            }
            Mbcnt => {
                let [mask] = self.vectors(operands)?;
                let mask = self.b.resize(mask, BaseType::Uint, 64);
                self.b.simple(Intrinsic::BallotBitCountExclusive, &[mask], Shape::WORD)
            }
            CubeFaceIndex => self.cube(operands)?.channel(3),
            CubeFaceCoord => {
                let cube = self.cube(operands)?;
                let side = self.b.fabs(cube.channel(2));
                let scale = self.b.frcp(side);
                let from_centre = self.b.fmul(cube.first(2), scale);
                self.b.alu_float(AluOp::Fadd, from_centre, 0.5)
            }
            Time => self.clock(Intrinsic::ShaderClock, inst)?,
            InterpolateAtVertex => return self.input_of_vertex(inst),
        }))
    }

    /// With the same operation twice this is the least or the greatest. With a minimum and a
    /// maximum it is the median: the third value, clamped between the other two.
    fn of_three(&mut self, [min, max]: [AluOp; 2], operands: &[Id]) -> Result<Src> {
        let [x, y, z] = self.vectors(operands)?;
        let high = self.b.alu(max, &[x, y]);
        let capped = self.b.alu(min, &[high, z]);
        if min == max {
            return Ok(capped);
        }
        let low = self.b.alu(min, &[x, y]);
        Ok(self.b.alu(max, &[low, capped]))
    }

    /// The pattern is a constant vector, and NIR has it in one number with `bits` for each part.
    fn swizzle_lanes(&mut self, intrinsic: Intrinsic, bits: u32, inst: &Inst) -> Result<Src> {
        let mut pattern = 0;
        for &part in self.constant(inst.arg(3))?.scalars.iter().take(4).rev() {
            pattern = pattern << bits | part as u32 & ((1 << bits) - 1);
        }
        let value = self.vector(inst.arg(2))?;
        let pattern = self.b.uint(pattern);
        let shape = self.shape(inst.ty)?;
        Ok(self.b.simple(intrinsic, &[value, pattern], shape))
    }

    fn cube(&mut self, operands: &[Id]) -> Result<Src> {
        let [direction] = self.vectors(operands)?;
        Ok(self.b.simple(Intrinsic::CubeFace, &[direction], Shape::new(4, 32)))
    }

    /// Whether an input, or a member of it, is AMD's kind of per-vertex input. NIR has only the
    /// standard kind, so it becomes an array of three, and its pointers lead into element 0.
    pub(super) fn is_explicit_input(&self, variable: Id) -> bool {
        self.module.decoration((variable, None), Decoration::ExplicitInterpAMD).is_some()
    }

    fn input_of_vertex(&mut self, inst: &Inst) -> Result<Val> {
        let mut base = self.module.definition(inst.arg(2))?;
        while matches!(base.op, Op::AccessChain | Op::InBoundsAccessChain) {
            base = self.module.definition(base.arg(0))?;
        }
        let mut input = self.pointer(inst.arg(2))?;
        match input.path.first_mut() {
            Some(vertex) if self.is_explicit_input(base.result) => {
                *vertex = Index::Value(inst.arg(3));
            }
            _ => return Err(inst.error("only an explicit input can be read at a vertex")),
        }
        self.load(&input)
    }
}
