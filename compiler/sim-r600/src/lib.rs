//! A strict R600 emulator.
