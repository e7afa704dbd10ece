//! The names of stages, types, variables and functions in the text.

use std::sync::Arc;

use core_pipeline::Stage;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    BaseType, Dim, FunctionId, ImageType, ImageUse, Param, ScalarType, Shader, StructType, Type,
    VarId,
};

pub fn of_stage(stage: Stage) -> &'static str {
    // In the order of `Stage::ALL`.
    const NAMES: [&str; Stage::ALL.len()] = [
        "MESA_SHADER_VERTEX",
        "MESA_SHADER_TESS_CTRL",
        "MESA_SHADER_TESS_EVAL",
        "MESA_SHADER_GEOMETRY",
        "MESA_SHADER_TASK",
        "MESA_SHADER_MESH",
        "MESA_SHADER_FRAGMENT",
        "MESA_SHADER_COMPUTE",
    ];
    NAMES[stage as usize]
}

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
    pub variables: SecondaryMap<VarId, String>,
    pub functions: PrimaryMap<FunctionId, String>,
    /// Each after the structs that it contains.
    pub structs: Vec<(Arc<StructType>, String)>,
    /// By address, since comparing or hashing a struct would walk all that is in it.
    struct_positions: FxHashMap<*const StructType, usize>,
}

fn distinct(taken: &mut FxHashSet<String>, name: &str, number: usize) -> String {
    let name = identifier(name);
    if taken.insert(name.clone()) { name } else { format!("{name}#{number}") }
}

impl Names {
    pub fn new(shader: &Shader) -> Names {
        let mut names = Names::default();
        names.variables.resize(shader.variables.id_bound());
        let mut taken_by_variables = FxHashSet::default();
        let mut taken_by_functions = FxHashSet::default();
        let mut taken_by_structs = FxHashSet::default();
        for (position, (id, var)) in shader.variables.iter().enumerate() {
            names.variables[id] = distinct(&mut taken_by_variables, &var.name, position);
            names.add_structs(&var.ty, &mut taken_by_structs);
        }
        for (position, function) in shader.functions.iter().enumerate() {
            // glslang appends the parameter types in brackets.
            let name = function.name.split('(').next().unwrap_or_default();
            names.functions.push(distinct(&mut taken_by_functions, name, position));
            for param in &function.params {
                if let Param::Pointer(ty) = param {
                    names.add_structs(ty, &mut taken_by_structs);
                }
            }
        }
        names
    }

    fn add_structs(&mut self, ty: &Type, taken: &mut FxHashSet<String>) {
        let Type::Struct(structure) = ty.without_arrays() else { return };
        if self.struct_positions.contains_key(&Arc::as_ptr(structure)) {
            return;
        }
        for field in &structure.fields {
            self.add_structs(&field.ty, taken);
        }
        let position = self.structs.len();
        self.struct_positions.insert(Arc::as_ptr(structure), position);
        self.structs.push((structure.clone(), distinct(taken, &structure.name, position)));
    }

    /// As in GLSL, with explicit layout after colons: `mat4:16:row_major[3:64]`.
    pub fn of_type(&self, mut ty: &Type) -> String {
        let mut text = match ty.without_arrays() {
            Type::Struct(structure) => {
                let known = self.struct_positions.get(&Arc::as_ptr(structure));
                let name = known.map_or(&structure.name, |position| &self.structs[*position].1);
                format!("struct {name}")
            }
            simple => simple_type(simple),
        };
        while let Type::Array(array) = ty {
            let length = if array.length == 0 { String::new() } else { array.length.to_string() };
            let stride = array.stride.map(|stride| format!(":{stride}")).unwrap_or_default();
            text += &format!("[{length}{stride}]");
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
        Type::AccelerationStructure => "acceleration_structure".to_owned(),
        Type::RayQuery => "ray_query".to_owned(),
        Type::Array(_) | Type::Struct(_) => "aggregate".to_owned(),
    }
}

/// What comes before `vec` or `mat`, such as `i` or `f16`.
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
    let array = if image.arrayed { "Array" } else { "" };
    let shadow = if image.shadow { "Shadow" } else { "" };
    format!("{texel}{usage}{dim}{array}{shadow}")
}
