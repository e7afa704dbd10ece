//! Mesh and amplification shaders.
//!
//! A mesh shader writes arrays of structures, as in `verts[i].colour`, and all threads of a group
//! write the same arrays. SPIR-V has an array for each field instead. So the parameter stands for a
//! variable that is never declared, and each store to it is turned into stores to those arrays.
//!
//! The payload is an argument in HLSL, and a variable with a storage class of its own in SPIR-V.

use core_pipeline::Stage;
use core_source::Span;
use hir::limits::MAX_MESHLET_ELEMENTS;
use hir::{ExprId, ExprKind, Intrinsic, Length, Memory, Scalar, Storage, VariableId};
use preprocess::Reported;
use rspirv::spirv::{BuiltIn, ExecutionMode, Op, Scope};

use super::modes::Modes;
use super::varying::{Leaf, Node, NodeId, Site};
use crate::check::{Checked, Checker, Overload, Parameter, Place, Value};
use crate::syntax::ast::Modifiers;
use crate::types::{Element, Ty};

/// What `[outputtopology]` may say, with its mode, its array of indices and their number.
const TOPOLOGIES: [(&str, ExecutionMode, BuiltIn, u8); 3] = [
    ("point", ExecutionMode::OutputPoints, BuiltIn::PrimitivePointIndicesEXT, 1),
    ("line", ExecutionMode::OutputLinesEXT, BuiltIn::PrimitiveLineIndicesEXT, 2),
    ("triangle", ExecutionMode::OutputTrianglesEXT, BuiltIn::PrimitiveTriangleIndicesEXT, 3),
];

const OUTPUT_ARRAYS: Modifiers =
    Modifiers::VERTICES.union(Modifiers::INDICES).union(Modifiers::PRIMITIVES);

/// The length of the array that has this modifier, and where it is declared.
fn length_of(entry: &Overload, modifier: Modifiers) -> Option<(u32, Span)> {
    let parameter = entry.parameters.iter().find(|it| it.modifiers.contains(modifier))?;
    let Ty::Array(_, Length::Fixed(length)) = parameter.ty else { return None };
    Some((length, parameter.written.declarators[0].name.span))
}

/// The entry point's attributes and parameters.
impl Checker<'_> {
    pub(super) fn mesh_modes(&mut self, entry: &Overload, modes: &mut Modes) -> Checked<()> {
        let topology = self.required_attribute(entry, "outputtopology", "(\"triangle\")")?;
        let Some(&(_, mode, ..)) = TOPOLOGIES.iter().find(|row| Some(row.0) == topology.text())
        else {
            let message = "a mesh shader makes a \"point\", a \"line\" or a \"triangle\"";
            return self.fail(topology.name.span, message);
        };
        let [vertices, indices, primitives] =
            [Modifiers::VERTICES, Modifiers::INDICES, Modifiers::PRIMITIVES]
                .map(|modifier| length_of(entry, modifier));
        for (length, span) in [vertices, indices, primitives].into_iter().flatten() {
            if length > MAX_MESHLET_ELEMENTS {
                let message = format!(
                    "a meshlet can have at most {MAX_MESHLET_ELEMENTS} vertices, and as many \
                     primitives"
                );
                return self.fail(span, message);
            }
        }
        if let Some(((indices, _), (primitives, span))) = indices.zip(primitives)
            && indices != primitives
        {
            return self
                .fail(span, format!("this must have {indices} elements, as the indices do"));
        }
        let length = |array: Option<(u32, Span)>| vec![array.map_or(0, |(length, _)| length)];
        modes.push((mode, Vec::new()));
        modes.push((ExecutionMode::OutputVertices, length(vertices)));
        modes.push((ExecutionMode::OutputPrimitivesEXT, length(indices.or(primitives))));
        Ok(())
    }

    /// What the entry point is given, if the parameter is an array of outputs or the payload.
    pub(super) fn mesh_argument(
        &mut self,
        parameter: &Parameter,
        site: Site,
    ) -> Checked<Option<Value>> {
        let Parameter { ty, modifiers, .. } = parameter;
        let name = site.name.clone();
        if self.stage != Some(Stage::Mesh) {
            return Ok(None);
        }
        if modifiers.contains(Modifiers::PAYLOAD) {
            return self.payload(&name.text, ty, name.span).map(Some);
        }
        if !modifiers.intersects(OUTPUT_ARRAYS) && !parameter.mode.writes() {
            return Ok(None);
        }
        let is_marked = modifiers.intersects(OUTPUT_ARRAYS) && parameter.mode.writes();
        let (Ty::Array(element, Length::Fixed(length)), true) = (ty, is_marked) else {
            let message = "a mesh shader's outputs are arrays, as in `out vertices V verts[64]`";
            return self.fail(name.span, message);
        };
        let is_per_primitive = !modifiers.contains(Modifiers::VERTICES);
        let site = Site { vertices: Some(*length), is_per_primitive, ..site };
        let node = if modifiers.contains(Modifiers::INDICES) {
            self.declare_indices(element, &site)?
        } else {
            self.declare_varyings(element, site, Stage::Mesh)?
        };
        let lowered = self.lowered(ty);
        let array = self.new_variable(&name.text, lowered, Storage::Output, name.span);
        self.program[array].qualifiers.memory = Memory::WRITEONLY;
        self.interface.mesh_arrays.insert(array, node);
        Ok(Some(self.place_in(array, ty, name.span)))
    }

    fn declare_indices(&mut self, element: &Ty, site: &Site) -> Checked<NodeId> {
        let row = TOPOLOGIES.into_iter().find(|row| self.interface.mode(row.1).is_some());
        let (topology, _, builtin, corners) = row.ok_or(Reported)?;
        let stored: Ty = Element::UINT.vector(corners).into();
        if element.numeric().is_none_or(|numeric| numeric.shape.count() != corners) {
            let wanted = self.spell(&stored);
            return self.fail(site.name.span, format!("a {topology}'s indices are a `{wanted}`"));
        }
        let variable = self.builtin_variable(builtin, site);
        let leaf = Leaf { variable, stored, semantic: Default::default(), range: (0, 0) };
        Ok(self.interface.add(Node::Leaf(leaf)))
    }

    fn place_in(&mut self, variable: VariableId, ty: &Ty, span: Span) -> Value {
        Value {
            place: Place::Direct,
            ..Value::new(self.program.add_use(variable, span), ty.clone())
        }
    }
}

