//! The ACO-style IR and its passes, down to GCN/RDNA machine code.
