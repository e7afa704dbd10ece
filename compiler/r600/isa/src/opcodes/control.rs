//! Control-flow opcodes.

use core_pipeline::on;

use super::PerGeneration;
use crate::{Chip, Generation};

opcodes! {
    /// Every control-flow opcode but the ALU clauses. Column: encoding on each generation.
    CfOp: PerGeneration<u32> {
    Nop "NOP" on![R700 Evergreen Cayman: 0x00], "Does nothing; it often carries the end-of-program bit.";
    Tex "TEX" on![R700 Evergreen Cayman: 0x01], "Runs a clause of fetches through the texture cache.";
    Vtx "VTX" on![R700 Evergreen: 0x02], "Runs a clause of fetches through the vertex cache.";
    VtxTc "VTX_TC" on![R700: 0x03], "Runs a clause of vertex fetches through the texture cache.";
    Gds "GDS" on![Evergreen Cayman: 0x03], "Runs a clause of global data share operations or tessellation factor writes.";
    LoopStart "LOOP_START" on![R700 Evergreen Cayman: 0x04], "Starts a loop counted by a loop constant.";
    LoopEnd "LOOP_END" on![R700 Evergreen Cayman: 0x05], "Jumps back while any lane is still in the loop; otherwise pops the loop and goes on.";
    LoopStartDx10 "LOOP_START_DX10" on![R700 Evergreen Cayman: 0x06], "Pushes the active mask and starts a loop that only breaks can end; skips it if no lane is active.";
    LoopStartNoAl "LOOP_START_NO_AL" on![R700 Evergreen Cayman: 0x07], "Starts a counted loop without setting the loop index.";
    LoopContinue "LOOP_CONTINUE" on![R700 Evergreen Cayman: 0x08], "Parks the active lanes until LOOP_END, and jumps there if no lane is left in this iteration.";
    LoopBreak "LOOP_BREAK" on![R700 Evergreen Cayman: 0x09], "Parks the active lanes until the loop is over, and jumps to LOOP_END if no lane is left.";
    Jump "JUMP" on![R700 Evergreen Cayman: 0x0A], "If no lane is active, pops POP entries and jumps.";
    Push "PUSH" on![R700 Evergreen Cayman: 0x0B], "Saves the active mask on the stack.";
    Else "ELSE" on![R700 Evergreen Cayman: 0x0D], "Swaps to the lanes that failed the condition; if there are none, pops POP entries and jumps.";
    Pop "POP" on![R700 Evergreen Cayman: 0x0E], "Restores the active mask from the stack.";
    Call "CALL" on![R700 Evergreen Cayman: 0x12], "Calls a subroutine.";
    CallFs "CALL_FS" on![R700 Evergreen Cayman: 0x13], "Calls the fetch shader, which loads the vertex's attributes into GPRs.";
    Ret "RET" on![R700 Evergreen Cayman: 0x14], "Returns from a subroutine or the fetch shader.";
    EmitVertex "EMIT_VERTEX" on![R700 Evergreen Cayman: 0x15], "Tells the hardware that a geometry shader has written a vertex to the ring.";
    EmitCutVertex "EMIT_CUT_VERTEX" on![R700 Evergreen Cayman: 0x16], "Emits a vertex and ends the strip.";
    CutVertex "CUT_VERTEX" on![R700 Evergreen Cayman: 0x17], "Ends the current strip.";
    Kill "KILL" on![R700 Evergreen Cayman: 0x18], "Discards the active pixels.";
    WaitAck "WAIT_ACK" on![R700 Evergreen Cayman: 0x1A], "Waits until earlier memory writes have been acknowledged.";
    TexAck "TEX_ACK" on![R700 Evergreen Cayman: 0x1B], "Runs a texture clause once earlier writes have been acknowledged.";
    VtxAck "VTX_ACK" on![R700 Evergreen: 0x1C], "Runs a vertex clause once earlier writes have been acknowledged.";
    CfEnd "CF_END" on![Cayman: 0x20], "Ends the program.";
    MemStream0Buf0 "MEM_STREAM0_BUF0" on![R700: 0x20, Evergreen Cayman: 0x40], "Writes stream 0 to transform feedback buffer 0.";
    MemStream0Buf1 "MEM_STREAM0_BUF1" on![R700: 0x21, Evergreen Cayman: 0x41], "Writes stream 0 to transform feedback buffer 1.";
    MemStream0Buf2 "MEM_STREAM0_BUF2" on![R700: 0x22, Evergreen Cayman: 0x42], "Writes stream 0 to transform feedback buffer 2.";
    MemStream0Buf3 "MEM_STREAM0_BUF3" on![R700: 0x23, Evergreen Cayman: 0x43], "Writes stream 0 to transform feedback buffer 3.";
    MemStream1Buf0 "MEM_STREAM1_BUF0" on![Evergreen Cayman: 0x44], "Writes stream 1 to transform feedback buffer 0.";
    MemStream1Buf1 "MEM_STREAM1_BUF1" on![Evergreen Cayman: 0x45], "Writes stream 1 to transform feedback buffer 1.";
    MemStream1Buf2 "MEM_STREAM1_BUF2" on![Evergreen Cayman: 0x46], "Writes stream 1 to transform feedback buffer 2.";
    MemStream1Buf3 "MEM_STREAM1_BUF3" on![Evergreen Cayman: 0x47], "Writes stream 1 to transform feedback buffer 3.";
    MemStream2Buf0 "MEM_STREAM2_BUF0" on![Evergreen Cayman: 0x48], "Writes stream 2 to transform feedback buffer 0.";
    MemStream2Buf1 "MEM_STREAM2_BUF1" on![Evergreen Cayman: 0x49], "Writes stream 2 to transform feedback buffer 1.";
    MemStream2Buf2 "MEM_STREAM2_BUF2" on![Evergreen Cayman: 0x4A], "Writes stream 2 to transform feedback buffer 2.";
    MemStream2Buf3 "MEM_STREAM2_BUF3" on![Evergreen Cayman: 0x4B], "Writes stream 2 to transform feedback buffer 3.";
    MemStream3Buf0 "MEM_STREAM3_BUF0" on![Evergreen Cayman: 0x4C], "Writes stream 3 to transform feedback buffer 0.";
    MemStream3Buf1 "MEM_STREAM3_BUF1" on![Evergreen Cayman: 0x4D], "Writes stream 3 to transform feedback buffer 1.";
    MemStream3Buf2 "MEM_STREAM3_BUF2" on![Evergreen Cayman: 0x4E], "Writes stream 3 to transform feedback buffer 2.";
    MemStream3Buf3 "MEM_STREAM3_BUF3" on![Evergreen Cayman: 0x4F], "Writes stream 3 to transform feedback buffer 3.";
    MemScratch "MEM_SCRATCH" on![R700: 0x24, Evergreen Cayman: 0x50], "Writes a GPR to this lane's scratch memory.";
    MemRing "MEM_RING" on![R700: 0x26, Evergreen Cayman: 0x52], "Writes a GPR to the ring that the next stage reads (stream 0).";
    MemRing1 "MEM_RING1" on![Evergreen Cayman: 0x58], "Writes a GPR to the ring of geometry stream 1.";
    MemRing2 "MEM_RING2" on![Evergreen Cayman: 0x59], "Writes a GPR to the ring of geometry stream 2.";
    MemRing3 "MEM_RING3" on![Evergreen Cayman: 0x5A], "Writes a GPR to the ring of geometry stream 3.";
    Export "EXPORT" on![R700: 0x27, Evergreen Cayman: 0x53], "Sends a GPR on as a position, a parameter or a colour.";
    ExportDone "EXPORT_DONE" on![R700: 0x28, Evergreen Cayman: 0x54], "The last export of its kind; without it the hardware waits for ever.";
    MemRat "MEM_RAT" on![Evergreen Cayman: 0x56], "Stores to, or does an atomic operation on, a buffer or image (a random access target).";
    MemRatNocache "MEM_RAT_NOCACHE" on![Evergreen Cayman: 0x57], "MEM_RAT past the cache.";
    }
}