/// The payload, and the two built-in functions.
impl Checker<'_> {
    /// The shader's one payload, which is made now if this is its first mention.
    fn payload(&mut self, name: &str, ty: &Ty, span: Span) -> Checked<Value> {
        self.usable(ty, span)?;
        if self.link_count(ty) > 0 || !self.has_data(ty) {
            return self.fail(span, "a payload must hold data, and no resources");
        }
        let lowered = self.lowered(ty);
        let variable = match self.interface.payload {
            Some(known) if self.program[known].ty == lowered => known,
            Some(_) => return self.fail(span, "a shader's payloads must all have one type"),
            None => self.new_variable(name, lowered, Storage::Payload, span),
        };
        self.interface.payload = Some(variable);
        Ok(self.place_in(variable, ty, span))
    }

    /// Fails in any other stage. A function that no entry point calls may be for any.
    fn require_stage(&mut self, wanted: Stage, function: &str, span: Span) -> Checked<()> {
        match self.stage {
            Some(stage) if stage != wanted => {
                let (stage, wanted) = (stage.long_name(), wanted.long_name());
                let message =
                    format!("`{function}` is for {wanted} shaders, and this is a {stage} shader");
                self.fail(span, message)
            }
            _ => Ok(()),
        }
    }

    fn call_with_counts(&mut self, op: Op, counts: &[Value], span: Span) -> Checked<Value> {
        let mut operands = Vec::new();
        for count in counts {
            operands.push(self.convert(count, &Element::UINT.into())?.id);
        }
        Ok(self.intrinsic(Intrinsic::Core(op), operands, Ty::Void, span))
    }

    pub fn set_mesh_output_counts(&mut self, counts: &[Value], span: Span) -> Checked<Value> {
        self.require_stage(Stage::Mesh, "SetMeshOutputCounts", span)?;
        self.call_with_counts(Op::SetMeshOutputsEXT, counts, span)
    }

    pub fn dispatch_mesh(&mut self, grid: &[Value], payload: &Value, span: Span) -> Checked<Value> {
        self.require_stage(Stage::Task, "DispatchMesh", span)?;
        if self.stage.is_some() {
            self.hand_over(payload, span)?;
        }
        self.call_with_counts(Op::EmitMeshTasksEXT, grid, span)
    }

    /// A whole `groupshared` variable becomes the payload, as with DXC. Anything else is copied.
    fn hand_over(&mut self, argument: &Value, span: Span) -> Checked<()> {
        if let ExprKind::Variable(variable) = self.program[argument.id].kind
            && matches!(self.program[variable].storage, Storage::Shared | Storage::Payload)
            && *self.interface.payload.get_or_insert(variable) == variable
        {
            self.program[variable].storage = Storage::Payload;
            return Ok(());
        }
        let root = self.program.root_variable(argument.id);
        if root.is_some_and(|variable| self.program[variable].storage == Storage::Shared) {
            let wait = Intrinsic::ControlBarrier(Scope::Workgroup);
            let barrier = self.intrinsic(wait, Vec::new(), Ty::Void, span);
            self.emit(barrier.id);
        }
        let payload = self.payload("payload", &argument.ty.concrete(), span)?;
        self.store_now(&payload, argument, span)
    }
}

