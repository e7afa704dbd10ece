//! Replaces derefs of inputs and outputs by intrinsics that name a slot, one 32-bit component at a time.

use core_pipeline::{Slot, Stage};
use core_session::pass;

use crate::edit::{Change, Path, Step, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::{
    AluOp, BaseType, Builder, Indices, Instr, Interpolation, Intrinsic, Mode, Op, Sampling,
    ScalarType, Shader, Shape, Src, Srcs, Type, Variable,
};

pub static PASS: Pass = Pass {
    info: pass!(
        "lower_io",
        "Replaces input and output variables by loads and stores of the components of slots."
    ),
    run,
};

/// Where a path leads.
struct Place {
    /// The vertex if there is one, and the offset.
    srcs: Srcs,
    indices: Indices,
    scalar: ScalarType,
}

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let changed = rewrite(shader, |b, shader, value| {
        let Some(path) = Path::accessed_by(&b.func, value) else { return Change::Keep };
        let (var, access) = (&shader.variables[path.var], b.func[value].clone());
        if !matches!(var.mode, Mode::ShaderIn | Mode::ShaderOut) {
            return Change::Keep;
        }
        match (access.op, locate(b, var, &path)) {
            (Op::Intrinsic(Intrinsic::StoreDeref, _), _) if var.mode == Mode::ShaderIn => {
                Change::Refuse(format!("`{}` is an input, and cannot be written", var.name))
            }
            (Op::Intrinsic(Intrinsic::DerefAtomic | Intrinsic::DerefAtomicSwap, _), _) => {
                Change::Refuse(format!(
                    "`{}` is an input or output, which atomics cannot use",
                    var.name
                ))
            }
            (Op::Intrinsic(Intrinsic::StoreDeref, _), None) => Change::Remove,
            (Op::Intrinsic(Intrinsic::StoreDeref, indices), Some(place)) => {
                place.store(b, var, access.srcs[1], indices.write_mask)
            }
            (_, None) => Change::Replace(b.undef(access.shape)),
            (_, Some(place)) => Change::Replace(place.load(b, shader.stage(), var, &access)),
        }
    })?;
    Ok(!std::mem::replace(&mut shader.info.io_lowered, true) || changed)
}

/// `None` if a constant index is out of range.
fn locate(b: &mut Builder, var: &Variable, path: &Path) -> Option<Place> {
    let (mut ty, mut steps, mut srcs) = (var.io_type().clone(), &path.steps[..], Srcs::new());
    if var.per_vertex {
        srcs.push(steps.split_off_first()?.index()?);
    }
    let (mut slots, mut component, mut dynamic) = (0, u32::from(var.component), None);
    for step in steps {
        match (*step, step.constant(&b.func)) {
            (_, Some(index)) if index >= ty.length() => return None,
            (_, Some(index)) if var.compact => component += index,
            (_, Some(index)) => slots += ty.child_offset(index, Type::slot_count),
            (Step::Index(index), None) => {
                let scaled =
                    b.alu_imm(AluOp::Imul, index, ty.child_offset(1, Type::slot_count).into());
                dynamic = Some(dynamic.map_or(scaled, |sum| b.iadd(sum, scaled)));
            }
            (Step::Field(_), None) => {}
        }
        ty = step.type_in(&ty);
    }
    slots += component / 4;
    let (scalar, range) =
        (ty.scalar_type()?, if dynamic.is_some() { var.slot_count() - slots } else { 1 });
    let (slot, component) = (Some(var.location?.offset(slots)), component as u8 % 4);
    srcs.push(dynamic.unwrap_or_else(|| b.uint(0)));
    let ty = if scalar.base == BaseType::Bool { BaseType::Uint } else { scalar.base };
    Some(Place {
        srcs,
        indices: Indices { slot, component, range, ty, ..Indices::default() },
        scalar,
    })
}

impl Place {
    /// The indices of the `dword`th dword, which for 64-bit vectors can be in the next slot.
    fn of_dword(&self, dword: u8) -> Indices {
        let component = self.indices.component + dword;
        let slot = self.indices.slot.map(|slot| slot.offset((component / 4).into()));
        Indices { slot, component: component % 4, ..self.indices }
    }

    fn store(&self, b: &mut Builder, var: &Variable, value: Src, write_mask: u8) -> Change {
        let store =
            if var.per_vertex { Intrinsic::StorePerVertexOutput } else { Intrinsic::StoreOutput };
        for (position, scalar) in
            (0..).zip(value.scalars()).filter(|(position, _)| write_mask >> position & 1 != 0)
        {
            let wide = b.convert(
                scalar,
                self.scalar.base,
                ScalarType::new(self.indices.ty, self.scalar.bits.max(32)),
            );
            let dwords = b.regroup(&[wide], 32);
            for (dword, value) in (position * dwords.len() as u8..).zip(dwords) {
                let indices = Indices { write_mask: 1, stream: var.stream, ..self.of_dword(dword) };
                b.intrinsic(store, &[&[value], &self.srcs[..]].concat(), indices, Shape::NONE);
            }
        }
        Change::Remove
    }

    fn load(mut self, b: &mut Builder, stage: Stage, var: &Variable, access: &Instr) -> Src {
        let is_flat =
            var.interpolation == Interpolation::Flat || self.scalar.base != BaseType::Float;
        let load = match (var.mode, var.per_vertex) {
            (Mode::ShaderOut, true) => Intrinsic::LoadPerVertexOutput,
            (Mode::ShaderOut, false) => Intrinsic::LoadOutput,
            (_, true) => Intrinsic::LoadPerVertexInput,
            _ if var.location == Some(Slot::PointCoord) => {
                return b.simple(Intrinsic::LoadPointCoord, &[], access.shape);
            }
            _ if stage != Stage::Fragment || is_flat => Intrinsic::LoadInput,
            _ => {
                self.srcs.insert(0, barycentrics(b, var, access));
                Intrinsic::LoadInterpolatedInput
            }
        };
        let dwords = access.shape.components * self.scalar.bits.div_ceil(32);
        let dwords: Vec<Src> = (0..dwords)
            .map(|dword| b.intrinsic(load, &self.srcs, self.of_dword(dword), Shape::WORD))
            .collect();
        let scalars = b.regroup(&dwords, self.scalar.bits.max(32));
        let wide = b.vec(&scalars);
        b.convert(wide, self.indices.ty, self.scalar)
    }
}

fn barycentrics(b: &mut Builder, var: &Variable, access: &Instr) -> Src {
    let intrinsic = match (access.intrinsic().map(|(intrinsic, _)| intrinsic), var.sampling) {
        (Some(Intrinsic::InterpDerefAtOffset), _) => Intrinsic::LoadBarycentricAtOffset,
        (Some(Intrinsic::InterpDerefAtSample), _) => Intrinsic::LoadBarycentricAtSample,
        (Some(Intrinsic::InterpDerefAtCentroid), _) | (_, Sampling::Centroid) => {
            Intrinsic::LoadBarycentricCentroid
        }
        (_, Sampling::Sample) => Intrinsic::LoadBarycentricSample,
        (_, Sampling::Center) => Intrinsic::LoadBarycentricPixel,
    };
    let indices = Indices { interpolation: var.interpolation, ..Indices::default() };
    b.intrinsic(intrinsic, &access.srcs[1..], indices, Shape::new(2, 32))
}
