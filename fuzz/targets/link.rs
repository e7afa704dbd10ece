//! Permalinks, and the compilation that one asks for.

#![no_main]

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    // Hardly any changed link passes its checksum, so the bytes are also tried as the JSON inside one.
    let packed = URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(data, 0));
    for text in [String::from_utf8_lossy(data).into_owned(), format!("#v1.{packed}.end")] {
        let Ok(workspace) = link::decode(&text) else { continue };
        std::hint::black_box(link::encode(&workspace));
        shaderscope_fuzz::compile(
            workspace.sources,
            workspace.chips.main_target(),
            workspace.options,
        );
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    shaderscope_fuzz::mutate::text(data, size, max_size, seed)
});
