//! Tells the user where each divergent value and branch has its divergence from, in the source's words.

use core_listing::Trace;
use core_pipeline::Family;

use crate::{Function, Instr, Intrinsic, IntrinsicFlags, Node, Op, Region, Shader, Src};

const BRANCH: &str = "a branch that lanes take differently";

/// What the source calls a value that differs between lanes whatever it reads. `None` for other instructions.
fn source_name(instr: &Instr) -> Option<&'static str> {
    use Intrinsic::*;
    let (intrinsic, _) =
        instr.intrinsic().filter(|(intrinsic, _)| intrinsic.has(IntrinsicFlags::DIVERGENT))?;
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
        LoadOutput | LoadPerVertexOutput => "an output",
        LoadScratch => "a local array",
        other => other.name(),
    })
}

pub fn explain(shader: &Shader, family: Family) {
    let (func, trace) = (shader.main(), &shader.trace);
    // R600 has no scalar registers.
    let effect = if family == Family::Gcn { "in a VGPR" } else { "differs between lanes" };
    let mut causes = vec![BRANCH; func.instrs.len()];
    note_causes(func, &func.body, &mut causes);
    func.for_each_instr(|value, instr| {
        // A divergent boolean is a mask in SGPRs.
        if instr.divergent && instr.shape.bits > 1 && is_worth_a_remark(func, instr) {
            trace.remark(instr.id, || {
                format!("{effect} because it depends on {}", causes[value.index()])
            });
        }
    });
    explain_branches(&func.body, &causes, trace);
}

/// Loads, and the arithmetic at which divergence starts or reaches a uniform value.
fn is_worth_a_remark(func: &Function, instr: &Instr) -> bool {
    let is_news = |src: &Src| {
        let read = &func[func.chase(*src).value];
        source_name(read).is_some()
            || !(read.divergent || matches!(read.op, Op::Const(_) | Op::Undef))
    };
    match instr.op {
        Op::Intrinsic(..) => source_name(instr).is_none(),
        Op::Alu(op) => !op.is_vec() && instr.srcs.iter().any(is_news),
        _ => false,
    }
}

fn note_causes(func: &Function, region: &Region, causes: &mut [&'static str]) {
    let first_cause = |srcs: &mut dyn Iterator<Item = &Src>, causes: &[&'static str]| {
        srcs.filter(|src| func[src.value].divergent).map(|src| causes[src.value.index()]).next()
    };
    for node in &region.nodes {
        match node {
            Node::Instr(value) => {
                let instr = &func[*value];
                let inherited = || first_cause(&mut instr.srcs.iter(), causes);
                causes[value.index()] =
                    source_name(instr).or_else(inherited).unwrap_or(instr.op.name());
            }
            Node::If(branch) => {
                branch.sides().into_iter().for_each(|side| note_causes(func, side, causes));
                for (position, phi) in branch.phis.iter().enumerate() {
                    let sides = branch.sides().into_iter().filter(|side| side.falls_through());
                    let mut srcs =
                        sides.map(|side| &side.exit.args[position]).chain([&branch.condition]);
                    causes[phi.index()] = first_cause(&mut srcs, causes).unwrap_or(BRANCH);
                }
            }
            Node::Loop(repeat) => {
                for (phi, initial) in repeat.header_phis.iter().zip(&repeat.initial) {
                    let inherited = first_cause(&mut [initial].into_iter(), causes);
                    causes[phi.index()] =
                        inherited.unwrap_or("a value from the loop's previous iteration");
                }
                note_causes(func, &repeat.body, causes);
                repeat.for_each_break(&mut |exit| {
                    for (phi, arg) in repeat
                        .exit_phis
                        .iter()
                        .zip(&exit.args)
                        .filter(|(_, arg)| func[arg.value].divergent)
                    {
                        causes[phi.index()] = causes[arg.value.index()];
                    }
                });
            }
        }
    }
}

fn explain_branches(region: &Region, causes: &[&str], trace: &Trace) {
    for node in &region.nodes {
        if let Node::If(branch) = node
            && branch.divergent
        {
            let cause = causes[branch.condition.value.index()];
            trace.remark(branch.id, || {
                format!("lanes may take different sides: it depends on {cause}")
            });
        }
        node.regions().for_each(|inner| explain_branches(inner, causes, trace));
    }
}
