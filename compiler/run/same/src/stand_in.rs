//! Adds the stages without which a pipeline cannot run. They only hand values on.
//!
//! A stage that has no vertex shader before it gets one that takes each of its inputs from an
//! attribute. An evaluation shader also gets a control shader for its patch inputs and levels, and
//! a control shader that comes last gets an evaluation shader that brings its outputs to light.

use std::collections::BTreeMap;

use compile::Linked;
use core_pipeline::{Attribute, ScalarKind, Slot, Stage};
use nir::{
    Access, AluOp, BaseType, Builder, Function, Intrinsic, Mode, ScalarType, Shader, Shape, Src,
    TessDomain, Type, VarId, Variable,
};

use crate::ports::{Location, Port, ports_of, used_ports};

const LEVELS: [(Slot, u32); 2] = [(Slot::TessLevelOuter, 4), (Slot::TessLevelInner, 2)];

/// For each location that a stand-in has made up, the one whose value it carries.
#[derive(Default)]
pub struct Carriers(BTreeMap<Location, Location>);

impl Carriers {
    /// The location in the user's own stage that this one stands for.
    pub fn resolve(&self, location: Location) -> Location {
        self.0.get(&location).copied().unwrap_or(location)
    }
}

/// Completes the pipeline. Gives the carriers of its inputs, and those of its outputs.
pub fn complete(linked: &mut Linked) -> [Carriers; 2] {
    let Linked { shaders, pipeline } = linked;
    let mut inputs = Carriers::default();
    let mut outputs = Carriers::default();
    if let Some(control) = shaders.last_mut().filter(|last| last.stage() == Stage::TessControl) {
        // Isolines need the fewest levels, so the fewest patches are culled for lack of one.
        control.info.tess.domain.get_or_insert(TessDomain::Isolines);
        let evaluation = evaluation_after(control, &mut outputs);
        shaders.push(evaluation);
    }
    if shaders[0].stage() == Stage::TessEval {
        let points = pipeline.state.patch_control_points.unwrap_or(1);
        shaders[0].info.tess.vertices_out = points.into();
        shaders.insert(0, control_before(&shaders[0], &mut inputs));
    }
    if !matches!(shaders[0].stage(), Stage::Vertex | Stage::Task | Stage::Mesh | Stage::Compute) {
        let vertex = vertex_before(&shaders[0], &mut inputs);
        pipeline.attributes = attributes_of(&vertex);
        pipeline.vertex_stride = 16 * pipeline.attributes.len() as u32;
        shaders.insert(0, vertex);
    }
    [inputs, outputs]
}

fn vertex_before(consumer: &Shader, carriers: &mut Carriers) -> Shader {
    let mut stand_in = StandIn::new(Stage::Vertex, consumer, Slot::Attribute(0));
    let is_fragment = consumer.stage() == Stage::Fragment;
    let mut outputs = BTreeMap::new();
    for port in used_ports(consumer, Mode::ShaderIn) {
        let comes_from_hardware = match port.start.slot {
            Slot::PrimitiveId | Slot::PointCoord => true,
            Slot::Layer | Slot::Viewport | Slot::Position => is_fragment,
            _ => false,
        };
        if comes_from_hardware {
            continue;
        }
        let output = *outputs.entry(port.var).or_insert_with(|| {
            let input = &consumer.variables[port.var];
            let single =
                Variable { ty: input.io_type().clone(), per_vertex: false, ..input.clone() };
            stand_in.declare(&single, Mode::ShaderOut)
        });
        let attribute = stand_in.carrier(&port, Mode::ShaderIn, None, carriers);
        let from = stand_in.deref(attribute, None, &[]);
        let to = stand_in.deref(output, None, &port.path);
        stand_in.copy(&port, from, to);
    }
    if is_fragment {
        stand_in.shader.info.clip_distance_array_size = consumer.info.clip_distance_array_size;
        stand_in.shader.info.cull_distance_array_size = consumer.info.cull_distance_array_size;
        stand_in.write_position();
    }
    stand_in.finish()
}

/// What belongs to the patch as a whole travels with its first vertex.
fn control_before(evaluation: &Shader, carriers: &mut Carriers) -> Shader {
    let inputs = evaluation.variables.with_mode(Mode::ShaderIn);
    let varyings = inputs.filter(|(_, var)| matches!(var.location, Some(Slot::Var(_))));
    let ends = varyings.filter_map(|(_, var)| Some(var.location?.offset(var.slot_count())));
    let first_free = ends.max().unwrap_or(Slot::Var(0));
    let mut stand_in = StandIn::new(Stage::TessControl, evaluation, first_free);
    let points = evaluation.info.tess.vertices_out;
    stand_in.shader.info.tess = evaluation.info.tess;

    let mut needed = Vec::new();
    for (slot, count) in LEVELS {
        let ty = Type::array(Type::scalar(ScalarType::FLOAT), count, None);
        let levels = Variable::new("levels", Mode::ShaderOut, ty);
        needed.push(Variable { location: Some(slot), patch: true, compact: true, ..levels });
    }
    for (_, var) in evaluation.variables.with_mode(Mode::ShaderIn) {
        if var.per_vertex {
            needed.push(Variable {
                ty: Type::array(var.io_type().clone(), points, None),
                ..var.clone()
            });
        } else if matches!(var.location, Some(Slot::Patch(_))) {
            needed.push(var.clone());
        }
    }

    let own_vertex = Some(stand_in.b.simple(Intrinsic::LoadInvocationId, &[], Shape::WORD));
    let first_vertex = Some(stand_in.b.uint(0));
    for var in &needed {
        let output = stand_in.declare(var, Mode::ShaderOut);
        let input = var.per_vertex.then(|| stand_in.declare(var, Mode::ShaderIn));
        for port in ports_of(output, var) {
            let from = if let Some(input) = input {
                stand_in.deref(input, own_vertex, &port.path)
            } else {
                let carrier = stand_in.carrier(&port, Mode::ShaderIn, Some(points), carriers);
                stand_in.deref(carrier, first_vertex, &[])
            };
            let to = stand_in.deref(output, own_vertex, &port.path);
            stand_in.copy(&port, from, to);
        }
    }
    stand_in.finish()
}

