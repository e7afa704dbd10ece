//! Puts a place and its values into words, and finds the source lines that wrote it.

use core_pipeline::{Slot, Stage};
use itertools::Itertools;
use nir::{BaseType, InstrId, Intrinsic, Shader, VarId};
use run_data::{Divergence, SourceLine};
use sim_nir::{Invocation, Store};

use crate::generate::{Launch, Trial};
use crate::ports::Location;
use crate::results::{Place, Value, add_places_at};
use crate::round::{Judged, Meaning};
use crate::side::{Side, output_variable};

const MAX_LINES: usize = 4;

/// What is known of one round.
pub struct Describer<'a> {
    pub sides: &'a [Side; 2],
    pub trial: &'a Trial,
    pub meanings: &'a [Meaning; 2],
}

impl Describer<'_> {
    pub fn divergence(&self, judged: &Judged) -> Divergence {
        let place = judged.place;
        let stores = [0, 1].map(|side| self.store_to(side, place));
        let value = |side: usize| {
            let is_memory = matches!(place, Place::Buffer { .. } | Place::Texel { .. });
            let remark =
                if is_memory && stores[side].is_none() { ", as it was before" } else { "" };
            format!("{}{remark}", show(place, judged.values[side]))
        };
        Divergence {
            what: format!("{}{}", self.output(place), self.element(place)),
            invocation: self.invocation(place, stores),
            values: [0, 1].map(value),
            lines: [0, 1].map(|side| self.lines(side, place, stores[side])),
        }
    }

    /// The vector, buffer or image that a place is in.
    pub fn output(&self, place: Place) -> String {
        let memory = &self.trial.memory;
        match place {
            Place::Shape => "the number of vertices in a primitive".to_owned(),
            Place::Emitted { .. } => "the number of primitives made".to_owned(),
            Place::Kept { .. } => "the pixel's fate".to_owned(),
            Place::Buffer { buffer, .. } => memory.written_buffers[&buffer].name.clone(),
            Place::Texel { texture, .. } => memory.written_images[&texture].clone(),
            Place::Vertex { location, .. } | Place::Pixel { location, .. } => {
                let name_in = |side: &Side| {
                    let shader = writer_of(side, place)?;
                    let name = &shader.variables[output_variable(shader, location)?].name;
                    (!name.is_empty()).then(|| format!(" (`{name}`)"))
                };
                let name = self.sides.iter().find_map(name_in).unwrap_or_default();
                format!("{}{name}", slot_name(location.slot))
            }
        }
    }

    /// Where in its output a place is.
    fn element(&self, place: Place) -> String {
        let memory = &self.trial.memory;
        match place {
            Place::Vertex { location, .. } | Place::Pixel { location, .. } => {
                format!(", component {}", component_number(location))
            }
            Place::Buffer { buffer, offset } => {
                match memory.written_buffers[&buffer].path_to(offset) {
                    Some(path) => format!(", `{path}` at byte {offset}"),
                    None => format!(", byte {offset}"),
                }
            }
            Place::Texel { texture, index, channel } => {
                let [width, height, _] = memory.resources.textures[texture].levels[0].size;
                let row = index / width;
                let at = [index % width, row % height, row / height];
                format!(", texel {}, channel {channel}", tuple(&at))
            }
            _ => String::new(),
        }
    }

    fn invocation(&self, place: Place, stores: [Option<Store>; 2]) -> Option<String> {
        match place {
            Place::Shape => None,
            Place::Emitted { primitive } => Some(format!("input primitive {primitive}")),
            Place::Vertex { primitive, ordinal, corner, location } => {
                let side = &self.sides[0];
                let Launch::Draw(drawing) = &self.trial.launch else { return None };
                let last = side.last_of_vertices()?;
                Some(match last.stage() {
                    Stage::Vertex => {
                        let corners = drawing.draw(side).vertices_per_primitive as u32;
                        format!("vertex {}", primitive * corners + u32::from(corner))
                    }
                    Stage::TessControl if location.slot.is_per_patch() => {
                        format!("patch {primitive}")
                    }
                    Stage::TessControl => {
                        let point = primitive % last.info.tess.vertices_out.max(1);
                        format!("control point {point} of patch {primitive}")
                    }
                    _ => format!(
                        "vertex {corner} of primitive {ordinal} from input primitive {primitive}"
                    ),
                })
            }
            Place::Kept { x, y } | Place::Pixel { x, y, .. } => Some(format!("pixel ({x}, {y})")),
            Place::Buffer { .. } | Place::Texel { .. } => match stores[0].or(stores[1])?.invocation
            {
                Invocation::Unnamed => None,
                Invocation::Pixel(pixel) => Some(format!("pixel {}", tuple(&pixel))),
                Invocation::Compute { workgroup, local_index } => {
                    Some(format!("invocation {local_index} of workgroup {}", tuple(&workgroup)))
                }
            },
        }
    }

    /// The last store of one side to a place in memory.
    fn store_to(&self, side: usize, place: Place) -> Option<Store> {
        let mut stores = self.meanings[side].evidence.stores.iter();
        let found = stores.find(|&(&address, _)| {
            let mut places = Vec::new();
            add_places_at(address, &self.trial.memory, &mut places);
            places.contains(&place)
        });
        found.map(|(_, &store)| store)
    }

    fn lines(&self, index: usize, place: Place, store: Option<Store>) -> Vec<SourceLine> {
        use Intrinsic::{Demote, DemoteIf, EmitVertex, Terminate, TerminateIf};
        let side = &self.sides[index];
        let shader = writer_of(side, place);
        let ids = match (place, shader) {
            (Place::Vertex { location, .. } | Place::Pixel { location, .. }, Some(shader)) => {
                output_variable(shader, location).map_or(Vec::new(), |var| assignments(shader, var))
            }
            (Place::Kept { .. }, Some(shader)) => {
                calls(shader, &[Demote, DemoteIf, Terminate, TerminateIf])
            }
            (Place::Emitted { .. }, Some(shader)) => calls(shader, &[EmitVertex]),
            _ => Vec::from_iter(store.map(|store| store.instr)),
        };
        // All stages share one trace.
        let trace = &side.linked.shaders[0].trace;
        let reached = ids.into_iter().filter(|&id| self.meanings[index].evidence.has_reached(id));
        let lines = reached.filter_map(|id| side.line_of(trace.span(id)));
        lines.unique_by(|line| (line.file.clone(), line.line)).take(MAX_LINES).collect()
    }
}

