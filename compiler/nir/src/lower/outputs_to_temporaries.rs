//! Gives each output a temporary, which the shader may read and index freely, and copies it out at the end.
//!
//! A tessellation control shader is left alone: its invocations share their outputs.

use core_pipeline::Stage;
use core_session::pass;

use crate::edit::{Change, edit_main, for_each_vector, rewrite_function};
use crate::pass::{Context, Outcome, Pass};
use crate::{
    Access, Builder, Deref, FunctionId, Intrinsic, Jump, Mode, Node, Op, Region, Shader, VarId,
    Variable, Variables,
};

pub static PASS: Pass = Pass {
    info: pass!(
        "lower_outputs_to_temporaries",
        "Lets the shader work on copies of its outputs, and writes them out before each return or EmitVertex."
    ),
    run,
};

pub static MERGE: Pass = Pass {
    info: pass!(
        "merge_output_stores",
        "Gathers the copies that early returns left in branches into one, at the end."
    ),
    run: merge,
};

fn merge(shader: &mut Shader, context: &Context) -> Outcome {
    let (func, mut is_nested) = (shader.main(), false);
    for region in
        func.body.nodes.iter().flat_map(Node::regions).filter(|_| shader.stage() != Stage::Geometry)
    {
        region.for_each_value(&mut |value| {
            is_nested |= matches!(func[value].op, Op::Deref(Deref::Var(var)) if shader.variables[var].mode == Mode::ShaderOut);
        });
    }
    if is_nested { run(shader, context) } else { Ok(false) }
}

struct Output {
    output: VarId,
    temporary: VarId,
}

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    if shader.stage() == Stage::TessControl || shader.info.io_lowered {
        return Ok(false);
    }
    let mut outputs: Vec<Output> = Vec::new();
    for function in (0..shader.functions.len() as u32).map(FunctionId) {
        rewrite_function(shader, function, |b, shader, value| match &mut b.func[value].op {
            Op::Deref(Deref::Var(var)) if shader.variables[*var].mode == Mode::ShaderOut => {
                *var = temporary_for(*var, &mut outputs, &mut shader.variables);
                Change::Edited
            }
            _ => Change::Keep,
        })?;
    }
    outputs.sort_by_key(|entry| entry.output);
    if shader.stage() == Stage::Geometry {
        copy_before_emits(shader, &outputs)?;
    } else {
        edit_main(shader, |b, shader, body| {
            let copy = &|b: &mut Builder| {
                outputs.iter().for_each(|entry| copy_out(b, &shader.variables, entry))
            };
            copy_before_returns(b, body, copy);
            if body.falls_through() {
                b.append(body, copy);
            }
        });
    }
    Ok(!outputs.is_empty())
}

fn temporary_for(output: VarId, outputs: &mut Vec<Output>, variables: &mut Variables) -> VarId {
    if let Some(known) = outputs.iter().find(|entry| entry.output == output) {
        return known.temporary;
    }
    let var = &variables[output];
    let temporary = Variable::new(format!("{}_temp", var.name), Mode::ShaderTemp, var.ty.clone());
    let temporary = variables.add(Variable { id: var.id, ..temporary });
    outputs.push(Output { output, temporary });
    temporary
}

fn copy_out(b: &mut Builder, variables: &Variables, entry: &Output) {
    let var = &variables[entry.output];
    b.set_origin(var.id.unwrap_or_default());
    let roots = [entry.temporary, entry.output].map(|var| b.deref_var(var));
    for_each_vector(b, &var.ty, roots, &mut |b, [from, to], shape| {
        let value = b.load_deref(from, shape, Access::empty());
        b.store_deref(to, value, Access::empty());
    });
}

fn copy_before_returns(b: &mut Builder, region: &mut Region, copy: &impl Fn(&mut Builder)) {
    region
        .nodes
        .iter_mut()
        .flat_map(Node::regions_mut)
        .for_each(|inner| copy_before_returns(b, inner, copy));
    if region.exit.jump == Jump::Return {
        b.append(region, copy);
    }
}

fn copy_before_emits(shader: &mut Shader, outputs: &[Output]) -> Outcome {
    for function in (0..shader.functions.len() as u32).map(FunctionId) {
        rewrite_function(shader, function, |b, shader, value| {
            let Op::Intrinsic(Intrinsic::EmitVertex, indices) = b.func[value].op else {
                return Change::Keep;
            };
            let of_stream = outputs
                .iter()
                .filter(|entry| shader.variables[entry.output].stream == indices.stream);
            of_stream.for_each(|entry| copy_out(b, &shader.variables, entry));
            Change::Edited
        })?;
    }
    Ok(true)
}
