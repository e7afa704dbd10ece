//! A shader, and what is known about it as a whole.

use std::collections::{BTreeMap, BTreeSet};

use core_listing::{Listing, Trace};
use core_pipeline::float::FloatControls;
use core_pipeline::{Part, Slot, Stage};
use core_session::{Ir, IrKind};
use cranelift_entity::EntityRef;
use strum::{EnumString, IntoStaticStr};

use crate::{Function, FunctionId, Intrinsic, Variables};

#[derive(Clone, Debug)]
pub struct Shader {
    pub info: Info,
    pub variables: Variables,
    pub functions: Vec<Function>,
    pub entry: FunctionId,
    /// What `load_constant` reads.
    pub constant_data: Vec<u8>,
    pub trace: Trace,
}

impl Shader {
    /// A shader that has no function yet; the first one added is its entry point unless `entry` is
    /// set.
    pub fn new(stage: Stage, trace: Trace) -> Shader {
        Shader {
            info: Info::new(stage),
            variables: Variables::default(),
            functions: Vec::new(),
            entry: FunctionId(0),
            constant_data: Vec::new(),
            trace,
        }
    }

    pub fn stage(&self) -> Stage {
        self.info.stage
    }

    pub fn add_function(&mut self, mut function: Function) -> FunctionId {
        function.float_controls = self.info.float_controls;
        let id = FunctionId::new(self.functions.len());
        self.functions.push(function);
        id
    }

    pub fn function_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.functions.len()).map(FunctionId::new)
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.index()]
    }

    pub fn function_mut(&mut self, id: FunctionId) -> &mut Function {
        &mut self.functions[id.index()]
    }

    /// The entry point, which after inlining is the only function.
    pub fn main(&self) -> &Function {
        self.function(self.entry)
    }

    pub fn main_mut(&mut self) -> &mut Function {
        self.function_mut(self.entry)
    }

    /// The entry point and the variables, for a pass that changes one while it looks at the other.
    pub(crate) fn main_and_variables(&mut self) -> (&mut Function, &mut Variables) {
        (&mut self.functions[self.entry.index()], &mut self.variables)
    }

    /// The line to show for an execution mode, which has none of its own: the first of the code.
    pub fn mode_span(&self) -> Option<core_source::Span> {
        let mut first = None;
        self.main().for_each_instr(|_, instr| first = first.or(self.trace.span(instr.id)));
        first
    }

    /// Whether any local or private variable is left.
    pub(crate) fn has_temporaries(&self) -> bool {
        self.variables.values().any(|var| var.mode.is_temporary())
    }
}

impl Ir for Shader {
    fn kind(&self) -> IrKind {
        IrKind::Nir
    }

    fn parts(&self) -> Vec<Part> {
        vec![self.stage().into()]
    }

    fn listing(&self) -> Listing {
        crate::text::print(self)
    }

    fn deferred_listing(&self) -> core_session::DeferredListing {
        let copy = self.clone();
        std::rc::Rc::new(move || Ir::listing(&copy))
    }

    fn validate(&self) -> Result<(), String> {
        crate::validate::validate(self)
    }

    fn instruction_count(&self) -> usize {
        self.functions.iter().map(|function| function.body.instruction_count()).sum()
    }
}

/// Execution modes, which the front end sets, and facts that `gather_info` works out.
///
/// The modes of other stages must keep their defaults.
#[derive(Clone, Debug, PartialEq)]
pub struct Info {
    pub stage: Stage,
    pub name: String,
    pub workgroup_size: Option<[u32; 3]>,
    /// How a workgroup's invocations form quads, if they take derivatives.
    pub derivative_group: Option<DerivativeGroup>,
    pub float_controls: FloatControls,
    pub tess: TessInfo,
    pub geometry: GeometryInfo,
    pub mesh: crate::MeshInfo,
    pub fragment: FragmentInfo,
    /// The lengths of the distance arrays that the stage writes, or that a fragment shader reads.
    pub clip_distance_array_size: u8,
    pub cull_distance_array_size: u8,
    /// Bytes per workgroup.
    pub shared_size: u32,
    /// Bytes per invocation.
    pub scratch_size: u32,
    /// Inputs and outputs are intrinsics rather than variables.
    pub io_lowered: bool,
    /// The `divergent` flags are up to date.
    pub divergence_analysis_run: bool,
    /// A mask of components for each slot.
    pub inputs_read: BTreeMap<Slot, u8>,
    pub outputs_written: BTreeMap<Slot, u8>,
    /// The outputs that a tessellation control shader reads back.
    pub outputs_read: BTreeMap<Slot, u8>,
    pub system_values_read: BTreeSet<Intrinsic>,
    pub uses_texture_gather: bool,
    pub uses_clip_distance_out: bool,
    pub uses_interp_var_at_offset: bool,
    pub uses_interp_var_at_sample: bool,
    /// It has `demote` or `terminate`.
    pub uses_discard: bool,
    pub uses_control_barrier: bool,
    /// Some instruction reads the other pixels of its quad.
    pub needs_quad_helper_invocations: bool,
    pub uses_sample_shading: bool,
    pub writes_memory: bool,
    /// A bit for each geometry stream that has an `emit_vertex`.
    pub active_stream_mask: u8,
}

