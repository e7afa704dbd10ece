//! Loads, stores and atomics through 64-bit addresses, and scratch memory.
//!
//! The columns are explained in the parent module.

macro_rules! pointers_rows { ([$next:ident $($later:ident)*] $($rows:tt)*) => {
    $next! { [$($later)*] $($rows)*
    // Global
    global_load_dword: Global [Gfx9: 20, Gfx10_3: 12, Gfx11 Gfx12: 20 "global_load_b32"] (Any Any) -> (B32) Vmem {} does(Load(Dwords(1))) "Loads a dword from global memory.";
    global_store_dword: Global [Gfx9 Gfx10_3: 28, Gfx11 Gfx12: 26 "global_store_b32"] (Any Any B32) -> () Vmem {} does(Store(Dwords(1))) "Stores a dword to global memory.";
    global_load_dwordx2: Global [Gfx9: 21, Gfx10_3: 13, Gfx11 Gfx12: 21 "global_load_b64"] (Any Any) -> (B64) Vmem {} does(Load(Dwords(2))) "Loads 2 dwords from global memory.";
    global_store_dwordx2: Global [Gfx9 Gfx10_3: 29, Gfx11 Gfx12: 27 "global_store_b64"] (Any Any B64) -> () Vmem {} does(Store(Dwords(2))) "Stores 2 dwords to global memory.";
    global_load_dwordx3: Global [Gfx9: 22, Gfx10_3: 15, Gfx11 Gfx12: 22 "global_load_b96"] (Any Any) -> (B96) Vmem {} does(Load(Dwords(3))) "Loads 3 dwords from global memory.";
    global_store_dwordx3: Global [Gfx9: 30, Gfx10_3: 31, Gfx11 Gfx12: 28 "global_store_b96"] (Any Any B96) -> () Vmem {} does(Store(Dwords(3))) "Stores 3 dwords to global memory.";
    global_load_dwordx4: Global [Gfx9: 23, Gfx10_3: 14, Gfx11 Gfx12: 23 "global_load_b128"] (Any Any) -> (B128) Vmem {} does(Load(Dwords(4))) "Loads 4 dwords from global memory.";
    global_store_dwordx4: Global [Gfx9: 31, Gfx10_3: 30, Gfx11 Gfx12: 29 "global_store_b128"] (Any Any B128) -> () Vmem {} does(Store(Dwords(4))) "Stores 4 dwords to global memory.";
    global_load_ubyte_d16: Global [Gfx9 Gfx10_3: 32, Gfx11 Gfx12: 30 "global_load_d16_u8"] (Any Any) -> (B32) Vmem {D16 MERGES} does(Load(Small(Narrow::U8))) "Loads an unsigned byte from global memory into the low half.";
    global_load_ubyte_d16_hi: Global [Gfx9 Gfx10_3: 33, Gfx11 Gfx12: 33 "global_load_d16_hi_u8"] (Any Any) -> (B32) Vmem {D16_HI MERGES} does(Load(Small(Narrow::U8))) "Loads an unsigned byte from global memory into the high half.";
    global_load_ubyte: Global [Gfx9: 16, Gfx10_3: 8, Gfx11 Gfx12: 16 "global_load_u8"] (Any Any) -> (B32) Vmem {} does(Load(Small(Narrow::U8))) "Loads an unsigned byte from global memory.";
    global_load_sbyte_d16: Global [Gfx9 Gfx10_3: 34, Gfx11 Gfx12: 31 "global_load_d16_i8"] (Any Any) -> (B32) Vmem {D16 MERGES} does(Load(Small(Narrow::I8))) "Loads a signed byte from global memory into the low half.";
    global_load_sbyte_d16_hi: Global [Gfx9 Gfx10_3: 35, Gfx11 Gfx12: 34 "global_load_d16_hi_i8"] (Any Any) -> (B32) Vmem {D16_HI MERGES} does(Load(Small(Narrow::I8))) "Loads a signed byte from global memory into the high half.";
    global_load_sbyte: Global [Gfx9: 17, Gfx10_3: 9, Gfx11 Gfx12: 17 "global_load_i8"] (Any Any) -> (B32) Vmem {} does(Load(Small(Narrow::I8))) "Loads a signed byte from global memory.";
    global_load_short_d16: Global [Gfx9 Gfx10_3: 36, Gfx11 Gfx12: 32 "global_load_d16_b16"] (Any Any) -> (B32) Vmem {D16 MERGES} does(Load(Small(Narrow::U16))) "Loads an unsigned short from global memory into the low half.";
    global_load_short_d16_hi: Global [Gfx9 Gfx10_3: 37, Gfx11 Gfx12: 35 "global_load_d16_hi_b16"] (Any Any) -> (B32) Vmem {D16_HI MERGES} does(Load(Small(Narrow::U16))) "Loads an unsigned short from global memory into the high half.";
    global_load_ushort: Global [Gfx9: 18, Gfx10_3: 10, Gfx11 Gfx12: 18 "global_load_u16"] (Any Any) -> (B32) Vmem {} does(Load(Small(Narrow::U16))) "Loads an unsigned short from global memory.";
    global_load_sshort: Global [Gfx9: 19, Gfx10_3: 11, Gfx11 Gfx12: 19 "global_load_i16"] (Any Any) -> (B32) Vmem {} does(Load(Small(Narrow::I16))) "Loads a signed short from global memory.";
    global_store_byte: Global [Gfx9 Gfx10_3: 24, Gfx11 Gfx12: 24 "global_store_b8"] (Any Any B32) -> () Vmem {} does(Store(Small(Narrow::U8))) "Stores a byte to global memory.";
    global_store_byte_d16_hi: Global [Gfx9 Gfx10_3: 25, Gfx11 Gfx12: 36 "global_store_d16_hi_b8"] (Any Any B32) -> () Vmem {D16_HI} does(Store(Small(Narrow::U8))) "Stores a byte to global memory from the high half.";
    global_store_short: Global [Gfx9 Gfx10_3: 26, Gfx11 Gfx12: 25 "global_store_b16"] (Any Any B32) -> () Vmem {} does(Store(Small(Narrow::U16))) "Stores a short to global memory.";
    global_store_short_d16_hi: Global [Gfx9 Gfx10_3: 27, Gfx11 Gfx12: 37 "global_store_d16_hi_b16"] (Any Any B32) -> () Vmem {D16_HI} does(Store(Small(Narrow::U16))) "Stores a short to global memory from the high half.";
    global_atomic_add: Global [Gfx9: 66, Gfx10_3: 50, Gfx11 Gfx12: 53 "global_atomic_add_u32"] (Any Any B32) -> (B32) Vmem {} does(Atomic(Add)) "Atomically adds to a value in global memory.";
    global_atomic_sub: Global [Gfx9: 67, Gfx10_3: 51, Gfx11 Gfx12: 54 "global_atomic_sub_u32"] (Any Any B32) -> (B32) Vmem {} does(Atomic(Sub)) "Atomically subtracts from a value in global memory.";
    global_atomic_smin: Global [Gfx9: 68, Gfx10_3: 53, Gfx11 Gfx12: 56 "global_atomic_min_i32"] (Any Any B32) -> (B32) Vmem {} does(Atomic(SMin)) "Atomically takes the signed minimum with a value in global memory.";
    global_atomic_umin: Global [Gfx9: 69, Gfx10_3: 54, Gfx11 Gfx12: 57 "global_atomic_min_u32"] (Any Any B32) -> (B32) Vmem {} does(Atomic(UMin)) "Atomically takes the unsigned minimum with a value in global memory.";
    global_atomic_smax: Global [Gfx9: 70, Gfx10_3: 55, Gfx11 Gfx12: 58 "global_atomic_max_i32"] (Any Any B32) -> (B32) Vmem {} does(Atomic(SMax)) "Atomically takes the signed maximum with a value in global memory.";
    global_atomic_umax: Global [Gfx9: 71, Gfx10_3: 56, Gfx11 Gfx12: 59 "global_atomic_max_u32"] (Any Any B32) -> (B32) Vmem {} does(Atomic(UMax)) "Atomically takes the unsigned maximum with a value in global memory.";
    global_atomic_and: Global [Gfx9: 72, Gfx10_3: 57, Gfx11 Gfx12: 60 "global_atomic_and_b32"] (Any Any B32) -> (B32) Vmem {} does(Atomic(And)) "Atomically ANDs into a value in global memory.";
    global_atomic_or: Global [Gfx9: 73, Gfx10_3: 58, Gfx11 Gfx12: 61 "global_atomic_or_b32"] (Any Any B32) -> (B32) Vmem {} does(Atomic(Or)) "Atomically ORs into a value in global memory.";
    global_atomic_xor: Global [Gfx9: 74, Gfx10_3: 59, Gfx11 Gfx12: 62 "global_atomic_xor_b32"] (Any Any B32) -> (B32) Vmem {} does(Atomic(Xor)) "Atomically XORs into a value in global memory.";
    global_atomic_inc: Global [Gfx9: 75, Gfx10_3: 60, Gfx11 Gfx12: 63 "global_atomic_inc_u32"] (Any Any B32) -> (B32) Vmem {} does(Atomic(Inc)) "Atomically counts up, with wrapping, a value in global memory.";
    global_atomic_dec: Global [Gfx9: 76, Gfx10_3: 61, Gfx11 Gfx12: 64 "global_atomic_dec_u32"] (Any Any B32) -> (B32) Vmem {} does(Atomic(Dec)) "Atomically counts down, with wrapping, a value in global memory.";
    global_atomic_swap: Global [Gfx9: 64, Gfx10_3: 48, Gfx11 Gfx12: 51 "global_atomic_swap_b32"] (Any Any B32) -> (B32) Vmem {} does(Atomic(Swap)) "Atomically replaces a value in global memory.";
    global_atomic_cmpswap: Global [Gfx9: 65, Gfx10_3: 49, Gfx11 Gfx12: 52 "global_atomic_cmpswap_b32"] (Any Any B64) -> (B32) Vmem {} does(Atomic(CompareSwap)) "Atomically replaces, if it matches, a value in global memory.";
    global_atomic_fmin: Global [Gfx10_3: 63, Gfx11: 81 "global_atomic_min_f32", Gfx12: 81 "global_atomic_min_num_f32"] (Any Any B32) -> (B32) Vmem {} does(Atomic(FMin)) "Atomically takes the float minimum with a value in global memory.";
    global_atomic_fmax: Global [Gfx10_3: 64, Gfx11: 82 "global_atomic_max_f32", Gfx12: 82 "global_atomic_max_num_f32"] (Any Any B32) -> (B32) Vmem {} does(Atomic(FMax)) "Atomically takes the float maximum with a value in global memory.";
    global_atomic_add_f32: Global [Gfx11 Gfx12: 86] (Any Any B32) -> (B32) Vmem {} does(Atomic(FAdd)) "Atomically adds a float to a value in global memory.";
    global_atomic_add_x2: Global [Gfx9: 98, Gfx10_3: 82, Gfx11 Gfx12: 67 "global_atomic_add_u64"] (Any Any B64) -> (B64) Vmem {WIDE} does(Atomic(Add)) "Atomically adds to a value in global memory.";
    global_atomic_sub_x2: Global [Gfx9: 99, Gfx10_3: 83, Gfx11 Gfx12: 68 "global_atomic_sub_u64"] (Any Any B64) -> (B64) Vmem {WIDE} does(Atomic(Sub)) "Atomically subtracts from a value in global memory.";
    global_atomic_smin_x2: Global [Gfx9: 100, Gfx10_3: 85, Gfx11 Gfx12: 69 "global_atomic_min_i64"] (Any Any B64) -> (B64) Vmem {WIDE} does(Atomic(SMin)) "Atomically takes the signed minimum with a value in global memory.";
    global_atomic_umin_x2: Global [Gfx9: 101, Gfx10_3: 86, Gfx11 Gfx12: 70 "global_atomic_min_u64"] (Any Any B64) -> (B64) Vmem {WIDE} does(Atomic(UMin)) "Atomically takes the unsigned minimum with a value in global memory.";
    global_atomic_smax_x2: Global [Gfx9: 102, Gfx10_3: 87, Gfx11 Gfx12: 71 "global_atomic_max_i64"] (Any Any B64) -> (B64) Vmem {WIDE} does(Atomic(SMax)) "Atomically takes the signed maximum with a value in global memory.";
    global_atomic_umax_x2: Global [Gfx9: 103, Gfx10_3: 88, Gfx11 Gfx12: 72 "global_atomic_max_u64"] (Any Any B64) -> (B64) Vmem {WIDE} does(Atomic(UMax)) "Atomically takes the unsigned maximum with a value in global memory.";
    global_atomic_and_x2: Global [Gfx9: 104, Gfx10_3: 89, Gfx11 Gfx12: 73 "global_atomic_and_b64"] (Any Any B64) -> (B64) Vmem {WIDE} does(Atomic(And)) "Atomically ANDs into a value in global memory.";
    global_atomic_or_x2: Global [Gfx9: 105, Gfx10_3: 90, Gfx11 Gfx12: 74 "global_atomic_or_b64"] (Any Any B64) -> (B64) Vmem {WIDE} does(Atomic(Or)) "Atomically ORs into a value in global memory.";
    global_atomic_xor_x2: Global [Gfx9: 106, Gfx10_3: 91, Gfx11 Gfx12: 75 "global_atomic_xor_b64"] (Any Any B64) -> (B64) Vmem {WIDE} does(Atomic(Xor)) "Atomically XORs into a value in global memory.";
    global_atomic_inc_x2: Global [Gfx9: 107, Gfx10_3: 92, Gfx11 Gfx12: 76 "global_atomic_inc_u64"] (Any Any B64) -> (B64) Vmem {WIDE} does(Atomic(Inc)) "Atomically counts up, with wrapping, a value in global memory.";
    global_atomic_dec_x2: Global [Gfx9: 108, Gfx10_3: 93, Gfx11 Gfx12: 77 "global_atomic_dec_u64"] (Any Any B64) -> (B64) Vmem {WIDE} does(Atomic(Dec)) "Atomically counts down, with wrapping, a value in global memory.";
    global_atomic_swap_x2: Global [Gfx9: 96, Gfx10_3: 80, Gfx11 Gfx12: 65 "global_atomic_swap_b64"] (Any Any B64) -> (B64) Vmem {WIDE} does(Atomic(Swap)) "Atomically replaces a value in global memory.";
    global_atomic_cmpswap_x2: Global [Gfx9: 97, Gfx10_3: 81, Gfx11 Gfx12: 66 "global_atomic_cmpswap_b64"] (Any Any B128) -> (B64) Vmem {WIDE} does(Atomic(CompareSwap)) "Atomically replaces, if it matches, a value in global memory.";

    global_atomic_ordered_add_b64: Global [Gfx12: 115] (Any Any B64) -> (B64) Vmem {WIDE} does(Atomic(OrderedAdd)) "Adds to a counter's high dword if its low one says that it is this workgroup's turn, and passes the turn on.";
    // Flat
    flat_load_dword: Flat [Gfx8 Gfx9: 20, Gfx10_3: 12, Gfx11 Gfx12: 20 "flat_load_b32"] (B64 Any) -> (B32) Vmem {} does(Load(Dwords(1))) "Loads a dword from a flat address.";
    flat_store_dword: Flat [Gfx8 Gfx9 Gfx10_3: 28, Gfx11 Gfx12: 26 "flat_store_b32"] (B64 Any B32) -> () Vmem {} does(Store(Dwords(1))) "Stores a dword to a flat address.";
    flat_load_dwordx2: Flat [Gfx8 Gfx9: 21, Gfx10_3: 13, Gfx11 Gfx12: 21 "flat_load_b64"] (B64 Any) -> (B64) Vmem {} does(Load(Dwords(2))) "Loads 2 dwords from a flat address.";
    flat_store_dwordx2: Flat [Gfx8 Gfx9 Gfx10_3: 29, Gfx11 Gfx12: 27 "flat_store_b64"] (B64 Any B64) -> () Vmem {} does(Store(Dwords(2))) "Stores 2 dwords to a flat address.";
    flat_load_dwordx3: Flat [Gfx8 Gfx9: 22, Gfx10_3: 15, Gfx11 Gfx12: 22 "flat_load_b96"] (B64 Any) -> (B96) Vmem {} does(Load(Dwords(3))) "Loads 3 dwords from a flat address.";
    flat_store_dwordx3: Flat [Gfx8 Gfx9: 30, Gfx10_3: 31, Gfx11 Gfx12: 28 "flat_store_b96"] (B64 Any B96) -> () Vmem {} does(Store(Dwords(3))) "Stores 3 dwords to a flat address.";
    flat_load_dwordx4: Flat [Gfx8 Gfx9: 23, Gfx10_3: 14, Gfx11 Gfx12: 23 "flat_load_b128"] (B64 Any) -> (B128) Vmem {} does(Load(Dwords(4))) "Loads 4 dwords from a flat address.";
    flat_store_dwordx4: Flat [Gfx8 Gfx9: 31, Gfx10_3: 30, Gfx11 Gfx12: 29 "flat_store_b128"] (B64 Any B128) -> () Vmem {} does(Store(Dwords(4))) "Stores 4 dwords to a flat address.";
    flat_load_ubyte: Flat [Gfx8 Gfx9: 16, Gfx10_3: 8, Gfx11 Gfx12: 16 "flat_load_u8"] (B64 Any) -> (B32) Vmem {} does(Load(Small(Narrow::U8))) "Loads an unsigned byte from a flat address.";
    flat_load_sbyte: Flat [Gfx8 Gfx9: 17, Gfx10_3: 9, Gfx11 Gfx12: 17 "flat_load_i8"] (B64 Any) -> (B32) Vmem {} does(Load(Small(Narrow::I8))) "Loads a signed byte from a flat address.";
    flat_load_ushort: Flat [Gfx8 Gfx9: 18, Gfx10_3: 10, Gfx11 Gfx12: 18 "flat_load_u16"] (B64 Any) -> (B32) Vmem {} does(Load(Small(Narrow::U16))) "Loads an unsigned short from a flat address.";
    flat_load_sshort: Flat [Gfx8 Gfx9: 19, Gfx10_3: 11, Gfx11 Gfx12: 19 "flat_load_i16"] (B64 Any) -> (B32) Vmem {} does(Load(Small(Narrow::I16))) "Loads a signed short from a flat address.";
    flat_store_byte: Flat [Gfx8 Gfx9 Gfx10_3: 24, Gfx11 Gfx12: 24 "flat_store_b8"] (B64 Any B32) -> () Vmem {} does(Store(Small(Narrow::U8))) "Stores a byte to a flat address.";
    flat_store_short: Flat [Gfx8 Gfx9 Gfx10_3: 26, Gfx11 Gfx12: 25 "flat_store_b16"] (B64 Any B32) -> () Vmem {} does(Store(Small(Narrow::U16))) "Stores a short to a flat address.";
    flat_atomic_add: Flat [Gfx8 Gfx9: 66, Gfx10_3: 50, Gfx11 Gfx12: 53 "flat_atomic_add_u32"] (B64 Any B32) -> (B32) Vmem {} does(Atomic(Add)) "Atomically adds to a value in a flat address.";
    flat_atomic_sub: Flat [Gfx8 Gfx9: 67, Gfx10_3: 51, Gfx11 Gfx12: 54 "flat_atomic_sub_u32"] (B64 Any B32) -> (B32) Vmem {} does(Atomic(Sub)) "Atomically subtracts from a value in a flat address.";
    flat_atomic_smin: Flat [Gfx8 Gfx9: 68, Gfx10_3: 53, Gfx11 Gfx12: 56 "flat_atomic_min_i32"] (B64 Any B32) -> (B32) Vmem {} does(Atomic(SMin)) "Atomically takes the signed minimum with a value in a flat address.";
    flat_atomic_umin: Flat [Gfx8 Gfx9: 69, Gfx10_3: 54, Gfx11 Gfx12: 57 "flat_atomic_min_u32"] (B64 Any B32) -> (B32) Vmem {} does(Atomic(UMin)) "Atomically takes the unsigned minimum with a value in a flat address.";
    flat_atomic_smax: Flat [Gfx8 Gfx9: 70, Gfx10_3: 55, Gfx11 Gfx12: 58 "flat_atomic_max_i32"] (B64 Any B32) -> (B32) Vmem {} does(Atomic(SMax)) "Atomically takes the signed maximum with a value in a flat address.";
    flat_atomic_umax: Flat [Gfx8 Gfx9: 71, Gfx10_3: 56, Gfx11 Gfx12: 59 "flat_atomic_max_u32"] (B64 Any B32) -> (B32) Vmem {} does(Atomic(UMax)) "Atomically takes the unsigned maximum with a value in a flat address.";
    flat_atomic_and: Flat [Gfx8 Gfx9: 72, Gfx10_3: 57, Gfx11 Gfx12: 60 "flat_atomic_and_b32"] (B64 Any B32) -> (B32) Vmem {} does(Atomic(And)) "Atomically ANDs into a value in a flat address.";
    flat_atomic_or: Flat [Gfx8 Gfx9: 73, Gfx10_3: 58, Gfx11 Gfx12: 61 "flat_atomic_or_b32"] (B64 Any B32) -> (B32) Vmem {} does(Atomic(Or)) "Atomically ORs into a value in a flat address.";
    flat_atomic_xor: Flat [Gfx8 Gfx9: 74, Gfx10_3: 59, Gfx11 Gfx12: 62 "flat_atomic_xor_b32"] (B64 Any B32) -> (B32) Vmem {} does(Atomic(Xor)) "Atomically XORs into a value in a flat address.";
    flat_atomic_inc: Flat [Gfx8 Gfx9: 75, Gfx10_3: 60, Gfx11 Gfx12: 63 "flat_atomic_inc_u32"] (B64 Any B32) -> (B32) Vmem {} does(Atomic(Inc)) "Atomically counts up, with wrapping, a value in a flat address.";
    flat_atomic_dec: Flat [Gfx8 Gfx9: 76, Gfx10_3: 61, Gfx11 Gfx12: 64 "flat_atomic_dec_u32"] (B64 Any B32) -> (B32) Vmem {} does(Atomic(Dec)) "Atomically counts down, with wrapping, a value in a flat address.";
    flat_atomic_swap: Flat [Gfx8 Gfx9: 64, Gfx10_3: 48, Gfx11 Gfx12: 51 "flat_atomic_swap_b32"] (B64 Any B32) -> (B32) Vmem {} does(Atomic(Swap)) "Atomically replaces a value in a flat address.";
    flat_atomic_cmpswap: Flat [Gfx8 Gfx9: 65, Gfx10_3: 49, Gfx11 Gfx12: 52 "flat_atomic_cmpswap_b32"] (B64 Any B64) -> (B32) Vmem {} does(Atomic(CompareSwap)) "Atomically replaces, if it matches, a value in a flat address.";
    flat_atomic_add_x2: Flat [Gfx8 Gfx9: 98, Gfx10_3: 82, Gfx11 Gfx12: 67 "flat_atomic_add_u64"] (B64 Any B64) -> (B64) Vmem {WIDE} does(Atomic(Add)) "Atomically adds to a value in a flat address.";
    flat_atomic_sub_x2: Flat [Gfx8 Gfx9: 99, Gfx10_3: 83, Gfx11 Gfx12: 68 "flat_atomic_sub_u64"] (B64 Any B64) -> (B64) Vmem {WIDE} does(Atomic(Sub)) "Atomically subtracts from a value in a flat address.";
    flat_atomic_smin_x2: Flat [Gfx8 Gfx9: 100, Gfx10_3: 85, Gfx11 Gfx12: 69 "flat_atomic_min_i64"] (B64 Any B64) -> (B64) Vmem {WIDE} does(Atomic(SMin)) "Atomically takes the signed minimum with a value in a flat address.";
    flat_atomic_umin_x2: Flat [Gfx8 Gfx9: 101, Gfx10_3: 86, Gfx11 Gfx12: 70 "flat_atomic_min_u64"] (B64 Any B64) -> (B64) Vmem {WIDE} does(Atomic(UMin)) "Atomically takes the unsigned minimum with a value in a flat address.";
    flat_atomic_smax_x2: Flat [Gfx8 Gfx9: 102, Gfx10_3: 87, Gfx11 Gfx12: 71 "flat_atomic_max_i64"] (B64 Any B64) -> (B64) Vmem {WIDE} does(Atomic(SMax)) "Atomically takes the signed maximum with a value in a flat address.";
    flat_atomic_umax_x2: Flat [Gfx8 Gfx9: 103, Gfx10_3: 88, Gfx11 Gfx12: 72 "flat_atomic_max_u64"] (B64 Any B64) -> (B64) Vmem {WIDE} does(Atomic(UMax)) "Atomically takes the unsigned maximum with a value in a flat address.";
    flat_atomic_and_x2: Flat [Gfx8 Gfx9: 104, Gfx10_3: 89, Gfx11 Gfx12: 73 "flat_atomic_and_b64"] (B64 Any B64) -> (B64) Vmem {WIDE} does(Atomic(And)) "Atomically ANDs into a value in a flat address.";
    flat_atomic_or_x2: Flat [Gfx8 Gfx9: 105, Gfx10_3: 90, Gfx11 Gfx12: 74 "flat_atomic_or_b64"] (B64 Any B64) -> (B64) Vmem {WIDE} does(Atomic(Or)) "Atomically ORs into a value in a flat address.";
    flat_atomic_xor_x2: Flat [Gfx8 Gfx9: 106, Gfx10_3: 91, Gfx11 Gfx12: 75 "flat_atomic_xor_b64"] (B64 Any B64) -> (B64) Vmem {WIDE} does(Atomic(Xor)) "Atomically XORs into a value in a flat address.";
    flat_atomic_inc_x2: Flat [Gfx8 Gfx9: 107, Gfx10_3: 92, Gfx11 Gfx12: 76 "flat_atomic_inc_u64"] (B64 Any B64) -> (B64) Vmem {WIDE} does(Atomic(Inc)) "Atomically counts up, with wrapping, a value in a flat address.";
    flat_atomic_dec_x2: Flat [Gfx8 Gfx9: 108, Gfx10_3: 93, Gfx11 Gfx12: 77 "flat_atomic_dec_u64"] (B64 Any B64) -> (B64) Vmem {WIDE} does(Atomic(Dec)) "Atomically counts down, with wrapping, a value in a flat address.";
    flat_atomic_swap_x2: Flat [Gfx8 Gfx9: 96, Gfx10_3: 80, Gfx11 Gfx12: 65 "flat_atomic_swap_b64"] (B64 Any B64) -> (B64) Vmem {WIDE} does(Atomic(Swap)) "Atomically replaces a value in a flat address.";
    flat_atomic_cmpswap_x2: Flat [Gfx8 Gfx9: 97, Gfx10_3: 81, Gfx11 Gfx12: 66 "flat_atomic_cmpswap_b64"] (B64 Any B128) -> (B64) Vmem {WIDE} does(Atomic(CompareSwap)) "Atomically replaces, if it matches, a value in a flat address.";

    // Scratch
    scratch_load_dword: Scratch [Gfx9: 20, Gfx10_3: 12, Gfx11 Gfx12: 20 "scratch_load_b32"] (Any Any) -> (B32) Vmem {} does(Load(Dwords(1))) "Loads a dword from the lane's scratch memory.";
    scratch_store_dword: Scratch [Gfx9 Gfx10_3: 28, Gfx11 Gfx12: 26 "scratch_store_b32"] (Any Any B32) -> () Vmem {} does(Store(Dwords(1))) "Stores a dword to the lane's scratch memory.";
    scratch_load_dwordx2: Scratch [Gfx9: 21, Gfx10_3: 13, Gfx11 Gfx12: 21 "scratch_load_b64"] (Any Any) -> (B64) Vmem {} does(Load(Dwords(2))) "Loads 2 dwords from the lane's scratch memory.";
    scratch_store_dwordx2: Scratch [Gfx9 Gfx10_3: 29, Gfx11 Gfx12: 27 "scratch_store_b64"] (Any Any B64) -> () Vmem {} does(Store(Dwords(2))) "Stores 2 dwords to the lane's scratch memory.";
    scratch_load_dwordx3: Scratch [Gfx9: 22, Gfx10_3: 15, Gfx11 Gfx12: 22 "scratch_load_b96"] (Any Any) -> (B96) Vmem {} does(Load(Dwords(3))) "Loads 3 dwords from the lane's scratch memory.";
    scratch_store_dwordx3: Scratch [Gfx9: 30, Gfx10_3: 31, Gfx11 Gfx12: 28 "scratch_store_b96"] (Any Any B96) -> () Vmem {} does(Store(Dwords(3))) "Stores 3 dwords to the lane's scratch memory.";
    scratch_load_dwordx4: Scratch [Gfx9: 23, Gfx10_3: 14, Gfx11 Gfx12: 23 "scratch_load_b128"] (Any Any) -> (B128) Vmem {} does(Load(Dwords(4))) "Loads 4 dwords from the lane's scratch memory.";
    scratch_store_dwordx4: Scratch [Gfx9: 31, Gfx10_3: 30, Gfx11 Gfx12: 29 "scratch_store_b128"] (Any Any B128) -> () Vmem {} does(Store(Dwords(4))) "Stores 4 dwords to the lane's scratch memory.";
    scratch_load_ubyte_d16: Scratch [Gfx9 Gfx10_3: 32, Gfx11 Gfx12: 30 "scratch_load_d16_u8"] (Any Any) -> (B32) Vmem {D16 MERGES} does(Load(Small(Narrow::U8))) "Loads an unsigned byte from the lane's scratch memory into the low half.";
    scratch_load_ubyte_d16_hi: Scratch [Gfx9 Gfx10_3: 33, Gfx11 Gfx12: 33 "scratch_load_d16_hi_u8"] (Any Any) -> (B32) Vmem {D16_HI MERGES} does(Load(Small(Narrow::U8))) "Loads an unsigned byte from the lane's scratch memory into the high half.";
    scratch_load_ubyte: Scratch [Gfx9: 16, Gfx10_3: 8, Gfx11 Gfx12: 16 "scratch_load_u8"] (Any Any) -> (B32) Vmem {} does(Load(Small(Narrow::U8))) "Loads an unsigned byte from the lane's scratch memory.";
    scratch_load_sbyte_d16: Scratch [Gfx9 Gfx10_3: 34, Gfx11 Gfx12: 31 "scratch_load_d16_i8"] (Any Any) -> (B32) Vmem {D16 MERGES} does(Load(Small(Narrow::I8))) "Loads a signed byte from the lane's scratch memory into the low half.";
    scratch_load_sbyte_d16_hi: Scratch [Gfx9 Gfx10_3: 35, Gfx11 Gfx12: 34 "scratch_load_d16_hi_i8"] (Any Any) -> (B32) Vmem {D16_HI MERGES} does(Load(Small(Narrow::I8))) "Loads a signed byte from the lane's scratch memory into the high half.";
    scratch_load_sbyte: Scratch [Gfx9: 17, Gfx10_3: 9, Gfx11 Gfx12: 17 "scratch_load_i8"] (Any Any) -> (B32) Vmem {} does(Load(Small(Narrow::I8))) "Loads a signed byte from the lane's scratch memory.";
    scratch_load_short_d16: Scratch [Gfx9 Gfx10_3: 36, Gfx11 Gfx12: 32 "scratch_load_d16_b16"] (Any Any) -> (B32) Vmem {D16 MERGES} does(Load(Small(Narrow::U16))) "Loads an unsigned short from the lane's scratch memory into the low half.";
    scratch_load_short_d16_hi: Scratch [Gfx9 Gfx10_3: 37, Gfx11 Gfx12: 35 "scratch_load_d16_hi_b16"] (Any Any) -> (B32) Vmem {D16_HI MERGES} does(Load(Small(Narrow::U16))) "Loads an unsigned short from the lane's scratch memory into the high half.";
    scratch_load_ushort: Scratch [Gfx9: 18, Gfx10_3: 10, Gfx11 Gfx12: 18 "scratch_load_u16"] (Any Any) -> (B32) Vmem {} does(Load(Small(Narrow::U16))) "Loads an unsigned short from the lane's scratch memory.";
    scratch_load_sshort: Scratch [Gfx9: 19, Gfx10_3: 11, Gfx11 Gfx12: 19 "scratch_load_i16"] (Any Any) -> (B32) Vmem {} does(Load(Small(Narrow::I16))) "Loads a signed short from the lane's scratch memory.";
    scratch_store_byte: Scratch [Gfx9 Gfx10_3: 24, Gfx11 Gfx12: 24 "scratch_store_b8"] (Any Any B32) -> () Vmem {} does(Store(Small(Narrow::U8))) "Stores a byte to the lane's scratch memory.";
    scratch_store_byte_d16_hi: Scratch [Gfx9 Gfx10_3: 25, Gfx11 Gfx12: 36 "scratch_store_d16_hi_b8"] (Any Any B32) -> () Vmem {D16_HI} does(Store(Small(Narrow::U8))) "Stores a byte to the lane's scratch memory from the high half.";
    scratch_store_short: Scratch [Gfx9 Gfx10_3: 26, Gfx11 Gfx12: 25 "scratch_store_b16"] (Any Any B32) -> () Vmem {} does(Store(Small(Narrow::U16))) "Stores a short to the lane's scratch memory.";
    scratch_store_short_d16_hi: Scratch [Gfx9 Gfx10_3: 27, Gfx11 Gfx12: 37 "scratch_store_d16_hi_b16"] (Any Any B32) -> () Vmem {D16_HI} does(Store(Small(Narrow::U16))) "Stores a short to the lane's scratch memory from the high half.";
    global_inv: Global [Gfx12: 43] () -> () Vmem {} "Drops the caches within its scope.";
    global_wb: Global [Gfx12: 44] () -> () Vmem {} "Writes the caches within its scope back.";
} } }
