//! Computes the system values that the hardware does not give from those that it does, or from the pipeline.

use core_pipeline::Stage;
use core_session::pass;

use crate::edit::{Change, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::{AluOp, Builder, Info, Intrinsic, Op, Shader, Shape, Src, TessDomain, Value};

pub static PASS: Pass = Pass {
    info: pass!(
        "lower_system_values",
        "Computes built-in values such as the global invocation id from simpler ones."
    ),
    run,
};

const XYZ: Shape = Shape::new(3, 32);

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    rewrite(shader, |b, shader, value| {
        lower(b, &shader.info, context, value).map_or(Change::Keep, Change::Replace)
    })
}

fn lower(b: &mut Builder, info: &Info, context: &Context, value: Value) -> Option<Src> {
    use Intrinsic::*;
    let Op::Intrinsic(intrinsic, _) = b.func[value].op else { return None };
    let (size, lanes) =
        (info.workgroup_size.unwrap_or([1; 3]), u32::from(context.options.subgroup_size));
    let waves =
        size.iter().fold(1u32, |product, length| product.saturating_mul(*length)).div_ceil(lanes);
    Some(match intrinsic {
        LoadWorkgroupSize => b.constant(&size.map(u64::from), 32),
        LoadLocalInvocationId if size.contains(&1) => local_id(b, size),
        LoadGlobalInvocationId => {
            let (group, group_size) =
                (b.simple(LoadWorkgroupId, &[], XYZ), b.constant(&size.map(u64::from), 32));
            let (first, local) = (b.imul(group, group_size), local_id(b, size));
            b.iadd(first, local)
        }
        LoadLocalInvocationIndex
            if context.options.lower_local_invocation_index || size[1..] == [1, 1] =>
        {
            let id = local_id(b, size);
            b.flat_index(id.scalars().zip(size).collect::<Vec<_>>().into_iter().rev())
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
        let one = b.float(1.0, 32);
        xy.scalars().fold(one, |rest, coordinate| b.fsub(rest, coordinate))
    } else {
        b.float(0.0, 32)
    };
    b.vec(&[xy.channel(0), xy.channel(1), z])
}
