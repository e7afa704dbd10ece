//! Branches, waits and messages.
//!
//! The columns are explained in the parent module.

macro_rules! control_rows { ([$next:ident $($later:ident)*] $($rows:tt)*) => { $next! { [$($later)*] $($rows)*
    s_branch: Sopp [2, 2, 2, 32] () -> () Branch {} does(Branch) "Jumps.";
    s_cbranch_scc0: Sopp [4, 4, 4, 33] () -> () Branch {READS_SCC} does(Branch) "Jumps if SCC is clear.";
    s_cbranch_scc1: Sopp [5, 5, 5, 34] () -> () Branch {READS_SCC} does(Branch) "Jumps if SCC is set.";
    s_cbranch_vccz: Sopp [6, 6, 6, 35] () -> () Branch {} does(Branch) "Jumps if vcc is zero.";
    s_cbranch_vccnz: Sopp [7, 7, 7, 36] () -> () Branch {} does(Branch) "Jumps if vcc is not zero.";
    s_cbranch_execz: Sopp [8, 8, 8, 37] () -> () Branch {} does(Branch) "Jumps if no lane is active.";
    s_cbranch_execnz: Sopp [9, 9, 9, 38] () -> () Branch {} does(Branch) "Jumps if any lane is active.";
    s_getpc_b64: Sop1 [28, 28, 31, 71] () -> (B64) Salu {} "The address of the next instruction.";
    s_setpc_b64: Sop1 [29, 29, 32, 72] (B64) -> () Branch {} "Jumps to an address, whatever exec holds.";
    s_swappc_b64: Sop1 [30, 30, 33, 73] (B64) -> (B64) Branch {} "Jumps to an address and keeps the way back.";
    s_endpgm: Sopp [1, 1, 1, 48] () -> () Other {} "Ends the wave.";
    s_code_end: Sopp [_, _, 31, 31] () -> () Other {} "Padding after a program; never run.";
    s_nop: Sopp [0, 0, 0, 0] () -> () Wait {} "Idles for one more cycle than its operand, to let a hazard pass.";
    s_barrier: Sopp [10, 10, 10, 61] () -> () Barrier {} "Waits until every wave of the workgroup is here.";
    s_waitcnt: Sopp [12, 12, 12, 9] () -> () Wait {} "Waits until no more than the given numbers of memory operations are in flight.";
    s_waitcnt_vscnt: Sopk [_, _, 23, 24] (B32) -> () Wait {} "Waits until no more than the given number of stores are in flight.";
    s_waitcnt_vmcnt: Sopk [_, _, 24, 25] (B32) -> () Wait {} "Waits until no more than the given number of vector loads are in flight.";
    s_waitcnt_expcnt: Sopk [_, _, 25, 26] (B32) -> () Wait {} "Waits until no more than the given number of exports are in flight.";
    s_waitcnt_lgkmcnt: Sopk [_, _, 26, 27] (B32) -> () Wait {} "Waits until no more than the given number of scalar loads and LDS operations are in flight.";
    s_waitcnt_depctr: Sopp [_, _, 35, 8] () -> () Wait {} "Waits for earlier instructions to finish with their registers, to let a hazard pass.";
    s_delay_alu: Sopp [_, _, _, 7] () -> () Wait {} "Says which recent result comes next, so that another wave can run meanwhile.";
    s_clause: Sopp [_, _, 33, 5] () -> () Other {} "Keeps the following memory instructions together, with no other wave between them.";
    s_sendmsg: Sopp [16, 16, 16, 54] () -> () Message {} "Signals fixed-function hardware: a vertex emitted, export space wanted, registers freed.";
    s_sendmsg_rtn_b64: Sop1 [_, _, _, 77] () -> (B64) Message {} "Asks fixed-function hardware for a value, such as the time.";
    s_setprio: Sopp [15, 15, 15, 53] () -> () Other {} "Sets the wave's priority among those that share the SIMD.";
    s_sleep: Sopp [14, 14, 14, 3] () -> () Other {} "Sleeps for about 64 cycles times the operand.";
    s_wait_event: Sopp [_, _, _, 11] () -> () Other {} "Waits until earlier waves that cover the same pixels have exported theirs.";
    s_trap: Sopp [18, 18, 18, 16] () -> () Other {} "Enters the trap handler.";
    s_inst_prefetch: Sopp [_, _, 32, 4 "s_set_inst_prefetch_distance"] () -> () Other {} "Sets how far ahead instructions are fetched.";
    s_round_mode: Sopp [_, _, 36, 17] () -> () Other {} "Sets the rounding mode.";
    s_denorm_mode: Sopp [_, _, 37, 18] () -> () Other {} "Sets whether denormals are flushed.";
    s_getreg_b32: Sopk [17, 17, 18, 17] () -> (B32) Salu {} "Reads a field of a hardware register.";
    s_setreg_b32: Sopk [18, 18, 19, 18] (B32) -> () Salu {} "Writes a field of a hardware register.";
    s_setreg_imm32_b32: Sopk [20, 20, 21, 19] (B32) -> () Salu {} "Writes a literal to a field of a hardware register.";
} } }