/// Stores to the arrays of outputs.
impl Checker<'_> {
    /// `None` unless the target lies in such an array.
    pub fn store_mesh_output(
        &mut self,
        target: &Value,
        value: &Value,
        span: Span,
    ) -> Checked<Option<Value>> {
        let root = self.program.root_variable(target.id);
        let Some(&node) = root.and_then(|array| self.interface.mesh_arrays.get(&array)) else {
            return Ok(None);
        };
        let value = self.snapshot(value);
        // From the array's element to the target.
        let mut steps = Vec::new();
        let mut step = target.id;
        while let Some(&base) = self.program[step].operands.first() {
            steps.insert(0, step);
            step = base;
        }
        let Some((&element, steps)) = steps.split_first() else {
            for (index, part) in (0..).zip(self.parts(&value, span)?) {
                let index = self.uint(index, span);
                self.write(node, &part, Some(&index), Some(span))?;
            }
            return Ok(Some(value));
        };
        let element = self.index_in(element);
        let element = self.snapshot(&element);
        self.store_within(node, &element, steps, &value, span)?;
        Ok(Some(value))
    }

    /// The index of an `Index` node.
    fn index_in(&self, node: ExprId) -> Value {
        let index = self.program[node].operands[1];
        let scalar = self.program[index].ty.as_scalar().unwrap_or(Scalar::Uint);
        Value::new(index, Element::plain(scalar))
    }

    fn store_within(
        &mut self,
        node: NodeId,
        element: &Value,
        steps: &[ExprId],
        value: &Value,
        span: Span,
    ) -> Checked<()> {
        let Some((&step, rest)) = steps.split_first() else {
            return self.write(node, value, Some(element), Some(span));
        };
        let parts = match self.interface.nodes[node.0].clone() {
            Node::Leaf(leaf) => return self.store_in_leaf(&leaf, element, steps, value, span),
            Node::Parts(parts) => parts,
            Node::Vertices(_) => return Err(Reported),
        };
        let position = match self.program[step].kind {
            ExprKind::Member(index) => Some(index.into()),
            _ => self.program[self.index_in(step).id].folded_integer(),
        };
        match position.and_then(|position| parts.get(position as usize)) {
            Some(&part) => self.store_within(part, element, rest, value, span),
            None => self.refuse("a computed index into a vertex's array of structures", span),
        }
    }

    /// A store to some components or elements of one field.
    fn store_in_leaf(
        &mut self,
        leaf: &Leaf,
        element: &Value,
        steps: &[ExprId],
        value: &Value,
        span: Span,
    ) -> Checked<()> {
        let whole = self.place_of(leaf, Some(element), span);
        let builtin = self.builtin_of(leaf);
        if builtin.is_some() && matches!(leaf.stored, Ty::Array(..)) {
            return self.store_distances(leaf, &whole, steps, value, span);
        }
        let mut value = value.clone();
        if builtin == Some(BuiltIn::Position) && self.settings.options.invert_y {
            let signs = self.formula("float4(1, -1, 1, 1)", &[], span)?;
            let signs = self.select_again(signs, steps, span)?;
            value = self.formula("x * y", &[value, signs], span)?;
        }
        let target = self.select_again(whole, steps, span)?;
        self.store_now(&target, &value, span)
    }

    /// All clip distances share one array, in which a field has its range.
    fn store_distances(
        &mut self,
        leaf: &Leaf,
        array: &Value,
        steps: &[ExprId],
        value: &Value,
        span: Span,
    ) -> Checked<()> {
        let (start, count) = leaf.range;
        let declared = self.program[self.program[steps[0]].operands[0]].ty.clone();
        let Some(ty) = Self::shaped_as_integers(&declared) else { return Err(Reported) };
        // The same steps, taken through the places themselves, give the places to write.
        let places = (start..start + count).map(|place| self.uint(place, span)).collect();
        let places = self.compose(places, &ty, span)?;
        let places = self.select_again(places, steps, span)?;
        for (place, number) in self.scalars(&places, span)?.iter().zip(self.scalars(value, span)?) {
            let target = self.index(array, place, span)?;
            self.store_now(&target, &number, span)?;
        }
        Ok(())
    }

    fn shaped_as_integers(ty: &hir::Type) -> Option<Ty> {
        match ty {
            hir::Type::Array(element, length) => {
                Some(Self::shaped_as_integers(element)?.array(*length))
            }
            _ => Some(Element::UINT.vector(ty.as_scalar_or_vector()?.rows).into()),
        }
    }

    /// What `steps` select, but from another value.
    fn select_again(&mut self, mut base: Value, steps: &[ExprId], span: Span) -> Checked<Value> {
        for &step in steps {
            base = match self.program[step].kind.clone() {
                ExprKind::Swizzle(components) => self.swizzle(&base, components, span)?,
                _ => self.index(&base, &self.index_in(step), span)?,
            };
        }
        Ok(base)
    }
}
