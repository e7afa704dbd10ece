//! Slang's cooperative matrices: the namespace `linalg`, with the type `CoopMat`, its methods and
//! operators, and the functions `coopMatLoad` and `coopMatMulAdd`.

use std::rc::Rc;

use core_source::Span;
use hir::{BinaryOp, CooperativeMatrix, Intrinsic, Length, MatrixOp, Scalar, Storage};
use rspirv::spirv::{CooperativeMatrixUse, Scope};

use super::scope::{Data, Named, ScopeId, Symbol};
use super::type_facts::Enum;
use super::{Checked, Checker, Place, Value};
use crate::builtin::type_names::{LINALG, MATRIX_TYPE};
use crate::syntax::ast::{self, Modifiers, Name, Path, Segment};
use crate::types::{Argument, Element, Flavour, Numeric, ResourceKind, Shape, Ty};

/// Each counts from 0, which gives its values the numbers that they have in SPIR-V.
const ENUMERATIONS: [(&str, &[&str]); 3] = [
    (
        "MemoryScope",
        &["CrossDevice", "Device", "Workgroup", "Subgroup", "Invocation", "QueueFamily"],
    ),
    ("CoopMatMatrixUse", &["MatrixA", "MatrixB", "MatrixAccumulator"]),
    ("CoopMatMatrixLayout", &["RowMajor", "ColumnMajor"]),
];

const METHODS: [&str; 7] =
    ["Load", "Store", "fill", "copyFrom", "GetLength", "GetRowCount", "GetColumnCount"];

/// `CoopMat<element, scope, rows, columns, use>`
pub(super) fn matrix_of(arguments: &[Argument]) -> Option<CooperativeMatrix> {
    use Argument::{Integer, Type};
    let &[Type(ref element), Integer(scope), Integer(rows), Integer(columns), Integer(usage)] =
        arguments
    else {
        return None;
    };
    let is_number = |it: &Numeric| it.shape == Shape::Scalar && it.element.scalar != Scalar::Bool;
    let number = |value| u32::try_from(value).ok();
    Some(CooperativeMatrix {
        element: element.numeric().filter(is_number)?.element.scalar,
        scope: Scope::from_u32(number(scope)?)?,
        rows: Length::Fixed(number(rows)?),
        columns: Length::Fixed(number(columns)?),
        usage: CooperativeMatrixUse::from_u32(number(usage)?)?,
    })
}

/// The reverse of [`matrix_of`].
pub(super) fn arguments_of(matrix: CooperativeMatrix) -> Vec<Argument> {
    let [rows, columns] = sides_of(matrix);
    let numbers = [matrix.scope as u32, rows, columns, matrix.usage as u32];
    let mut arguments = vec![Argument::Type(element_of(matrix))];
    arguments.extend(numbers.map(|number| Argument::Integer(number.into())));
    arguments
}

fn sides_of(matrix: CooperativeMatrix) -> [u32; 2] {
    [matrix.rows, matrix.columns].map(|side| side.known().unwrap_or(0))
}

pub(super) fn element_of(matrix: CooperativeMatrix) -> Ty {
    Element::plain(matrix.element).into()
}

