//! Reads types, structs, variables and function signatures.

use std::sync::LazyLock;

use itertools::iproduct;
use rustc_hash::FxHashMap;
use strum::VariantArray;

use super::cursor::{Cursor, Parsed};
use crate::text::{fields, names};
use crate::{
    BaseType, Dim, Field, Function, FunctionId, ImageType, ImageUse, InstrId, MatrixLayout, Param,
    ScalarType, Shader, Shape, Type, VarId, Variable,
};

/// Types are walked recursively, and a struct once for each use.
const MAX_TYPE_SIZE: usize = 4096;
const MAX_TYPE_DEPTH: usize = 64;
/// Keeps the size of every type in bytes within 32 bits.
const MAX_TYPE_SCALARS: u64 = 1 << 27;

/// Every type that is neither an array nor a struct, by the name that the printer gives it.
static SIMPLE_TYPES: LazyLock<FxHashMap<String, Type>> = LazyLock::new(|| {
    use BaseType::*;
    let mut scalars = vec![ScalarType::BOOL];
    scalars.extend([16, 32, 64].map(|bits| ScalarType::new(Float, bits)));
    for (base, bits) in iproduct!([Int, Uint], [8, 16, 32, 64]) {
        scalars.push(ScalarType::new(base, bits));
    }
    let mut types =
        vec![Type::Sampler, Type::AtomicUint, Type::AccelerationStructure, Type::RayQuery];
    for scalar in scalars {
        types.extend((1..=4).map(|components| Type::Vector(scalar, components)));
        for (columns, rows) in iproduct!(2..=4, 2..=4) {
            types.push(Type::Matrix { scalar, columns, rows, layout: None });
        }
    }
    let usages = [ImageUse::Combined, ImageUse::Sampled, ImageUse::Storage];
    for (usage, &dim, texel) in iproduct!(usages, Dim::VARIANTS, [Float, Int, Uint]) {
        for (arrayed, shadow) in iproduct!([false, true], [false, true]) {
            types.push(Type::Image(ImageType { usage, dim, arrayed, shadow, texel }));
        }
    }
    types.into_iter().map(|ty| (names::simple_type(&ty), ty)).collect()
});

/// A type, with how many parts, levels and scalars it has.
#[derive(Clone)]
struct Measured {
    ty: Type,
    size: usize,
    depth: usize,
    scalars: u64,
}

#[derive(Default)]
pub struct Declarations<'a> {
    structs: FxHashMap<&'a str, Measured>,
    pub variables: FxHashMap<&'a str, VarId>,
    pub functions: FxHashMap<&'a str, FunctionId>,
}

/// A name without the number that tells it from its namesakes.
fn source_name(name: &str) -> &str {
    name.split('#').next().unwrap_or_default()
}

pub fn look_up<T: Clone>(known: &FxHashMap<&str, T>, name: &str) -> Parsed<T> {
    known.get(name).cloned().ok_or_else(|| format!("`{name}` is not declared"))
}

/// `32` or `32x4`, if that comes next.
pub fn shape(cursor: &mut Cursor) -> Option<Shape> {
    let mut ahead = *cursor;
    let text = ahead.name();
    let (bits, components) = text.split_once('x').unwrap_or((text, "1"));
    let shape = Shape::new(components.parse().ok()?, bits.parse().ok()?);
    if !shape.is_possible() {
        return None;
    }
    *cursor = ahead;
    Some(shape)
}

/// The rest of a type that begins with `name`, without its arrays.
fn simple_type(name: &str, cursor: &mut Cursor) -> Parsed<Measured> {
    let mut ty = SIMPLE_TYPES.get(name).ok_or_else(|| format!("`{name}` is no type"))?.clone();
    if let Type::Matrix { layout, .. } = &mut ty
        && let Some(stride) = cursor.value_after(":", "a stride")?
    {
        *layout = Some(MatrixLayout { stride, row_major: cursor.eat(":row_major") });
    }
    let scalars = ty.scalar_count().into();
    Ok(Measured { ty, size: 1, depth: 1, scalars })
}

