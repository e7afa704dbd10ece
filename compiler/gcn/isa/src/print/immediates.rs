//! Scalar instructions, and the names that assembly has for their 16-bit operands.

use core_listing::TokenKind;
use itertools::Itertools;

use super::Printer;
use crate::immediate::message;
use crate::names::{DELAY_DEPENDENCIES, DELAY_SKIPS};
use crate::{Action, Chip, Format, Opcode, Operand, Reg, WaitCounts};

impl Printer<'_> {
    pub(super) fn scalar(&mut self, target: Option<u32>) {
        let instruction = self.instruction;
        let imm = instruction.imm();
        let info = instruction.opcode.info();
        let hex = || format!("{imm:#x}");
        let text = match instruction.opcode {
            _ if info.action == Action::Branch => match target {
                Some(block) => {
                    self.next().token(TokenKind::Block(block), format_args!("BB{block}"));
                    return;
                }
                None => (imm as i16).to_string(),
            },
            Opcode::s_endpgm | Opcode::s_barrier | Opcode::s_code_end if imm == 0 => return,
            Opcode::s_nop | Opcode::s_setprio | Opcode::s_sleep | Opcode::s_trap => imm.to_string(),
            Opcode::s_waitcnt => wait_counts(imm, self.chip),
            Opcode::s_barrier_wait => (imm as i16).to_string(),
            Opcode::s_sendmsg => message_name(imm, self.chip).unwrap_or_else(hex),
            Opcode::s_delay_alu => delays(imm).unwrap_or_else(hex),
            Opcode::s_setreg_b32 | Opcode::s_setreg_imm32_b32 => {
                self.next().token(TokenKind::Constant, hex());
                return self.plain_operands();
            }
            _ if info.format == Format::Sopp => hex(),
            opcode if info.format == Format::Sopk || opcode == Opcode::s_sendmsg_rtn_b64 => {
                let register =
                    if info.defs.is_empty() { instruction.src(0) } else { instruction.def(0) };
                let is_missing = register == Operand::Off;
                self.operand(if is_missing { Operand::Reg(Reg::NULL, 1) } else { register });
                hex()
            }
            _ => return self.plain_operands(),
        };
        self.next().token(TokenKind::Constant, text);
    }
}

/// Such as `vmcnt(0) lgkmcnt(2)`. Counters that are not waited for are left out, unless all are.
fn wait_counts(imm: u16, chip: &Chip) -> String {
    let counts = WaitCounts::unpack(imm, chip);
    let counters = || chip.wait_counters.iter().filter(|own| own.is_in_waitcnt());
    let waits_for_nothing = counters().all(|own| counts[own.counter] == own.max);
    let shown = counters().filter(|own| counts[own.counter] < own.max || waits_for_nothing);
    shown.map(|own| format!("{}({})", own.counter, counts[own.counter])).join(" ")
}

fn message_name(imm: u16, chip: &Chip) -> Option<String> {
    let id = imm & 15;
    let operation = imm >> 4 & 15;
    let stream = imm >> message::STREAM_SHIFT;
    let arguments = match imm {
        message::GS_ALLOC_REQ if chip.has_gs_alloc_message => "MSG_GS_ALLOC_REQ".to_owned(),
        message::ORDERED_PS_DONE if chip.polls_for_interlock() => "MSG_ORDERED_PS_DONE".to_owned(),
        message::DEALLOC_VGPRS if chip.deallocates_vgprs => "MSG_DEALLOC_VGPRS".to_owned(),
        _ if !chip.has_legacy_geometry => return None,
        message::GS_DONE => "MSG_GS_DONE, GS_OP_NOP".to_owned(),
        _ if id == message::GS && (1..4).contains(&operation) && stream < 4 => {
            let operation = ["CUT", "EMIT", "EMIT_CUT"][usize::from(operation - 1)];
            format!("MSG_GS, GS_OP_{operation}, {stream}")
        }
        _ => return None,
    };
    Some(format!("sendmsg({arguments})"))
}

/// The operand of `s_delay_alu`: what the next instruction depends on, how far on a second one is,
/// and what that depends on.
fn delays(imm: u16) -> Option<String> {
    let dependency = |id: u16| DELAY_DEPENDENCIES.get(usize::from(id)).filter(|_| id != 0);
    let first = imm & 15;
    let skip = imm >> 4 & 7;
    let second = imm >> 7;
    let mut parts = vec![format!("instid0({})", dependency(first)?)];
    if skip != 0 {
        parts.push(format!("instskip({})", DELAY_SKIPS.get(usize::from(skip))?));
    }
    if second != 0 {
        parts.push(format!("instid1({})", dependency(second)?));
    }
    Some(parts.join(" | "))
}
