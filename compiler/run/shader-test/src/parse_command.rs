//! Turns one line of `[test]` into a [`Command`].

use std::str::FromStr;

use core_pipeline::feedback::FEEDBACK_BUFFERS;

use crate::command::*;
use crate::cursor::{Cursor, Parsed};
use crate::gl_enums::*;
use crate::parse_texture;

const MAX_BUFFER_BYTES: u32 = 64 << 20;
const MAX_VERTICES: u32 = 1 << 20;
const MAX_INSTANCES: u32 = 1 << 16;
const MAX_WORKGROUPS: u32 = 1 << 20;
const MAX_PATCH_VERTICES: u32 = 32;
const LAST_CLIP_PLANE: u32 = 7;
const LAST_VIEWPORT: u32 = 15;
/// Of one atomic counter.
const COUNTER_BYTES: u32 = 4;

type Arguments = fn(&mut Cursor) -> Parsed<Command>;

/// Each command's opening words and the parser of the rest. The first match wins, so longer phrases
/// come first.
const COMMANDS: &[(&str, Arguments)] = &[
    // Values.
    ("uniform", uniform),
    ("vertex attrib", vertex_attribute),
    ("texcoord", texcoord),
    ("color", |c| Ok(float_attribute("gl_Color".to_owned(), c.floats()?))),
    ("ubo array index", |c| c.unsigned().map(Command::UboArrayIndex)),
    ("block array index", |c| c.unsigned().map(Command::UboArrayIndex)),
    // State.
    ("clear color", |c| c.floats().map(Command::ClearColor)),
    ("clear depth", |c| c.float().map(Command::ClearDepth)),
    ("clear", |_| Ok(Command::Clear)),
    ("ortho", |c| Ok(Command::Ortho(if c.at_end() { None } else { Some(c.floats()?) }))),
    ("frustum", |c| c.floats().map(Command::Frustum)),
    ("clip plane", clip_plane),
    ("enable", |c| Ok(Command::Enable(capability(c)?, true))),
    ("disable", |c| Ok(Command::Enable(capability(c)?, false))),
    ("depthfunc", |c| c.name("a comparison").map(Command::DepthFunc)),
    ("shade model flat", |_| Ok(Command::FlatShading(true))),
    ("shade model smooth", |_| Ok(Command::FlatShading(false))),
    ("provoking vertex first", |_| Ok(Command::ProvokingVertexFirst(true))),
    ("provoking vertex last", |_| Ok(Command::ProvokingVertexFirst(false))),
    ("polygon mode", polygon_mode),
    ("viewport indexed", viewport),
    ("patch parameter vertices", patch_vertices),
    ("patch parameter default level outer", |c| c.floats().map(Command::DefaultOuterLevels)),
    ("patch parameter default level inner", |c| c.floats().map(Command::DefaultInnerLevels)),
    // Work.
    ("draw rect", |c| draw_rect(c, false)),
    ("draw instanced rect", |c| draw_rect(c, true)),
    ("draw arrays", draw_arrays),
    ("xfb draw arrays", draw_captured),
    ("compute", compute),
    // Textures and framebuffers.
    ("texture", parse_texture::texture),
    ("texparameter", parse_texture::parameter),
    ("image texture", parse_texture::image),
    ("fb", parse_texture::framebuffer),
    ("blit", |c| Ok(Command::Blit { depth: c.eat("depth") })),
    // Buffers.
    ("atomic counters", |c| counter_buffer(0, c)),
    ("atomic counter buffer", |c| counter_buffer(c.unsigned()?, c)),
    ("atomic counter", set_counter),
    ("ssbo", storage_buffer),
    ("xfb buffer object", feedback_buffer),
    // Checks.
    ("tolerance", tolerance),
    ("probe atomic counter buffer", probe_counter_by_offset),
    ("probe atomic counter", probe_counter_by_index),
    ("probe ssbo", probe_storage),
    ("probe xfb buffer", probe_captured),
    ("verify query_object", verify_count),
    ("verify program_query", verify_count),
    ("probe depth", probe_depth),
    ("probe all", |c| probe_color(c, |_| Ok(Area::All))),
    ("probe warn all", |_| Ok(Command::NoEffect)),
    ("probe rect", |c| probe_color(c, |c| c.floats().map(Area::Rect))),
    ("probe", |c| probe_color(c, |c| c.floats().map(Area::Pixel))),
    ("relative probe rect", |c| probe_color(c, |c| c.floats().map(Area::RelativeRect))),
    ("relative probe", |c| probe_color(c, |c| c.floats().map(Area::RelativePixel))),
    ("link success", |_| Ok(Command::LinkSuccess)),
    ("link error", |_| Ok(Command::LinkError)),
    ("memory barrier", |_| Ok(Command::NoEffect)),
    ("hint", |_| Ok(Command::NoEffect)),
];

