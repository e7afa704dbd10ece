//! What one stage stores and the next loads, component by component.

use std::collections::BTreeMap;

use core_pipeline::Slot;

use crate::{Function, Interpolation, Intrinsic, Mode, Op, Shader, Value};

pub type Component = (Slot, u8);

/// How a component is read. Hardware sets that up for a whole slot, so only equals may share one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Kind {
    is_per_patch: bool,
    load: Intrinsic,
    barycentrics: Option<(Intrinsic, Interpolation)>,
}

#[derive(Default)]
pub struct Varying {
    pub stores: Vec<Value>,
    /// A control shader's loads of its own output.
    pub read_backs: Vec<Value>,
    pub loads: Vec<Value>,
    pub kind: Option<Kind>,
    /// It has to stay where and as it is: it is part of an array with a dynamic index, or is read in several ways.
    pub is_pinned: bool,
}

pub type Interface = BTreeMap<Component, Varying>;

pub fn between(producer: &Shader, consumer: &Shader) -> Interface {
    let mut interface = Interface::new();
    collect(&mut interface, producer.main(), Mode::ShaderOut);
    collect(&mut interface, consumer.main(), Mode::ShaderIn);
    interface
}

fn collect(interface: &mut Interface, func: &Function, mode: Mode) {
    func.for_each_instr(|value, instr| {
        let Some((intrinsic, indices)) =
            instr.intrinsic().filter(|(intrinsic, _)| intrinsic.io_mode() == Some(mode))
        else {
            return;
        };
        let Some(first) = indices.slot else { return };
        let is_store = instr.shape.components == 0;
        let width = if is_store { instr.srcs[0].components } else { instr.shape.components };
        let barycentrics = match func[instr.srcs[0].value].op {
            Op::Intrinsic(source, indices) if intrinsic == Intrinsic::LoadInterpolatedInput => {
                Some((source, indices.interpolation))
            }
            _ => None,
        };
        let kind = Kind { is_per_patch: first.is_per_patch(), load: intrinsic, barycentrics };
        let slots = (0..indices.range.max(1)).map(|slots| first.offset(slots));
        for component in slots
            .flat_map(|slot| (0..width).map(move |position| (slot, indices.component + position)))
        {
            let varying = interface.entry(component).or_default();
            varying.is_pinned |= indices.range > 1 || width > 1 || indices.stream != 0;
            match mode {
                Mode::ShaderOut if is_store => varying.stores.push(value),
                Mode::ShaderOut => varying.read_backs.push(value),
                _ => {
                    varying.loads.push(value);
                    varying.is_pinned |= *varying.kind.get_or_insert(kind) != kind;
                }
            }
        }
    });
}

/// Whether only the next shader looks at the slot, and no fixed-function hardware.
pub fn is_plain(slot: Slot, consumer: core_pipeline::Stage) -> bool {
    use Slot::*;
    match slot {
        Var(_) | Patch(_) | TexCoord(_) | Fog | Color(_) | BackColor(_) => true,
        Position | PointSize | ClipVertex | ClipDistance(_) | CullDistance(_) | Layer
        | Viewport => consumer != core_pipeline::Stage::Fragment,
        _ => false,
    }
}

pub fn relocate(func: &mut Function, accesses: &[Value], (slot, component): Component) {
    for access in accesses {
        if let Op::Intrinsic(_, indices) = &mut func[*access].op {
            (indices.slot, indices.component) = (Some(slot), component);
        }
    }
}
