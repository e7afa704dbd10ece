//! The exports with which a hardware vertex shader hands a vertex to the rasteriser.

use std::collections::BTreeMap;

use core_pipeline::Slot;
use r600_isa::{Chip, Export, ExportTarget};

use super::emit::{Emitter, Selected, Vector, vector};
use super::links::Links;
use crate::ir::{Op, Spaces, Src};

/// What the rasteriser uses itself. Such an output is a parameter too only if the fragment shader reads it.
fn is_fixed_function(slot: Slot) -> bool {
    use Slot::{ClipDistance, ClipVertex, CullDistance, Layer, PointSize, Position, Viewport};
    matches!(
        slot,
        Position | PointSize | ClipVertex | ClipDistance(_) | CullDistance(_) | Layer | Viewport
    )
}

/// With zero for the components in `mask` that were never written.
fn filled(mut components: Vector, mask: u8) -> Vector {
    (0..4)
        .filter(|&at| mask >> at & 1 != 0)
        .for_each(|at| components[at] = or_zero(components[at]));
    components
}

pub fn or_zero(src: Src) -> Src {
    if src == Src::UNUSED { Src::ZERO } else { src }
}

impl Emitter {
    /// All the exports of one kind, by target. The hardware waits for one, so there is an empty one if need be.
    pub fn export_all(&mut self, target: ExportTarget, exports: &[(u16, Vector)]) {
        let exports = if exports.is_empty() { &[(0, Vector::default())] } else { exports };
        for (index, (base, data)) in exports.iter().enumerate() {
            let export = Export {
                done: index + 1 == exports.len(),
                target,
                base: *base,
                element_size: 3,
                ..Export::default()
            };
            let instr = self.emit(Op::Export(export), &[], data);
            // Reading `MEMORY` puts it after the kills.
            (instr.reads, instr.writes) = (Spaces::MEMORY, Spaces::OUTPUT);
        }
    }

    pub fn export_vertex(&mut self, outputs: &BTreeMap<Slot, Vector>, links: &Links) -> Selected {
        self.because("position exports");
        if outputs.contains_key(&Slot::ShadingRate) {
            return self.lacks("variable-rate shading");
        }
        let positions = self.positions(outputs)?;
        self.export_all(
            ExportTarget::Position,
            &(Export::POSITION..).zip(positions).collect::<Vec<_>>(),
        );

        self.because("parameter exports");
        let read =
            |slot: Slot| links.fragment_inputs().and_then(|inputs| inputs.get(&slot).copied());
        let wanted =
            outputs.iter().filter(|&(&slot, _)| !is_fixed_function(slot) || read(slot).is_some());
        let (slots, data): (Vec<Slot>, Vec<Vector>) =
            wanted.map(|(&slot, &data)| (slot, filled(data, read(slot).unwrap_or(0)))).unzip();
        if slots.len() > Chip::PARAMETERS as usize {
            return self.lacks(format_args!("more than {} varyings", Chip::PARAMETERS));
        }
        self.program.config.vertex_outputs.parameters = slots;
        self.export_all(ExportTarget::Parameter, &(0..).zip(data).collect::<Vec<_>>());
        Ok(())
    }

    fn positions(&mut self, outputs: &BTreeMap<Slot, Vector>) -> Selected<Vec<Vector>> {
        let output = |slot: Slot| outputs.get(&slot).copied().unwrap_or_default();
        let mut positions = vec![filled(output(Slot::Position), 0b1111)];
        let [point_size, layer, viewport] =
            [Slot::PointSize, Slot::Layer, Slot::Viewport].map(|slot| output(slot)[0]);
        let miscellany = [point_size, Src::UNUSED, layer, viewport];
        positions.extend((miscellany != Vector::default()).then_some(miscellany));

        let distances = |slot: fn(u8) -> Slot, clips: bool| {
            let all = [output(slot(0)), output(slot(1))].concat();
            let count = all.iter().rposition(|&src| src != Src::UNUSED).map_or(0, |last| last + 1);
            all.into_iter().take(count).map(move |src| (src, clips))
        };
        let all: Vec<_> = distances(Slot::ClipDistance, true)
            .chain(distances(Slot::CullDistance, false))
            .collect();
        if all.len() > 8 {
            return self.lacks("more than 8 clip and cull distances");
        }
        let config = &mut self.program.config.vertex_outputs;
        [config.point_size, config.layer, config.viewport] =
            [point_size, layer, viewport].map(|src| src != Src::UNUSED);
        for (bit, &(_, clips)) in
            all.iter().enumerate().filter(|(_, distance)| distance.0 != Src::UNUSED)
        {
            *if clips { &mut config.clip_mask } else { &mut config.cull_mask } |= 1 << bit;
        }
        positions.extend(all.chunks(4).map(|four| vector(four.iter().map(|distance| distance.0))));
        Ok(positions)
    }
}
