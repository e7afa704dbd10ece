//! Plain data that every part of Shaderscope shares.