pub fn parse(line: &str) -> Parsed<Command> {
    let mut cursor = Cursor::new(line);
    for (phrase, arguments) in COMMANDS {
        if cursor.eat(phrase) {
            return arguments(&mut cursor).map_err(|message| format!("in `{phrase}`: {message}"));
        }
    }
    Err(format!("unknown command `{line}`"))
}

/// A name of the form `GL_NAME`, looked up without its prefix.
pub fn gl_name<T: FromStr>(cursor: &mut Cursor, what: &str) -> Parsed<T> {
    let word = cursor.word(what)?;
    word.trim_start_matches("GL_")
        .parse()
        .map_err(|_| format!("`{word}` is not supported as {what}"))
}

fn capability(cursor: &mut Cursor) -> Parsed<Capability> {
    let name: String = gl_name(cursor, "a capability")?;
    let plane = name.strip_prefix("CLIP_PLANE").or(name.strip_prefix("CLIP_DISTANCE"));
    match plane.and_then(|index| index.parse().ok()) {
        Some(index @ 0..=LAST_CLIP_PLANE) => Ok(Capability::ClipPlane(index)),
        _ => name.parse().map_err(|_| format!("`GL_{name}` is not supported")),
    }
}

/// The scalar type, columns and rows of a GLSL type.
pub fn shape(name: &str) -> Option<(Scalar, u32, u32)> {
    let scalar = |prefix: &str| match prefix {
        "" => Some(Scalar::Float),
        "i" => Some(Scalar::Int),
        "u" => Some(Scalar::Uint),
        "d" => Some(Scalar::Double),
        "i64" => Some(Scalar::Int64),
        "u64" => Some(Scalar::Uint64),
        _ => None,
    };
    let size = |digit: &str| digit.parse().ok().filter(|size| (2..=4).contains(size));
    if let Some((prefix, rows)) = name.split_once("vec") {
        Some((scalar(prefix)?, 1, size(rows)?))
    } else if let Some((prefix, sizes)) = name.split_once("mat") {
        let (columns, rows) = sizes.split_once('x').unwrap_or((sizes, sizes));
        Some((scalar(prefix)?, size(columns)?, size(rows)?))
    } else {
        Some((name.parse().ok()?, 1, 1))
    }
}

fn uniform(cursor: &mut Cursor) -> Parsed<Command> {
    let (name, value) = named_value(cursor)?;
    Ok(Command::Uniform { name, value })
}

fn vertex_attribute(cursor: &mut Cursor) -> Parsed<Command> {
    let (name, value) = named_value(cursor)?;
    Ok(Command::VertexAttrib { name, value })
}

/// Reads `vec2 name 1 2`.
fn named_value(cursor: &mut Cursor) -> Parsed<(String, Value)> {
    let type_name = cursor.word("a type")?;
    let (scalar, columns, rows) =
        shape(type_name).ok_or_else(|| format!("unknown type `{type_name}`"))?;
    let name = cursor.word("a name")?.to_owned();
    // Like piglit, takes a vector with its last components left out.
    let component = |at| if at > 0 && cursor.at_end() { Ok(0) } else { cursor.bits(scalar) };
    let bits = (0..columns * rows).map(component).collect::<Parsed<_>>()?;
    Ok((name, Value { scalar, columns, rows, bits }))
}

fn texcoord(cursor: &mut Cursor) -> Parsed<Command> {
    let unit = cursor.unsigned()?;
    Ok(float_attribute(format!("gl_MultiTexCoord{unit}"), cursor.floats()?))
}

fn float_attribute(name: String, components: [f32; 4]) -> Command {
    let bits = components.iter().map(|component| component.to_bits().into()).collect();
    let value = Value { scalar: Scalar::Float, columns: 1, rows: 4, bits };
    Command::VertexAttrib { name, value }
}

