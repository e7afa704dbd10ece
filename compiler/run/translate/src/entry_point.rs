//! Puts a new entry point around a shader's own. It fills the inputs, calls the shader, and passes
//! the outputs on in the conventions of the browser's API.
//!
//! A target's rows lie in memory as they do in the emulator, whichever API the shader was written
//! for. So `gl_FragCoord`, derivatives and the texels of a Shadertoy's buffers need no turning.

use core_pipeline::{Api, ScalarKind};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass, Word};
use run_data::{LIMITS_SLOT, Limits, OVERRUN_COLOUR, TranslationJob, WebApi};

use crate::buffers::Words;
use crate::editor::{Editor, ids};
use crate::interface::{Interface, Interpolation, Location, Port, Role, Varyings};
use crate::{Result, guard};

pub const NAME: &str = "main";
/// A vertex has no colour by which to ask for more, so its limit is fixed.
const VERTEX_ITERATIONS: u32 = 1 << 16;
/// The scene draws one instance, of one view, with one sample in a pixel.
const ALWAYS_ZERO: [BuiltIn; 10] = [
    BuiltIn::InstanceIndex,
    BuiltIn::InstanceId,
    BuiltIn::BaseVertex,
    BuiltIn::BaseInstance,
    BuiltIn::DrawIndex,
    BuiltIn::DeviceIndex,
    BuiltIn::ViewIndex,
    BuiltIn::ViewportIndex,
    BuiltIn::Layer,
    BuiltIn::SampleId,
];

struct Wrapper<'a> {
    editor: &'a mut Editor,
    interface: &'a Interface,
    /// The new inputs and outputs.
    variables: Vec<Word>,
}

pub fn wrap_vertex(
    editor: &mut Editor,
    interface: &Interface,
    varyings: &Varyings,
    job: &TranslationJob,
) -> Result<()> {
    let mut wrapper = Wrapper { editor, interface, variables: Vec::new() };
    for (index, attribute) in (0..).zip(&job.pipeline.attributes) {
        let scalar = match attribute.kind {
            ScalarKind::Float => wrapper.editor.float(),
            ScalarKind::Int => wrapper.editor.int(),
            ScalarKind::Uint | ScalarKind::Bool => wrapper.editor.uint(),
        };
        let input = wrapper.located(StorageClass::Input, scalar, index);
        wrapper.scatter(input, attribute.location.into());
    }
    wrapper.fill_built_ins(|wrapper, built_in| {
        let uint = wrapper.editor.uint();
        let is_index = matches!(built_in, BuiltIn::VertexIndex | BuiltIn::VertexId);
        is_index.then(|| wrapper.read_built_in(BuiltIn::VertexIndex, uint))
    })?;

    let iterations = wrapper.editor.uint_constant(VERTEX_ITERATIONS);
    let has_overrun = wrapper.call_shader(iterations);
    for (index, (&number, &interpolation)) in (0..).zip(varyings) {
        let (output, scalar) = wrapper.varying(StorageClass::Output, index, interpolation);
        let value = wrapper.gather(number, scalar);
        wrapper.editor.effect(Op::Store, &[output, value]);
    }
    let position = wrapper.position(job, has_overrun);
    wrapper.write_built_in(BuiltIn::Position, position);
    wrapper.finish(ExecutionModel::Vertex);
    Ok(())
}

pub fn wrap_fragment(
    editor: &mut Editor,
    interface: &Interface,
    varyings: &Varyings,
    job: &TranslationJob,
) -> Result<()> {
    if interface.output(BuiltIn::SampleMask).is_some() {
        return Err("it writes a sample mask".to_owned());
    }
    let limits = Words::declare(editor, LIMITS_SLOT, Limits::BYTES, false);
    let mut wrapper = Wrapper { editor, interface, variables: Vec::new() };
    for (index, (&number, &interpolation)) in (0..).zip(varyings) {
        let (input, _) = wrapper.varying(StorageClass::Input, index, interpolation);
        wrapper.scatter(input, number);
    }
    wrapper.fill_built_ins(|wrapper, built_in| match built_in {
        BuiltIn::FragCoord => Some(wrapper.frag_coord(job.pipeline.api, limits)),
        BuiltIn::FrontFacing => {
            let boolean = wrapper.editor.boolean();
            Some(wrapper.read_built_in(built_in, boolean))
        }
        _ => None,
    })?;

    let iterations = limits.read(wrapper.editor, Limits::ITERATIONS_OFFSET, None);
    let has_overrun = wrapper.call_shader(iterations);
    wrapper.write_colour(has_overrun);
    if let Some(port) = interface.output(BuiltIn::FragDepth).filter(|_| job.has_depth) {
        let depth = wrapper.load(port);
        wrapper.write_built_in(BuiltIn::FragDepth, depth);
    }
    wrapper.finish(ExecutionModel::Fragment);
    Ok(())
}