impl Checker<'_> {
    /// Declares the namespace and the enumerations when one of them is first looked for. The user's
    /// own names come first.
    pub(super) fn declare_linalg(&mut self, wanted: &Name) {
        let is_ours =
            &*wanted.text == LINALG || ENUMERATIONS.iter().any(|it| *it.0 == *wanted.text);
        if !is_ours || !self.is_slang() || self.scopes.linalg.is_some() {
            return;
        }
        let name = |text: &str| Name { text: text.into(), span: wanted.span };
        let linalg = self.scopes.add_namespace(self.scopes.root);
        self.scopes.linalg = Some(linalg);
        let mut globals = vec![(name(LINALG), Symbol::Namespace(linalg))];
        for (text, values) in ENUMERATIONS {
            let ty = self.built_in_enumeration(&name(text), values, linalg);
            let symbol = Symbol::Type(ty, Modifiers::empty());
            self.scopes.insert(linalg, &name(text), symbol.clone());
            globals.push((name(text), symbol));
        }
        for (name, symbol) in globals {
            let is_taken = self.scopes.own(self.scopes.root, &name.text).is_some()
                || self.top_level.has_unread(&name);
            if !is_taken {
                self.scopes.insert(self.scopes.root, &name, symbol);
            }
        }
    }

    fn built_in_enumeration(&mut self, name: &Name, values: &[&str], outer: ScopeId) -> Ty {
        let scope = self.scopes.add(Some(outer));
        let id = self.types.enums.push(Enum { name: name.text.clone(), scope });
        let element = Element { flavour: Flavour::Enum(id), ..Element::INT };
        for (number, &text) in (0..).zip(values) {
            let data = Data::Expr(self.number(element, number, name.span).id);
            let place = Place::ReadOnly("it is an enumerator");
            let named = Named { data, ty: element.into(), links: Vec::new(), place };
            let enumerator = Name { text: text.into(), span: name.span };
            self.scopes.insert(scope, &enumerator, Symbol::Variable(Rc::new(named)));
        }
        element.into()
    }

    pub(super) fn matrix_type(&mut self, arguments: &[Argument]) -> Option<Ty> {
        // SPIR-V allows them in no other model.
        self.program.uses_memory_model = true;
        matrix_of(arguments).map(Ty::CooperativeMatrix)
    }

    /// The type whose static method `Type.method` calls, if it is a matrix.
    pub(super) fn matrix_before_dot(
        &mut self,
        base: &ast::Expr,
    ) -> Checked<Option<CooperativeMatrix>> {
        let ast::ExprKind::Path(path) = &base.kind else { return Ok(None) };
        if !self.is_slang() {
            return Ok(None);
        }
        let symbol = self.resolve(path, Symbol::is_any)?;
        self.matrix_named(symbol, path.last())
    }

    /// The same for `Type::method`.
    pub(super) fn matrix_before_colons(
        &mut self,
        path: &Path,
    ) -> Checked<Option<CooperativeMatrix>> {
        match &path.segments[..] {
            _ if !self.is_slang() => Ok(None),
            [ty, _] => {
                let symbol = self.find(&ty.name, Symbol::has_members);
                self.matrix_named(symbol, ty)
            }
            [first, ty, _] if &*first.name.text == LINALG => self.matrix_named(None, ty),
            _ => Ok(None),
        }
    }

    fn matrix_named(
        &mut self,
        symbol: Option<Symbol>,
        segment: &Segment,
    ) -> Checked<Option<CooperativeMatrix>> {
        let ty = match symbol {
            Some(symbol) if symbol.is_type() => Some(self.named_type(symbol, segment)?),
            None if &*segment.name.text == MATRIX_TYPE => self.builtin_type(segment)?,
            _ => None,
        };
        Ok(ty.and_then(|ty| ty.cooperative_matrix()))
    }

    fn matrix_node(
        &mut self,
        op: MatrixOp,
        operands: &[&Value],
        result: CooperativeMatrix,
        span: Span,
    ) -> Value {
        let operands = operands.iter().map(|operand| operand.id).collect();
        self.intrinsic(Intrinsic::Matrix(op), operands, Ty::CooperativeMatrix(result), span)
    }

    /// From one number for every element, or from a matrix whose elements have another type.
    pub(super) fn cast_to_matrix(
        &mut self,
        value: &Value,
        matrix: CooperativeMatrix,
        span: Span,
    ) -> Checked<Value> {
        match value.ty {
            Ty::CooperativeMatrix(from) if from.converts_to(matrix) => {
                Ok(self.matrix_node(MatrixOp::Convert, &[value], matrix, span))
            }
            Ty::Numeric(Numeric { shape: Shape::Scalar, .. }) => {
                let element = self.cast(value, &element_of(matrix), span)?;
                Ok(self.matrix_node(MatrixOp::Fill, &[&element], matrix, span))
            }
            _ => {
                let message = "a `CoopMat` is made from one number, or from a matrix of the same size and use";
                self.fail(span, message)
            }
        }
    }

    pub(super) fn negate_matrix(
        &mut self,
        value: &Value,
        ty: CooperativeMatrix,
        span: Span,
    ) -> Value {
        self.matrix_node(MatrixOp::Negate, &[value], ty, span)
    }

    /// `None` unless these are two matrices of one type, or a matrix and a factor for its elements.
    pub(super) fn matrix_operator(
        &mut self,
        op: BinaryOp,
        left: &Value,
        right: &Value,
        span: Span,
    ) -> Checked<Option<Value>> {
        use BinaryOp::{Add, Div, Mul, Sub};
        let (ty, matrix, other) = match (&left.ty, &right.ty) {
            (&Ty::CooperativeMatrix(ty), _) => (ty, left, right),
            (_, &Ty::CooperativeMatrix(ty)) => (ty, right, left),
            _ => return Ok(None),
        };
        let other = match (op, &other.ty) {
            (Add | Sub | Mul | Div, same) if *same == matrix.ty => other.clone(),
            (Mul, Ty::Numeric(Numeric { shape: Shape::Scalar, .. })) => {
                self.cast(other, &element_of(ty), span)?
            }
            _ => return Ok(None),
        };
        Ok(Some(self.matrix_node(MatrixOp::Arithmetic(op), &[matrix, &other], ty, span)))
    }

    /// Without an `object`, the method is called on the type.
    pub(super) fn matrix_method(
        &mut self,
        matrix: CooperativeMatrix,
        object: Option<&Value>,
        method: &Segment,
        arguments: &[Value],
        span: Span,
    ) -> Checked<Value> {
        let ty = Ty::CooperativeMatrix(matrix);
        let given = self.given_arguments(method)?;
        let [rows, columns] = sides_of(matrix);
        match (&*method.name.text, object, arguments) {
            ("Load", _, [memory, element, stride]) => {
                self.load_matrix(matrix, &given, [memory, element, stride], span)
            }
            ("Store", Some(object), [memory, element, stride]) => {
                self.move_matrix(MatrixOp::Store, object, &given, [memory, element, stride], span)
            }
            ("fill" | "copyFrom", Some(object), [source]) => {
                let value = self.cast(source, &ty, span)?;
                self.store_now(object, &value, span)?;
                Ok(self.void(span))
            }
            ("GetLength", _, []) => {
                // Only its type is looked at.
                let any = self.temporary(&ty, span);
                let length = Intrinsic::Matrix(MatrixOp::Length);
                Ok(self.intrinsic(length, vec![any.id], Element::UINT, span))
            }
            ("GetRowCount", _, []) => Ok(self.number(Element::INT, rows.into(), span)),
            ("GetColumnCount", _, []) => Ok(self.number(Element::INT, columns.into(), span)),
            _ => {
                let any = self.temporary(&ty, span);
                self.no_method(&any, &method.name, arguments, &METHODS)
            }
        }
    }

    /// `None` if it is no function of `linalg`.
    pub(super) fn matrix_call(
        &mut self,
        callee: &Segment,
        arguments: &[Value],
        span: Span,
    ) -> Checked<Option<Value>> {
        let value = match (&*callee.name.text, arguments) {
            _ if !self.is_slang() => return Ok(None),
            ("coopMatMulAdd", [a, b, c]) => self.multiply_add(callee, [a, b, c], span),
            ("coopMatLoad", [memory, element, stride]) => {
                let given = self.given_arguments(callee)?;
                let (of_type, order) = given.split_at(given.len().saturating_sub(1));
                let Some(Ty::CooperativeMatrix(matrix)) = self.matrix_type(of_type) else {
                    let message = "`coopMatLoad` takes the arguments of a `CoopMat`, and a layout";
                    return self.fail(callee.name.span, message);
                };
                self.load_matrix(matrix, order, [memory, element, stride], span)
            }
            _ => return Ok(None),
        };
        value.map(Some)
    }

    fn given_arguments(&mut self, segment: &Segment) -> Checked<Vec<Argument>> {
        Ok(self.template_arguments(segment)?.into_iter().map(|(argument, _)| argument).collect())
    }

    fn load_matrix(
        &mut self,
        matrix: CooperativeMatrix,
        order: &[Argument],
        source: [&Value; 3],
        span: Span,
    ) -> Checked<Value> {
        let loaded = self.temporary(&Ty::CooperativeMatrix(matrix), span);
        let load = self.move_matrix(MatrixOp::Load, &loaded, order, source, span)?;
        self.emit(load.id);
        Ok(Value { place: Place::None, ..loaded })
    }

    fn move_matrix(
        &mut self,
        op: MatrixOp,
        matrix: &Value,
        order: &[Argument],
        [memory, element, stride]: [&Value; 3],
        span: Span,
    ) -> Checked<Value> {
        let &[Argument::Integer(order @ (0 | 1))] = order else {
            return self.fail(span, "this needs a `CoopMatMatrixLayout` in `< >`");
        };
        let first = self.first_element(memory, element)?;
        if let (MatrixOp::Store, Place::ReadOnly(reason)) = (op, &first.place) {
            return self.fail(span, format!("no matrix can be stored here, because {reason}"));
        }
        self.note_written(if op == MatrixOp::Store { first.id } else { matrix.id });
        let stride = self.convert(stride, &Element::UINT.into())?;
        let order = self.number(Element::INT, order, span);
        let operands = vec![matrix.id, first.id, stride.id, order.id];
        let output = (op == MatrixOp::Load).then_some(0);
        Ok(self.intrinsic_with_output(Intrinsic::Matrix(op), operands, output, Ty::Void, span))
    }

    /// Where in memory a matrix starts.
    fn first_element(&mut self, memory: &Value, index: &Value) -> Checked<Value> {
        let span = self.span_of(memory);
        let is_in_memory = match &memory.ty {
            Ty::Resource(buffer) if matches!(buffer.kind, ResourceKind::Bytes { .. }) => {
                return self.refuse("cooperative matrices in byte-address buffers", span);
            }
            Ty::Resource(buffer) => matches!(buffer.kind, ResourceKind::Structured { .. }),
            Ty::Pointer(..) => true,
            Ty::Array(..) => (self.program.root_variable(memory.id))
                .is_some_and(|id| self.program[id].storage == Storage::Shared),
            _ => false,
        };
        if is_in_memory {
            let first = self.index(memory, index, span)?;
            let numbers = self.program[first.id].ty.as_scalar_or_vector();
            if numbers.is_some_and(|it| it.scalar != Scalar::Bool) {
                return Ok(first);
            }
        }
        let message =
            "this must be a structured buffer, a pointer or a `groupshared` array, of numbers";
        self.fail(span, message)
    }

    /// `coopMatMulAdd<result's element, saturates>(a, b, c)`
    fn multiply_add(
        &mut self,
        callee: &Segment,
        operands: [&Value; 3],
        span: Span,
    ) -> Checked<Value> {
        let [Some(a), Some(b), Some(c)] = operands.map(|it| it.ty.cooperative_matrix()) else {
            return self.fail(span, "`coopMatMulAdd` takes three matrices");
        };
        if let Err(message) = CooperativeMatrix::check_product([a, b, c]) {
            return self.fail(span, message);
        }
        let given = self.given_arguments(callee)?;
        let [Argument::Type(element), Argument::Integer(saturates), ..] = &given[..] else {
            let message = "`coopMatMulAdd` needs, in `< >`, a type and whether to saturate";
            return self.fail(callee.name.span, message);
        };
        if self.lowered(element) != c.element.into() {
            return self.refuse("products whose elements differ from the accumulator's", span);
        }
        let op = MatrixOp::MultiplyAdd { saturates: *saturates != 0 };
        Ok(self.matrix_node(op, &operands, c, span))
    }
}
