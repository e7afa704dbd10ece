//! Optimises the varyings: the values that one stage stores as outputs and the next loads as
//! inputs. Each costs memory traffic, and for a fragment shader interpolation too.
//!
//! `opt_varyings` lets the consumer do without an input that is a constant, a uniform or a
//! duplicate of another. Here the vertex shader always stores 0.5:
//!
//! ```example opt_varyings
//! %5 = @load_interpolated_input (%1, %0 (0x0)) (location=VARYING_SLOT_VAR1,
//! %6 = fmul %2, %5
//! =>
//! %9 = load_const (0x3f000000 = 0.500000)
//! %6 = fmul %2, %9
//! ```
//!
//! `remove_unused_varyings` then removes the stores that nothing loads:
//!
//! ```example remove_unused_varyings
//! @store_output (%1, %0 (0x0)) (location=VARYING_SLOT_VAR0,
//! @store_output (%3, %0 (0x0)) (location=VARYING_SLOT_VAR1,  // the fragment shader ignores it
//! =>
//! @store_output (%1, %0 (0x0)) (location=VARYING_SLOT_VAR0,
//! ```
//!
//! The hardware passes whole slots of four components, so `compact_varyings` fills the gaps, in
//! both stages alike:
//!
//! ```example compact_varyings
//! @store_output (%1, %0 (0x0)) (location=VARYING_SLOT_VAR0, component=0,
//! @store_output (%3, %0 (0x0)) (location=VARYING_SLOT_VAR1, component=0,
//! =>
//! @store_output (%1, %0 (0x0)) (location=VARYING_SLOT_VAR0, component=0,
//! @store_output (%3, %0 (0x0)) (location=VARYING_SLOT_VAR0, component=1,
//! ```

mod interface;
mod launch_size;

use std::collections::{BTreeMap, BTreeSet};

use core_pipeline::{Api, Pipeline, Slot, Stage, Topology};
use core_session::pass;
use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use self::interface::{Interface, Location, Varying, is_plain, relocate};
use crate::edit::{Change, rewrite};
use crate::pass::{PairChanges, PairOutcome, PairPass};
use crate::{Builder, Function, Intrinsic, Mode, Op, Primitive, Shader, Shape, Src, Srcs};

pub static PROPAGATE: PairPass = PairPass {
    info: pass!(
        optional "opt_varyings",
        "Lets a stage use the constant, uniform or other varying that an input would be a copy \
         of."
    ),
    run: propagate,
};

pub static REMOVE_UNUSED: PairPass = PairPass {
    info: pass!(
        optional "remove_unused_varyings",
        "Removes the outputs that the next stage does not read."
    ),
    run: remove_unused,
};

pub static COMPACT: PairPass = PairPass {
    info: pass!(
        optional "compact_varyings",
        "Packs the remaining varyings into as few slots as possible."
    ),
    run: compact,
};

fn propagate(producer: &mut Shader, consumer: &mut Shader, _: &Pipeline) -> PairOutcome {
    if producer.stage() == Stage::Task {
        let changed = launch_size::propagate(producer, consumer)?;
        return Ok(PairChanges { producer: false, consumer: changed });
    }
    let source = producer.main();
    // Only these store each output once, so that equal values make equal outputs.
    let stores_once = matches!(producer.stage(), Stage::Vertex | Stage::TessEval);
    // For a load, the producer's value that takes its place; `None` if nothing is ever stored.
    let mut replacements = FxHashMap::default();
    // The first location that holds each value, for each way of reading it.
    let mut originals = BTreeMap::new();
    let mut changed = false;

    for (location, varying) in interface::between(producer, consumer) {
        if !is_plain(location.slot, consumer.stage())
            || varying.is_pinned
            || varying.loads.is_empty()
        {
            continue;
        }
        let value = stored_value(source, &varying);
        if varying.stores.is_empty()
            || value.is_some_and(|value| is_known_everywhere(source, value))
        {
            replacements.extend(varying.loads.iter().map(|&load| (load, value)));
        } else if stores_once && let Some(value) = value {
            let original = *originals.entry((value, varying.kind)).or_insert(location);
            if original != location {
                relocate(consumer.main_mut(), &varying.loads, original);
                changed = true;
            }
        }
    }

    if !replacements.is_empty() {
        let stage = producer.stage().long_name();
        changed |= rewrite(consumer, |b, _, load| {
            let Some(&value) = replacements.get(&load) else { return Change::Keep };
            let reason =
                if value.is_some() { "always has the same value" } else { "is never written" };
            b.trace.remark(b.origin(), || format!("this input {reason} in the {stage} shader"));
            Change::Replace(match value {
                Some(value) => recompute(b, source, value),
                None => b.undef(Shape::WORD),
            })
        })?;
    }
    Ok(PairChanges { producer: false, consumer: changed })
}

/// The one value that every store of a varying stores.
fn stored_value(func: &Function, varying: &Varying) -> Option<Src> {
    let mut values = varying.stores.iter().map(|&store| func.chase(func[store].srcs[0]));
    let first = values.next()?;
    let constant = func.constant(first);
    let is_same =
        |other| other == first || (constant.is_some() && func.constant(other) == constant);
    values.all(is_same).then_some(first)
}

/// Whether any stage can compute the value as cheaply as it can read an input.
fn is_known_everywhere(func: &Function, src: Src) -> bool {
    let instr = &func[src.value];
    match instr.op {
        Op::Const(_) => true,
        Op::Intrinsic(Intrinsic::LoadUbo | Intrinsic::LoadPushConstant, _) => {
            instr.srcs.iter().all(|src| func.constant(*src).is_some())
        }
        _ => false,
    }
}

