//! The commands that make textures, change them and render to them.

use crate::command::*;
use crate::cursor::{Cursor, Parsed};
use crate::gl_enums::*;
use crate::parse_command::gl_name;

const MAX_TEXELS: u64 = 1 << 24;
const MAX_UNIT: u32 = 191;
/// From a side of 4096 down to 1.
const MAX_LEVELS: u32 = 13;
const MAX_COLOR_ATTACHMENTS: usize = 8;

/// The opening words of a kind of texture, and how many sizes follow the unit.
const KINDS: &[(&str, TextureTarget, Pattern, usize)] = &[
    ("rgbw 1DArray", TextureTarget::D1Array, Pattern::Layers, 2),
    ("rgbw 2DArray", TextureTarget::D2Array, Pattern::Layers, 3),
    ("rgbw 1D", TextureTarget::D1, Pattern::Quarters, 0),
    ("rgbw 3D", TextureTarget::D3, Pattern::Quarters, 0),
    ("rgbw", TextureTarget::D2, Pattern::Quarters, 2),
    ("miptree", TextureTarget::D2, Pattern::Levels, 0),
    ("junk 2DArray", TextureTarget::D2Array, Pattern::Zero, 3),
    ("shadow1D", TextureTarget::D1, Pattern::DepthRamp, 1),
    ("shadow2D", TextureTarget::D2, Pattern::DepthRamp, 2),
    ("shadowRect", TextureTarget::Rect, Pattern::DepthRamp, 2),
    ("shadow1DArray", TextureTarget::D1Array, Pattern::DepthRamp, 2),
    ("shadow2DArray", TextureTarget::D2Array, Pattern::DepthRamp, 3),
];

pub fn texture(cursor: &mut Cursor) -> Parsed<Command> {
    let (unit, texture) = if cursor.eat("checkerboard") {
        (unit(cursor)?, checkerboard(cursor)?)
    } else if cursor.eat("integer") {
        (unit(cursor)?, integer(cursor)?)
    } else if cursor.eat("storage") {
        (unit(cursor)?, storage(cursor)?)
    } else if let Some(&(_, target, pattern, sizes)) =
        KINDS.iter().find(|(phrase, ..)| cursor.eat(phrase))
    {
        (unit(cursor)?, patterned(cursor, target, pattern, sizes)?)
    } else {
        return Err(format!("unknown kind of texture `{}`", cursor.word("a kind of texture")?));
    };
    if texture.size.iter().map(|&extent| u64::from(extent)).product::<u64>() > MAX_TEXELS {
        return Err(format!("a texture may have at most {MAX_TEXELS} texels"));
    }
    Ok(Command::Texture { unit, texture })
}

fn unit(cursor: &mut Cursor) -> Parsed<u32> {
    cursor.at_most(MAX_UNIT, "the texture unit")
}

/// Reads `count` sizes. A 1D array's layers come second in the file and third in the result.
fn size(cursor: &mut Cursor, target: TextureTarget, count: usize) -> Parsed<[u32; 3]> {
    let mut size = [1; 3];
    for extent in &mut size[..count] {
        *extent = cursor.extent()?;
    }
    if target == TextureTarget::D1Array {
        size.swap(1, 2);
    }
    Ok(size)
}

fn patterned(
    cursor: &mut Cursor,
    target: TextureTarget,
    pattern: Pattern,
    sizes: usize,
) -> Parsed<NewTexture> {
    // The kinds that take no size have a fixed one.
    let (size, levels) = match (sizes, target) {
        (0, TextureTarget::D1) => ([4, 1, 1], 1),
        (0, TextureTarget::D3) => ([2, 2, 2], 1),
        (0, _) => ([8, 8, 1], 4),
        _ => (size(cursor, target, sizes)?, 1),
    };
    let format = match pattern {
        Pattern::DepthRamp => "DEPTH_COMPONENT".to_owned(),
        _ if cursor.at_end() => "RGBA8".to_owned(),
        _ => gl_name(cursor, "a format")?,
    };
    Ok(NewTexture { target, size, levels, format, pattern })
}

fn checkerboard(cursor: &mut Cursor) -> Parsed<NewTexture> {
    cursor.at_most(0, "a checkerboard's level")?;
    let size = size(cursor, TextureTarget::D2, 2)?;
    let pattern = Pattern::Checkerboard([cursor.floats()?, cursor.floats()?]);
    let format = "RGBA8".to_owned();
    Ok(NewTexture { target: TextureTarget::D2, size, levels: 1, format, pattern })
}

