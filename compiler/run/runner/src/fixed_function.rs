//! Shaders in place of OpenGL's fixed-function stages, for a test that leaves its vertex or
//! fragment stage out.
//!
//! They pass on the position, colours and texture coordinates. There is no lighting, fog or
//! texturing.

use core_pipeline::Stage;
use core_source::Source;
use inputs::Front;

use crate::workload::active_test;

const VERTEX: &str = "
[vertex shader]
#version 110
void main() {
    gl_Position = ftransform();
    gl_ClipVertex = gl_ModelViewMatrix * gl_Vertex;
    gl_FrontColor = gl_BackColor = gl_Color;
    gl_FrontSecondaryColor = gl_BackSecondaryColor = gl_SecondaryColor;
    gl_TexCoord[0] = gl_MultiTexCoord0;
    gl_TexCoord[1] = gl_MultiTexCoord1;
}
";

const FRAGMENT: &str = "
[fragment shader]
#version 110
void main() { gl_FragColor = gl_Color; }
";

/// The test with the stage that it lacks added at its end, where it moves no line; `None` if it
/// lacks none.
pub fn completed(front: &Front, sources: &[Source]) -> Option<Vec<Source>> {
    let test = active_test(front)?;
    let (source, copies) = sources.split_first()?;
    if !copies.iter().all(Source::is_copy) {
        return None;
    }
    let text = source.content.text();
    let has_fragment = test.has_stage(Stage::Fragment);
    let section = if has_fragment && test.shaders.iter().all(|it| it.stage == Stage::Fragment) {
        VERTEX
    } else if !has_fragment && text.contains("gl_FrontColor") {
        FRAGMENT
    } else {
        return None;
    };
    let completed = Source::text(&source.name, format!("{text}{section}"));
    Some([&[completed], copies].concat())
}
