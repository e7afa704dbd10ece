//! R600 opcode and chip tables, encoder, decoder and disassembler.
