//! The extended instruction set GLSL.std.450, which has most of GLSL's built-in functions.
//!
//! Some are one NIR opcode. The rest are written out here, by their definitions.

use std::f32::consts::PI;

use nir::{AluOp, BaseType, Builder, Intrinsic, Shape, Src};
use rspirv::spirv::GlslStd450Op as Std;

use super::Translator;
use super::alu::Simple;
use super::matrix::{determinant, inverse};
use super::packing::Normalized;
use super::trigonometry::{self as trig, subtract_from};
use super::value::Val;
use crate::Result;
use crate::module::{Id, Inst};

fn single_opcode(op: Std) -> Option<AluOp> {
    use AluOp::*;
    Some(match op {
        Std::Round | Std::RoundEven => FroundEven,
        Std::Trunc => Ftrunc,
        Std::FAbs => Fabs,
        Std::SAbs => Iabs,
        Std::FSign => Fsign,
        Std::SSign => Isign,
        Std::Floor => Ffloor,
        Std::Ceil => Fceil,
        Std::Fract => Ffract,
        Std::Sin => Fsin,
        Std::Cos => Fcos,
        Std::Pow => Fpow,
        Std::Exp2 => Fexp2,
        Std::Log2 => Flog2,
        Std::Sqrt => Fsqrt,
        Std::InverseSqrt => Frsq,
        Std::FMin | Std::NMin => Fmin,
        Std::FMax | Std::NMax => Fmax,
        Std::UMin => Umin,
        Std::UMax => Umax,
        Std::SMin => Imin,
        Std::SMax => Imax,
        Std::FMix => Flrp,
        Std::Fma => Ffma,
        Std::Ldexp => Ldexp,
        Std::FindILsb => FindLsb,
        Std::FindSMsb => IfindMsb,
        Std::FindUMsb => UfindMsb,
        _ => return None,
    })
}

impl Translator<'_, '_> {
    pub(super) fn glsl_std(&mut self, inst: &Inst) -> Result<Val> {
        let number = inst.arg(1);
        let Some(op) = Std::from_u32(number) else {
            return Err(inst.error(format!("GLSL.std.450 has no instruction {number}")));
        };
        let operands = inst.args_from(2);
        // These promise to ignore a NaN operand.
        self.b.exact |= matches!(op, Std::NMin | Std::NMax | Std::NClamp);
        if let Some(op) = single_opcode(op) {
            return self.simple(inst, operands, &Simple::plain(op)).map(Val::Vector);
        }
        match op {
            Std::Determinant => {
                let columns = self.value(inst.arg(2))?.columns()?;
                Ok(Val::Vector(determinant(&mut self.b, &columns)))
            }
            Std::MatrixInverse => {
                let columns = self.value(inst.arg(2))?.columns()?;
                Ok(inverse(&mut self.b, &columns))
            }
            Std::Modf | Std::ModfStruct | Std::Frexp | Std::FrexpStruct => {
                self.split_float(op, operands, inst.ty)
            }
            Std::InterpolateAtCentroid => self.interpolate(Intrinsic::InterpDerefAtCentroid, inst),
            Std::InterpolateAtSample => self.interpolate(Intrinsic::InterpDerefAtSample, inst),
            Std::InterpolateAtOffset => {
                self.shader.info.uses_interp_var_at_offset = true;
                self.interpolate(Intrinsic::InterpDerefAtOffset, inst)
            }
            _ => {
                let srcs =
                    operands.iter().map(|&id| self.vector(id)).collect::<Result<Vec<_>>>()?;
                let result = match srcs[..] {
                    [x] => unary(&mut self.b, op, x),
                    [x, y] => binary(&mut self.b, op, x, y),
                    [x, y, z] => ternary(&mut self.b, op, x, y, z),
                    _ => None,
                };
                let unsupported = || inst.error(format!("GLSL.std.450 {op:?} is not supported"));
                result.map(Val::Vector).ok_or_else(unsupported)
            }
        }
    }

