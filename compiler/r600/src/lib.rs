//! The R600 back end, from NIR to VLIW clauses and bytecode.
