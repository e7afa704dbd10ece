//! A stage's execution modes, from the attributes and the parameters of its entry point.

use core_pipeline::Stage;
use rspirv::spirv::ExecutionMode::{self, *};

use crate::check::{Checked, Checker, Overload};
use crate::syntax::ast::{Attribute, Modifiers, find_attribute};
use crate::types::ResourceKind;

pub type Modes = Vec<(ExecutionMode, Vec<u32>)>;

/// An attribute, its argument, and the mode that they give.
const TESSELLATION_MODES: [(&str, &str, Option<ExecutionMode>); 11] = [
    ("domain", "tri", Some(Triangles)),
    ("domain", "quad", Some(Quads)),
    ("domain", "isoline", Some(Isolines)),
    ("partitioning", "integer", Some(SpacingEqual)),
    ("partitioning", "pow2", Some(SpacingEqual)),
    ("partitioning", "fractional_even", Some(SpacingFractionalEven)),
    ("partitioning", "fractional_odd", Some(SpacingFractionalOdd)),
    ("outputtopology", "triangle_cw", Some(VertexOrderCw)),
    ("outputtopology", "triangle_ccw", Some(VertexOrderCcw)),
    ("outputtopology", "point", Some(PointMode)),
    ("outputtopology", "line", None),
];

/// The attributes of a pixel shader that each give one mode.
const FRAGMENT_MODES: [(&str, ExecutionMode); 12] = [
    ("vk_post_depth_coverage", PostDepthCoverage),
    ("vk_early_and_late_tests", EarlyAndLateFragmentTestsAMD),
    ("vk_depth_unchanged", DepthUnchanged),
    ("vk_stencil_ref_unchanged_front", StencilRefUnchangedFrontAMD),
    ("vk_stencil_ref_greater_equal_front", StencilRefGreaterFrontAMD),
    ("vk_stencil_ref_less_equal_front", StencilRefLessFrontAMD),
    ("vk_stencil_ref_unchanged_back", StencilRefUnchangedBackAMD),
    ("vk_stencil_ref_greater_equal_back", StencilRefGreaterBackAMD),
    ("vk_stencil_ref_less_equal_back", StencilRefLessBackAMD),
    ("waveopsincludehelperlanes", RequireFullQuadsKHR),
    ("requirefullquads", RequireFullQuadsKHR),
    ("quadderivatives", QuadDerivativesKHR),
];

pub fn input_primitive(modifiers: Modifiers) -> Option<ExecutionMode> {
    let primitives = [
        (Modifiers::POINT, InputPoints),
        (Modifiers::LINE, InputLines),
        (Modifiers::TRIANGLE, Triangles),
        (Modifiers::LINE_ADJACENCY, InputLinesAdjacency),
        (Modifiers::TRIANGLE_ADJACENCY, InputTrianglesAdjacency),
    ];
    primitives.into_iter().find(|&(flag, _)| modifiers.contains(flag)).map(|(_, mode)| mode)
}

impl Checker<'_> {
    /// `arguments` is what the message shows after the attribute's name.
    pub(super) fn required_attribute<'o>(
        &mut self,
        entry: &'o Overload,
        name: &str,
        arguments: &str,
    ) -> Checked<&'o Attribute> {
        match find_attribute(&entry.written.attributes, name) {
            Some(attribute) => Ok(attribute),
            None => {
                let stage = self.stage.map_or("", Stage::long_name);
                self.fail(
                    entry.name().span,
                    format!("a {stage} shader needs the attribute `[{name}{arguments}]`"),
                )
            }
        }
    }

    /// An argument that must be at least 1, and is 1 if it is left out.
    fn count_in(&mut self, attribute: &Attribute, index: usize) -> Checked<u32> {
        match self.attribute_number(attribute, index)? {
            Some(0) => self.fail(attribute.arguments[index].span, "this must be at least 1"),
            count => Ok(count.unwrap_or(1)),
        }
    }

    pub(super) fn execution_modes(&mut self, entry: &Overload, stage: Stage) -> Checked<Modes> {
        let attributes = &entry.written.attributes;
        let mut modes = Modes::new();
        if find_attribute(attributes, "maximallyreconverges").is_some() {
            modes.push((MaximallyReconvergesKHR, Vec::new()));
        }
        match stage {
            Stage::Task | Stage::Mesh | Stage::Compute => {
                if stage == Stage::Mesh {
                    self.mesh_modes(entry, &mut modes)?;
                }
                let threads = self.required_attribute(entry, "numthreads", "(X, Y, Z)")?;
                modes.push((
                    LocalSize,
                    (0..3).map(|axis| self.count_in(threads, axis)).collect::<Checked<_>>()?,
                ));
            }
            Stage::Fragment => {
                modes.push((OriginUpperLeft, Vec::new()));
                let has = |name| find_attribute(attributes, name).is_some();
                if has("earlydepthstencil") || has("vk_post_depth_coverage") {
                    modes.push((EarlyFragmentTests, Vec::new()));
                }
                for (name, mode) in FRAGMENT_MODES {
                    if has(name) {
                        modes.push((mode, Vec::new()));
                    }
                }
            }
            Stage::Geometry => self.geometry_modes(entry, &mut modes)?,
            Stage::TessControl | Stage::TessEval => {
                self.required_attribute(entry, "domain", "(\"tri\")")?;
                for attribute in attributes {
                    modes.extend(self.tessellation_mode(attribute)?.map(|mode| (mode, Vec::new())));
                }
                if stage == Stage::TessControl {
                    let points = self.required_attribute(entry, "outputcontrolpoints", "(N)")?;
                    modes.push((OutputVertices, vec![self.count_in(points, 0)?]));
                }
            }
            _ => {}
        }
        Ok(modes)
    }

    fn tessellation_mode(&mut self, attribute: &Attribute) -> Checked<Option<ExecutionMode>> {
        let rows: Vec<_> =
            TESSELLATION_MODES.iter().filter(|row| row.0 == &*attribute.name.text).collect();
        match rows.iter().find(|row| Some(row.1) == attribute.text()) {
            Some((.., mode)) => Ok(*mode),
            None if rows.is_empty() => Ok(None),
            None => {
                let known: Vec<_> = rows.iter().map(|row| format!("\"{}\"", row.1)).collect();
                self.fail(
                    attribute.name.span,
                    format!("this attribute takes one of {}", known.join(", ")),
                )
            }
        }
    }

    fn geometry_modes(&mut self, entry: &Overload, modes: &mut Modes) -> Checked<()> {
        let count = self.required_attribute(entry, "maxvertexcount", "(N)")?;
        modes.push((OutputVertices, vec![self.count_in(count, 0)?]));
        let instances =
            find_attribute(&entry.written.attributes, "instance").map(|it| self.count_in(it, 0));
        modes.push((Invocations, vec![instances.transpose()?.unwrap_or(1)]));
        let input =
            entry.parameters.iter().find_map(|parameter| input_primitive(parameter.modifiers));
        let output =
            entry.parameters.iter().find_map(|parameter| match parameter.ty.resource_kind() {
                Some(ResourceKind::Stream(mode)) => Some(mode),
                _ => None,
            });
        let (Some(input), Some(output)) = (input, output) else {
            let message = "a geometry shader takes a primitive and a stream, as in `triangle V input[3], inout TriangleStream<V> output`";
            return self.fail(entry.name().span, message);
        };
        modes.extend([(input, Vec::new()), (output, Vec::new())]);
        Ok(())
    }
}
