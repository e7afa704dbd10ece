//! The names of stages, types, variables and functions in the text.

use std::fmt::Write;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{BaseType, Dim, ImageType, ImageUse, ScalarType, Shader, StructType, Type};

/// In the order of `Stage::ALL`.
pub const STAGES: [&str; 6] = [
    "MESA_SHADER_VERTEX",
    "MESA_SHADER_TESS_CTRL",
    "MESA_SHADER_TESS_EVAL",
    "MESA_SHADER_GEOMETRY",
    "MESA_SHADER_FRAGMENT",
    "MESA_SHADER_COMPUTE",
];

/// The letters of a swizzle; Mesa goes over to the alphabet for long vectors.
pub fn channel_letters(components: u8) -> &'static str {
    if components <= 4 { "xyzw" } else { "abcdefghijklmnop" }
}

pub fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.' | '#' | '$')
}

/// A name from the source, with anything that could be read as syntax replaced.
pub fn identifier(name: &str) -> String {
    let name: String =
        name.chars().map(|c| if is_name_char(c) && c != '#' { c } else { '_' }).collect();
    if name.is_empty() { "_".to_owned() } else { name }
}

/// A distinct name for everything in a shader: where names repeat, `#` and a number follow.
#[derive(Default)]
pub struct Names {
    pub variables: Vec<String>,
    pub functions: Vec<String>,
    /// Each after the structs that it contains.
    pub structs: Vec<(Arc<StructType>, String)>,
    struct_positions: FxHashMap<*const StructType, usize>,
}

fn distinct(taken: &mut FxHashSet<String>, name: &str, number: usize) -> String {
    let name = identifier(name);
    if taken.insert(name.clone()) { name } else { format!("{name}#{number}") }
}

impl Names {
    pub fn new(shader: &Shader) -> Names {
        let mut names = Names {
            variables: vec![String::new(); shader.variables.id_bound()],
            ..Names::default()
        };
        let [mut variables, mut functions, mut structs] =
            std::array::from_fn(|_| FxHashSet::default());
        for (position, (id, var)) in shader.variables.iter().enumerate() {
            names.variables[id.0 as usize] = distinct(&mut variables, &var.name, position);
            names.add_structs(&var.ty, &mut structs);
        }
        for (position, function) in shader.functions.iter().enumerate() {
            // glslang appends the parameter types in brackets.
            let name = function.name.split('(').next().unwrap_or_default();
            names.functions.push(distinct(&mut functions, name, position));
            for param in &function.params {
                if let crate::Param::Pointer(ty) = param {
                    names.add_structs(ty, &mut structs);
                }
            }
        }
        names
    }

    fn add_structs(&mut self, ty: &Type, taken: &mut FxHashSet<String>) {
        let Type::Struct(structure) = ty.without_arrays() else { return };
        if !self.struct_positions.contains_key(&Arc::as_ptr(structure)) {
            structure.fields.iter().for_each(|field| self.add_structs(&field.ty, taken));
            self.struct_positions.insert(Arc::as_ptr(structure), self.structs.len());
            self.structs
                .push((structure.clone(), distinct(taken, &structure.name, self.structs.len())));
        }
    }

    /// As in GLSL, with explicit layout after colons: `mat4:16:row_major[3:64]`.
    pub fn of_type(&self, mut ty: &Type) -> String {
        let mut text = match ty.without_arrays() {
            Type::Struct(structure) => {
                let known = self.struct_positions.get(&Arc::as_ptr(structure));
                format!(
                    "struct {}",
                    known.map_or(&structure.name, |position| &self.structs[*position].1)
                )
            }
            simple => simple_type(simple),
        };
        while let Type::Array(array) = ty {
            let length = if array.length == 0 { String::new() } else { array.length.to_string() };
            let stride = array.stride.map(|stride| format!(":{stride}")).unwrap_or_default();
            let _ = write!(text, "[{length}{stride}]");
            ty = &array.element;
        }
        text
    }
}

/// The name of a type that is neither an array nor a struct.
pub fn simple_type(ty: &Type) -> String {
    match *ty {
        Type::Vector(ScalarType { base, bits: 1 | 32 }, 1) => <&str>::from(base).to_owned(),
        Type::Vector(ScalarType { base, bits }, 1) => format!("{}{bits}_t", <&str>::from(base)),
        Type::Vector(scalar, components) => format!("{}vec{components}", prefix(scalar)),
        Type::Matrix { scalar, columns, rows, layout } => {
            let rows = if rows == columns { String::new() } else { format!("x{rows}") };
            let order =
                if layout.is_some_and(|layout| layout.row_major) { ":row_major" } else { "" };
            let stride = layout.map(|layout| format!(":{}", layout.stride)).unwrap_or_default();
            format!("{}mat{columns}{rows}{stride}{order}", prefix(scalar))
        }
        Type::Image(image) => image_type(image),
        Type::Sampler => "sampler".to_owned(),
        Type::AtomicUint => "atomic_uint".to_owned(),
        Type::Array(_) | Type::Struct(_) => "aggregate".to_owned(),
    }
}

fn prefix(scalar: ScalarType) -> String {
    let letter = &<&str>::from(scalar.base)[..1];
    match scalar {
        ScalarType::FLOAT => String::new(),
        ScalarType { bits: 1 | 32, .. } => letter.to_owned(),
        ScalarType { bits, .. } => format!("{letter}{bits}"),
    }
}

fn image_type(image: ImageType) -> String {
    let texel = if image.texel == BaseType::Float { "" } else { &<&str>::from(image.texel)[..1] };
    let usage = match image.usage {
        ImageUse::Combined => "sampler",
        ImageUse::Sampled => "texture",
        ImageUse::Storage => "image",
    };
    let dim = match image.dim {
        Dim::Rect => "2DRect",
        Dim::Ms => "2DMS",
        dim => dim.into(),
    };
    format!(
        "{texel}{usage}{dim}{}{}",
        if image.arrayed { "Array" } else { "" },
        if image.shadow { "Shadow" } else { "" }
    )
}
