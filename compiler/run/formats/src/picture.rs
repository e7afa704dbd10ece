//! PNG and JPEG.

use std::io::Cursor;

use core_source::Diagnostic;
use image::codecs::png::PngEncoder;
use image::{DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageError, ImageReader};
use run_data::{Blob, ImageFile, Picture};

use crate::{Result, check_size, file_name, unreadable};

/// That of 4096 by 4096.
pub const MAX_PIXELS: u64 = 1 << 24;
/// The chips' descriptors have room for no more.
const MAX_SIDE: u32 = 16384;

/// A decoded picture, turned as its EXIF data says.
pub struct Pixels(image::Rgba32FImage);

impl Pixels {
    pub fn size(&self) -> [u32; 2] {
        [self.0.width(), self.0.height()]
    }

    /// Row 0 is the top, and channels run from 0 to 1.
    #[inline]
    pub fn at(&self, x: u32, y: u32) -> [f32; 4] {
        self.0.get_pixel(x, y).0
    }
}

/// Keeps the file as it is, once it has been seen to decode.
pub fn read(path: &str, bytes: Vec<u8>) -> Result<ImageFile> {
    let name = file_name(path);
    check_size(name, bytes.len() as u64)?;
    decode_bytes(name, &bytes)?;
    Ok(ImageFile { name: name.to_owned(), data: Blob::new(bytes) })
}

pub fn decode(file: &ImageFile) -> Result<Pixels> {
    let image = decode_bytes(&file.name, file.data.contents_of(&file.name)?)?;
    Ok(Pixels(image.into_rgba32f()))
}

fn decode_bytes(name: &str, bytes: &[u8]) -> Result<DynamicImage> {
    let explain = |error: ImageError| match error {
        ImageError::Unsupported(_) => {
            unreadable(name, "it is no PNG or JPEG of a kind that we read")
        }
        other => unreadable(name, other),
    };
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format();
    let mut decoder =
        reader.map_err(|why| unreadable(name, why))?.into_decoder().map_err(explain)?;

    // Only the header has been read so far, so a small file that unpacks to gigabytes ends here.
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS || width.max(height) > MAX_SIDE {
        return Err(Diagnostic::error(format!(
            "{name} has {width} by {height} pixels, and the limit is {MAX_PIXELS} in all and \
             {MAX_SIDE} along a side"
        )));
    }
    let orientation = decoder.orientation().map_err(explain)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(explain)?;
    image.apply_orientation(orientation);
    Ok(image)
}

pub fn to_png(picture: &Picture) -> Result<Vec<u8>> {
    let mut png = Vec::new();
    PngEncoder::new(&mut png)
        .write_image(&picture.rgba, picture.width, picture.height, ExtendedColorType::Rgba8)
        .map_err(|why| Diagnostic::error(format!("cannot make a PNG: {why}")))?;
    Ok(png)
}
