//! Checks an expression, by handing each kind to its module. Names and `?:` are here.

use core_source::Span;
use hir::{ExprKind, Intrinsic, Length, Packing, Rules, Scalar};
use preprocess::{Reported, check_all};

use super::scope::{Data, Symbol};
use rspirv::spirv::Scope;

use super::{Checked, Checker, Handle, Link, Place, Value};
use crate::builtin::type_names::missing_feature;
use crate::syntax::ast::{self, ExprKind as Written, Name, Path, TemplateArgument};
use crate::types::{Element, Shape, Ty};

impl Checker<'_> {
    pub fn expression(&mut self, written: &ast::Expr) -> Checked<Value> {
        let mark = self.frame.pending.len();
        let value = self.nested(written.span, |checker| checker.by_kind(written))?;
        // What may still be assigned to, or used as a resource, cannot be put in a sequence.
        let is_plain = matches!(value.place, Place::None) && value.links.is_empty();
        Ok(if is_plain { self.after_pending(mark, value) } else { value })
    }

    fn by_kind(&mut self, ast::Expr { kind, span }: &ast::Expr) -> Checked<Value> {
        let span = *span;
        match kind {
            Written::Path(path) => self.path_value(path),
            Written::Unary(op, operand) => self.unary_expression(*op, operand, span),
            Written::Dereference(pointer) => self.pointee_of(pointer, span),
            Written::Step { target, op, postfix } => self.step(target, *op, *postfix, span),
            Written::Chain(first, rest) => self.chain(first, rest),
            Written::Assign(target, op, value) => self.assignment(target, *op, value, span),
            Written::Conditional(arms, last) => self.conditional(arms, last, span),
            Written::Sequence(items) => self.sequence(items),
            Written::Index(base, index) => self.index_expression(base, index, span),
            Written::Field(base, name) => self.field_expression(base, name, span),
            Written::Call(callee, arguments) => self.call_expression(callee, arguments, span),
            Written::Cast(ty, operand) => self.cast_expression(ty, operand, span),
            Written::AsBase(object, base) => self.base_expression(object, base, span),
            Written::SizeOf(operand) => self.size_of(operand, span),
            _ => self.atom(kind, span),
        }
    }

    fn atom(&mut self, kind: &Written, span: Span) -> Checked<Value> {
        match kind {
            &Written::Literal(Element::LITERAL_FLOAT, bits) => {
                Ok(self.float_literal(f64::from_bits(bits), span))
            }
            &Written::Literal(element, bits) => {
                let native = self.native(element.into()).element;
                Ok(self.literal(native, element.scalar.convert(bits, native.scalar), span))
            }
            Written::String(_) => Ok(self.without_data(Ty::String, Vec::new(), span)),
            Written::Null => Ok(self.literal(Scalar::Uint64.into(), 0, span).retyped(Ty::Null)),
            Written::This => self.this(span),
            _ => self.fail(span, "a list in braces can stand only where its type is known"),
        }
    }

    pub(super) fn expressions(&mut self, written: &[ast::Expr]) -> Checked<Vec<Value>> {
        check_all(written.iter().map(|expr| self.expression(expr)))
    }

    pub(super) fn this(&mut self, span: Span) -> Checked<Value> {
        let Some(this) = self.frame.this.clone() else {
            return self.fail(span, "there is no object here, outside a method that is not static");
        };
        let variable = self.program.root_variable(this.id).ok_or(Reported)?;
        let id = if self.is_shared_variable(variable) {
            self.use_reference(this.id, span)
        } else {
            self.program.add_use(variable, span)
        };
        Ok(Value { id, ..this })
    }

    fn path_value(&mut self, path: &Path) -> Checked<Value> {
        let name = &path.last().name;
        match self.resolve(path, Symbol::is_any)? {
            Some(symbol) => self.value_of(symbol, name),
            None if matches!(&*name.text, "ResourceDescriptorHeap" | "SamplerDescriptorHeap") => {
                Ok(self.without_data(
                    Self::heap_element().array(Length::Unsized),
                    Vec::new(),
                    name.span,
                ))
            }
            // The scopes that `vk::ReadClock` takes.
            None if &*name.text == "DeviceScope" => Ok(self.uint(Scope::Device as u32, name.span)),
            None if &*name.text == "SubgroupScope" => {
                Ok(self.uint(Scope::Subgroup as u32, name.span))
            }
            None if let Some(constant) = self.ray_constant(name) => Ok(constant),
            None if let Some(feature) = missing_feature(&name.text) => {
                self.refuse(feature, name.span)
            }
            None => self.not_declared(name, ["true", "false"]),
        }
    }

    pub(super) fn value_of(
        &mut self,
        symbol: Symbol,
        Name { text, span }: &Name,
    ) -> Checked<Value> {
        let span = *span;
        let named = match symbol {
            Symbol::Variable(named) => named,
            Symbol::Field(owner, index) => {
                let this = self.this(span)?;
                let object = self.as_base(this, owner, span)?;
                return self.checked_field(&object, owner, index, span);
            }
            Symbol::Functions(_) => {
                return self.fail(span, format!("`{text}` is a function; call it with `()`"));
            }
            _ => return self.fail(span, format!("`{text}` is a type or a namespace, not a value")),
        };
        self.usable(&named.ty, span)?;
        let id = match named.data {
            Data::None => self.uint(0, span).id,
            Data::Variable(variable) => self.program.add_use(variable, span),
            Data::Member(block, index) => {
                let id = self.block_member(block, index, span);
                let (links, place) = (named.links.clone(), named.place.clone());
                let member = Value { id, ty: named.ty.clone(), links, place };
                return self.read_member(member, self.is_member_row_major(id), span);
            }
            Data::Reference(place) => self.use_reference(place, span),
            Data::Expr(id) => match self.program[id].folded().cloned() {
                Some(constant) => {
                    self.program.add_literal(self.program[id].ty.clone(), constant, span)
                }
                None => id,
            },
        };
        Ok(Value {
            id,
            ty: named.ty.clone(),
            links: named.links.clone(),
            place: named.place.clone(),
        })
    }

    fn sequence(&mut self, items: &[ast::Expr]) -> Checked<Value> {
        let (last, earlier) = items.split_last().ok_or(Reported)?;
        for item in earlier {
            let value = self.expression(item)?;
            self.emit(value.id);
        }
        Ok(Value { place: Place::None, ..self.expression(last)? })
    }

    fn size_of(&mut self, operand: &TemplateArgument, span: Span) -> Checked<Value> {
        let ty = match operand {
            TemplateArgument::Value(value) => {
                self.contained(|checker| checker.expression(value))?.ty
            }
            TemplateArgument::Type(ty) => match self.value_in_place_of(ty)? {
                Some(value) => value.ty,
                None => self.type_of(ty)?,
            },
        };
        self.usable(&ty, span)?;
        let size = if self.has_data(&ty) { self.natural_size(&ty) } else { 0 };
        Ok(self.uint(size, span))
    }

    /// Its size with every number aligned to its own size, as in C.
    pub(super) fn natural_size(&mut self, ty: &Ty) -> u32 {
        Rules { packing: Packing::Scalar, row_major: false }.extent(&self.lowered(ty)).stride()
            as u32
    }

    /// A condition of `if` or of a loop.
    pub(super) fn condition(&mut self, written: &ast::Expr) -> Checked<Value> {
        self.contained(|checker| {
            let value = checker.expression(written)?;
            if value.ty.numeric().is_some_and(|numeric| numeric.shape.count() > 1) {
                let message =
                    format!("a condition is one value, not a `{}`", checker.spell(&value.ty));
                return checker.fail_with_help(
                    written.span,
                    message,
                    "use `any(...)` or `all(...)`",
                );
            }
            checker.cast(&value, &Element::BOOL.into(), written.span)
        })
    }

    /// A ladder of `?:` has one type, which all its values are converted to.
    fn conditional(
        &mut self,
        arms: &[(ast::Expr, ast::Expr)],
        last: &ast::Expr,
        span: Span,
    ) -> Checked<Value> {
        let mut conditions = Vec::new();
        let mut values = Vec::new();
        for (condition, value) in arms {
            conditions.push(self.contained(|checker| checker.expression(condition))?);
            values.push(self.skippable(|checker| checker.expression(value))?);
        }
        values.push(self.skippable(|checker| checker.expression(last))?);
        let ty = self.conditional_type(&conditions, &values, span)?;
        let mut result = self.contained(|checker| checker.convert(&values[arms.len()], &ty))?;
        for (condition, value) in conditions.iter().zip(&values).rev() {
            let value = self.contained(|checker| checker.convert(value, &ty))?;
            result = self.choose(condition, value, result, span)?;
        }
        Ok(Value { place: Place::None, ..result })
    }

    fn conditional_type(
        &mut self,
        conditions: &[Value],
        values: &[Value],
        span: Span,
    ) -> Checked<Ty> {
        let Some(mut common) = values[0].ty.numeric() else {
            return Ok(values.iter().find(|it| it.ty != Ty::Null).unwrap_or(&values[0]).ty.clone());
        };
        for value in values {
            common.element = common.element.common(self.numeric_of(value)?.element);
        }
        for operand in values.iter().chain(conditions) {
            let Some(shape) = common.shape.common(self.numeric_of(operand)?.shape) else {
                return self
                    .fail(span, "the parts of this `?:` have shapes that do not go together");
            };
            common.shape = shape;
        }
        Ok(common.into())
    }

    fn choose(
        &mut self,
        condition: &Value,
        if_true: Value,
        if_false: Value,
        span: Span,
    ) -> Checked<Value> {
        let has_components = self.numeric_of(condition)?.shape.count() > 1;
        let selects = has_components || !self.short_circuits();
        let shape = if_true.ty.numeric().filter(|_| selects).map_or(Shape::Scalar, |it| it.shape);
        let condition = self.convert(condition, &Element::BOOL.shaped(shape).into())?;
        if let Some(result) = if_true.ty.numeric()
            && selects
        {
            let chosen = self.by_rows(
                &[if_false, if_true, condition],
                result,
                span,
                |checker, rows, ty| {
                    Ok(checker.intrinsic(
                        Intrinsic::Select,
                        rows.iter().map(|it| it.id).collect(),
                        ty,
                        span,
                    ))
                },
            )?;
            return Ok(self.snapshot(&chosen));
        }
        if let Some(holds) = self.program[condition.id].folded() {
            return Ok(if holds[0] != 0 { if_true } else { if_false });
        }
        let condition =
            if if_true.links.is_empty() { condition } else { self.reusable(&condition) };
        let operands = vec![condition.id, if_true.id, if_false.id];
        let mut chosen = self.operation(ExprKind::Conditional, operands, if_true.ty.clone(), span);
        for (&one, &other) in if_true.links.iter().zip(&if_false.links) {
            let (Some(one), Some(other)) = (self.follow(one, span), self.follow(other, span))
            else {
                return self.not_one_resource(span);
            };
            if one.descriptor != other.descriptor {
                return self.not_one_resource(span);
            }
            let index = one.index.zip(other.index).map(|(a, b)| {
                self.operation(ExprKind::Conditional, vec![condition.id, a, b], Element::UINT, span)
                    .id
            });
            chosen.links.push(Link::Fixed(Handle { index, ..one }));
        }
        Ok(chosen)
    }

    /// Before HLSL 2021, `&&`, `||` and `?:` evaluate all their operands.
    pub(super) fn short_circuits(&self) -> bool {
        self.settings.options.version.is_none_or(|year| year >= 2021)
    }
}
