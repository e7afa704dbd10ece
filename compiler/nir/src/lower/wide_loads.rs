//! Splits the loads that the chip cannot do in one into dwords, which the vectoriser may join again
//! as the chip allows.
//!
//! Only NIR text has such loads: a dump that was made for another chip.
//!
//! ```example lower_wide_loads cypress
//! 32x8 %1 = @load_ubo (%0 (0x0), %0 (0x0)) (desc_set=0, binding=0, base=0,
//! @store_ssbo (%1.h,  // the eighth component
//! =>
//! 32 %3 = @load_ubo (%0 (0x0), %0 (0x0)) (desc_set=0, binding=0, base=0,
//! ...
//! 32 %10 = @load_ubo (%0 (0x0), %0 (0x0)) (desc_set=0, binding=0, base=28,
//! @store_ssbo (%10,
//! ```

use core_session::pass;
use rustc_hash::FxHashMap;

use crate::edit::{Change, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::{CompilerOptions, Instr, Intrinsic, Shader, Shape, Src, Srcs, Value};

pub static PASS: Pass = Pass::new(
    pass!(
        "lower_wide_loads",
        "Splits the loads in a dump for another chip that are too wide for this one."
    ),
    run,
);

fn is_too_wide(instr: &Instr, options: &CompilerOptions) -> bool {
    use Intrinsic::*;
    let Some((load, indices)) = instr.intrinsic() else { return false };
    if instr.shape.components == 1 || instr.shape.bits != 32 {
        return false;
    }
    let is_too_long = instr.shape.components > options.max_uniform_load;
    let crosses_vec4 = options.ubo_vec4 && !indices.is_within_vec4(instr.shape.bytes());
    match load {
        LoadUbo | LoadPushConstant => is_too_long || crosses_vec4,
        LoadSsbo | LoadGlobal => is_too_long,
        _ => false,
    }
}

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    if !shader.main().may_have(|instr| is_too_wide(instr, context.options)) {
        return Ok(false);
    }
    // `Change::Replace` has room for only four components, so the uses are redirected here.
    let mut split_loads = FxHashMap::<Value, Vec<Src>>::default();
    let changed = rewrite(shader, |b, _, value| {
        for position in 0..b.func[value].srcs.len() {
            let src = b.func[value].srcs[position];
            if let Some(dwords) = split_loads.get(&src.value) {
                let scalars: Srcs =
                    src.channels().iter().map(|&channel| dwords[usize::from(channel)]).collect();
                b.func[value].srcs[position] = b.vec(&scalars);
            }
        }
        let instr = b.func[value].clone();
        let Some((load, indices)) = instr.intrinsic() else { return Change::Keep };
        if !is_too_wide(&instr, context.options) {
            return Change::Keep;
        }
        let mut dwords = Vec::new();
        for bytes in (0..instr.shape.bytes()).step_by(4) {
            dwords.push(b.intrinsic(load, &instr.srcs, indices.advanced_by(bytes), Shape::WORD));
        }
        split_loads.insert(value, dwords);
        Change::Remove
    })?;
    // What is left are the sources of phis, which are scalar by now.
    shader.main_mut().update_srcs(&mut |_, src| {
        let dwords = split_loads.get(&src.value)?;
        Some(dwords[usize::from(src.swizzle[0])])
    });
    Ok(changed)
}
