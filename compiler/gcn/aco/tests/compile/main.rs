//! Builds small programs by hand, compiles them with the validator on, and looks at the result.

mod assembly;
mod control_flow;
mod invariants;
mod optimizer;
mod registers;

use core_listing::Trace;
use core_pipeline::executable::gcn::Arg;
use core_pipeline::{Executable, Options, Stage, Target};
use core_session::Session;
use gcn_isa::{Buffer, Fields};
use shaderscope_aco::{
    Builder, Instruction, Opcode, Operand, Program, Reg, RegClass, Storage, assembly_text,
};

const TARGETS: [Target; 6] = [
    Target::Gfx803,
    Target::Gfx900,
    Target::Gfx1030,
    Target::Gfx1100,
    Target::Gfx1150,
    Target::Gfx1201,
];

/// A compute shader with a buffer, a uniform value and three divergent ones.
struct Shader {
    b: Builder,
    buffer: Operand,
    uniform: Operand,
    x: Operand,
    y: Operand,
    z: Operand,
}

impl Shader {
    fn new(target: Target) -> Self {
        let mut b = Builder::new(target, 64, vec![Stage::Compute.into()], Trace::default());
        b.program.config.workgroup_size = [5, 1, 1];
        b.argument(Arg::ScratchBase, RegClass::S2, Reg::sgpr(0));
        b.argument(Arg::ScratchOffset, RegClass::S1, Reg::sgpr(2));
        let uniform = b.argument(Arg::InlinePushConstant(0), RegClass::S1, Reg::sgpr(3)).into();
        let buffer = b.argument(Arg::Unused, RegClass::S4, Reg::sgpr(4)).into();
        let [x, y, z] = [0, 1, 2].map(|axis| {
            b.argument(Arg::LocalId(axis), RegClass::V1, Reg::vgpr(axis.into())).into()
        });
        Self { b, buffer, uniform, x, y, z }
    }

    fn valu(&mut self, opcode: Opcode, operands: &[Operand]) -> Operand {
        self.b.op(opcode, RegClass::V1, operands).into()
    }

    fn is_less(&mut self, a: Operand, b: Operand) -> Operand {
        self.b.op(Opcode::v_cmp_lt_u32, RegClass::S2, &[a, b]).into()
    }

    fn access(&self, opcode: Opcode, address: Operand) -> Instruction {
        let fields = Fields::Buffer(Buffer { offen: true, ..Buffer::default() });
        Instruction::new(opcode, &[self.buffer, address, Operand::ZERO]).with_fields(fields)
    }

    fn load(&mut self, address: Operand) -> Operand {
        self.b.value(self.access(Opcode::buffer_load_dword, address), RegClass::V1).into()
    }

    fn store(&mut self, value: Operand) {
        let opcode = if value.size() == 4 {
            Opcode::buffer_store_dwordx4
        } else {
            Opcode::buffer_store_dword
        };
        let mut store = self.access(opcode, self.x).with_storage(Storage::BUFFER);
        store.operands.push(value);
        self.b.emit(store);
    }

    fn program(self) -> Program {
        self.b.finish(true)
    }

    fn compile(self) -> Executable {
        let program = self.program();
        let options = Options { validate: true, ..Options::default() };
        let mut session = Session::new(program.target, &options);
        shaderscope_aco::compile(program, &mut session).unwrap()
    }

    /// The instructions, without labels.
    fn lines(self) -> Vec<String> {
        let text = assembly_text(&self.compile());
        text.lines()
            .filter(|line| !line.ends_with(':'))
            .map(|line| line.trim().to_owned())
            .collect()
    }

    fn mnemonics(self) -> Vec<String> {
        let mnemonic = |line: &String| {
            line.split(' ')
                .next()
                .unwrap()
                .trim_end_matches("_e32")
                .trim_end_matches("_e64")
                .to_owned()
        };
        self.lines().iter().map(mnemonic).collect()
    }
}
