//! Computes the system values that the hardware does not give from those that it does, or from the
//! pipeline. One that can have only one value in this pipeline becomes a constant.
//!
//! ```example lower_system_values
//! %0 = @load_global_invocation_id
//! =>
//! %7 = @load_workgroup_id
//! %9 = imul %7, %8 (0x8, 0x4, 0x2)  // the workgroup's size
//! %10 = @load_local_invocation_id
//! %11 = iadd %9, %10
//! ```

use core_pipeline::Stage;
use core_session::pass;

use crate::edit::{Change, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::{AluOp, Builder, Info, Intrinsic, Op, Shader, Shape, Src, TessDomain, Value};

pub static PASS: Pass = Pass::new(
    pass!(
        "lower_system_values",
        "Computes built-in values such as the global invocation id from simpler ones."
    ),
    run,
);

const XYZ: Shape = Shape::new(3, 32);

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    rewrite(shader, |b, shader, value| {
        lower(b, &shader.info, context, value).map_or(Change::Keep, Change::Replace)
    })
}

fn lower(b: &mut Builder, info: &Info, context: &Context, value: Value) -> Option<Src> {
    use Intrinsic::*;
    let Op::Intrinsic(intrinsic, _) = b.func[value].op else { return None };
    let size = info.workgroup_size.unwrap_or([1; 3]);
    let lanes = u32::from(context.options.subgroup_size);
    let invocations = size.into_iter().fold(1, u32::saturating_mul);
    let waves = invocations.div_ceil(lanes);
    Some(match intrinsic {
        LoadWorkgroupSize => b.constant(&size.map(u64::from), 32),
        LoadLocalInvocationId if size.contains(&1) => local_id(b, size),
        LoadGlobalInvocationId => {
            let group = b.simple(LoadWorkgroupId, &[], XYZ);
            let group_size = b.constant(&size.map(u64::from), 32);
            let first = b.imul(group, group_size);
            let local = local_id(b, size);
            b.iadd(first, local)
        }
        // There it is the other way round: see `mesh_ids`.
        LoadLocalInvocationIndex if info.stage == Stage::Mesh => return None,
        LoadLocalInvocationIndex
            if context.options.lower_local_invocation_index || size[1..] == [1, 1] =>
        {
            let id = local_id(b, size);
            // x changes fastest, so z is the outermost level.
            b.flat_index([2, 1, 0].map(|axis| (id.channel(axis), size[usize::from(axis)])))
        }
        LoadSubgroupSize => b.uint(lanes),
        LoadNumSubgroups => b.uint(waves),
        LoadSubgroupId if waves == 1 => b.uint(0),
        LoadTessCoord => tess_coord(b, info.tess.domain),
        LoadPatchVerticesIn if info.stage == Stage::TessControl => {
            b.uint(context.pipeline.state.patch_control_points?.into())
        }
        LoadPatchVerticesIn if info.tess.vertices_out != 0 => b.uint(info.tess.vertices_out),
        LoadInvocationId if info.stage == Stage::Geometry && info.geometry.invocations <= 1 => {
            b.uint(0)
        }
        IsSparseTexelsResident => b.alu_imm(AluOp::Ieq, b.func[value].srcs[0], 0),
        _ => return None,
    })
}

/// A dimension of size one needs no register.
fn local_id(b: &mut Builder, size: [u32; 3]) -> Src {
    let id = b.simple(Intrinsic::LoadLocalInvocationId, &[], XYZ);
    b.vec_from(3, |b, axis| if size[usize::from(axis)] == 1 { b.uint(0) } else { id.channel(axis) })
}

fn tess_coord(b: &mut Builder, domain: Option<TessDomain>) -> Src {
    let xy = b.simple(Intrinsic::LoadTessCoordXy, &[], Shape::new(2, 32));
    let z = if domain == Some(TessDomain::Triangles) {
        // The three weights add up to 1.
        let one = b.float(1.0, 32);
        let without_x = b.fsub(one, xy.channel(0));
        b.fsub(without_x, xy.channel(1))
    } else {
        b.float(0.0, 32)
    };
    b.vec(&[xy.channel(0), xy.channel(1), z])
}
