//! The names of OpenGL values that commands use.

use strum::EnumString;

/// The type of a number in a command. Its value travels as bits, zero-extended to 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Scalar {
    Float,
    Int,
    Uint,
    Double,
    #[strum(serialize = "int64", serialize = "int64_t")]
    Int64,
    #[strum(serialize = "uint64", serialize = "uint64_t")]
    Uint64,
}

impl Scalar {
    pub fn bits_of(self, number: f64) -> u64 {
        match self {
            Self::Float => (number as f32).to_bits().into(),
            Self::Int => (number as i32 as u32).into(),
            Self::Uint => (number as u32).into(),
            Self::Double => number.to_bits(),
            Self::Int64 => number as i64 as u64,
            Self::Uint64 => number as u64,
        }
    }

    pub fn number_of(self, bits: u64) -> f64 {
        match self {
            Self::Float => f32::from_bits(bits as u32).into(),
            Self::Int => (bits as i32).into(),
            Self::Double => f64::from_bits(bits),
            Self::Int64 => bits as i64 as f64,
            Self::Uint | Self::Uint64 => bits as f64,
        }
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::Float | Self::Int | Self::Uint => 4,
            Self::Double | Self::Int64 | Self::Uint64 => 8,
        }
    }
}

/// How a draw's vertices form primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Mode {
    Points,
    Lines,
    LineLoop,
    LineStrip,
    Triangles,
    TriangleStrip,
    TriangleFan,
    Quads,
    QuadStrip,
    Polygon,
    LinesAdjacency,
    LineStripAdjacency,
    TrianglesAdjacency,
    TriangleStripAdjacency,
    Patches,
}

/// A test of `left` against `right`, spelt as a probe, a texture parameter or `depthfunc` spells
/// it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
pub enum Compare {
    #[strum(serialize = "never", serialize = "GL_NEVER")]
    Never,
    #[strum(serialize = "less", serialize = "GL_LESS", to_string = "<")]
    Less,
    #[strum(serialize = "equal", serialize = "GL_EQUAL", to_string = "==")]
    Equal,
    #[strum(serialize = "lequal", serialize = "GL_LEQUAL", to_string = "<=")]
    LessEqual,
    #[strum(serialize = "greater", serialize = "GL_GREATER", to_string = ">")]
    Greater,
    #[strum(serialize = "notequal", serialize = "GL_NOTEQUAL", to_string = "!=")]
    NotEqual,
    #[strum(serialize = "gequal", serialize = "GL_GEQUAL", to_string = ">=")]
    GreaterEqual,
    #[strum(serialize = "always", serialize = "GL_ALWAYS")]
    Always,
}

impl Compare {
    pub fn holds<T: PartialOrd>(self, left: T, right: T) -> bool {
        match self {
            Self::Never => false,
            Self::Less => left < right,
            Self::Equal => left == right,
            Self::LessEqual => left <= right,
            Self::Greater => left > right,
            Self::NotEqual => left != right,
            Self::GreaterEqual => left >= right,
            Self::Always => true,
        }
    }
}

/// What `enable` and `disable` switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Capability {
    #[strum(disabled)]
    ClipPlane(u32),
    #[strum(serialize = "PROGRAM_POINT_SIZE", serialize = "VERTEX_PROGRAM_POINT_SIZE")]
    ProgramPointSize,
    VertexProgramTwoSide,
    DepthTest,
    DepthClamp,
    CullFace,
    RasterizerDiscard,
    PointSprite,
    Multisample,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
pub enum TextureTarget {
    #[strum(serialize = "1D")]
    D1,
    #[strum(serialize = "2D")]
    D2,
    #[strum(serialize = "3D")]
    D3,
    Rect,
    Cube,
    #[strum(serialize = "1DArray")]
    D1Array,
    #[strum(serialize = "2DArray")]
    D2Array,
    CubeArray,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Filter {
    Nearest,
    Linear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Wrap {
    Repeat,
    MirroredRepeat,
    ClampToEdge,
    ClampToBorder,
}

/// Which channels a depth texture's value appears in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum DepthMode {
    Luminance,
    Intensity,
    Alpha,
    Red,
}

/// Where one channel of a texture look-up comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Channel {
    Red,
    Green,
    Blue,
    Alpha,
    Zero,
    One,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum PolygonMode {
    Point,
    Line,
    Fill,
}
