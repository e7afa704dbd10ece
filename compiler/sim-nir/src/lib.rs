//! A NIR interpreter.
