//! Branches, waits and messages.
//!
//! The columns are explained in the parent module.

macro_rules! control_rows { ([$next:ident $($later:ident)*] $($rows:tt)*) => {
    $next! { [$($later)*] $($rows)*
    s_branch: Sopp [Gfx8 Gfx9 Gfx10_3: 2, Gfx11 Gfx12: 32] () -> () Branch {} does(Branch) "Jumps.";
    s_cbranch_scc0: Sopp [Gfx8 Gfx9 Gfx10_3: 4, Gfx11 Gfx12: 33] () -> () Branch {READS_SCC} does(Branch) "Jumps if SCC is clear.";
    s_cbranch_scc1: Sopp [Gfx8 Gfx9 Gfx10_3: 5, Gfx11 Gfx12: 34] () -> () Branch {READS_SCC} does(Branch) "Jumps if SCC is set.";
    s_cbranch_vccz: Sopp [Gfx8 Gfx9 Gfx10_3: 6, Gfx11 Gfx12: 35] () -> () Branch {} does(Branch) "Jumps if vcc is zero.";
    s_cbranch_vccnz: Sopp [Gfx8 Gfx9 Gfx10_3: 7, Gfx11 Gfx12: 36] () -> () Branch {} does(Branch) "Jumps if vcc is not zero.";
    s_cbranch_execz: Sopp [Gfx8 Gfx9 Gfx10_3: 8, Gfx11 Gfx12: 37] () -> () Branch {} does(Branch) "Jumps if no lane is active.";
    s_cbranch_execnz: Sopp [Gfx8 Gfx9 Gfx10_3: 9, Gfx11 Gfx12: 38] () -> () Branch {} does(Branch) "Jumps if any lane is active.";
    s_getpc_b64: Sop1 [Gfx8 Gfx9: 28, Gfx10_3: 31, Gfx11 Gfx12: 71] () -> (B64) Salu {} "The address of the next instruction.";
    s_setpc_b64: Sop1 [Gfx8 Gfx9: 29, Gfx10_3: 32, Gfx11 Gfx12: 72] (B64) -> () Branch {} "Jumps to an address, whatever exec holds.";
    s_swappc_b64: Sop1 [Gfx8 Gfx9: 30, Gfx10_3: 33, Gfx11 Gfx12: 73] (B64) -> (B64) Branch {} "Jumps to an address and keeps the way back.";
    s_endpgm: Sopp [Gfx8 Gfx9 Gfx10_3: 1, Gfx11 Gfx12: 48] () -> () Other {} "Ends the wave.";
    s_code_end: Sopp [Gfx10_3 Gfx11 Gfx12: 31] () -> () Other {} "Padding after a program; never run.";
    s_nop: Sopp [Gfx8 Gfx9 Gfx10_3 Gfx11 Gfx12: 0] () -> () Wait {} "Idles for one more cycle than its operand, to let a hazard pass.";
    s_barrier: Sopp [Gfx8 Gfx9 Gfx10_3: 10, Gfx11: 61] () -> () Barrier {} "Waits until every wave of the workgroup is here.";
    s_barrier_signal: Sop1 [Gfx12: 78] (I32) -> () Barrier {} "Says that this wave has reached a barrier, and goes on; -1 is the workgroup's.";
    s_barrier_wait: Sopp [Gfx12: 20] () -> () Barrier {} "Waits until every wave has signalled the barrier.";
    s_waitcnt: Sopp [Gfx8 Gfx9 Gfx10_3: 12, Gfx11: 9] () -> () Wait {} "Waits until no more than the given numbers of memory operations are in flight.";
    s_waitcnt_vscnt: Sopk [Gfx10_3: 23, Gfx11: 24] (B32) -> () Wait {} "Waits until no more than the given number of stores are in flight.";
    s_waitcnt_vmcnt: Sopk [Gfx10_3: 24, Gfx11: 25] (B32) -> () Wait {} "Waits until no more than the given number of vector loads are in flight.";
    s_waitcnt_expcnt: Sopk [Gfx10_3: 25, Gfx11: 26] (B32) -> () Wait {} "Waits until no more than the given number of exports are in flight.";
    s_waitcnt_lgkmcnt: Sopk [Gfx10_3: 26, Gfx11: 27] (B32) -> () Wait {} "Waits until no more than the given number of scalar loads and LDS operations are in flight.";
    s_wait_loadcnt: Sopp [Gfx12: 64] () -> () Wait {} "Waits until no more than the given number of vector loads are in flight.";
    s_wait_storecnt: Sopp [Gfx12: 65] () -> () Wait {} "Waits until no more than the given number of stores are in flight.";
    s_wait_samplecnt: Sopp [Gfx12: 66] () -> () Wait {} "Waits until no more than the given number of texture samples are in flight.";
    s_wait_bvhcnt: Sopp [Gfx12: 67] () -> () Wait {} "Waits until no more than the given number of ray tests are in flight.";
    s_wait_expcnt: Sopp [Gfx12: 68] () -> () Wait {} "Waits until no more than the given number of exports and parameter loads are in flight.";
    s_wait_dscnt: Sopp [Gfx12: 70] () -> () Wait {} "Waits until no more than the given number of LDS operations are in flight.";
    s_wait_kmcnt: Sopp [Gfx12: 71] () -> () Wait {} "Waits until no more than the given number of scalar loads and messages are in flight.";
    s_wait_loadcnt_dscnt: Sopp [Gfx12: 72] () -> () Wait {} "Waits until no more than the given numbers of vector loads (high byte) and LDS operations (low byte) are in flight.";
    s_wait_storecnt_dscnt: Sopp [Gfx12: 73] () -> () Wait {} "Waits until no more than the given numbers of stores (high byte) and LDS operations (low byte) are in flight.";
    s_waitcnt_depctr: Sopp [Gfx10_3: 35, Gfx11: 8, Gfx12: 8 "s_wait_alu"] () -> () Wait {} "Waits for earlier instructions to finish with their registers, to let a hazard pass.";
    s_delay_alu: Sopp [Gfx11 Gfx12: 7] () -> () Wait {} "Says which recent result comes next, so that another wave can run meanwhile.";
    s_clause: Sopp [Gfx10_3: 33, Gfx11 Gfx12: 5] () -> () Other {} "Keeps the following memory instructions together, with no other wave between them.";
    s_sendmsg: Sopp [Gfx8 Gfx9 Gfx10_3: 16, Gfx11 Gfx12: 54] () -> () Message {} "Signals fixed-function hardware: a vertex emitted, export space wanted, registers freed.";
    s_sendmsg_rtn_b64: Sop1 [Gfx11 Gfx12: 77] () -> (B64) Message {} "Asks fixed-function hardware for a value, such as the time.";
    s_setprio: Sopp [Gfx8 Gfx9 Gfx10_3: 15, Gfx11 Gfx12: 53] () -> () Other {} "Sets the wave's priority among those that share the SIMD.";
    s_sleep: Sopp [Gfx8 Gfx9 Gfx10_3: 14, Gfx11 Gfx12: 3] () -> () Other {} "Sleeps for about 64 cycles times the operand.";
    s_wait_event: Sopp [Gfx11 Gfx12: 11] () -> () Other {} "Waits until earlier waves that cover the same pixels have exported theirs.";
    s_trap: Sopp [Gfx8 Gfx9 Gfx10_3: 18, Gfx11 Gfx12: 16] () -> () Other {} "Enters the trap handler.";
    s_inst_prefetch: Sopp [Gfx10_3: 32, Gfx11: 4 "s_set_inst_prefetch_distance"] () -> () Other {} "Sets how far ahead instructions are fetched.";
    s_round_mode: Sopp [Gfx10_3: 36, Gfx11 Gfx12: 17] () -> () Other {} "Sets the rounding mode.";
    s_denorm_mode: Sopp [Gfx10_3: 37, Gfx11 Gfx12: 18] () -> () Other {} "Sets whether denormals are flushed.";
    s_getreg_b32: Sopk [Gfx8 Gfx9 Gfx11 Gfx12: 17, Gfx10_3: 18] () -> (B32) Salu {} "Reads a field of a hardware register.";
    s_setreg_b32: Sopk [Gfx8 Gfx9 Gfx11 Gfx12: 18, Gfx10_3: 19] (B32) -> () Salu {} "Writes a field of a hardware register.";
    s_setreg_imm32_b32: Sopk [Gfx8 Gfx9: 20, Gfx10_3: 21, Gfx11 Gfx12: 19] (B32) -> () Salu {} "Writes a literal to a field of a hardware register.";
} } }
