//! Reads types, structs, variables and function signatures.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::super::{fields, names};
use super::cursor::{Cursor, Parsed};
use crate::{
    BaseType, Dim, Field, Function, FunctionId, ImageType, ImageUse, InstrId, MatrixLayout, Param,
    ScalarType, Shader, Shape, Type, VarId, Variable,
};

/// Types are walked recursively, and a struct once for each use.
const MAX_TYPE_SIZE: usize = 4096;
const MAX_TYPE_DEPTH: usize = 64;
/// Keeps the size of every type in bytes within 32 bits.
const MAX_TYPE_SCALARS: u64 = 1 << 27;

static SIMPLE_TYPES: LazyLock<FxHashMap<String, Type>> = LazyLock::new(|| {
    use BaseType::*;
    let mut types = vec![Type::Sampler, Type::AtomicUint];
    let sizes =
        [(Bool, &[1][..]), (Float, &[16, 32]), (Int, &[8, 16, 32, 64]), (Uint, &[8, 16, 32, 64])];
    for scalar in sizes
        .into_iter()
        .flat_map(|(base, sizes)| sizes.iter().map(move |bits| ScalarType::new(base, *bits)))
    {
        types.extend((1..=4).map(|components| Type::Vector(scalar, components)));
        types.extend((0..9).map(|size| Type::Matrix {
            scalar,
            columns: 2 + size / 3,
            rows: 2 + size % 3,
            layout: None,
        }));
    }
    let dims = [
        Dim::D1,
        Dim::D2,
        Dim::D3,
        Dim::Cube,
        Dim::Rect,
        Dim::Buffer,
        Dim::Ms,
        Dim::Subpass,
        Dim::SubpassMs,
    ];
    for usage in [ImageUse::Combined, ImageUse::Sampled, ImageUse::Storage] {
        for (dim, texel) in
            dims.into_iter().flat_map(|dim| [Float, Int, Uint].map(|texel| (dim, texel)))
        {
            types.extend((0..4).map(|flags| {
                Type::Image(ImageType {
                    usage,
                    dim,
                    arrayed: flags & 1 != 0,
                    shadow: flags & 2 != 0,
                    texel,
                })
            }));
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

pub fn shape(cursor: &mut Cursor) -> Option<Shape> {
    let mut ahead = *cursor;
    let text = ahead.name();
    let (bits, components) = text.split_once('x').unwrap_or((text, "1"));
    let shape = Shape::new(components.parse().ok()?, bits.parse().ok()?);
    (matches!(shape.bits, 1 | 8 | 16 | 32 | 64) && (1..=16).contains(&shape.components))
        .then(|| *cursor = ahead)
        .map(|()| shape)
}

impl<'a> Declarations<'a> {
    fn measured_type(&self, cursor: &mut Cursor) -> Parsed<Measured> {
        let mut measured = match cursor.name() {
            "struct" => look_up(&self.structs, cursor.name())?,
            name => {
                let ty =
                    SIMPLE_TYPES.get(name).ok_or_else(|| format!("`{name}` is no type"))?.clone();
                let scalars = match ty {
                    Type::Vector(_, components) => components,
                    Type::Matrix { columns, rows, .. } => columns * rows,
                    _ => 1,
                };
                Measured { ty, size: 1, depth: 1, scalars: scalars.into() }
            }
        };
        if let Type::Matrix { layout, .. } = &mut measured.ty
            && cursor.eat(":")
        {
            *layout = Some(MatrixLayout {
                stride: cursor.value("a stride")?,
                row_major: cursor.eat(":row_major"),
            });
        }
        let mut levels = Vec::new();
        while cursor.eat("[") {
            let length = if cursor.is_at(":") || cursor.is_at("]") {
                0
            } else {
                cursor.value("a length")?
            };
            measured.scalars = measured.scalars.saturating_mul(u64::from(u32::max(length, 1)));
            levels.push((length, cursor.eat(":").then(|| cursor.value("a stride")).transpose()?));
            cursor.expect("]")?;
        }
        measured.depth += levels.len();
        if measured.depth > MAX_TYPE_DEPTH
            || measured.size > MAX_TYPE_SIZE
            || measured.scalars > MAX_TYPE_SCALARS
        {
            return Err(format!(
                "a type is over the limit of {MAX_TYPE_DEPTH} levels, {MAX_TYPE_SIZE} members or {MAX_TYPE_SCALARS} numbers"
            ));
        }
        measured.ty = levels
            .into_iter()
            .rev()
            .fold(measured.ty, |element, (length, stride)| Type::array(element, length, stride));
        Ok(measured)
    }

    pub fn structure(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let (name, mut fields, mut size, mut depth, mut scalars) =
            (cursor.name(), Vec::new(), 1, 1, 0);
        cursor.expect("{")?;
        while !cursor.eat("}") {
            let (field, name) = (self.measured_type(cursor)?, cursor.name().to_owned());
            (size, depth) = (size + field.size, depth.max(field.depth + 1));
            scalars += field.scalars;
            fields.push(Field {
                name,
                ty: field.ty,
                offset: cursor.eat("@").then(|| cursor.value("an offset")).transpose()?,
            });
            cursor.expect(";")?;
        }
        self.structs.insert(
            name,
            Measured { ty: Type::structure(source_name(name), fields), size, depth, scalars },
        );
        Ok(())
    }

    pub fn variable(
        &mut self,
        cursor: &mut Cursor<'a>,
        shader: &mut Shader,
        id: InstrId,
    ) -> Parsed<VarId> {
        let (mode, ty, name) =
            (cursor.value("a mode such as `ubo`")?, self.measured_type(cursor)?.ty, cursor.name());
        let mut var = Variable { id: Some(id), ..Variable::new(source_name(name), mode, ty) };
        cursor.fields(&fields::VARIABLE.iter().collect::<Vec<_>>(), &mut var)?;
        if cursor.eat("=") {
            cursor.expect("{")?;
            let bits = var.ty.without_arrays().scalar_type().map_or(32, |scalar| scalar.bits);
            var.initializer = Some(cursor.list("}", |cursor| cursor.constant(bits))?);
        }
        let var = shader.variables.add(var);
        self.variables
            .insert(name, var)
            .map_or(Ok(var), |_| Err(format!("`{name}` is declared twice")))
    }

    pub fn function(&mut self, cursor: &mut Cursor<'a>, shader: &mut Shader) -> Parsed<()> {
        let name = cursor.name();
        cursor.expect("(")?;
        let params = cursor.list(")", |cursor| match shape(cursor) {
            Some(shape) => Ok(Param::Value(shape)),
            None => self
                .measured_type(cursor)
                .and_then(|pointee| cursor.expect("*").map(|()| Param::Pointer(pointee.ty))),
        })?;
        let function = shader.add_function(Function::new(source_name(name), params));
        if cursor.eat("(entrypoint)") {
            shader.entry = function;
        }
        self.functions
            .insert(name, function)
            .map_or(Ok(()), |_| Err(format!("`{name}` is declared twice")))
    }
}
