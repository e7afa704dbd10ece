//! A program that is built by hand, as a front end would build it, and then lowered.

use std::rc::Rc;

use core_pipeline::{Api, Stage};
use core_source::Span;
use rspirv::spirv::Op;
use shaderscope_hir::*;

fn int(program: &mut Program, value: u64) -> ExprId {
    program.add_literal(Type::INT, [value].into(), Span::default())
}

fn binary(program: &mut Program, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
    program.add_operation(ExprKind::Binary(op), vec![left, right], Type::INT, Span::default())
}

fn io_variable(program: &mut Program, storage: Storage) -> ExprId {
    let span = Span::default();
    let mut qualifiers = Qualifiers::default();
    qualifiers.layout.assign(Key::Location, Value::Number(0), span);
    let variable = Variable::new(storage.noun().into(), Type::INT, storage, qualifiers, span);
    let id = program.variables.push(variable);
    program.add_use(id, span)
}

/// A vertex shader whose `main` evaluates `expr`.
fn entry_point(program: &mut Program, expr: ExprId) -> EntryPoint {
    let span = Span::default();
    let statements = vec![Stmt { kind: StmtKind::Expr(expr), span }];
    let main = program.functions.push(Function {
        name: "main".into(),
        signature: Rc::new(Signature { result: Type::Void, parameters: Vec::new() }),
        span,
        parameter_qualifiers: Vec::new(),
        is_precise: false,
        is_non_uniform: false,
        body: Some(Body { parameters: Vec::new(), statements, end: span }),
        calls: Vec::new(),
        defined_by: None,
    });
    EntryPoint {
        language: None,
        stage: Stage::Vertex,
        api: Api::Vulkan,
        span,
        main,
        initializers: Vec::new(),
        declared: Vec::new(),
        modes: Vec::new(),
        workgroup: [WorkgroupAxis { size: 1, constant_id: None }; 3],
    }
}

/// `output = input + 6 * 7`
#[test]
fn constants_are_folded_and_the_rest_becomes_code() {
    let mut program = Program::default();
    let six = int(&mut program, 6);
    let seven = int(&mut program, 7);
    let product = binary(&mut program, BinaryOp::Mul, six, seven);
    assert_eq!(program[product].folded_integer(), Some(42));

    let input = io_variable(&mut program, Storage::Input);
    let output = io_variable(&mut program, Storage::Output);
    let sum = binary(&mut program, BinaryOp::Add, input, product);
    let assignment =
        program.add_operation(ExprKind::Assign, vec![output, sum], Type::INT, Span::default());
    let entry = entry_point(&mut program, assignment);
    let module = rspirv::dr::load_words(lower(&program, &entry).unwrap().words).unwrap();
    let code = &module.functions[0].blocks[0].instructions;
    let opcodes: Vec<Op> = code.iter().map(|instruction| instruction.class.opcode).collect();
    assert_eq!(opcodes, [Op::Load, Op::IAdd, Op::Store, Op::Return]);
}
