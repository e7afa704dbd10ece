//! Splits the loads that the chip cannot do in one into dwords, which the vectoriser may join again as the chip allows.
//!
//! Only NIR text has such loads: a dump that was made for another chip.

use core_session::pass;
use rustc_hash::FxHashMap;

use crate::edit::{Change, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::{CompilerOptions, Instr, Intrinsic, Shader, Shape, Src, Srcs, Value};

pub static PASS: Pass = Pass {
    info: pass!(
        "lower_wide_loads",
        "Splits the loads in a dump for another chip that are too wide for this one."
    ),
    run,
};

fn is_too_wide(instr: &Instr, options: &CompilerOptions) -> bool {
    use Intrinsic::*;
    let Some((load, indices)) =
        instr.intrinsic().filter(|_| instr.shape.components > 1 && instr.shape.bits == 32)
    else {
        return false;
    };
    let crosses_vec4 = indices.align_offset % 16 + instr.shape.bytes() > indices.align_mul.min(16);
    match load {
        LoadUbo | LoadPushConstant if options.ubo_vec4 && crosses_vec4 => true,
        LoadUbo | LoadPushConstant | LoadSsbo | LoadGlobal => {
            instr.shape.components > options.max_uniform_load
        }
        _ => false,
    }
}

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    if !shader.main().may_have(|instr| is_too_wide(instr, context.options)) {
        return Ok(false);
    }
    let mut dwords = FxHashMap::<Value, Vec<Src>>::default();
    let changed = rewrite(shader, |b, _, value| {
        let mut srcs = b.func[value].srcs.clone();
        for src in &mut srcs {
            if let Some(dwords) = dwords.get(&src.value) {
                *src = b.vec(
                    &src.channels()
                        .iter()
                        .map(|&channel| dwords[usize::from(channel)])
                        .collect::<Srcs>(),
                );
            }
        }
        b.func[value].srcs = srcs.clone();
        let instr = &b.func[value];
        let Some((load, &indices)) =
            instr.intrinsic().filter(|_| is_too_wide(instr, context.options))
        else {
            return Change::Keep;
        };
        let offsets = (0..instr.shape.bytes()).step_by(4);
        dwords.insert(
            value,
            offsets
                .map(|bytes| b.intrinsic(load, &srcs, indices.advanced_by(bytes), Shape::WORD))
                .collect(),
        );
        Change::Remove
    })?;
    // What is left are the sources of phis, which are scalar by now.
    shader
        .main_mut()
        .update_srcs(&mut |_, src| Some(dwords.get(&src.value)?[usize::from(src.swizzle[0])]));
    Ok(changed)
}