/// The stage that has the place among its outputs.
fn writer_of(side: &Side, place: Place) -> Option<&Shader> {
    match place {
        Place::Shape | Place::Emitted { .. } | Place::Vertex { .. } => side.last_of_vertices(),
        Place::Kept { .. } | Place::Pixel { .. } => side.shader(Stage::Fragment),
        Place::Buffer { .. } | Place::Texel { .. } => None,
    }
}

fn calls(shader: &Shader, intrinsics: &[Intrinsic]) -> Vec<InstrId> {
    let mut ids = Vec::new();
    shader.main().for_each_instr(|_, instr| {
        if instr.intrinsic().is_some_and(|(intrinsic, _)| intrinsics.contains(&intrinsic)) {
            ids.push(instr.id);
        }
    });
    ids
}

/// The stores to an output. Most stages work on a temporary and copy that out, so it is the stores
/// to the temporary that the source has.
fn assignments(shader: &Shader, output: VarId) -> Vec<InstrId> {
    let function = shader.main();
    let variable_of = |instr: &nir::Instr, access: Intrinsic| {
        let is_access = instr.intrinsic()?.0 == access;
        function.deref_variable(instr.srcs.first().filter(|_| is_access)?.value)
    };
    let mut assigned = output;
    function.for_each_instr(|_, instr| {
        if shader.stage() != Stage::TessControl
            && variable_of(instr, Intrinsic::StoreDeref) == Some(output)
            && let Some(temporary) =
                variable_of(&function[instr.srcs[1].value], Intrinsic::LoadDeref)
        {
            assigned = temporary;
        }
    });
    let mut ids = Vec::new();
    function.for_each_instr(|_, instr| {
        if variable_of(instr, Intrinsic::StoreDeref) == Some(assigned) {
            ids.push(instr.id);
        }
    });
    ids
}

fn slot_name(slot: Slot) -> String {
    let name = match slot {
        Slot::Var(location) | Slot::FragData(location) => {
            return format!("the output at location {location}");
        }
        Slot::Patch(location) => return format!("the patch output at location {location}"),
        Slot::Position => "the position",
        Slot::PointSize => "the point size",
        Slot::ClipDistance(_) => "the clip distances",
        Slot::CullDistance(_) => "the cull distances",
        Slot::Layer => "the layer",
        Slot::Viewport => "the viewport index",
        Slot::TessLevelOuter => "the outer levels",
        Slot::TessLevelInner => "the inner levels",
        Slot::FragDepth => "the depth",
        Slot::SampleMask => "the sample mask",
        other => return format!("the output {other}"),
    };
    name.to_owned()
}

/// Distances count on from one slot into the next.
fn component_number(Location { slot, component }: Location) -> u8 {
    match slot {
        Slot::ClipDistance(index) | Slot::CullDistance(index) => 4 * index + component,
        _ => component,
    }
}

pub fn tuple(numbers: &[u32]) -> String {
    format!("({})", numbers.iter().join(", "))
}

fn show(place: Place, value: Value) -> String {
    let Some(number) = value else { return "not written, or undefined".to_owned() };
    match (place, number.scalar.base) {
        (Place::Kept { .. }, _) => if number.bits == 0 { "discarded" } else { "kept" }.to_owned(),
        (_, BaseType::Float) => match number.double {
            Some(double) => format!("{double:?}"),
            None => format!("{:?}", number.float()),
        },
        (_, BaseType::Int) => (number.bits as i32).to_string(),
        _ => number.bits.to_string(),
    }
}
