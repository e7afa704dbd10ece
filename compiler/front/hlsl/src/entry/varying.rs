//! The input and output variables of a stage.
//!
//! A structure is taken apart, and each of its fields becomes a built-in or gets a location. Those
//! without `[[vk::location]]` are numbered in the order of their declarations, except between a hull
//! and a domain shader: those declare them in different orders, so there DXC sorts them by semantic.

use std::collections::BTreeSet;

use core_pipeline::Stage;
use core_source::Span;
use hir::{Auxiliary, Builtin, Contents, Interpolation, Key, Length, Storage, VariableId};
use rspirv::spirv::{BuiltIn, ExecutionMode};
use rustc_hash::FxHashMap;

use super::modes::Modes;
use crate::builtin::semantics::{SYSTEM_VALUES, VULKAN_BUILTINS, builtin_type, is_per_vertex};
use crate::check::{Checked, Checker, DescriptorId};
use crate::limits::MAX_LOCATIONS;
use crate::syntax::ast::{Attribute, Modifiers, Name, find_attribute};
use crate::types::{Element, Ty};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NodeId(pub(super) usize);

/// A parameter or a result, or a part of one.
#[derive(Clone)]
pub enum Node {
    /// The fields of a structure, or the elements of an array of structures.
    Parts(Vec<NodeId>),
    /// An array with this node for each vertex.
    Vertices(NodeId),
    Leaf(Leaf),
}

#[derive(Clone)]
pub struct Leaf {
    pub variable: VariableId,
    /// The variable's type for one vertex.
    pub stored: Ty,
    pub semantic: (String, u32),
    /// Where it starts and how many numbers it has, in a built-in array that it shares.
    pub range: (u32, u32),
}

#[derive(Default)]
pub struct Interface {
    pub(super) nodes: Vec<Node>,
    builtins: Vec<((BuiltIn, Storage), VariableId)>,
    pub(super) modes: Modes,
    /// Each stream of a geometry shader, with its vertex.
    pub(super) streams: Vec<(DescriptorId, NodeId)>,
    /// Each array that a mesh shader writes, with its element.
    pub mesh_arrays: FxHashMap<VariableId, NodeId>,
    pub(super) payload: Option<VariableId>,
    pub(super) input_patch: Option<NodeId>,
    pub(super) output_patch: Option<NodeId>,
    /// The variables that start as a copy of an input.
    pub(super) copies: FxHashMap<VariableId, NodeId>,
    /// A compute shader takes derivatives, so four lanes in a row must be a square of threads.
    pub needs_quads: bool,
    /// The code uses a rasterizer-ordered view.
    pub needs_interlock: bool,
}

/// What a varying has from its own declaration and from those around it.
#[derive(Clone)]
pub struct Site<'a> {
    pub storage: Storage,
    pub vertices: Option<u32>,
    pub is_patch: bool,
    /// Then `vertices` counts the primitives of a meshlet.
    pub is_per_primitive: bool,
    pub stream: u32,
    pub attributes: &'a [Attribute],
    pub modifiers: Modifiers,
    pub semantic: Option<(String, u32)>,
    pub name: Name,
}

impl Default for Site<'_> {
    fn default() -> Self {
        let name = Name { text: "".into(), span: Span::default() };
        Site {
            storage: Storage::Input,
            vertices: None,
            is_patch: false,
            is_per_primitive: false,
            stream: 0,
            attributes: &[],
            modifiers: Modifiers::empty(),
            semantic: None,
            name,
        }
    }
}

impl Site<'_> {
    /// An outer semantic overrides those inside.
    pub fn within<'b>(
        &self,
        attributes: &'b [Attribute],
        modifiers: Modifiers,
        semantic: Option<&Name>,
        name: &Name,
    ) -> Site<'b> {
        let semantic = self.semantic.clone().or(semantic.map(|name| split_semantic(&name.text)));
        let Site { storage, vertices, is_patch, is_per_primitive, stream, .. } = *self;
        Site {
            storage,
            vertices,
            is_patch,
            is_per_primitive,
            stream,
            attributes,
            modifiers: self.modifiers | modifiers,
            semantic,
            name: name.clone(),
        }
    }
}

