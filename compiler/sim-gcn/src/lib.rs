//! A strict GCN/RDNA emulator.