fn declare<'a, T>(known: &mut FxHashMap<&'a str, T>, name: &'a str, meaning: T) -> Parsed<()> {
    match known.insert(name, meaning) {
        None => Ok(()),
        Some(_) => Err(format!("`{name}` is declared twice")),
    }
}

impl<'a> Declarations<'a> {
    fn measured_type(&self, cursor: &mut Cursor) -> Parsed<Measured> {
        let Measured { mut ty, size, mut depth, mut scalars } = match cursor.name() {
            "struct" => look_up(&self.structs, cursor.name())?,
            name => simple_type(name, cursor)?,
        };
        let mut levels = Vec::new();
        while cursor.eat("[") {
            let is_unsized = cursor.is_at(":") || cursor.is_at("]");
            let length: u32 = if is_unsized { 0 } else { cursor.value("a length")? };
            let stride = cursor.value_after(":", "a stride")?;
            cursor.expect("]")?;
            levels.push((length, stride));
            scalars = scalars.saturating_mul(length.max(1).into());
            depth += 1;
        }
        if depth > MAX_TYPE_DEPTH || size > MAX_TYPE_SIZE || scalars > MAX_TYPE_SCALARS {
            return Err(format!(
                "a type is over the limit of {MAX_TYPE_DEPTH} levels, {MAX_TYPE_SIZE} members or \
                 {MAX_TYPE_SCALARS} numbers"
            ));
        }
        // The outermost array is written first.
        for (length, stride) in levels.into_iter().rev() {
            ty = Type::array(ty, length, stride);
        }
        Ok(Measured { ty, size, depth, scalars })
    }

    /// `Name { type field @offset; .. }`
    pub fn structure(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let name = cursor.name();
        let mut fields = Vec::new();
        let mut size = 1;
        let mut depth = 1;
        let mut scalars = 0;
        cursor.expect("{")?;
        while !cursor.eat("}") {
            let field = self.measured_type(cursor)?;
            let name = cursor.name().to_owned();
            let offset = cursor.value_after("@", "an offset")?;
            cursor.expect(";")?;
            size += field.size;
            depth = depth.max(field.depth + 1);
            scalars += field.scalars;
            fields.push(Field { name, ty: field.ty, offset });
        }
        let ty = Type::structure(source_name(name), fields);
        self.structs.insert(name, Measured { ty, size, depth, scalars });
        Ok(())
    }

    /// `mode type name (key=value, ..) = { scalar, .. }`, of which the last two are optional.
    pub fn variable(
        &mut self,
        cursor: &mut Cursor<'a>,
        shader: &mut Shader,
        id: InstrId,
    ) -> Parsed<VarId> {
        let mode = cursor.value("a mode such as `ubo`")?;
        let ty = self.measured_type(cursor)?.ty;
        let name = cursor.name();
        let mut var = Variable { id: Some(id), ..Variable::new(source_name(name), mode, ty) };
        cursor.fields(fields::VARIABLE.iter(), &mut var)?;
        if cursor.eat("=") {
            cursor.expect("{")?;
            let bits = var.ty.without_arrays().scalar_type().map_or(32, |scalar| scalar.bits);
            var.initializer = Some(cursor.list("}", |cursor| cursor.constant(bits))?);
        }
        let var = shader.variables.add(var);
        declare(&mut self.variables, name, var)?;
        Ok(var)
    }

    /// `name (param, ..)`, and perhaps `(entrypoint)`.
    pub fn function(&mut self, cursor: &mut Cursor<'a>, shader: &mut Shader) -> Parsed<()> {
        let name = cursor.name();
        cursor.expect("(")?;
        let params = cursor.list(")", |cursor| self.param(cursor))?;
        let function = shader.add_function(Function::new(source_name(name), params));
        if cursor.eat("(entrypoint)") {
            shader.entry = function;
        }
        declare(&mut self.functions, name, function)
    }

    fn param(&self, cursor: &mut Cursor) -> Parsed<Param> {
        if let Some(shape) = shape(cursor) {
            return Ok(Param::Value(shape));
        }
        let pointee = self.measured_type(cursor)?;
        cursor.expect("*")?;
        Ok(Param::Pointer(pointee.ty))
    }
}
