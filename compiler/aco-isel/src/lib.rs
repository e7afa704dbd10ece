//! Instruction selection from NIR to ACO IR, with the hardware ABI.