impl Info {
    pub fn new(stage: Stage) -> Info {
        Info {
            stage,
            name: String::new(),
            workgroup_size: None,
            derivative_group: None,
            float_controls: FloatControls::default(),
            tess: TessInfo::default(),
            geometry: GeometryInfo::default(),
            mesh: Default::default(),
            fragment: FragmentInfo::default(),
            clip_distance_array_size: 0,
            cull_distance_array_size: 0,
            shared_size: 0,
            scratch_size: 0,
            io_lowered: false,
            divergence_analysis_run: false,
            inputs_read: BTreeMap::new(),
            outputs_written: BTreeMap::new(),
            outputs_read: BTreeMap::new(),
            system_values_read: BTreeSet::new(),
            uses_texture_gather: false,
            uses_clip_distance_out: false,
            uses_interp_var_at_offset: false,
            uses_interp_var_at_sample: false,
            uses_discard: false,
            uses_control_barrier: false,
            needs_quad_helper_invocations: false,
            uses_sample_shading: false,
            writes_memory: false,
            active_stream_mask: 0,
        }
    }

    /// Whether lanes come in fours, between which derivatives are taken.
    pub fn has_quads(&self) -> bool {
        self.stage == Stage::Fragment || self.derivative_group.is_some()
    }

    pub fn reads(&self, system_value: Intrinsic) -> bool {
        self.system_values_read.contains(&system_value)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum TessDomain {
    Triangles,
    Quads,
    Isolines,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum TessSpacing {
    Equal,
    FractionalEven,
    FractionalOdd,
}

/// Either tessellation stage may declare any of these; `assign_layout` gives both stages all of
/// them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TessInfo {
    pub domain: Option<TessDomain>,
    pub spacing: Option<TessSpacing>,
    pub ccw: Option<bool>,
    pub point_mode: bool,
    /// The vertices of the control shader's output patch; 0 if not declared.
    pub vertices_out: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Primitive {
    Points,
    Lines,
    LinesAdjacency,
    Triangles,
    TrianglesAdjacency,
    LineStrip,
    TriangleStrip,
}

impl Primitive {
    /// The vertices of one point, line or triangle.
    pub fn vertices(self) -> u32 {
        match self {
            Primitive::Points => 1,
            Primitive::Lines | Primitive::LineStrip => 2,
            Primitive::Triangles | Primitive::TriangleStrip => 3,
            Primitive::LinesAdjacency => 4,
            Primitive::TrianglesAdjacency => 6,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GeometryInfo {
    pub input: Option<Primitive>,
    pub output: Option<Primitive>,
    pub vertices_out: u32,
    /// 0 if not declared, which `assign_layout` makes 1.
    pub invocations: u32,
}

/// The front end has already renumbered the invocations, so a quad is always four lanes in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum DerivativeGroup {
    /// Squares of 2 × 2 invocations.
    Quads,
    /// Four invocations with consecutive indices.
    Linear,
}

/// What a fragment shader promises about the depth that it writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, IntoStaticStr, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum DepthLayout {
    #[default]
    Any,
    Greater,
    Less,
    Unchanged,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FragmentInfo {
    pub origin_upper_left: bool,
    pub pixel_center_integer: bool,
    pub early_fragment_tests: bool,
    pub post_depth_coverage: bool,
    /// Helper lanes take part in subgroup operations.
    pub require_full_quads: bool,
    /// The second colour output is no target of its own, but the second source for blending the
    /// first.
    pub color_is_dual_source: bool,
    pub depth_layout: DepthLayout,
}
