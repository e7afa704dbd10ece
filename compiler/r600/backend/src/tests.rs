//! Random programs go through all passes with every validator on, and the checker objects to spoilt
//! allocations.

use core_pipeline::{Options, Stage, Target};
use core_session::{Ir, Session};
use r600_isa::{AluOp, Chan, Chip, ExportTarget, Fetch, Tex};

use crate::ir::{End, Op, Program, Reg, Src, Uniform, Value};
use crate::select::{Emitter, LdsAddress, results};

const OPS: [AluOp; 10] = {
    use AluOp::*;
    [Add, MulIeee, MuladdIeee, MuladdIeee, Fract, RecipIeee, MulloInt, IntToFlt, SetgtDx10, CndeInt]
};

/// Makes straight-line code, `if`s and loops from a seed.
struct Generator {
    out: Emitter,
    seed: u64,
    /// The values in scope, and how far back among them sources reach.
    values: Vec<Src>,
    reach: usize,
    variables: Vec<Reg>,
}

impl Generator {
    /// A random number under `limit`, from a linear congruential generator.
    fn below(&mut self, limit: usize) -> usize {
        self.seed = self
            .seed
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.seed >> 33) as usize % limit
    }

    fn source(&mut self) -> Src {
        match self.below(8) {
            0 => Src::float(self.below(12) as f32 - 1.0),
            1 => {
                let uniform = Uniform {
                    buffer: self.below(2) as u8,
                    vector: self.below(90) as u16,
                    chan: Chan::ALL[self.below(4)],
                };
                self.out.copy(Value::Uniform(uniform).into())
            }
            _ => {
                let back = self.below(self.values.len().min(self.reach));
                self.values[self.values.len() - 1 - back]
            }
        }
    }

    fn sources<const N: usize>(&mut self) -> [Src; N] {
        std::array::from_fn(|_| self.source())
    }

    fn statement(&mut self, depth: u32) {
        let kind = self.below(24);
        let variable_index = self.below(self.variables.len());
        let variable = self.variables[variable_index];
        let srcs = self.sources::<8>();
        let address = LdsAddress { varying: srcs[4], constant: 0 };
        let made = match kind {
            0 | 1 if depth < 3 => return self.construct(kind == 0, depth + 1),
            2 => {
                let dsts = self.out.fetch_results(0b1111);
                self.out.emit(Op::Fetch(Fetch::Tex(Tex::default())), &dsts, &srcs[..4]);
                results(dsts).to_vec()
            }
            3 if self.out.chip().has_lds => self.out.read_lds(address, 0b1111).to_vec(),
            4..=6 => vec![self.out.compute(Op::Dot, &srcs[..2 * (kind - 2)])],
            7 | 8 => return self.out.assign(variable, srcs[0]),
            9 | 10 => vec![self.out.copy(variable.into())],
            11 => vec![self.out.copy(srcs[0].absolute().negated())],
            _ => {
                let op = OPS[self.below(OPS.len())];
                vec![self.out.alu(op, &srcs[..op.source_count()])]
            }
        };
        self.values.extend(made);
    }

    fn body(&mut self, depth: u32) {
        let scope = self.values.len();
        for _ in 0..self.below(10) {
            self.statement(depth);
        }
        self.values.truncate(scope);
    }

    /// An `if` with two sides, or a loop that starts with a conditional `break`.
    fn construct(&mut self, is_loop: bool, depth: u32) {
        if is_loop {
            self.out.end_block(End::Loop);
        }
        let condition = self.source();
        self.out.begin_if(condition, false);
        self.body(depth);
        if is_loop {
            self.out.end_block(End::Break);
            self.out.end_block(End::Merge);
        } else {
            self.out.end_block(End::Else);
        }
        self.body(depth);
        self.out.end_block(if is_loop { End::Repeat } else { End::Merge });
    }
}

fn random_program(seed: u64, statements: usize, reach: usize, session: &Session) -> Program {
    let chip = Chip::of(session.target).unwrap();
    let mut out =
        Emitter::new(chip, Default::default(), vec![Stage::Vertex.into()], session.trace.clone());
    let first = out.system_value(core_pipeline::executable::r600::SystemValue::VertexId);
    let variables: Vec<Reg> = (0..6).map(|_| out.reg()).collect();
    for &variable in &variables {
        out.assign(variable, first);
    }
    let mut generator = Generator { out, seed, values: vec![first], reach, variables };
    for _ in 0..statements {
        generator.statement(0);
    }
    let exports: Vec<_> =
        (0..8 + reach as u16 / 8).map(|target| (target, generator.sources())).collect();
    generator.out.export_all(ExportTarget::Parameter, &exports);
    generator.out.finish_inputs(false, &[]);
    generator.out.program
}

fn for_each_chip(test: impl Fn(&mut Session)) {
    let options = Options { validate: true, ..Options::default() };
    for target in [Target::Rv770, Target::Cypress, Target::Cayman] {
        test(&mut Session::new(target, &options));
    }
}

#[test]
fn random_programs_pass_every_validator() {
    for_each_chip(|session| {
        for seed in 0..30 {
            let program = random_program(seed, 80, 4 + seed as usize, session);
            crate::pipeline::finish(program, session)
                .unwrap_or_else(|error| panic!("{} seed {seed}: {error}", session.target));
        }
    });
}

#[test]
fn random_programs_that_must_spill_pass_every_validator() {
    let options = Options { validate: true, ..Options::default() };
    let session = &mut Session::new(Target::Cypress, &options);
    let executable =
        crate::pipeline::finish(random_program(1, 1800, 1800, session), session).unwrap();
    assert!(executable.stats.get("spills").unwrap() > 0);
}

#[test]
fn the_checker_objects_to_spoilt_allocations() {
    for_each_chip(|session| {
        let allocated =
            crate::pipeline::fit_in_gprs(random_program(7, 80, 20, session), session).unwrap();
        let spoilt = |gpr: u8| {
            let mut program = allocated.clone();
            for reg in program.regs.all() {
                if let Some(given) = &mut program.regs[reg].gpr {
                    *given = gpr;
                }
            }
            program.validate().unwrap_err()
        };
        assert!(spoilt(0).contains("its GPR may not hold"));
        assert!(spoilt(Chip::FIRST_CLAUSE_TEMP).contains("clause temporary"));
    });
}