impl CfOp {
    pub const RINGS: [CfOp; 4] = [CfOp::MemRing, CfOp::MemRing1, CfOp::MemRing2, CfOp::MemRing3];

    /// The writes to transform feedback buffers, by stream and then by buffer.
    pub const STREAM_OUT: [[CfOp; 4]; 4] = {
        use CfOp::*;
        [
            [MemStream0Buf0, MemStream0Buf1, MemStream0Buf2, MemStream0Buf3],
            [MemStream1Buf0, MemStream1Buf1, MemStream1Buf2, MemStream1Buf3],
            [MemStream2Buf0, MemStream2Buf1, MemStream2Buf2, MemStream2Buf3],
            [MemStream3Buf0, MemStream3Buf1, MemStream3Buf2, MemStream3Buf3],
        ]
    };

    pub fn encoding(self, chip: &Chip) -> Option<u32> {
        self.row()[chip.generation as usize]
    }

    pub(crate) fn decode(chip: &Chip, code: u32) -> Option<CfOp> {
        Self::ALL.iter().copied().find(|op| op.encoding(chip) == Some(code))
    }

    pub(crate) fn runs_fetches(self) -> bool {
        matches!(
            self,
            CfOp::Tex | CfOp::Vtx | CfOp::VtxTc | CfOp::Gds | CfOp::TexAck | CfOp::VtxAck
        )
    }

    pub(crate) fn writes_memory(self) -> bool {
        (CfOp::MemStream0Buf0 as u8..=CfOp::MemRing3 as u8).contains(&(self as u8))
    }
}

opcodes! {
    /// The ways to run an ALU clause. Column: encoding.
    AluClauseOp: u32 {
    Alu "ALU" 8, "Runs a clause of ALU groups.";
    AluPushBefore "ALU_PUSH_BEFORE" 9, "Saves the active mask, then runs an ALU clause whose predicate narrows it: the start of an if.";
    AluPopAfter "ALU_POP_AFTER" 10, "Runs an ALU clause, then restores the active mask: the end of an if.";
    AluPop2After "ALU_POP2_AFTER" 11, "Runs an ALU clause, then pops twice.";
    AluContinue "ALU_CONTINUE" 13, "Runs an ALU clause; lanes that fail its predicate continue the loop.";
    AluBreak "ALU_BREAK" 14, "Runs an ALU clause; lanes that fail its predicate leave the loop.";
    AluElseAfter "ALU_ELSE_AFTER" 15, "Runs an ALU clause, then does an ELSE.";
    }
}

coded_by_row!(AluClauseOp, |row| *row);