fn clip_plane(cursor: &mut Cursor) -> Parsed<Command> {
    let index = cursor.at_most(LAST_CLIP_PLANE, "the clip plane")?;
    Ok(Command::ClipPlane { index, plane: cursor.floats()? })
}

fn viewport(cursor: &mut Cursor) -> Parsed<Command> {
    let index = cursor.at_most(LAST_VIEWPORT, "the viewport")?;
    Ok(Command::Viewport { index, rect: cursor.floats()? })
}

fn patch_vertices(cursor: &mut Cursor) -> Parsed<Command> {
    cursor.at_most(MAX_PATCH_VERTICES, "the patch size").map(Command::PatchVertices)
}

fn polygon_mode(cursor: &mut Cursor) -> Parsed<Command> {
    let faces = cursor.word("a face")?;
    let mode = gl_name(cursor, "a polygon mode")?;
    Ok(Command::PolygonMode { front: faces.contains("FRONT"), back: faces.contains("BACK"), mode })
}

fn instance_count(cursor: &mut Cursor, instanced: bool) -> Parsed<u32> {
    if instanced { cursor.at_most(MAX_INSTANCES, "the instance count") } else { Ok(1) }
}

fn compute(cursor: &mut Cursor) -> Parsed<Command> {
    let workgroups = [cursor.unsigned()?, cursor.unsigned()?, cursor.unsigned()?];
    if workgroups.into_iter().fold(1, u32::saturating_mul) > MAX_WORKGROUPS {
        return Err(format!("a dispatch may have at most {MAX_WORKGROUPS} workgroups"));
    }
    Ok(Command::Compute(workgroups))
}

fn draw_rect(cursor: &mut Cursor, instanced: bool) -> Parsed<Command> {
    let textured = cursor.eat("tex");
    let in_pixels = cursor.eat("ortho");
    let patch = cursor.eat("patch");
    let instances = instance_count(cursor, instanced)?;
    let rect = cursor.floats()?;
    let texcoords = if textured { Some(cursor.floats()?) } else { None };
    Ok(Command::DrawRect(DrawRect { rect, in_pixels, patch, texcoords, instances }))
}

fn draw_arrays(cursor: &mut Cursor) -> Parsed<Command> {
    let instanced = cursor.eat("instanced");
    let mode = gl_name(cursor, "a drawing mode")?;
    let first = cursor.at_most(i32::MAX as u32, "the first vertex")?;
    let count = cursor.unsigned()?;
    let instances = instance_count(cursor, instanced)?;
    if count.saturating_mul(instances.max(1)) > MAX_VERTICES {
        return Err(format!(
            "a draw may have at most {MAX_VERTICES} vertices in all its instances"
        ));
    }
    Ok(Command::DrawArrays { mode, first, count, instances })
}

fn draw_captured(cursor: &mut Cursor) -> Parsed<Command> {
    match draw_arrays(cursor)? {
        Command::DrawArrays { mode, first, count, instances: 1 } => {
            Ok(Command::DrawCaptured { mode, first, count })
        }
        _ => Err("it cannot be instanced".to_owned()),
    }
}

fn feedback_buffer_name(cursor: &mut Cursor) -> Parsed<BufferName> {
    cursor.at_most(FEEDBACK_BUFFERS as u32 - 1, "the buffer's number").map(BufferName::Feedback)
}

fn feedback_buffer(cursor: &mut Cursor) -> Parsed<Command> {
    let buffer = feedback_buffer_name(cursor)?;
    Ok(Command::Buffer { buffer, bytes: cursor.at_most(MAX_BUFFER_BYTES, "the buffer's size")? })
}

/// `float BUFFER INDEX VALUE`, where the index counts values of that type.
fn probe_captured(cursor: &mut Cursor) -> Parsed<Command> {
    let scalar: Scalar = cursor.name("a scalar type")?;
    let buffer = feedback_buffer_name(cursor)?;
    let offset = cursor.unsigned()?.saturating_mul(scalar.bytes() as u32);
    let bits = cursor.bits(scalar)?;
    Ok(Command::Probe(Probe::Captured { buffer, offset, scalar, bits }))
}

fn verify_count(cursor: &mut Cursor) -> Parsed<Command> {
    let what = gl_name(cursor, "a query")?;
    Ok(Command::Probe(Probe::Count { what, expected: cursor.unsigned()? }))
}

