//! The software pipeline that runs shaders.
