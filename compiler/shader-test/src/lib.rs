//! The parser of piglit's .shader_test files.