/// `TexCoord3` as `TEXCOORD` and 3.
pub fn split_semantic(text: &str) -> (String, u32) {
    let name = text.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (name.to_ascii_uppercase(), text[name.len()..].parse().unwrap_or(0))
}

impl Interface {
    pub(super) fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() - 1)
    }

    pub(super) fn add_vertices(&mut self, vertex: NodeId) -> NodeId {
        self.add(Node::Vertices(vertex))
    }

    fn leaves(&self) -> impl Iterator<Item = &Leaf> {
        self.nodes
            .iter()
            .filter_map(|node| if let Node::Leaf(leaf) = node { Some(leaf) } else { None })
    }

    pub(super) fn declared(&self) -> Vec<VariableId> {
        self.leaves().map(|leaf| leaf.variable).chain(self.payload).collect()
    }

    pub(super) fn mode(&self, wanted: ExecutionMode) -> Option<&[u32]> {
        self.modes.iter().find(|(mode, _)| *mode == wanted).map(|(_, operands)| &operands[..])
    }

    pub(super) fn control_points(&self) -> Option<u32> {
        self.mode(ExecutionMode::OutputVertices).map(|operands| operands[0])
    }

    pub fn note_copy(&mut self, variable: VariableId, input: Option<NodeId>) {
        self.copies.extend(input.map(|node| (variable, node)));
    }
}