    fn interpolate(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Result<Val> {
        if self.shape(inst.ty)?.bits == 64 {
            return Err(inst.error("a double cannot be interpolated"));
        }
        let input = self.pointer(inst.arg(2))?;
        let mut srcs = vec![self.deref(&input)?];
        if let Some(&offset_or_sample) = inst.args.get(3) {
            let is_offset = intrinsic == Intrinsic::InterpDerefAtOffset;
            let base = if is_offset { BaseType::Float } else { BaseType::Int };
            let value = self.vector(offset_or_sample)?;
            srcs.push(self.b.resize(value, base, 32));
        }
        let shape = self.shape(inst.ty)?;
        Ok(Val::Vector(self.b.simple(intrinsic, &srcs, shape)))
    }

    /// `modf` and `frexp`, whose second result goes through a pointer or into a struct.
    fn split_float(&mut self, op: Std, operands: &[Id], result: Id) -> Result<Val> {
        let [x] = self.vectors(operands)?;
        let second_type = match operands.get(1) {
            Some(&pointer) => self.pointee_of(pointer)?,
            None => self.module.definition(result)?.arg(1),
        };
        let second_bits = self.shape(second_type)?.bits;
        let b = &mut self.b;
        let [first, second] = if matches!(op, Std::Modf | Std::ModfStruct) {
            [signed_fraction(b, x), b.alu(AluOp::Ftrunc, &[x])]
        } else {
            let significand = b.alu(AluOp::FrexpSig, &[x]);
            // NIR's exponent has 32 bits, and SPIR-V's may have any number.
            let exponent = b.alu(AluOp::FrexpExp, &[x]);
            [significand, b.resize(exponent, nir::BaseType::Int, second_bits.max(8))]
        };
        let Some(&pointer) = operands.get(1) else {
            return Ok(Val::of_vectors([first, second]));
        };
        let pointer = self.pointer(pointer)?;
        self.store(&pointer, &Val::Vector(second))?;
        Ok(Val::Vector(first))
    }
}

/// The first result of `modf`. As in C it has the sign of `x`, and is zero for an infinity.
fn signed_fraction(b: &mut Builder, x: Src) -> Src {
    let size = b.fabs(x);
    let fraction = b.alu(AluOp::Ffract, &[size]);
    let is_infinite = b.alu_float(AluOp::Feq, size, f32::INFINITY);
    let zero = b.float(0.0, b.bits(x));
    let fraction = b.bcsel(is_infinite, zero, fraction);
    trig::with_sign_of(b, fraction, x)
}

fn length(b: &mut Builder, x: Src) -> Src {
    if x.components == 1 {
        return b.fabs(x);
    }
    let square = b.fdot(x, x);
    b.fsqrt(square)
}

fn unary(b: &mut Builder, op: Std, x: Src) -> Option<Src> {
    let format = |components, signed| Normalized { components, signed };
    Some(match op {
        Std::Radians => b.alu_float(AluOp::Fmul, x, PI / 180.0),
        Std::Degrees => b.alu_float(AluOp::Fmul, x, 180.0 / PI),
        Std::Tan => trig::tan(b, x),
        Std::Asin => trig::asin(b, x),
        Std::Acos => trig::acos(b, x),
        Std::Atan => trig::atan(b, x),
        Std::Sinh => trig::hyperbolic(b, x, AluOp::Fsub),
        Std::Cosh => trig::hyperbolic(b, x, AluOp::Fadd),
        Std::Tanh => trig::tanh(b, x),
        Std::Asinh => trig::asinh(b, x),
        Std::Acosh => trig::area(b, x, -1.0),
        Std::Atanh => trig::atanh(b, x),
        Std::Exp => trig::exp(b, x),
        Std::Log => trig::log(b, x),
        Std::Length => length(b, x),
        Std::Normalize if x.components == 1 => b.alu(AluOp::Fsign, &[x]),
        Std::Normalize => {
            let square = b.fdot(x, x);
            let scale = b.frsq(square);
            b.fmul(x, scale)
        }
        Std::PackSnorm4x8 => format(4, true).pack(b, x),
        Std::PackUnorm4x8 => format(4, false).pack(b, x),
        Std::PackSnorm2x16 => format(2, true).pack(b, x),
        Std::PackUnorm2x16 => format(2, false).pack(b, x),
        Std::UnpackSnorm4x8 => format(4, true).unpack(b, x),
        Std::UnpackUnorm4x8 => format(4, false).unpack(b, x),
        Std::UnpackSnorm2x16 => format(2, true).unpack(b, x),
        Std::UnpackUnorm2x16 => format(2, false).unpack(b, x),
        Std::PackDouble2x32 if b.shape(x) == Shape::new(2, 32) => b.bitcast(x, 64),
        Std::UnpackDouble2x32 if b.shape(x) == Shape::new(1, 64) => b.bitcast(x, 32),
        Std::PackHalf2x16 => b.alu(AluOp::PackHalf2x16Split, &[x.channel(0), x.channel(1)]),
        Std::UnpackHalf2x16 => {
            let halves = [AluOp::UnpackHalf2x16SplitX, AluOp::UnpackHalf2x16SplitY]
                .map(|op| b.alu(op, &[x]));
            b.vec(&halves)
        }
        _ => return None,
    })
}

fn binary(b: &mut Builder, op: Std, x: Src, y: Src) -> Option<Src> {
    Some(match op {
        Std::Atan2 => trig::atan2(b, x, y),
        Std::Step => {
            // The result is 0 below the edge and 1 otherwise, so a NaN gives 1.
            b.exact = true;
            let is_below = b.flt(y, x);
            let has_reached = b.inot(is_below);
            let bits = b.bits(x).max(16);
            b.convert(has_reached, BaseType::Bool, nir::ScalarType::new(BaseType::Float, bits))
        }
        Std::Distance => {
            let difference = b.fsub(x, y);
            length(b, difference)
        }
        Std::Cross => {
            let backward = b.fmul(x.select(&[2, 0, 1]), y.select(&[1, 2, 0]));
            let backward = b.fneg(backward);
            b.multiply_add(x.select(&[1, 2, 0]), y.select(&[2, 0, 1]), backward)
        }
        Std::Reflect => {
            // I - 2 dot(N, I) N, where `x` is the incident vector I and `y` the normal N.
            let along = b.fdot(y, x);
            let along = b.alu_float(AluOp::Fmul, along, -2.0);
            b.multiply_add(y, along, x)
        }
        _ => return None,
    })
}

fn ternary(b: &mut Builder, op: Std, x: Src, y: Src, z: Src) -> Option<Src> {
    let mut clamp = |max, min| {
        let raised = b.alu(max, &[x, y]);
        b.alu(min, &[raised, z])
    };
    Some(match op {
        Std::FClamp | Std::NClamp => clamp(AluOp::Fmax, AluOp::Fmin),
        Std::UClamp => clamp(AluOp::Umax, AluOp::Umin),
        Std::SClamp => clamp(AluOp::Imax, AluOp::Imin),
        Std::SmoothStep => smooth_step(b, x, y, z),
        Std::FaceForward => {
            let facing = b.fdot(z, y);
            let faces = b.alu_float(AluOp::Flt, facing, 0.0);
            let flipped = b.fneg(x);
            b.bcsel(faces, x, flipped)
        }
        Std::Refract => refract(b, x, y, z),
        _ => return None,
    })
}

/// t² (3 - 2t), where t goes from 0 to 1 between the edges.
fn smooth_step(b: &mut Builder, from: Src, to: Src, x: Src) -> Src {
    let progress = b.fsub(x, from);
    let width = b.fsub(to, from);
    let t = b.fdiv(progress, width);
    let t = b.fsat(t);
    let slope = b.float(-2.0, b.bits(t));
    let three = b.float(3.0, b.bits(t));
    let factor = b.multiply_add(t, slope, three);
    let product = b.fmul(t, factor);
    b.fmul(t, product)
}

/// Snell's law, with zero for total internal reflection.
fn refract(b: &mut Builder, incident: Src, normal: Src, eta: Src) -> Src {
    let eta = b.resize(eta, BaseType::Float, b.bits(incident).max(16));
    let cosine = b.fdot(normal, incident);
    let cosine_squared = b.fmul(cosine, cosine);
    let eta_squared = b.fmul(eta, eta);
    let sine_squared = subtract_from(b, 1.0, cosine_squared);
    let new_sine_squared = b.fmul(eta_squared, sine_squared);
    let new_cosine_squared = subtract_from(b, 1.0, new_sine_squared);
    let new_cosine = b.fsqrt(new_cosine_squared);

    let scaled_cosine = b.fmul(eta, cosine);
    let bend = b.fadd(scaled_cosine, new_cosine);
    let straight = b.fmul(incident, eta);
    let bent = b.fmul(normal, bend);
    let refracted = b.fsub(straight, bent);

    let is_reflected = b.alu_float(AluOp::Flt, new_cosine_squared, 0.0);
    let zero = b.float(0.0, b.bits(incident));
    b.bcsel(is_reflected, zero, refracted)
}
