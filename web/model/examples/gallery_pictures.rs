//! Writes the gallery's pictures to assets/gallery, by running each example in the emulator.

use std::collections::BTreeSet;
use std::path::Path;

use run_data::{BufferTable, Inputs, Picture, RunRequest};
use shaderscope::run::Previewer;
use shaderscope_web_model::gallery::{EXAMPLES, Example};

const WIDTH: u32 = 128;
const HEIGHT: u32 = 128;
const BAR: [u8; 4] = [0x84, 0xb0, 0xff, 0xff];
const BACKGROUND: [u8; 4] = [0x18, 0x1b, 0x21, 0xff];
const BAR_PIXELS: usize = 6;

fn main() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../assets/gallery");
    let mut names = BTreeSet::new();
    for example in EXAMPLES.iter().filter(|example| names.insert(example.name())) {
        let png = formats::picture::to_png(&picture_of(example)).expect("the size is right");
        let path = folder.join(example.name()).with_extension("png");
        std::fs::write(path, png).expect("the folder is writable");
    }
}

fn picture_of(example: &Example) -> Picture {
    let workspace = example.workspace();
    let request = RunRequest {
        sources: workspace.sources,
        options: workspace.options,
        target: workspace.chips.main_target(),
        interpret: false,
        inputs: Inputs { size: [WIDTH, HEIGHT], ..workspace.inputs },
    };
    let mut previewer = Previewer::new(&request).expect(example.title);
    while previewer.run_slice() < 1.0 {}
    let preview = previewer.preview();
    let Some(mut picture) = preview.picture else {
        let written = preview.buffers.iter().filter(|buffer| buffer.is_changed);
        return bar_chart(written.max_by_key(|it| it.row_count).expect(example.title));
    };
    // Like the preview, this ignores alpha.
    for alpha in picture.rgba.iter_mut().skip(3).step_by(4) {
        *alpha = u8::MAX;
    }
    picture
}

/// The size of the first number in each of a buffer's first rows.
fn bar_chart(buffer: &BufferTable) -> Picture {
    let size = |text: &str| text.split([',', ' ']).next()?.parse::<f32>().ok().map(f32::abs);
    let rows = buffer.rows.iter().take(WIDTH as usize / BAR_PIXELS);
    let sizes: Vec<f32> = rows.map(|row| size(&row.after).unwrap_or(0.0)).collect();
    let largest = sizes.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    let mut rgba = Vec::new();
    for y in (0..HEIGHT).rev() {
        for x in 0..WIDTH as usize {
            let share = sizes.get(x / BAR_PIXELS).map_or(0.0, |size| size / largest);
            let is_gap = x % BAR_PIXELS == 0;
            let is_bar = !is_gap && (y as f32) < 0.85 * share * HEIGHT as f32;
            rgba.extend(if is_bar { BAR } else { BACKGROUND });
        }
    }
    Picture { width: WIDTH, height: HEIGHT, rgba }
}
