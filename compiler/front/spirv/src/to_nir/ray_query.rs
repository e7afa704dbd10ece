//! Ray queries and acceleration structures.
//!
//! A query stays an opaque variable, which intrinsics reach through a deref. The value of an
//! acceleration structure is its address, so it can be passed and chosen like any number.

use nir::{BaseType, Indices, Intrinsic, RayValue, Shape, Src, Type};
use rspirv::spirv::Op;

use super::Translator;
use super::value::Val;
use crate::Result;
use crate::module::Inst;

/// The intrinsic for an instruction that changes a query and has no result.
pub fn effect_of(op: Op) -> Option<Intrinsic> {
    Some(match op {
        Op::RayQueryInitializeKHR => Intrinsic::RqInitialize,
        Op::RayQueryTerminateKHR => Intrinsic::RqTerminate,
        Op::RayQueryConfirmIntersectionKHR => Intrinsic::RqConfirmIntersection,
        Op::RayQueryGenerateIntersectionKHR => Intrinsic::RqGenerateIntersection,
        _ => return None,
    })
}

fn value_of(op: Op) -> Option<RayValue> {
    use RayValue::*;
    Some(match op {
        Op::RayQueryGetRayFlagsKHR => Flags,
        Op::RayQueryGetRayTMinKHR => TMin,
        Op::RayQueryGetWorldRayOriginKHR => WorldOrigin,
        Op::RayQueryGetWorldRayDirectionKHR => WorldDirection,
        Op::RayQueryGetIntersectionTypeKHR => Kind,
        Op::RayQueryGetIntersectionTKHR => T,
        Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR => IsOpaqueShape,
        Op::RayQueryGetIntersectionFrontFaceKHR => IsFrontFace,
        Op::RayQueryGetIntersectionBarycentricsKHR => Barycentrics,
        Op::RayQueryGetIntersectionPrimitiveIndexKHR => PrimitiveIndex,
        Op::RayQueryGetIntersectionGeometryIndexKHR => GeometryIndex,
        Op::RayQueryGetIntersectionInstanceIdKHR => InstanceId,
        Op::RayQueryGetIntersectionInstanceCustomIndexKHR => InstanceCustomIndex,
        Op::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR => InstanceTableOffset,
        Op::RayQueryGetIntersectionObjectRayOriginKHR => ObjectOrigin,
        Op::RayQueryGetIntersectionObjectRayDirectionKHR => ObjectDirection,
        Op::RayQueryGetIntersectionObjectToWorldKHR => ObjectToWorld,
        Op::RayQueryGetIntersectionWorldToObjectKHR => WorldToObject,
        Op::RayQueryGetIntersectionTriangleVertexPositionsKHR => VertexPosition,
        _ => return None,
    })
}

/// The same arrays, if any, of descriptors rather than of addresses.
pub fn as_descriptors(ty: &Type) -> Type {
    match ty {
        Type::Array(array) => Type::array(as_descriptors(&array.element), array.length, None),
        _ => Type::AccelerationStructure,
    }
}

impl Translator<'_, '_> {
    pub(super) fn ray_query_effect(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Result<()> {
        let mut srcs = vec![self.query_deref(inst)?];
        for &id in inst.args_from(1) {
            srcs.push(self.vector(id)?);
        }
        self.b.simple(intrinsic, &srcs, Shape::NONE);
        Ok(())
    }

    /// `None` if the instruction is not one of this file's.
    pub(super) fn ray_query(&mut self, inst: &Inst) -> Result<Option<Val>> {
        let vector = match inst.op {
            Op::RayQueryProceedKHR => {
                let query = self.query_deref(inst)?;
                self.b.simple(Intrinsic::RqProceed, &[query], Shape::BOOL)
            }
            Op::ConvertUToAccelerationStructureKHR => {
                let address = self.vector(inst.arg(0))?;
                match self.b.shape(address) {
                    Shape { components: 2, bits: 32 } => self.b.bitcast(address, 64),
                    _ => self.b.resize(address, BaseType::Uint, 64),
                }
            }
            op => return value_of(op).map(|value| self.load_ray_value(inst, value)).transpose(),
        };
        Ok(Some(Val::Vector(vector)))
    }

    fn query_deref(&mut self, inst: &Inst) -> Result<Src> {
        let pointer = self.pointer(inst.arg(0))?;
        self.deref(&pointer)
    }

    fn load_ray_value(&mut self, inst: &Inst, ray_value: RayValue) -> Result<Val> {
        let query = self.query_deref(inst)?;
        // Only what a hit can be asked has the operand that says which hit is meant.
        let committed = inst.args.get(1).map_or(Ok(0), |&id| self.integer(id))? != 0;
        let mut columns = Vec::new();
        for component in 0..ray_value.columns() {
            let indices = Indices { ray_value, committed, component, ..Indices::default() };
            columns.push(self.b.intrinsic(Intrinsic::RqLoad, &[query], indices, ray_value.shape()));
        }
        if let [only] = columns[..] {
            return Ok(Val::Vector(only));
        }
        let ty = self.value_type(inst.ty)?;
        let column = ty.child(0).and_then(|column| column.shape());
        if ty.length() as usize != columns.len() || column != Some(ray_value.shape()) {
            return Err(inst.error(format!("{} has the wrong result type", inst.name())));
        }
        Ok(Val::of_vectors(columns))
    }
}
