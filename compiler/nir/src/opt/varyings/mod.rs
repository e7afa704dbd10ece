//! Optimises what passes between two neighbouring stages. Each function says which of the two it changed.

mod interface;

use std::collections::BTreeSet;

use core_pipeline::{Api, Pipeline, Slot, Stage, Topology};
use core_session::{PassInfo, pass};
use core_source::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

use self::interface::{Component, Varying, is_plain, relocate};
use crate::edit::{Change, rewrite};
use crate::{Builder, Function, Intrinsic, Mode, Op, Primitive, Shader, Src, Srcs};

pub type Changes = Result<[bool; 2], Diagnostic>;

pub struct LinkPass {
    pub info: PassInfo,
    pub run: fn(producer: &mut Shader, consumer: &mut Shader, &Pipeline) -> Changes,
}

pub static PROPAGATE: LinkPass = LinkPass {
    info: pass!(optional "opt_varyings", "Lets a stage use the constant, uniform or other varying that an input would be a copy of."),
    run: propagate,
};

pub static REMOVE_UNUSED: LinkPass = LinkPass {
    info: pass!(optional "remove_unused_varyings", "Removes the outputs that the next stage does not read."),
    run: remove_unused,
};

pub static COMPACT: LinkPass = LinkPass {
    info: pass!(optional "compact_varyings", "Packs the remaining varyings into as few slots as possible."),
    run: compact,
};

/// The one value that every store of a varying stores.
fn stored_value(func: &Function, varying: &Varying) -> Option<Src> {
    let mut values = varying.stores.iter().map(|store| func.chase(func[*store].srcs[0]));
    let first = values.next()?;
    values
        .all(|other| {
            other == first
                || (func.constant(first).is_some() && func.constant(other) == func.constant(first))
        })
        .then_some(first)
}

/// Whether any stage can compute the value as cheaply as it can read an input.
fn is_known_everywhere(func: &Function, src: Src) -> bool {
    match &func[src.value].op {
        Op::Const(_) => true,
        Op::Intrinsic(Intrinsic::LoadUbo | Intrinsic::LoadPushConstant, _) => {
            func[src.value].srcs.iter().all(|src| func.constant(*src).is_some())
        }
        _ => false,
    }
}

fn recompute(b: &mut Builder, source: &Function, src: Src) -> Src {
    let instr = &source[src.value];
    let srcs: Srcs =
        instr.srcs.iter().map(|src| recompute(b, source, source.chase(*src))).collect();
    Src { value: b.emit(instr.op, &srcs, instr.shape).value, ..src }
}

fn propagate(producer: &mut Shader, consumer: &mut Shader, _: &Pipeline) -> Changes {
    let (interface, source, stage) =
        (interface::between(producer, consumer), producer.main(), consumer.stage());
    let (mut replacements, mut originals, mut changed) = (FxHashMap::default(), Vec::new(), false);
    let candidates = interface.iter().filter(|((slot, _), varying)| {
        is_plain(*slot, stage) && !varying.is_pinned && !varying.loads.is_empty()
    });
    for (&component, varying) in candidates {
        let value = stored_value(source, varying);
        if varying.stores.is_empty()
            || value.is_some_and(|value| is_known_everywhere(source, value))
        {
            replacements.extend(varying.loads.iter().map(|load| (*load, value)));
        } else if let (Some(value), Stage::Vertex | Stage::TessEval) = (value, producer.stage()) {
            match originals.iter().find(|(own, _)| *own == (value, varying.kind)) {
                Some((_, original)) => {
                    relocate(consumer.main_mut(), &varying.loads, *original);
                    changed = true;
                }
                None => originals.push(((value, varying.kind), component)),
            }
        }
    }
    if !replacements.is_empty() {
        changed |= rewrite(consumer, |b, _, load| {
            let Some(value) = replacements.get(&load) else { return Change::Keep };
            let reason =
                if value.is_some() { "always has the same value" } else { "is never written" };
            b.trace.remark(b.origin(), || {
                format!("this input {reason} in the {} shader", producer.stage().long_name())
            });
            Change::Replace(
                value
                    .map(|value| recompute(b, source, value))
                    .unwrap_or_else(|| b.undef(crate::Shape::WORD)),
            )
        })?;
    }
    Ok([false, changed])
}

