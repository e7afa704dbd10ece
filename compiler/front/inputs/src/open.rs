//! Turns a file's bytes into a source: text, or a SPIR-V binary.

use core_source::{Content, Diagnostic, Source, SpirvModule};

pub const MAX_SOURCE_BYTES: usize = 8 << 20;

/// The first word of every SPIR-V binary. How it is stored tells the byte order of the rest.
const SPIRV_MAGIC: u32 = 0x0723_0203;
/// How Direct3D's container starts, and how LLVM bitcode does, which bare DXIL is.
const DIRECT3D_MAGICS: [&[u8]; 2] = [b"DXBC", b"BC\xc0\xde"];

/// Reads a file's bytes as a SPIR-V binary or as text in UTF-8 or, with a byte-order mark, UTF-16.
pub fn open_file(name: &str, bytes: Vec<u8>) -> Result<Source, Diagnostic> {
    check_size(name, &bytes)?;
    if spirv_word_reader(&bytes).is_some() {
        return Ok(Source::binary(name, bytes));
    }
    if DIRECT3D_MAGICS.iter().any(|magic| bytes.starts_with(magic)) {
        let message = format!("{name} is DXIL or DXBC, which is Direct3D's bytecode");
        let help = "compile the HLSL with `dxc -spirv` instead";
        return Err(Diagnostic::error(message).with_help(help));
    }
    Ok(Source::text(name, decode_text(name, &bytes)?))
}

/// Reads text in UTF-8 or, with a byte-order mark, UTF-16.
pub fn decode_text(name: &str, bytes: &[u8]) -> Result<String, Diagnostic> {
    // A byte-order mark overrides the encoding that is named here.
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    // Text that was saved from a C string may have kept its terminator.
    let text = text.trim_end_matches('\0');
    if let Some((before, _)) = text.split_once('\0') {
        let line = before.matches('\n').count() + 1;
        let message =
            format!("{name} is neither text nor a SPIR-V binary: line {line} has a zero byte");
        let help = "if it is text in UTF-16 without a byte-order mark, save it as UTF-8";
        return Err(Diagnostic::error(message).with_help(help));
    }
    // In a text with no line feed at all, carriage returns end the lines.
    Ok(if text.contains('\n') { text.to_owned() } else { text.replace('\r', "\n") })
}

pub(crate) fn check_size(name: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
    if bytes.len() > MAX_SOURCE_BYTES {
        let mebibytes = MAX_SOURCE_BYTES >> 20;
        return Err(Diagnostic::error(format!("{name} is over the limit of {mebibytes} MiB")));
    }
    Ok(())
}

/// What reads a word in the byte order of this SPIR-V binary; `None` if it is none.
fn spirv_word_reader(bytes: &[u8]) -> Option<fn([u8; 4]) -> u32> {
    let first = *bytes.first_chunk()?;
    let readers = [u32::from_le_bytes, u32::from_be_bytes];
    readers.into_iter().find(|read| read(first) == SPIRV_MAGIC)
}

/// Bytes without SPIR-V's first word give an empty module, which the SPIR-V reader then refuses.
pub(crate) fn spirv_module(bytes: &[u8]) -> Result<SpirvModule, Diagnostic> {
    let (words, []) = bytes.as_chunks() else {
        return Err(Diagnostic::error("the SPIR-V is damaged: it is not a whole number of words"));
    };
    let mut module = SpirvModule::default();
    if let Some(read) = spirv_word_reader(bytes) {
        module.words = words.iter().copied().map(read).collect();
    }
    Ok(module)
}

/// A SPIR-V binary as assembly text that can be edited. Any other source, or a damaged binary,
/// stays as it is.
pub fn to_editable(source: Source) -> Source {
    let Content::Binary(bytes) = &source.content else { return source };
    let Ok(module) = spirv_module(bytes) else { return source };
    let Ok(listing) = spirv::disassemble(&module) else { return source };
    let name = format!("{}.spvasm", source.name.trim_end_matches(".spv"));
    Source { stage: source.stage, ..Source::text(name, listing.to_string()) }
}