/// The ports at a location.
fn ports_at(ports: &[Port], number: u32) -> impl Iterator<Item = (&Port, Location)> {
    ports.iter().filter_map(move |port| match port.role {
        Role::At(at) if at.number == number && !at.is_second_source => Some((port, at)),
        _ => None,
    })
}

impl Wrapper<'_> {
    fn variable(
        &mut self,
        class: StorageClass,
        ty: Word,
        kind: Decoration,
        value: Operand,
    ) -> Word {
        let variable = self.editor.variable(class, ty);
        self.editor.decorate(variable, kind, Some(value));
        self.variables.push(variable);
        variable
    }

    /// A new input or output of four components.
    fn located(&mut self, class: StorageClass, scalar: Word, location: u32) -> Word {
        let ty = self.editor.vector(scalar, 4);
        self.variable(class, ty, Decoration::Location, location.into())
    }

    /// Gives the variable, and the type of its components. A flat one carries bits.
    fn varying(&mut self, class: StorageClass, index: u32, how: Interpolation) -> (Word, Word) {
        let (scalar, decoration) = match how {
            Interpolation::Perspective => (self.editor.float(), None),
            Interpolation::Linear => (self.editor.float(), Some(Decoration::NoPerspective)),
            Interpolation::Flat => (self.editor.uint(), Some(Decoration::Flat)),
        };
        let variable = self.located(class, scalar, index);
        if let Some(decoration) = decoration {
            self.editor.decorate(variable, decoration, None);
        }
        (variable, scalar)
    }

    fn read_built_in(&mut self, built_in: BuiltIn, ty: Word) -> Word {
        let input = self.variable(StorageClass::Input, ty, Decoration::BuiltIn, built_in.into());
        self.editor.load(input)
    }

    fn write_built_in(&mut self, built_in: BuiltIn, value: Word) {
        let ty = self.editor.type_of(value);
        let output = self.variable(StorageClass::Output, ty, Decoration::BuiltIn, built_in.into());
        self.editor.effect(Op::Store, &[output, value]);
    }

    fn load(&mut self, port: &Port) -> Word {
        let pointer = port.pointer(self.editor);
        self.editor.load(pointer)
    }

    fn store(&mut self, port: &Port, value: Word) {
        let pointer = port.pointer(self.editor);
        self.editor.effect(Op::Store, &[pointer, value]);
    }

    /// Hands the components of a new input to the shader's own inputs at this location.
    fn scatter(&mut self, input: Word, number: u32) {
        let vector = self.editor.load(input);
        let components = self.editor.parts(vector);
        for (port, at) in ports_at(&self.interface.inputs, number) {
            let (scalar, count) = self.editor.components(port.ty);
            let own = components.iter().skip(at.component as usize).take(count as usize);
            let own: Vec<Word> = own.map(|&it| self.editor.bitcast(it, scalar)).collect();
            let value = self.editor.compose(port.ty, &own);
            self.store(port, value);
        }
    }

    /// A vector of the shader's own outputs at this location, with zeros where it has none.
    fn gather(&mut self, number: u32, scalar: Word) -> Word {
        let mut components = [self.editor.constant(scalar, 0); 4];
        for (port, at) in ports_at(&self.interface.outputs, number) {
            let value = self.load(port);
            let places = components.iter_mut().skip(at.component as usize);
            for (place, part) in places.zip(self.editor.parts(value)) {
                *place = self.editor.bitcast(part, scalar);
            }
        }
        let ty = self.editor.vector(scalar, 4);
        self.editor.compose(ty, &components)
    }

    /// `value_of` gives `None` for a built-in that it does not know.
    fn fill_built_ins(
        &mut self,
        value_of: impl Fn(&mut Self, BuiltIn) -> Option<Word>,
    ) -> Result<()> {
        for port in &self.interface.inputs {
            // Both languages start a global variable at zero.
            if let Role::BuiltIn(built_in) = port.role
                && !ALWAYS_ZERO.contains(&built_in)
            {
                let value = value_of(self, built_in);
                let value = value.ok_or_else(|| format!("it reads the built-in {built_in:?}"))?;
                let value = self.editor.bitcast(value, port.ty);
                self.store(port, value);
            }
        }
        Ok(())
    }

    /// Gives whether its loops needed more than these iterations.
    fn call_shader(&mut self, iterations: Word) -> Word {
        let editor = &mut *self.editor;
        let int = editor.int();
        let counter = editor.variable(StorageClass::Private, int);
        let naming = vec![Operand::IdRef(counter), guard::COUNTER.into()];
        editor.module.debug_names.push(Instruction::new(Op::Name, None, None, naming));
        let iterations = editor.bitcast(iterations, int);
        editor.effect(Op::Store, &[counter, iterations]);

        let void = editor.void();
        editor.op(Op::FunctionCall, void, &[self.interface.function]);
        let left = editor.load(counter);
        let zero = editor.constant(int, 0);
        let boolean = editor.boolean();
        editor.op(Op::SLessThan, boolean, &[left, zero])
    }

    /// A vertex that has overrun is put where nothing is drawn.
    fn position(&mut self, job: &TranslationJob, has_overrun: Word) -> Word {
        let float = self.editor.float();
        let ty = self.editor.vector(float, 4);
        let nowhere = self.editor.constant(ty, 0);
        let Some(port) = self.interface.output(BuiltIn::Position) else { return nowhere };
        let position = self.load(port);
        let editor = &mut *self.editor;
        let [x, mut y, mut z, w] = editor.parts(position)[..] else { return nowhere };
        // Only WebGPU has its first row at y = 1.
        if job.api == WebApi::WebGpu {
            y = editor.op(Op::FNegate, float, &[y]);
        }
        // Depths start at -w in the two GLs, and at 0 in the other two.
        match (job.pipeline.api, job.api) {
            (Api::OpenGl, WebApi::WebGpu) => {
                let sum = editor.op(Op::FAdd, float, &[z, w]);
                let half = editor.float_constant(0.5);
                z = editor.op(Op::FMul, float, &[sum, half]);
            }
            (Api::Vulkan, WebApi::WebGl) => {
                let twice = editor.op(Op::FAdd, float, &[z, z]);
                z = editor.op(Op::FSub, float, &[twice, w]);
            }
            _ => {}
        }
        let position = editor.compose(ty, &[x, y, z, w]);
        editor.op(Op::Select, ty, &[has_overrun, nowhere, position])
    }

    /// An OpenGL shader may ask for rows from the top, and for whole numbers.
    fn frag_coord(&mut self, api: Api, limits: Words) -> Word {
        let float = self.editor.float();
        let ty = self.editor.vector(float, 4);
        let given = self.read_built_in(BuiltIn::FragCoord, ty);
        let editor = &mut *self.editor;
        let mut components = editor.parts(given);
        let modes = &self.interface.modes;
        if api == Api::OpenGl && modes.contains(&ExecutionMode::OriginUpperLeft) {
            let height = limits.read(editor, Limits::HEIGHT_OFFSET, None);
            let height = editor.op(Op::ConvertUToF, float, &[height]);
            components[1] = editor.op(Op::FSub, float, &[height, components[1]]);
        }
        if modes.contains(&ExecutionMode::PixelCenterInteger) {
            let half = editor.float_constant(0.5);
            for component in &mut components[..2] {
                *component = editor.op(Op::FSub, float, &[*component, half]);
            }
        }
        editor.compose(ty, &components)
    }

    /// The picture is that of the first target.
    fn write_colour(&mut self, has_overrun: Word) {
        let float = self.editor.float();
        let colour = self.gather(0, float);
        let ty = self.editor.type_of(colour);
        let alarm = OVERRUN_COLOUR.map(|channel| self.editor.float_constant(channel));
        let alarm = self.editor.compose(ty, &alarm);
        let chosen = self.editor.op(Op::Select, ty, &[has_overrun, alarm, colour]);
        let output = self.located(StorageClass::Output, float, 0);
        self.editor.effect(Op::Store, &[output, chosen]);
    }

    fn finish(self, model: ExecutionModel) {
        self.editor.effect(Op::Return, &[]);
        let function = self.editor.end_function();
        let mut operands = vec![model.into(), Operand::IdRef(function), NAME.into()];
        operands.extend(ids(&self.variables));
        let declaration = Instruction::new(Op::EntryPoint, None, None, operands);
        self.editor.module.entry_points.push(declaration);
    }
}