/// A vertex has no room for a whole patch, so patches take turns in which control point they show.
fn evaluation_after(control: &Shader, carriers: &mut Carriers) -> Shader {
    let mut stand_in = StandIn::new(Stage::TessEval, control, Slot::Var(0));
    stand_in.shader.info.tess = control.info.tess;
    let patch = stand_in.b.simple(Intrinsic::LoadPrimitiveId, &[], Shape::WORD);
    let points = control.info.tess.vertices_out.max(1);
    let shown = Some(stand_in.b.alu_imm(AluOp::Umod, patch, points.into()));
    let mut inputs = BTreeMap::new();
    for port in used_ports(control, Mode::ShaderOut) {
        let input = *inputs
            .entry(port.var)
            .or_insert_with(|| stand_in.declare(&control.variables[port.var], Mode::ShaderIn));
        let output = stand_in.carrier(&port, Mode::ShaderOut, None, carriers);
        let from = stand_in.deref(input, shown, &port.path);
        let to = stand_in.deref(output, None, &[]);
        stand_in.copy(&port, from, to);
    }
    stand_in.write_position();
    stand_in.finish()
}

/// Four words for each slot.
fn attributes_of(vertex: &Shader) -> Vec<Attribute> {
    let mut attributes = Vec::new();
    for (_, var) in vertex.variables.with_mode(Mode::ShaderIn) {
        let kind = match var.ty.scalar_type().map(|scalar| scalar.base) {
            Some(BaseType::Float) => ScalarKind::Float,
            Some(BaseType::Int) => ScalarKind::Int,
            _ => ScalarKind::Uint,
        };
        for _ in 0..var.slot_count() {
            let location = attributes.len() as u8;
            let offset = 16 * u32::from(location);
            attributes.push(Attribute {
                name: String::new(),
                location,
                kind,
                components: 4,
                offset,
                is_wide: var.ty.without_arrays().scalar_type().is_some_and(|it| it.bits == 64),
            });
        }
    }
    attributes
}

/// A stand-in while it is built.
struct StandIn {
    shader: Shader,
    b: Builder,
    /// The slot that the next carrier gets.
    free_slot: Slot,
}

impl StandIn {
    fn new(stage: Stage, neighbour: &Shader, free_slot: Slot) -> Self {
        let shader = Shader::new(stage, neighbour.trace.clone());
        let mut b = Builder::new(Function::new("main", Vec::new()), shader.trace.clone());
        b.set_origin(shader.trace.abi("stand-in for a missing stage"));
        Self { shader, b, free_slot }
    }

    /// Adds the counterpart of a neighbour's variable.
    fn declare(&mut self, var: &Variable, mode: Mode) -> VarId {
        self.shader.variables.add(Variable { mode, id: None, initializer: None, ..var.clone() })
    }

    /// Adds a variable in a slot of its own for the port's value, or for that of so many vertices.
    fn carrier(
        &mut self,
        port: &Port,
        mode: Mode,
        vertices: Option<u32>,
        carriers: &mut Carriers,
    ) -> VarId {
        let start = Location { slot: self.free_slot, component: 0 };
        self.free_slot = start.slot.offset(port.ty().slot_count());
        for (carrier, carried) in port.locations_from(start).zip(port.locations()) {
            // An attribute may carry what a stand-in control shader takes for a carrier in turn.
            let carried = if mode == Mode::ShaderIn { carriers.resolve(carried) } else { carried };
            carriers.0.insert(carrier, carried);
        }
        let ty = vertices.map_or(port.ty(), |count| Type::array(port.ty(), count, None));
        self.shader.variables.add(Variable {
            location: Some(start.slot),
            per_vertex: vertices.is_some(),
            ..Variable::new("carrier", mode, ty)
        })
    }

    /// `vertex` is used only if the variable has a value for each.
    fn deref(&mut self, id: VarId, vertex: Option<Src>, path: &[u32]) -> Src {
        let var = &self.shader.variables[id];
        let mut deref = self.b.deref_var(id);
        if let Some(vertex) = vertex.filter(|_| var.per_vertex) {
            deref = self.b.deref_array(deref, vertex);
        }
        let mut ty = var.io_type().clone();
        for &index in path {
            deref = self.b.deref_child(deref, &ty, index);
            ty = ty.child(index).expect("the path was found in this type");
        }
        deref
    }

    fn copy(&mut self, port: &Port, from: Src, to: Src) {
        let shape = Shape::new(port.components, port.scalar.bits);
        let value = self.b.load_deref(from, shape, Access::empty());
        self.b.store_deref(to, value, Access::empty());
    }

    /// The hardware needs one, though no rasteriser will look at it.
    fn write_position(&mut self) {
        let position =
            Variable::new("position", Mode::ShaderOut, Type::Vector(ScalarType::FLOAT, 4));
        let var =
            self.shader.variables.add(Variable { location: Some(Slot::Position), ..position });
        let centre = self.b.constant(&[0, 0, 0, 1f32.to_bits().into()], 32);
        self.b.store_var(var, centre);
    }

    fn finish(mut self) -> Shader {
        self.shader.add_function(self.b.finish());
        self.shader
    }
}