fn counter_buffer(binding: u32, cursor: &mut Cursor) -> Parsed<Command> {
    let counters = cursor.at_most(MAX_BUFFER_BYTES / COUNTER_BYTES, "the number of counters")?;
    let buffer = BufferName::AtomicCounters(binding);
    Ok(Command::Buffer { buffer, bytes: counters * COUNTER_BYTES })
}

fn set_counter(cursor: &mut Cursor) -> Parsed<Command> {
    let buffer = BufferName::AtomicCounters(cursor.unsigned()?);
    let offset = cursor.unsigned()?.saturating_mul(COUNTER_BYTES);
    let bits = cursor.bits(Scalar::Uint)?;
    Ok(Command::BufferData { buffer, offset, scalar: Scalar::Uint, bits })
}

/// `ssbo BINDING SIZE` makes a buffer, and `ssbo BINDING subdata TYPE OFFSET VALUE` writes to it.
fn storage_buffer(cursor: &mut Cursor) -> Parsed<Command> {
    let buffer = BufferName::Storage(cursor.unsigned()?);
    if !cursor.eat("subdata") {
        let bytes = cursor.at_most(MAX_BUFFER_BYTES, "the buffer's size")?;
        return Ok(Command::Buffer { buffer, bytes });
    }
    let scalar = cursor.name("a scalar type")?;
    let offset = cursor.unsigned()?;
    let bits = cursor.bits(scalar)?;
    Ok(Command::BufferData { buffer, offset, scalar, bits })
}

/// Channels that the line leaves out get the last value that it gives.
fn tolerance(cursor: &mut Cursor) -> Parsed<Command> {
    let mut values = [cursor.float()?; 4];
    for channel in 1..4 {
        values[channel] = if cursor.at_end() { values[channel - 1] } else { cursor.float()? };
    }
    Ok(Command::Tolerance(values))
}

fn probe_counter_by_offset(cursor: &mut Cursor) -> Parsed<Command> {
    let buffer = BufferName::AtomicCounters(cursor.unsigned()?);
    let offset = cursor.unsigned()?;
    probe_buffer(buffer, offset, Scalar::Uint, cursor)
}

fn probe_counter_by_index(cursor: &mut Cursor) -> Parsed<Command> {
    let offset = cursor.unsigned()?.saturating_mul(COUNTER_BYTES);
    probe_buffer(BufferName::AtomicCounters(0), offset, Scalar::Uint, cursor)
}

fn probe_storage(cursor: &mut Cursor) -> Parsed<Command> {
    let scalar = cursor.name("a scalar type")?;
    let buffer = BufferName::Storage(cursor.unsigned()?);
    let offset = cursor.unsigned()?;
    probe_buffer(buffer, offset, scalar, cursor)
}

/// Reads the end of a probe of a buffer, such as `>= 2`.
fn probe_buffer(
    buffer: BufferName,
    offset: u32,
    scalar: Scalar,
    cursor: &mut Cursor,
) -> Parsed<Command> {
    let compare = cursor.name("a comparison")?;
    let bits = cursor.bits(scalar)?;
    Ok(Command::Probe(Probe::Buffer { buffer, offset, scalar, compare, bits }))
}

fn probe_depth(cursor: &mut Cursor) -> Parsed<Command> {
    let x = cursor.unsigned()?;
    let y = cursor.unsigned()?;
    Ok(Command::Probe(Probe::Depth { x, y, expected: cursor.float()? }))
}

/// The channels come first on the line, then what `area` reads, then the colour.
fn probe_color(cursor: &mut Cursor, area: fn(&mut Cursor) -> Parsed<Area>) -> Parsed<Command> {
    if cursor.eat("rgba int") {
        let area = area(cursor)?;
        let mut expected = [0; 4];
        for channel in &mut expected {
            *channel = cursor.integer()? as u32;
        }
        return Ok(Command::Probe(Probe::Integer { area, expected }));
    }
    let channels = match cursor.word("`rgb` or `rgba`")? {
        "rgb" => 3,
        "rgba" => 4,
        other => return Err(format!("`{other}` can't be probed")),
    };
    let area = area(cursor)?;
    let mut expected = [1.0; 4];
    for channel in &mut expected[..3] {
        *channel = cursor.float()?;
    }
    // A line may say `rgba` and give no alpha.
    let channels = if cursor.at_end() { 3 } else { channels };
    if channels == 4 {
        expected[3] = cursor.float()?;
    }
    Ok(Command::Probe(Probe::Color { area, channels, expected }))
}
