//! Tells the user where each divergent value and branch has its divergence from, in the source's
//! words.

use core_listing::Trace;
use core_pipeline::Family;

use crate::{Function, Instr, Intrinsic, IntrinsicFlags, Node, Op, Region, Shader, Src, ValueMap};

const BRANCH: &str = "a branch that lanes take differently";
const PREVIOUS_ITERATION: &str = "a value from the loop's previous iteration";

/// For each divergent value, one of the things that it has its divergence from.
type Causes = ValueMap<&'static str>;

/// What the source calls a value that differs between lanes whatever it reads. `None` for other
/// instructions.
fn source_name(instr: &Instr) -> Option<&'static str> {
    use Intrinsic::*;
    let (intrinsic, _) = instr.intrinsic()?;
    if !intrinsic.has(IntrinsicFlags::DIVERGENT) {
        return None;
    }
    Some(match intrinsic {
        LoadVertexId => "gl_VertexIndex",
        LoadInstanceId => "gl_InstanceIndex",
        LoadPrimitiveId => "gl_PrimitiveID",
        LoadInvocationId => "gl_InvocationID",
        LoadTessCoordXy => "gl_TessCoord",
        LoadFragCoord => "gl_FragCoord",
        LoadFrontFace => "gl_FrontFacing",
        LoadPointCoord => "gl_PointCoord",
        LoadSampleId => "gl_SampleID",
        LoadSamplePos => "gl_SamplePosition",
        LoadSampleMaskIn => "gl_SampleMaskIn",
        LoadFragShadingRate => "gl_ShadingRateEXT",
        LoadBarycentricCoord | LoadBarycentricCoordCentroid | LoadBarycentricCoordSample => {
            "gl_BaryCoordEXT"
        }
        LoadHelperInvocation | IsHelperInvocation => "gl_HelperInvocation",
        LoadLocalInvocationId => "gl_LocalInvocationID",
        LoadLocalInvocationIndex => "gl_LocalInvocationIndex",
        LoadSubgroupInvocation => "gl_SubgroupInvocationID",
        LoadInput | LoadInterpolatedInput | LoadPerVertexInput => "an input",
        LoadOutput | LoadPerVertexOutput | LoadPerPrimitiveOutput => "an output",
        LoadScratch => "a local array",
        other => other.name(),
    })
}

pub fn explain(shader: &Shader, family: Family) {
    let func = shader.main();
    // R600 has no scalar registers.
    let effect = if family == Family::Gcn { "in a VGPR" } else { "differs between lanes" };
    let mut causes = Causes::with_default(BRANCH);
    note_causes(func, &func.body, &mut causes);
    func.for_each_instr(|value, instr| {
        // A divergent boolean is a mask in SGPRs.
        if instr.divergent && instr.shape.bits > 1 && is_worth_a_remark(func, instr) {
            let cause = causes[value];
            shader.trace.remark(instr.id, || format!("{effect} because it depends on {cause}"));
        }
    });
    explain_branches(&func.body, &causes, &shader.trace);
}

/// Loads, and the arithmetic at which divergence starts or reaches a uniform value.
fn is_worth_a_remark(func: &Function, instr: &Instr) -> bool {
    let is_at_boundary = |src: &Src| {
        let read = &func[func.chase(*src).value];
        let is_uniform_variable = !read.divergent && !matches!(read.op, Op::Const(_) | Op::Undef);
        source_name(read).is_some() || is_uniform_variable
    };
    match instr.op {
        Op::Intrinsic(..) => source_name(instr).is_none(),
        Op::Alu(op) => !op.is_vec() && instr.srcs.iter().any(is_at_boundary),
        _ => false,
    }
}

/// The cause of the first of these sources that is divergent.
fn first_cause(
    func: &Function,
    causes: &Causes,
    srcs: impl IntoIterator<Item = Src>,
) -> Option<&'static str> {
    let divergent = srcs.into_iter().find(|src| func[src.value].divergent)?;
    Some(causes[divergent.value])
}

fn note_causes(func: &Function, region: &Region, causes: &mut Causes) {
    for node in &region.nodes {
        match node {
            Node::Instr(value) => {
                let instr = &func[*value];
                let inherited = first_cause(func, causes, instr.srcs.iter().copied());
                causes[*value] = source_name(instr).or(inherited).unwrap_or(instr.op.name());
            }
            Node::If(branch) => {
                note_causes(func, &branch.then, causes);
                note_causes(func, &branch.otherwise, causes);
                for (position, &phi) in branch.phis.iter().enumerate() {
                    let args = branch.merge_edges().map(|edge| edge.args[position]);
                    causes[phi] =
                        first_cause(func, causes, args.chain([branch.condition])).unwrap_or(BRANCH);
                }
            }
            Node::Loop(repeat) => {
                for (&phi, &initial) in repeat.header_phis.iter().zip(&repeat.initial) {
                    causes[phi] =
                        first_cause(func, causes, [initial]).unwrap_or(PREVIOUS_ITERATION);
                }
                note_causes(func, &repeat.body, causes);
                repeat.for_each_break(&mut |edge| {
                    for (&phi, &arg) in repeat.exit_phis.iter().zip(&edge.args) {
                        if let Some(cause) = first_cause(func, causes, [arg]) {
                            causes[phi] = cause;
                        }
                    }
                });
            }
        }
    }
}

fn explain_branches(region: &Region, causes: &Causes, trace: &Trace) {
    for node in &region.nodes {
        if let Node::If(branch) = node
            && branch.divergent
        {
            let cause = causes[branch.condition.value];
            trace.remark(branch.id, || {
                format!("lanes may take different sides: it depends on {cause}")
            });
        }
        for inner in node.regions() {
            explain_branches(inner, causes, trace);
        }
    }
}
