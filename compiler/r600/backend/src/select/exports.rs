//! The exports with which a hardware vertex shader hands a vertex to the rasteriser.

use std::collections::BTreeMap;

use core_pipeline::Slot;
use r600_isa::{Chip, Export, ExportTarget, VEC4_ELEMENT};

use super::emit::{Emitter, Selected, Vector, has_component, vector};
use super::links::Links;
use crate::ir::{Op, Spaces, Src, XYZW};

/// What the rasteriser uses itself. Such an output is a parameter too only if the fragment shader
/// reads it.
fn is_fixed_function(slot: Slot) -> bool {
    use Slot::{ClipDistance, ClipVertex, CullDistance, Layer, PointSize, Position, Viewport};
    matches!(
        slot,
        Position | PointSize | ClipVertex | ClipDistance(_) | CullDistance(_) | Layer | Viewport
    )
}

/// With zero for the components in `mask` that were never written.
fn filled(mut components: Vector, mask: u8) -> Vector {
    for (index, component) in components.iter_mut().enumerate() {
        if has_component(mask, index) {
            *component = component.or_zero();
        }
    }
    components
}

impl Emitter {
    /// All the exports of one kind, by target. The hardware waits for one, so there is an empty one
    /// if need be.
    pub fn export_all(&mut self, target: ExportTarget, exports: &[(u16, Vector)]) {
        let exports = if exports.is_empty() { &[(0, Vector::default())] } else { exports };
        for (index, (base, data)) in exports.iter().enumerate() {
            let export = Export {
                done: index + 1 == exports.len(),
                target,
                base: *base,
                element_size: VEC4_ELEMENT,
                ..Export::default()
            };
            let instr = self.emit(Op::Export(export), &[], data);
            // Reading `MEMORY` puts it after the kills.
            instr.reads = Spaces::MEMORY;
            instr.writes = Spaces::OUTPUT;
        }
    }

    pub fn export_vertex(&mut self, outputs: &BTreeMap<Slot, Vector>, links: &Links) -> Selected {
        self.because("position exports");
        if outputs.contains_key(&Slot::ShadingRate) {
            return self.lacks("variable-rate shading");
        }
        let positions = self.positions(outputs)?;
        let positions: Vec<_> = (Export::POSITION..).zip(positions).collect();
        self.export_all(ExportTarget::Position, &positions);

        self.because("parameter exports");
        let mut slots = Vec::new();
        let mut parameters = Vec::new();
        for (&slot, &data) in outputs {
            let read = links.fragment_inputs().and_then(|inputs| inputs.get(&slot).copied());
            if read.is_some() || !is_fixed_function(slot) {
                parameters.push((slots.len() as u16, filled(data, read.unwrap_or(0))));
                slots.push(slot);
            }
        }
        if slots.len() > Chip::PARAMETERS as usize {
            return self.lacks(format_args!("more than {} varyings", Chip::PARAMETERS));
        }
        self.program.config.vertex_outputs.parameters = slots;
        self.export_all(ExportTarget::Parameter, &parameters);
        Ok(())
    }

    /// The position; then point size, layer and viewport if there are any; then the distances.
    fn positions(&mut self, outputs: &BTreeMap<Slot, Vector>) -> Selected<Vec<Vector>> {
        let output = |slot: Slot| outputs.get(&slot).copied().unwrap_or_default();
        let mut positions = vec![filled(output(Slot::Position), XYZW)];
        let [point_size, layer, viewport] =
            [Slot::PointSize, Slot::Layer, Slot::Viewport].map(|slot| output(slot)[0]);
        let extras = [point_size, Src::UNUSED, layer, viewport];
        if extras != Vector::default() {
            positions.push(extras);
        }

        // Clip and cull distances share two vectors, each kind up to the last that is written.
        let mut distances = Vec::new();
        let mut append = |slot: fn(u8) -> Slot| {
            let all = [output(slot(0)), output(slot(1))].concat();
            let count = all.iter().rposition(|src| src.is_used()).map_or(0, |last| last + 1);
            distances.extend_from_slice(&all[..count]);
            count
        };
        let clip_count = append(Slot::ClipDistance);
        append(Slot::CullDistance);
        if distances.len() > 8 {
            return self.lacks("more than 8 clip and cull distances");
        }
        positions.extend(distances.chunks(4).map(|four| vector(four.iter().copied())));

        let config = &mut self.program.config.vertex_outputs;
        config.point_size = point_size.is_used();
        config.layer = layer.is_used();
        config.viewport = viewport.is_used();
        for (bit, distance) in distances.iter().enumerate() {
            let mask = if bit < clip_count { &mut config.clip_mask } else { &mut config.cull_mask };
            *mask |= u8::from(distance.is_used()) << bit;
        }
        Ok(positions)
    }
}