/// Copies an instruction of another stage, and those that it reads.
fn recompute(b: &mut Builder, source: &Function, src: Src) -> Src {
    let instr = &source[src.value];
    let srcs: Srcs =
        instr.srcs.iter().map(|src| recompute(b, source, source.chase(*src))).collect();
    let copy = b.emit(instr.op, &srcs, instr.shape);
    Src { value: copy.value, ..src }
}

fn remove_unused(producer: &mut Shader, consumer: &mut Shader, pipeline: &Pipeline) -> PairOutcome {
    // A store with a dynamic offset belongs to several locations, and stays if any is used.
    let mut unused = EntitySet::new();
    let mut used = EntitySet::new();
    for (location, varying) in interface::between(producer, consumer) {
        let slot = location.slot;
        let hardware_ignores = is_plain(slot, consumer.stage())
            || (slot == Slot::PointSize && !may_draw_points(producer, pipeline));
        let is_read = !varying.loads.is_empty() || !varying.read_backs.is_empty();
        if hardware_ignores && !is_read && !is_captured(location, consumer, pipeline) {
            unused.extend(varying.stores);
        } else {
            used.extend(varying.stores);
        }
    }
    let is_kept = &mut |store| !unused.contains(store) || used.contains(store);
    let changed = !unused.is_empty() && producer.main_mut().body.retain_instrs(is_kept);
    Ok(PairChanges { producer: changed, consumer: false })
}

/// Transform feedback reads what the fragment shader may, and knows it by its place.
fn is_captured(location: Location, consumer: &Shader, pipeline: &Pipeline) -> bool {
    consumer.stage() == Stage::Fragment
        && pipeline.feedback.is_captured(location.slot, location.component)
}

/// Vulkan fixes the topology when it makes a pipeline, and OpenGL only when it draws.
fn may_draw_points(last: &Shader, pipeline: &Pipeline) -> bool {
    match last.stage() {
        Stage::Geometry => last.info.geometry.output == Some(Primitive::Points),
        Stage::TessEval => last.info.tess.point_mode,
        Stage::Mesh => last.info.mesh.primitive == Some(Primitive::Points),
        _ => pipeline.api == Api::OpenGl || pipeline.state.topology == Some(Topology::Points),
    }
}

fn compact(producer: &mut Shader, consumer: &mut Shader, pipeline: &Pipeline) -> PairOutcome {
    let interface = interface::between(producer, consumer);
    let pinned_varyings = interface.iter().filter(|(_, varying)| varying.is_pinned);
    let mut pinned: BTreeSet<Slot> = pinned_varyings.map(|(location, _)| location.slot).collect();
    if consumer.stage() == Stage::Fragment {
        pinned.extend(pipeline.feedback.captures.iter().map(|capture| capture.slot));
    }
    let moves = plan_moves(&interface, &pinned).unwrap_or_default();
    if moves.is_empty() {
        return Ok(PairChanges::default());
    }
    for (varying, target) in moves {
        relocate(producer.main_mut(), &varying.stores, target);
        relocate(producer.main_mut(), &varying.read_backs, target);
        relocate(consumer.main_mut(), &varying.loads, target);
    }
    // The declarations no longer say where things are.
    for (shader, mode) in [(producer, Mode::ShaderOut), (consumer, Mode::ShaderIn)] {
        let may_have_moved = |slot| can_move(slot, &pinned);
        shader
            .variables
            .retain(|_, var| var.mode != mode || !var.location.is_some_and(may_have_moved));
    }
    Ok(PairChanges { producer: true, consumer: true })
}

/// Whether the slot's place means nothing to the hardware, and nothing in it is pinned.
fn can_move(slot: Slot, pinned: &BTreeSet<Slot>) -> bool {
    matches!(slot, Slot::Var(_) | Slot::Patch(_) | Slot::TexCoord(_) | Slot::Fog)
        && !pinned.contains(&slot)
}

/// The varyings that move, and where to. `None` if the slots run out.
fn plan_moves<'a>(
    interface: &'a Interface,
    pinned: &BTreeSet<Slot>,
) -> Option<Vec<(&'a Varying, Location)>> {
    // Only varyings of one class may share a slot. Those that the consumer does not read go last.
    let class = |&(location, varying): &(&Location, &Varying)| {
        (
            location.slot.is_per_patch(),
            varying.kind.is_none(),
            varying.is_per_primitive,
            varying.kind,
        )
    };
    let mut movable: Vec<_> =
        interface.iter().filter(|(location, _)| can_move(location.slot, pinned)).collect();
    movable.sort_by_key(class);

    let is_free = |slot: &Slot| !pinned.contains(slot);
    let mut vertex_slots = (0..=u8::MAX).map(Slot::Var).filter(is_free);
    let mut patch_slots = (0..=u8::MAX).map(Slot::Patch).filter(is_free);
    let mut moves = Vec::new();
    for same_class in movable.chunk_by(|a, b| class(a) == class(b)) {
        let (is_per_patch, ..) = class(&same_class[0]);
        for slot_mates in same_class.chunks(4) {
            let slot = if is_per_patch { patch_slots.next()? } else { vertex_slots.next()? };
            for (component, &(old, varying)) in (0..).zip(slot_mates) {
                let new = Location { slot, component };
                if new != *old {
                    moves.push((varying, new));
                }
            }
        }
    }
    Some(moves)
}
