//! The commands that make textures, change them and render to them.

use crate::command::*;
use crate::cursor::{Cursor, Parsed};
use crate::gl_enums::*;
use crate::parse_command::gl_name;

const MAX_TEXELS: u64 = 1 << 24;
const MAX_UNIT: u32 = 191;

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
    } else if let Some(&(_, target, pattern, sizes)) = KINDS.iter().find(|kind| cursor.eat(kind.0))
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
    Ok(NewTexture {
        target: TextureTarget::D2,
        size,
        levels: 1,
        format: "RGBA8".to_owned(),
        pattern,
    })
}

fn integer(cursor: &mut Cursor) -> Parsed<NewTexture> {
    let size = size(cursor, TextureTarget::D2, 2)?;
    let pattern = Pattern::Coordinates([cursor.integer()? as u32, cursor.integer()? as u32]);
    Ok(NewTexture {
        target: TextureTarget::D2,
        size,
        levels: 1,
        format: gl_name(cursor, "a format")?,
        pattern,
    })
}

fn storage(cursor: &mut Cursor) -> Parsed<NewTexture> {
    let target = cursor.name("a texture target")?;
    let format = gl_name(cursor, "a format")?;
    let levels = cursor.at_most(13, "the number of levels")?.max(1);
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

pub fn parameter(cursor: &mut Cursor) -> Parsed<Command> {
    let target = cursor.name("a texture target")?;
    let name = cursor.word("a parameter")?;
    let position =
        |prefix: &str, letters: &str| letters.chars().position(|c| name == format!("{prefix}{c}"));
    let parameter = if let Some(axis) = position("wrap_", "str") {
        TexParameter::Wrap { axis, mode: cursor.name("a wrap mode")? }
    } else if let Some(channel) = position("swizzle_", "rgba") {
        TexParameter::Swizzle { channel, from: cursor.name("a channel")? }
    } else {
        match name {
            "compare_func" => TexParameter::Compare(cursor.name("a comparison")?),
            "depth_mode" => TexParameter::DepthMode(cursor.name("a depth mode")?),
            "min" => minification(cursor)?,
            "mag" => TexParameter::Mag(cursor.name("a filter")?),
            "lod_bias" => TexParameter::LodBias(cursor.float()?),
            "base_level" => TexParameter::BaseLevel(cursor.unsigned()?),
            "max_level" => TexParameter::MaxLevel(cursor.unsigned()?),
            "border_color" => TexParameter::BorderColor(cursor.floats()?),
            _ => return Err(format!("unknown parameter `{name}`")),
        }
    };
    Ok(Command::TexParameter(target, parameter))
}

fn minification(cursor: &mut Cursor) -> Parsed<TexParameter> {
    let word = cursor.word("a filter")?;
    let mut filters = word
        .split("_mipmap_")
        .map(|part| part.parse().map_err(|_| format!("unknown filter `{word}`")));
    let texel = filters.next().unwrap_or(Ok(Filter::Nearest))?;
    Ok(TexParameter::Min { texel, mip: filters.next().transpose()? })
}

pub fn framebuffer(cursor: &mut Cursor) -> Parsed<Command> {
    let (read, draw) = (!cursor.eat("draw"), !cursor.eat("read"));
    let attachments = if cursor.eat("winsys") {
        Attachments::Window
    } else if cursor.eat("tex 2d") {
        let mut units = vec![unit(cursor)?];
        while !cursor.at_end() && units.len() < 8 {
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
        return Err(format!(
            "`{}` framebuffers are not supported",
            cursor.word("a kind of framebuffer")?
        ));
    };
    Ok(Command::Framebuffer { draw, read, attachments })
}
