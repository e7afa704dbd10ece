//! Replaces derefs of inputs and outputs by intrinsics that name a slot, one 32-bit component at a
//! time.
//!
//! A slot holds four components. A fragment shader's input is interpolated between the vertices of
//! its primitive, with weights that are a value of their own: the barycentrics.
//!
//! ```example lower_io
//! %0 = deref_var &a
//! %1 = @load_deref (%0)
//! %5 = deref_var &color
//! @store_deref (%5, %1)
//! =>
//! %9 = @load_barycentric_pixel (interp_mode=smooth)
//! %10 = @load_interpolated_input (%9, %8 (0x0)) (location=VARYING_SLOT_VAR0, component=0,
//! @store_output (%10, %11 (0x0)) (location=FRAG_RESULT_DATA0, component=0,
//! ```

use core_pipeline::{Slot, Stage};
use core_session::pass;

use crate::edit::{Change, Path, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::{
    AluOp, BaseType, Builder, Indices, Instr, Interpolation, Intrinsic, Mode, Op, Sampling,
    ScalarType, Shader, Shape, Src, Srcs, Type, Variable,
};

pub static PASS: Pass = Pass::new(
    pass!(
        "lower_io",
        "Replaces input and output variables by loads and stores of the components of slots."
    ),
    run,
);

/// Where a path leads.
struct Place {
    /// The vertex if there is one, and the offset.
    srcs: Srcs,
    indices: Indices,
    scalar: ScalarType,
}

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let mut changed = rewrite(shader, |b, shader, value| {
        let Some(path) = Path::accessed_by(&b.func, value) else { return Change::Keep };
        let var = &shader.variables[path.var];
        if !var.mode.is_io() {
            return Change::Keep;
        }
        let access = b.func[value].clone();
        let name = &var.name;
        match access.op {
            Op::Intrinsic(Intrinsic::StoreDeref, _) if var.mode == Mode::ShaderIn => {
                Change::Refuse(format!("`{name}` is an input, and cannot be written"))
            }
            Op::Intrinsic(Intrinsic::DerefAtomic | Intrinsic::DerefAtomicSwap, _) => {
                Change::Refuse(format!("`{name}` is an input or output, which atomics cannot use"))
            }
            Op::Intrinsic(Intrinsic::StoreDeref, indices) => {
                if let Some(place) = locate(b, var, &path) {
                    place.store(b, var, access.srcs[1], indices.write_mask);
                }
                Change::Remove
            }
            _ => Change::Replace(match locate(b, var, &path) {
                Some(place) => place.load(b, shader.stage(), var, &access),
                None => b.undef(access.shape),
            }),
        }
    })?;
    changed |= !shader.info.io_lowered;
    shader.info.io_lowered = true;
    Ok(changed)
}

/// `None` if a constant index is out of range.
fn locate(b: &mut Builder, var: &Variable, path: &Path) -> Option<Place> {
    let mut steps = &path.steps[..];
    let mut srcs = Srcs::new();
    if var.per_vertex {
        let vertex = steps.split_off_first()?.index()?;
        srcs.push(vertex);
    }

    let mut ty = var.io_type().clone();
    let mut slots = 0;
    let mut component = u32::from(var.component);
    let mut dynamic_slots = None;
    for step in steps {
        match step.constant(&b.func) {
            Some(index) if index >= ty.length() => return None,
            Some(index) if var.compact => component += index,
            Some(index) => slots += ty.child_offset(index, Type::slot_count),
            None => {
                let stride = ty.child_offset(1, Type::slot_count);
                let scaled = b.alu_imm(AluOp::Imul, step.index()?, stride.into());
                dynamic_slots = Some(b.add_term(dynamic_slots, scaled));
            }
        }
        ty = step.type_in(&ty);
    }
    // A compact array runs on into the next slot.
    slots += component / 4;

    // A double travels as its bits, and a boolean as 0 or 1.
    let scalar = match ty.scalar_type()? {
        ScalarType::DOUBLE => ScalarType::new(BaseType::Uint, 64),
        scalar => scalar,
    };
    let indices = Indices {
        slot: Some(var.location?.offset(slots)),
        component: (component % 4) as u8,
        range: if dynamic_slots.is_some() { var.slot_count() - slots } else { 1 },
        ty: if scalar.base == BaseType::Bool { BaseType::Uint } else { scalar.base },
        ..Indices::default()
    };
    srcs.push(dynamic_slots.unwrap_or_else(|| b.uint(0)));
    Some(Place { srcs, indices, scalar })
}

impl Place {
    /// The indices of the `dword`th dword, which for 64-bit vectors can be in the next slot.
    fn of_dword(&self, dword: u8) -> Indices {
        let component = self.indices.component + dword;
        let slot = self.indices.slot.map(|slot| slot.offset((component / 4).into()));
        Indices { slot, component: component % 4, ..self.indices }
    }

    /// The size of a scalar in its slot, where a small one takes a whole dword.
    fn wide_bits(&self) -> u8 {
        self.scalar.bits.max(32)
    }

    fn store(&self, b: &mut Builder, var: &Variable, value: Src, write_mask: u8) {
        let store = match (var.per_vertex, var.per_primitive) {
            (true, true) => Intrinsic::StorePerPrimitiveOutput,
            (true, false) => Intrinsic::StorePerVertexOutput,
            (false, _) => Intrinsic::StoreOutput,
        };
        let wide_type = ScalarType::new(self.indices.ty, self.wide_bits());
        for (position, scalar) in value.masked_scalars(write_mask) {
            let wide = b.convert(scalar, self.scalar.base, wide_type);
            let dwords = b.regroup(&[wide], 32);
            let first_dword = position * dwords.len() as u8;
            for (dword, value) in (first_dword..).zip(dwords) {
                let indices = Indices { write_mask: 1, stream: var.stream, ..self.of_dword(dword) };
                b.intrinsic(store, &[&[value], &self.srcs[..]].concat(), indices, Shape::NONE);
            }
        }
    }

    fn load(mut self, b: &mut Builder, stage: Stage, var: &Variable, access: &Instr) -> Src {
        let is_flat =
            var.interpolation == Interpolation::Flat || self.scalar.base != BaseType::Float;
        let load = match (var.mode, var.per_vertex) {
            (Mode::ShaderOut, true) if var.per_primitive => Intrinsic::LoadPerPrimitiveOutput,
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
        let dword_count = access.shape.components * (self.wide_bits() / 32);
        let dwords: Vec<Src> = (0..dword_count)
            .map(|dword| b.intrinsic(load, &self.srcs, self.of_dword(dword), Shape::WORD))
            .collect();
        let scalars = b.regroup(&dwords, self.wide_bits());
        let wide = b.vec(&scalars);
        b.convert(wide, self.indices.ty, self.scalar)
    }
}

/// The weights for the place in the pixel that the access asks for, or else the variable.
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