fn integer(cursor: &mut Cursor) -> Parsed<NewTexture> {
    let size = size(cursor, TextureTarget::D2, 2)?;
    let pattern = Pattern::Coordinates([cursor.integer()? as u32, cursor.integer()? as u32]);
    let format = gl_name(cursor, "a format")?;
    Ok(NewTexture { target: TextureTarget::D2, size, levels: 1, format, pattern })
}

fn storage(cursor: &mut Cursor) -> Parsed<NewTexture> {
    let target = cursor.name("a texture target")?;
    let format = gl_name(cursor, "a format")?;
    let levels = cursor.at_most(MAX_LEVELS, "the number of levels")?.max(1);
    let sizes = match target {
        TextureTarget::D1 => 1,
        TextureTarget::D2 | TextureTarget::Rect | TextureTarget::Cube | TextureTarget::D1Array => 2,
        TextureTarget::D3 | TextureTarget::D2Array | TextureTarget::CubeArray => 3,
    };
    let mut size = size(cursor, target, sizes)?;
    if target == TextureTarget::Cube {
        size[2] = 6;
    }
    Ok(NewTexture { target, size, levels, format, pattern: Pattern::Zero })
}

pub fn image(cursor: &mut Cursor) -> Parsed<Command> {
    let unit = cursor.unsigned()?;
    Ok(Command::ImageTexture { unit, format: gl_name(cursor, "a format")? })
}

pub fn parameter(cursor: &mut Cursor) -> Parsed<Command> {
    let target = cursor.name("a texture target")?;
    let parameter = match cursor.word("a parameter")? {
        "wrap_s" => wrap(0, cursor)?,
        "wrap_t" => wrap(1, cursor)?,
        "wrap_r" => wrap(2, cursor)?,
        "swizzle_r" => swizzle(0, cursor)?,
        "swizzle_g" => swizzle(1, cursor)?,
        "swizzle_b" => swizzle(2, cursor)?,
        "swizzle_a" => swizzle(3, cursor)?,
        "compare_func" => TexParameter::Compare(cursor.name("a comparison")?),
        "depth_mode" => TexParameter::DepthMode(cursor.name("a depth mode")?),
        "min" => minification(cursor)?,
        "mag" => TexParameter::Mag(cursor.name("a filter")?),
        "lod_bias" => TexParameter::LodBias(cursor.float()?),
        "base_level" => TexParameter::BaseLevel(cursor.unsigned()?),
        "max_level" => TexParameter::MaxLevel(cursor.unsigned()?),
        "border_color" => TexParameter::BorderColor(cursor.floats()?),
        name => return Err(format!("unknown parameter `{name}`")),
    };
    Ok(Command::TexParameter(target, parameter))
}

fn wrap(axis: usize, cursor: &mut Cursor) -> Parsed<TexParameter> {
    Ok(TexParameter::Wrap { axis, mode: cursor.name("a wrap mode")? })
}

fn swizzle(channel: usize, cursor: &mut Cursor) -> Parsed<TexParameter> {
    Ok(TexParameter::Swizzle { channel, from: cursor.name("a channel")? })
}

/// `linear`, or `linear_mipmap_nearest`: the filter within a level, then that between levels.
fn minification(cursor: &mut Cursor) -> Parsed<TexParameter> {
    let word = cursor.word("a filter")?;
    let filter = |name: &str| name.parse().map_err(|_| format!("unknown filter `{word}`"));
    let mut names = word.split("_mipmap_");
    let texel = filter(names.next().unwrap_or(word))?;
    let mip = names.next().map(filter).transpose()?;
    Ok(TexParameter::Min { texel, mip })
}

pub fn framebuffer(cursor: &mut Cursor) -> Parsed<Command> {
    // With neither word, it is bound for both.
    let read = !cursor.eat("draw");
    let draw = !cursor.eat("read");
    let attachments = if cursor.eat("winsys") {
        Attachments::Window
    } else if cursor.eat("tex 2d") {
        let mut units = vec![unit(cursor)?];
        while !cursor.at_end() && units.len() < MAX_COLOR_ATTACHMENTS {
            units.push(unit(cursor)?);
        }
        Attachments::Textures(units)
    } else if cursor.eat("tex layered") {
        Attachments::Layered(unit(cursor)?)
    } else if cursor.eat("tex slice") {
        cursor.name::<TextureTarget>("a texture target")?;
        Attachments::Slice {
            unit: unit(cursor)?,
            level: cursor.unsigned()?,
            layer: cursor.unsigned()?,
        }
    } else {
        let kind = cursor.word("a kind of framebuffer")?;
        return Err(format!("`{kind}` framebuffers are not supported"));
    };
    Ok(Command::Framebuffer { draw, read, attachments })
}
