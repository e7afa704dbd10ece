//! The `[require]` section.

use crate::Error;
use crate::cursor::Cursor;
use crate::sections::Line;

/// The largest width or height of a window or texture.
pub(crate) const MAX_EXTENT: u32 = 4096;

/// A version as GLSL writes it: 1.50 is 150, and OpenGL 3.3 is 330.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub number: u32,
    pub es: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirements {
    /// The version of shaders without a `#version`. `None` also for the `GLSL >= 0.00` that Mesa's
    /// captures have.
    pub glsl: Option<Version>,
    pub gl: Option<Version>,
    /// `GL COMPAT`: compatibility built-ins are available whatever the version.
    pub compatibility: bool,
    /// `SSO ENABLED`: the stages are linked separately, so they match by location.
    pub separate_shaders: bool,
    /// `SEPARABLE PROGRAM ENABLED`: the stages are linked into one program that is marked
    /// separable.
    pub separable_program: bool,
    pub extensions: Vec<String>,
    /// The window's width and height.
    pub size: [u32; 2],
}

impl Default for Requirements {
    fn default() -> Self {
        Self {
            glsl: None,
            gl: None,
            compatibility: false,
            separate_shaders: false,
            separable_program: false,
            extensions: Vec::new(),
            size: [250, 250],
        }
    }
}

impl Requirements {
    /// The text of `[vertex shader passthrough]`, which has no `#version` of its own.
    pub fn passthrough_vertex_shader(&self) -> &'static str {
        if self.glsl.is_some_and(|version| version.number >= 130) {
            "in vec4 piglit_vertex;\nvoid main() { gl_Position = piglit_vertex; }\n"
        } else {
            "attribute vec4 piglit_vertex;\nvoid main() { gl_Position = piglit_vertex; }\n"
        }
    }

    pub(crate) fn read(&mut self, lines: &[Line]) -> Result<(), Error> {
        for line in lines {
            self.read_line(line.code()).map_err(|message| line.error(message))?;
        }
        Ok(())
    }

    /// Like piglit, passes over what it doesn't know: limits, and prose that ended up in the
    /// section.
    fn read_line(&mut self, line: &str) -> Result<(), String> {
        let mut cursor = Cursor::new(line);
        if cursor.eat("GLSL") {
            self.glsl = least_version(&mut cursor).or(self.glsl);
        } else if cursor.eat("GL") {
            self.compatibility |= cursor.eat("COMPAT");
            cursor.eat("CORE");
            self.gl = least_version(&mut cursor).or(self.gl);
        } else if cursor.eat("SIZE") {
            self.size = [cursor.extent()?, cursor.extent()?];
        } else if cursor.eat("SSO ENABLED") {
            self.separate_shaders = true;
        } else if cursor.eat("SEPARABLE PROGRAM ENABLED") {
            self.separable_program = true;
        } else if line.starts_with("GL_") && !line.contains(char::is_whitespace) {
            self.extensions.push(line.to_owned());
        }
        Ok(())
    }
}

/// Reads `>= 1.50` or `ES >= 3.00`. An upper bound says nothing of the version to use.
fn least_version(cursor: &mut Cursor) -> Option<Version> {
    let mut es = cursor.eat("ES");
    if !(cursor.eat(">=") || cursor.eat("==")) {
        return None;
    }
    let number = (cursor.float().ok()? * 100.0).round() as u32;
    es |= cursor.eat("es");
    (number > 0).then_some(Version { number, es })
}
