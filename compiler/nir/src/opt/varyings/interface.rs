//! What one stage stores and the next loads, component by component.

use std::collections::BTreeMap;

use core_pipeline::{Slot, Stage};

use crate::{Function, Instr, Interpolation, Intrinsic, Mode, Op, Shader, Shape, Value};

/// One 32-bit component of a slot.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub slot: Slot,
    pub component: u8,
}

/// How a component is read. Hardware sets that up for a whole slot, so only equals may share one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Kind {
    is_per_patch: bool,
    load: Intrinsic,
    barycentrics: Option<(Intrinsic, Interpolation)>,
}

/// The instructions of both stages that touch one location.
#[derive(Default)]
pub struct Varying {
    pub stores: Vec<Value>,
    /// A control shader's loads of its own output.
    pub read_backs: Vec<Value>,
    pub loads: Vec<Value>,
    /// `None` if the consumer does not read it.
    pub kind: Option<Kind>,
    /// It has to stay where and as it is: it is part of an array with a dynamic index, or is read
    /// in several ways.
    pub is_pinned: bool,
    /// A mesh shader stores it for a primitive. Such a slot holds nothing of a vertex.
    pub is_per_primitive: bool,
}

pub type Interface = BTreeMap<Location, Varying>;

pub fn between(producer: &Shader, consumer: &Shader) -> Interface {
    let mut interface = Interface::new();
    collect(&mut interface, producer.main(), Mode::ShaderOut);
    collect(&mut interface, consumer.main(), Mode::ShaderIn);
    interface
}

/// Adds a stage's accesses to its outputs, or to its inputs.
fn collect(interface: &mut Interface, func: &Function, mode: Mode) {
    func.for_each_instr(|value, instr| {
        let Some((intrinsic, indices)) = instr.intrinsic() else { return };
        let Some(first) = indices.slot else { return };
        if intrinsic.io_mode() != Some(mode) {
            return;
        }
        let is_store = instr.shape == Shape::NONE;
        let width = if is_store { instr.srcs[0].components } else { instr.shape.components };
        let barycentrics = barycentrics_of(func, instr);
        let kind = Kind { is_per_patch: first.is_per_patch(), load: intrinsic, barycentrics };

        // An access with a dynamic offset may touch any slot of its range.
        for offset in 0..indices.range.max(1) {
            for component in indices.component..indices.component + width {
                let location = Location { slot: first.offset(offset), component };
                let varying = interface.entry(location).or_default();
                varying.is_pinned |= indices.range > 1 || width > 1 || indices.stream != 0;
                if mode == Mode::ShaderIn {
                    varying.loads.push(value);
                    varying.is_pinned |= *varying.kind.get_or_insert(kind) != kind;
                } else if is_store {
                    varying.stores.push(value);
                    varying.is_per_primitive |= intrinsic == Intrinsic::StorePerPrimitiveOutput;
                } else {
                    varying.read_backs.push(value);
                }
            }
        }
    });
}

/// Where and how a load is interpolated, if it is.
fn barycentrics_of(func: &Function, load: &Instr) -> Option<(Intrinsic, Interpolation)> {
    if !load.is(Intrinsic::LoadInterpolatedInput) {
        return None;
    }
    let (source, indices) = func[load.srcs[0].value].intrinsic()?;
    Some((source, indices.interpolation))
}

/// Whether only the next shader looks at the slot, and no fixed-function hardware.
pub fn is_plain(slot: Slot, consumer: Stage) -> bool {
    use Slot::*;
    match slot {
        Var(_) | Patch(_) | TexCoord(_) | Fog | Color(_) | BackColor(_) => true,
        Position | PointSize | ClipVertex | ClipDistance(_) | CullDistance(_) | Layer
        | Viewport => consumer != Stage::Fragment,
        _ => false,
    }
}

pub fn relocate(func: &mut Function, accesses: &[Value], location: Location) {
    for &access in accesses {
        if let Op::Intrinsic(_, indices) = &mut func[access].op {
            indices.slot = Some(location.slot);
            indices.component = location.component;
        }
    }
}
