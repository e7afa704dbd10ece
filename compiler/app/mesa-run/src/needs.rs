//! Lists what a source needs of the driver, after our own optimiser has removed what is dead.

use std::collections::{BTreeMap, BTreeSet};

use compile::Linked;
use core_pipeline::{ColorTarget, DescriptorKind, Layout, Slot};
use core_session::Session;
use core_source::Diagnostic;
use inputs::Front;
use nir::{AluOp, Function, IndexKind, Instr, Intrinsic, Mode, Op, Shader, Src};
use nir::{TexSrc, Variable};
use run_data::Variant;

/// How far into an index a constant term is looked for.
const INDEX_DEPTH: u32 = 4;

/// Descriptors of one class lie in the order of their bindings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Image,
    Sampler,
    /// Texel buffers too.
    Buffer,
}

impl Class {
    /// That of a binding's first descriptor.
    pub fn of(kind: DescriptorKind) -> Self {
        use DescriptorKind::*;
        match kind {
            Sampler => Self::Sampler,
            CombinedImageSampler | SampledImage | StorageImage | InputAttachment => Self::Image,
            _ => Self::Buffer,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Image => "image",
            Self::Sampler => "sampler",
            Self::Buffer => "buffer",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Descriptor {
    pub set: u32,
    pub binding: u32,
    /// 0 for an index that is not constant.
    pub element: u32,
    pub class: Class,
}

/// One component of an input of a fragment shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Component {
    pub slot: Slot,
    pub channel: u8,
}

pub struct Input {
    pub component: Component,
    pub is_flat: bool,
    /// The index of its variable in [`Needs::input_variables`].
    pub variable: usize,
    /// Something reads it that is no arithmetic, so linking cannot have moved its readers.
    pub is_read_as_it_is: bool,
    /// The same, as long as it is interpolated: only linear arithmetic can then be moved.
    pub has_nonlinear_reader: bool,
}

pub struct Needs {
    pub shader: Shader,
    pub layout: Layout,
    pub colour_targets: Vec<ColorTarget>,
    pub descriptors: BTreeSet<Descriptor>,
    /// The dwords that are read at constant offsets.
    pub push_constants: BTreeSet<u32>,
    /// In the order of their locations.
    pub inputs: Vec<Input>,
    pub input_variables: Vec<Variable>,
    /// The intrinsics that the source has before any optimisation.
    pub intrinsics: BTreeSet<Intrinsic>,
    /// An array of descriptors has an index such as `i + 1`.
    pub has_offset_index: bool,
    /// It asks for the size of a mipmap level, which the data may not have.
    pub asks_for_level_size: bool,
    /// It converts a float to 16 bits and straight back.
    pub widens_narrowed_float: bool,
    /// How many atomics have a result that is used.
    pub fetching_atomics: usize,
}

impl Needs {
    /// `front` has one stage.
    pub fn of(front: &Front, variant: &Variant) -> Result<Self, Diagnostic> {
        let mut session = Session::new(variant.target, &variant.options);
        let mut linked = compile::link(front, &mut session)?;
        let mut intrinsics = BTreeSet::new();
        let first = &linked.shaders[0];
        first.main().for_each_instr(|_, instr| intrinsics.extend(instr.intrinsic().map(|it| it.0)));
        let inputs = first.variables.with_mode(Mode::ShaderIn);
        let input_variables = inputs.map(|(_, variable)| variable.clone()).collect();
        compile::optimise(&mut linked, &mut session)?;

        let Linked { shaders, pipeline } = linked;
        let mut needs = Self {
            shader: shaders[0].clone(),
            layout: pipeline.layout,
            colour_targets: pipeline.color_targets,
            descriptors: BTreeSet::new(),
            push_constants: BTreeSet::new(),
            inputs: Vec::new(),
            input_variables,
            intrinsics,
            has_offset_index: false,
            asks_for_level_size: false,
            widens_narrowed_float: false,
            fetching_atomics: 0,
        };
        let function = shaders[0].main();
        let components_read = function.components_read();
        function.for_each_instr(|value, instr| {
            needs.add(function, instr, components_read[value.index()])
        });
        needs.add_inputs(function);
        Ok(needs)
    }

    pub fn has_any(&self, intrinsics: &[Intrinsic]) -> bool {
        intrinsics.iter().any(|intrinsic| self.intrinsics.contains(intrinsic))
    }

    fn add(&mut self, function: &Function, instr: &Instr, components_read: u16) {
        match &instr.op {
            Op::Tex(tex) => {
                let level = tex.src(instr, TexSrc::Lod).filter(|_| tex.op == nir::TexOp::Txs);
                self.asks_for_level_size |=
                    level.is_some_and(|it| function.constant(it) != Some(0));
                let texture = tex.src(instr, TexSrc::TextureIndex);
                self.add_descriptor(function, tex.texture, texture, None);
                let sampler = tex.src(instr, TexSrc::SamplerIndex);
                self.add_descriptor(function, tex.sampler, sampler, Some(Class::Sampler));
            }
            Op::Alu(AluOp::F2f32) => {
                for scalar in instr.srcs.iter().flat_map(|src| src.scalars()) {
                    let made_by = function[function.chase(scalar).value].alu();
                    self.widens_narrowed_float |= matches!(made_by, Some(AluOp::F2f16));
                }
            }
            Op::Intrinsic(Intrinsic::LoadPushConstant, indices) => {
                let Some(offset) = function.constant(instr.srcs[0]) else { return };
                let start = indices.base.wrapping_add(offset as u32);
                let size = u32::from(instr.shape.bits) / 8;
                for component in (0..16).filter(|component| components_read >> component & 1 != 0) {
                    let first = start.saturating_add(component * size);
                    self.push_constants.extend(first / 4..first.saturating_add(size).div_ceil(4));
                }
            }
            Op::Intrinsic(intrinsic, indices) => {
                if intrinsic.info().indices.contains(&IndexKind::Binding) {
                    let element = intrinsic.src_position("element").map(|at| instr.srcs[at]);
                    self.add_descriptor(function, indices.binding_ref(), element, None);
                }
                let is_atomic = intrinsic.info().indices.contains(&IndexKind::AtomicOp);
                self.fetching_atomics += usize::from(is_atomic && components_read != 0);
            }
            _ => {}
        }
    }

    fn add_descriptor(
        &mut self,
        function: &Function,
        nir::BindingRef { desc_set: set, binding }: nir::BindingRef,
        index: Option<Src>,
        class: Option<Class>,
    ) {
        let Some((index, declared)) = index.zip(self.layout.binding(set, binding)) else { return };
        let class = class.unwrap_or(Class::of(declared.kind));
        let element = function.constant(index).map_or(0, |element| element as u32);
        self.has_offset_index |= has_constant_term(function, index, INDEX_DEPTH);
        self.descriptors.insert(Descriptor { set, binding, element, class });
    }

    fn add_inputs(&mut self, function: &Function) {
        let mut inputs = BTreeMap::new();
        function.for_each_instr(|_, instr| {
            if let Some((component, is_flat)) = input_loaded_by(instr)
                && let Some(variable) = self.variable_of(component)
            {
                let input = Input {
                    component,
                    is_flat,
                    variable,
                    is_read_as_it_is: false,
                    has_nonlinear_reader: false,
                };
                inputs.insert(component, input);
            }
        });
        function.for_each_instr(|_, reader| {
            for scalar in reader.srcs.iter().flat_map(|src| src.scalars()) {
                let loaded = input_loaded_by(&function[function.chase(scalar).value]);
                if let Some(input) = loaded.and_then(|(component, _)| inputs.get_mut(&component)) {
                    input.is_read_as_it_is |= reader.alu().is_none();
                    input.has_nonlinear_reader |= is_nonlinear(reader);
                }
            }
        });
        self.inputs = inputs.into_values().collect();
    }

    /// Of those that share a slot, the last that starts at or before the component.
    fn variable_of(&self, Component { slot, channel }: Component) -> Option<usize> {
        let covers = |variable: &Variable| {
            let is_within =
                |first: Slot| (first..first.offset(variable.slot_count())).contains(&slot);
            variable.location.is_some_and(is_within)
        };
        let covering = self.input_variables.iter().enumerate().filter(|(_, it)| covers(it));
        let best = covering.max_by_key(|(_, it)| (it.component <= channel, it.component));
        best.map(|(index, _)| index)
    }
}

/// The component of a user's varying that an instruction loads, and whether it is flat.
fn input_loaded_by(instr: &Instr) -> Option<(Component, bool)> {
    let (intrinsic, indices) = instr.intrinsic()?;
    let slot = indices.slot.filter(|slot| matches!(slot, Slot::Var(_)))?;
    let component = Component { slot, channel: indices.component };
    (intrinsic.io_mode() == Some(Mode::ShaderIn))
        .then_some((component, intrinsic != Intrinsic::LoadInterpolatedInput))
}

/// Only operations into which no optimiser folds a factor or a sign, since Mesa may not have.
fn is_nonlinear(instr: &Instr) -> bool {
    use AluOp::*;
    match instr.alu() {
        Some(Fmul | Ffma) => instr.srcs[0] == instr.srcs[1],
        Some(Fsat | Ffloor | Ffract | Fsqrt | Frsq) => true,
        _ => false,
    }
}

/// Mesa may fold such a term into the offset of the array, where it cannot be told apart.
fn has_constant_term(function: &Function, index: Src, depth: u32) -> bool {
    let instr = &function[function.chase(index).value];
    let is_constant = |&src: &Src| function.constant(src).is_some();
    let is_within = |&src: &Src| depth > 0 && has_constant_term(function, src, depth - 1);
    match instr.alu() {
        Some(AluOp::Iadd | AluOp::Isub) if instr.srcs.iter().any(is_constant) => true,
        Some(AluOp::Iadd | AluOp::Isub | AluOp::Imul | AluOp::Ishl) => {
            instr.srcs.iter().any(is_within)
        }
        _ => false,
    }
}