/// Vulkan fixes the topology when it makes a pipeline, and OpenGL only when it draws.
fn may_draw_points(last: &Shader, pipeline: &Pipeline) -> bool {
    match last.stage() {
        Stage::Geometry => last.info.geometry.output == Some(Primitive::Points),
        Stage::TessEval => last.info.tess.point_mode,
        _ => pipeline.api == Api::OpenGl || pipeline.state.topology == Some(Topology::Points),
    }
}

fn remove_unused(producer: &mut Shader, consumer: &mut Shader, pipeline: &Pipeline) -> Changes {
    let (mut unused, mut used) = (FxHashSet::default(), FxHashSet::default());
    for ((slot, _), varying) in interface::between(producer, consumer) {
        let is_optional = is_plain(slot, consumer.stage())
            || (slot == Slot::PointSize && !may_draw_points(producer, pipeline));
        let is_unused = is_optional && varying.loads.is_empty() && varying.read_backs.is_empty();
        if is_unused { &mut unused } else { &mut used }.extend(varying.stores);
    }
    let is_kept = &mut |store| !unused.contains(&store) || used.contains(&store);
    Ok([!unused.is_empty() && producer.main_mut().body.retain_instrs(is_kept), false])
}

fn compact(producer: &mut Shader, consumer: &mut Shader, _: &Pipeline) -> Changes {
    let interface = interface::between(producer, consumer);
    let pinned: BTreeSet<Slot> = interface
        .iter()
        .filter(|(_, varying)| varying.is_pinned)
        .map(|((slot, _), _)| *slot)
        .collect();
    let can_move = |slot: Slot| {
        matches!(slot, Slot::Var(_) | Slot::Patch(_) | Slot::TexCoord(_) | Slot::Fog)
            && !pinned.contains(&slot)
    };
    let mut movable: Vec<(&Component, &Varying)> =
        interface.iter().filter(|((slot, _), _)| can_move(*slot)).collect();
    movable.sort_by_key(|((slot, _), varying)| {
        (slot.is_per_patch(), varying.kind.is_none(), varying.kind)
    });

    let [mut vertex_slots, mut patch_slots] = [Slot::Var, Slot::Patch]
        .map(|slot| (0..=u8::MAX).map(slot).filter(|slot| !pinned.contains(slot)));
    let mut moves = Vec::new();
    for run in movable.chunk_by(|(a, first), (b, second)| {
        first.kind == second.kind && a.0.is_per_patch() == b.0.is_per_patch()
    }) {
        for four in run.chunks(4) {
            let free =
                if four[0].0.0.is_per_patch() { patch_slots.next() } else { vertex_slots.next() };
            let Some(slot) = free else { return Ok([false; 2]) };
            moves.extend(
                (0..)
                    .zip(four)
                    .filter(|(position, (old, _))| **old != (slot, *position))
                    .map(|(position, (_, varying))| ((slot, position), *varying)),
            );
        }
    }
    for (target, varying) in &moves {
        relocate(
            producer.main_mut(),
            &[&varying.stores[..], &varying.read_backs].concat(),
            *target,
        );
        relocate(consumer.main_mut(), &varying.loads, *target);
    }
    // The declarations no longer say where things are.
    for (shader, mode) in [(producer, Mode::ShaderOut), (consumer, Mode::ShaderIn)]
        .into_iter()
        .filter(|_| !moves.is_empty())
    {
        shader.variables.retain(|_, var| var.mode != mode || !var.location.is_some_and(can_move));
    }
    Ok([!moves.is_empty(); 2])
}
