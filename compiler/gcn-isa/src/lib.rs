//! GCN/RDNA opcode and chip tables, encoder, decoder and assembly printer.