impl Checker<'_> {
    pub(super) fn declare_varyings(
        &mut self,
        ty: &Ty,
        mut site: Site,
        stage: Stage,
    ) -> Checked<NodeId> {
        let span = site.name.span;
        self.usable(ty, span)?;
        if self.interface.nodes.len() > 16 * MAX_LOCATIONS as usize
            || self.leaf_count(ty) > (16 * MAX_LOCATIONS).into()
        {
            return self.stop(
                span,
                format!(
                    "the inputs and outputs need more than the limit of {MAX_LOCATIONS} locations"
                ),
            );
        }
        let mut parts = Vec::new();
        let first_leaf = self.interface.nodes.len();
        match (ty, ty.without_arrays()) {
            (_, Ty::Numeric(_)) => return self.declare_leaf(ty, site, stage),
            (Ty::Struct(id), _) => {
                for field in self.fields_of(*id).iter() {
                    let attributes =
                        field.written.as_ref().map_or(&[][..], |(it, _)| &it.attributes);
                    let semantic = field.written.as_ref().and_then(|(it, index)| {
                        it.declarators[*index].annotations.semantic.as_ref()
                    });
                    parts.push(self.declare_varyings(
                        &field.ty,
                        site.within(attributes, field.modifiers, semantic, &field.name),
                        stage,
                    )?);
                    site.semantic.iter_mut().for_each(|(_, index)| *index += 1);
                }
            }
            (Ty::Array(element, Length::Fixed(length)), Ty::Struct(_)) => {
                for _ in 0..*length {
                    parts.push(self.declare_varyings(
                        element,
                        Site { attributes: &[], ..site.clone() },
                        stage,
                    )?);
                }
            }
            _ => {
                return self.fail(
                    span,
                    format!("a `{}` cannot be an input or an output of a stage", self.spell(ty)),
                );
            }
        }
        // A location on a whole structure is that of its first field.
        if let Some(attribute) = find_attribute(site.attributes, "vk_location") {
            let mut location = self.attribute_number(attribute, 0)?.unwrap_or(0);
            for node in &self.interface.nodes[first_leaf..] {
                if let Node::Leaf(leaf) = node
                    && self.program[leaf.variable].builtin.is_none()
                {
                    let variable = &mut self.program[leaf.variable];
                    variable.qualifiers.layout.assign(
                        Key::Location,
                        hir::Value::Number(location),
                        span,
                    );
                    location = location.saturating_add(variable.vertex_type().summary().locations);
                }
            }
        }
        Ok(self.interface.add(Node::Parts(parts)))
    }

    /// The built-in that a varying is, if any.
    fn system_value(
        &mut self,
        site: &Site,
        semantic: &str,
        stage: Stage,
    ) -> Checked<Option<BuiltIn>> {
        let span = site.name.span;
        if let Some(attribute) = find_attribute(site.attributes, "vk_builtin") {
            let name = attribute.text().unwrap_or_default();
            return match VULKAN_BUILTINS.iter().find(|(known, _)| *known == name) {
                Some(&(_, builtin)) => Ok(Some(builtin)),
                None => self.refuse(&format!("the built-in `{name}`"), attribute.name.span),
            };
        }
        let is_output = site.storage == Storage::Output;
        let is_old_position = self.settings.is_legacy
            && semantic == "POSITION"
            && (stage == Stage::Fragment || is_output);
        let semantic = if is_old_position { "SV_POSITION" } else { semantic };
        let mut rows = SYSTEM_VALUES
            .iter()
            .filter(|row| row.semantic.eq_ignore_ascii_case(semantic))
            .peekable();
        let is_known = rows.peek().is_some() || semantic == "SV_TARGET";
        let row =
            rows.find(|row| if is_output { row.written_in } else { row.read_in }.contains(&stage));
        if let Some(row) = row.filter(|_| stage == Stage::Mesh && is_output) {
            if is_per_vertex(row.builtin) != site.is_per_primitive {
                return Ok(Some(row.builtin));
            }
            let array = if site.is_per_primitive { "vertices" } else { "primitives" };
            return self
                .fail(span, format!("`{}` belongs in a mesh shader's `{array}`", row.semantic));
        }
        if let Some(row) = row.filter(|row| {
            site.vertices.is_none()
                || is_per_vertex(row.builtin)
                || row.builtin == BuiltIn::PrimitiveId
        }) {
            let is_linear = row.builtin == BuiltIn::BaryCoordKHR
                && site.modifiers.contains(Modifiers::NO_PERSPECTIVE);
            return Ok(Some(if is_linear { BuiltIn::BaryCoordNoPerspKHR } else { row.builtin }));
        }

        if semantic.starts_with("SV_") && !is_known {
            let known = SYSTEM_VALUES.iter().map(|row| row.semantic).chain(["SV_Target"]);
            self.report.unknown(
                span,
                format!("there is no system value `{semantic}`"),
                semantic,
                known,
            );
            return Err(preprocess::Reported);
        }
        let is_colour =
            matches!(semantic, "SV_TARGET" | "COLOR") || (self.is_slang() && semantic.is_empty());
        let is_thread_id = stage.has_workgroups() && site.vertices.is_none();
        if is_thread_id || (stage == Stage::Fragment && is_output && !is_colour) {
            let example = if is_thread_id { "SV_DispatchThreadID" } else { "SV_Target" };
            let message = format!(
                "this {} of a {} shader needs a semantic such as `{example}`",
                site.storage.noun(),
                stage.long_name()
            );
            return self.fail(span, message);
        }
        if semantic.is_empty()
            && !self.is_slang()
            && find_attribute(site.attributes, "vk_location").is_none()
        {
            return self.fail_with_help(
                span,
                format!("the {} `{}` needs a semantic", site.storage.noun(), site.name.text),
                "add one such as `: TEXCOORD0`",
            );
        }
        Ok(None)
    }

    fn io_variable(&mut self, name: &str, stored: &Ty, site: &Site) -> VariableId {
        let ty = self.lowered(
            &site
                .vertices
                .map_or(stored.clone(), |count| stored.clone().array(Length::Fixed(count))),
        );
        let id = self.new_variable(name, ty, site.storage, site.name.span);
        let variable = &mut self.program[id];
        variable.per_vertex = site.vertices.is_some();
        if site.is_per_primitive {
            variable.qualifiers.auxiliary = Some(Auxiliary::PerPrimitive);
        }
        if site.stream > 0 {
            variable.qualifiers.layout.assign(
                Key::Stream,
                hir::Value::Number(site.stream),
                site.name.span,
            );
        }
        id
    }

    pub(super) fn builtin_variable(&mut self, builtin: BuiltIn, site: &Site) -> VariableId {
        if let Some(&(_, id)) =
            self.interface.builtins.iter().find(|(key, _)| *key == (builtin, site.storage))
        {
            return id;
        }
        let site = Site {
            vertices: site.vertices.filter(|_| site.is_per_primitive || is_per_vertex(builtin)),
            ..site.clone()
        };
        let id = self.io_variable(&format!("gl_{builtin:?}"), &builtin_type(builtin, 1), &site);
        self.program[id].builtin = Some(Builtin::SpirV(builtin));
        if matches!(builtin, BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner) {
            self.program[id].qualifiers.auxiliary = Some(Auxiliary::Patch);
        }
        self.interface.builtins.push(((builtin, site.storage), id));
        id
    }

    fn declare_leaf(&mut self, ty: &Ty, site: Site, stage: Stage) -> Checked<NodeId> {
        let semantic = site.semantic.clone().unwrap_or_default();
        let range = (0, self.leaf_count(ty) as u32);
        let Some(builtin) = self.system_value(&site, &semantic.0, stage)? else {
            // Neither booleans nor matrices of integers can pass between stages as they are.
            let stored = without_booleans(ty);
            let variable = self.io_variable(&site.name.text, &stored, &site);
            self.qualify(variable, &site, stage)?;
            return Ok(self.interface.add(Node::Leaf(Leaf { variable, stored, semantic, range })));
        };
        if (builtin, stage) == (BuiltIn::PointSize, Stage::Fragment) {
            // It comes along in the vertex shader's structure, but has no value here.
            let site = Site { storage: Storage::Global, ..site };
            let variable = self.io_variable(&site.name.text, ty, &site);
            return Ok(self.interface.add(Node::Leaf(Leaf {
                variable,
                stored: ty.clone(),
                semantic,
                range,
            })));
        }
        let variable = self.builtin_variable(builtin, &site);
        let qualifiers = &mut self.program[variable].qualifiers;
        qualifiers.invariant |=
            builtin == BuiltIn::Position && site.modifiers.contains(Modifiers::PRECISE);
        if matches!(builtin, BuiltIn::BaryCoordKHR | BuiltIn::BaryCoordNoPerspKHR) {
            qualifiers.auxiliary = sampling(site.modifiers);
        }
        if builtin == BuiltIn::FragDepth {
            self.interface.modes.push((ExecutionMode::DepthReplacing, Vec::new()));
            match &*semantic.0 {
                "SV_DEPTHGREATEREQUAL" => {
                    self.interface.modes.push((ExecutionMode::DepthGreater, Vec::new()))
                }
                "SV_DEPTHLESSEQUAL" => {
                    self.interface.modes.push((ExecutionMode::DepthLess, Vec::new()))
                }
                _ => {}
            }
        }
        Ok(self.interface.add(Node::Leaf(Leaf {
            variable,
            stored: builtin_type(builtin, 1),
            semantic,
            range,
        })))
    }

    fn qualify(&mut self, id: VariableId, site: &Site, stage: Stage) -> Checked<()> {
        let span = site.name.span;
        let mut qualifiers = self.program[id].qualifiers.clone();
        if let (Stage::Fragment, Storage::Output, Some((_, target))) =
            (stage, site.storage, &site.semantic)
        {
            qualifiers.layout.assign(Key::Location, hir::Value::Number(*target), span);
        }
        for (name, key) in [("vk_location", Key::Location), ("vk_index", Key::Index)] {
            if let Some(attribute) = find_attribute(site.attributes, name) {
                qualifiers.layout.assign(
                    key,
                    hir::Value::Number(self.attribute_number(attribute, 0)?.unwrap_or(0)),
                    span,
                );
            }
        }
        if (stage, site.storage) == (Stage::Fragment, Storage::Input) {
            qualifiers.auxiliary = sampling(site.modifiers);
            if site.modifiers.contains(Modifiers::FLAT)
                || self.program[id].ty.contains(Contents::INTEGER)
            {
                qualifiers.interpolation = Some(Interpolation::Flat);
            } else if site.modifiers.contains(Modifiers::NO_PERSPECTIVE) {
                qualifiers.interpolation = Some(Interpolation::NoPerspective);
            }
        } else if site.is_patch {
            qualifiers.auxiliary = Some(Auxiliary::Patch);
        }
        qualifiers.precise = site.modifiers.contains(Modifiers::PRECISE);
        self.program[id].qualifiers = qualifiers;
        Ok(())
    }

    /// All clip distances share one array, in the order of their semantics' numbers. So do the cull
    /// distances.
    pub(super) fn declare_distances(&mut self) {
        for ((builtin, _), variable) in self.interface.builtins.clone() {
            if !matches!(builtin, BuiltIn::ClipDistance | BuiltIn::CullDistance) {
                continue;
            }
            let own = self.interface.nodes.iter_mut().filter_map(|node| match node {
                Node::Leaf(leaf) if leaf.variable == variable => Some(leaf),
                _ => None,
            });
            let mut leaves: Vec<&mut Leaf> = own.collect();
            leaves.sort_by_key(|leaf| leaf.semantic.1);
            let stored = builtin_type(builtin, leaves.iter().map(|leaf| leaf.range.1).sum());
            let mut start = 0;
            for leaf in leaves {
                leaf.stored = stored.clone();
                leaf.range.0 = start;
                start += leaf.range.1;
            }
            let ty = self.lowered(&stored);
            self.program[variable].set_vertex_type(ty);
        }
    }

    pub(super) fn assign_locations(&mut self, stage: Stage) -> Checked<()> {
        for storage in [Storage::Input, Storage::Output] {
            let is_own = |leaf: &&Leaf| {
                self.program[leaf.variable].storage == storage
                    && self.program[leaf.variable].builtin.is_none()
            };
            let mut leaves: Vec<Leaf> = self.interface.leaves().filter(is_own).cloned().collect();
            if !self.is_slang()
                && matches!(
                    (stage, storage),
                    (Stage::TessControl, Storage::Output) | (Stage::TessEval, Storage::Input)
                )
            {
                leaves.sort_by_key(|leaf| format!("{}{}", leaf.semantic.0, leaf.semantic.1));
            }
            let is_slang = self.is_slang();
            leaves.sort_by_key(|leaf| {
                let qualifiers = &self.program[leaf.variable].qualifiers;
                (!qualifiers.layout.has(Key::Location), is_slang && qualifiers.is_patch())
            });
            let mut taken = BTreeSet::new();
            for leaf in leaves {
                let variable = &mut self.program[leaf.variable];
                let span = variable.span;
                let count = variable.vertex_type().summary().locations;
                let layout = &mut variable.qualifiers.layout;
                let index = layout.number(Key::Index).unwrap_or(0);
                let is_free = |first: &u32| {
                    (*first..first + count).all(|location| !taken.contains(&(location, index)))
                };
                let first = layout
                    .number(Key::Location)
                    .or((0..MAX_LOCATIONS).find(is_free))
                    .unwrap_or(MAX_LOCATIONS);
                if first.saturating_add(count) > MAX_LOCATIONS {
                    return self.fail(
                        span,
                        format!("this goes past the limit of {MAX_LOCATIONS} locations"),
                    );
                }
                if !is_free(&first) {
                    return self.fail(
                        span,
                        format!("another {} has location {first} already", storage.noun()),
                    );
                }
                layout.assign(Key::Location, hir::Value::Number(first), span);
                taken.extend((first..first + count).map(|location| (location, index)));
            }
        }
        Ok(())
    }
}

fn sampling(modifiers: Modifiers) -> Option<Auxiliary> {
    let centroid = modifiers.contains(Modifiers::CENTROID).then_some(Auxiliary::Centroid);
    modifiers.contains(Modifiers::SAMPLE).then_some(Auxiliary::Sample).or(centroid)
}

fn without_booleans(ty: &Ty) -> Ty {
    match ty {
        Ty::Array(element, length) => without_booleans(element).array(*length),
        Ty::Numeric(numeric) if numeric.element == Element::BOOL => {
            numeric.with_element(Element::UINT).into()
        }
        _ => ty.clone(),
    }
}
