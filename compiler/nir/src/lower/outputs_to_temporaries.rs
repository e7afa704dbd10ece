//! Gives each output a temporary, which the shader may read and index freely, and copies it out at
//! the end.
//!
//! The hardware exports each output once, and cannot read it back. A geometry shader copies before
//! each `EmitVertex`. Tessellation control and mesh shaders are left alone: their invocations
//! share their outputs.
//!
//! ```example lower_outputs_to_temporaries
//! %2 = deref_var &color
//! @store_deref (%2, %1)
//! =>
//! %2 = deref_var &color_temp
//! @store_deref (%2, %1)
//! %4 = deref_var &color_temp  // the copy at the end
//! %5 = deref_var &color
//! %6 = @load_deref (%4)
//! @store_deref (%5, %6)
//! ```
//!
//! Each early `return` gets a copy too, which `lower_returns` leaves inside an `if`.
//! `merge_output_stores` does the same once more, so that only one copy reaches the real output:
//!
//! ```example merge_output_stores
//! if %8 {
//!     %14 = deref_var &color
//! } else {
//!     %18 = deref_var &color
//! }
//! =>
//! if %8 {
//!     %14 = deref_var &color_temp#4
//! } else {
//!     %18 = deref_var &color_temp#4
//! }
//! %22 = deref_var &color
//! ```

use std::collections::BTreeMap;

use core_pipeline::Stage;
use core_session::pass;
use core_source::Diagnostic;

use crate::edit::{Change, copy_vectors, edit_main, rewrite_function};
use crate::pass::{Context, Outcome, Pass};
use crate::{
    Builder, Deref, Intrinsic, Jump, Mode, Node, Op, Region, Shader, VarId, Variable, Variables,
};

pub static PASS: Pass = Pass::new(
    pass!(
        "lower_outputs_to_temporaries",
        "Lets the shader work on copies of its outputs, and writes them out before each return \
         or EmitVertex."
    ),
    run,
);

pub static MERGE: Pass = Pass::new(
    pass!(
        "merge_output_stores",
        "Gathers the copies that early returns left in branches into one, at the end."
    ),
    merge,
);

fn merge(shader: &mut Shader, context: &Context) -> Outcome {
    if shader.stage() == Stage::Geometry || !has_output_in_construct(shader) {
        return Ok(false);
    }
    run(shader, context)
}

fn has_output_in_construct(shader: &Shader) -> bool {
    let func = shader.main();
    let mut found = false;
    for region in func.body.inner_regions() {
        region.for_each_value(&mut |value| {
            if let Op::Deref(Deref::Var(var)) = func[value].op {
                found |= shader.variables[var].mode == Mode::ShaderOut;
            }
        });
    }
    found
}

/// The temporary of each output, in the order of the outputs' declarations.
type Temporaries = BTreeMap<VarId, VarId>;

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    if shader.stage().shares_outputs() || shader.info.io_lowered {
        return Ok(false);
    }
    let mut temporaries = Temporaries::new();
    for function in shader.function_ids() {
        rewrite_function(shader, function, |b, shader, value| match &mut b.func[value].op {
            Op::Deref(Deref::Var(var)) if shader.variables[*var].mode == Mode::ShaderOut => {
                let output = *var;
                *var = *temporaries
                    .entry(output)
                    .or_insert_with(|| add_temporary(&mut shader.variables, output));
                Change::Edited
            }
            _ => Change::Keep,
        })?;
    }

    if shader.stage() == Stage::Geometry {
        copy_before_emits(shader, &temporaries)?;
    } else {
        edit_main(shader, |b, shader, body| {
            let copy_all = &|b: &mut Builder| {
                for (&output, &temporary) in &temporaries {
                    copy_out(b, &shader.variables, temporary, output);
                }
            };
            copy_before_returns(b, body, copy_all);
            if body.falls_through() {
                b.append(body, copy_all);
            }
        });
    }
    Ok(!temporaries.is_empty())
}

fn add_temporary(variables: &mut Variables, output: VarId) -> VarId {
    let output = &variables[output];
    let name = format!("{}_temp", output.name);
    let mut temporary = Variable::new(name, Mode::ShaderTemp, output.ty.clone());
    temporary.id = output.id;
    variables.add(temporary)
}

fn copy_out(b: &mut Builder, variables: &Variables, temporary: VarId, output: VarId) {
    b.set_origin(variables[output].origin());
    let from = b.deref_var(temporary);
    let to = b.deref_var(output);
    copy_vectors(b, &variables[output].ty, from, to);
}

fn copy_before_returns(b: &mut Builder, region: &mut Region, copy: &impl Fn(&mut Builder)) {
    for inner in region.nodes.iter_mut().flat_map(Node::regions_mut) {
        copy_before_returns(b, inner, copy);
    }
    if region.exit.jump == Jump::Return {
        b.append(region, copy);
    }
}

/// A vertex has only the outputs of the stream that it is emitted to.
fn copy_before_emits(shader: &mut Shader, temporaries: &Temporaries) -> Result<(), Diagnostic> {
    for function in shader.function_ids() {
        rewrite_function(shader, function, |b, shader, value| {
            let Op::Intrinsic(Intrinsic::EmitVertex, indices) = b.func[value].op else {
                return Change::Keep;
            };
            for (&output, &temporary) in temporaries {
                if shader.variables[output].stream == indices.stream {
                    copy_out(b, &shader.variables, temporary, output);
                }
            }
            Change::Edited
        })?;
    }
    Ok(())
}
