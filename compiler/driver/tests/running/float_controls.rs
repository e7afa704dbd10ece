//! Float controls, in the interpreter, in folded constants and on the chips.
//!
//! The expected bits follow from IEEE 754 alone.

use super::*;

/// One operation on `%a` and `%b`, which are floats of the type `%real`.
struct Case {
    bits: u8,
    /// Execution modes without their size, and other lines that go before the types.
    controls: &'static [&'static str],
    operation: &'static str,
    operands: [u64; 2],
    expected: u64,
}

const fn case(
    bits: u8,
    controls: &'static [&'static str],
    operation: &'static str,
    operands: [u64; 2],
    expected: u64,
) -> Case {
    Case { bits, controls, operation, operands, expected }
}

const ADD: &str = "OpFAdd %real %a %b";
const MULTIPLY: &str = "OpFMul %real %a %b";
const DIVIDE: &str = "OpFDiv %real %a %b";
const TIMES_ONE: &str = "OpFMul %real %a %one";
const TIMES_ZERO: &str = "OpFMul %real %a %zero";
const PLUS_ZERO: &str = "OpFAdd %real %a %zero";
const GREATER: &str = "OpExtInst %real %std FMax %a %b";
/// The product is `%step`, and the sum the result.
const MULTIPLY_ADD: &str = "OpFAdd %real %step %b";
const ONE_IF_LESS: &str = "OpSelect %real %is_less %one %zero";
const THROUGH_HALF: &str = "OpFConvert %real %half";

const PRESERVE: &[&str] = &["DenormPreserve"];
const FLUSH: &[&str] = &["DenormFlushToZero"];
const TRUNCATE: &[&str] = &["RoundingModeRTZ"];
const SPECIALS: &[&str] = &["SignedZeroInfNanPreserve"];
/// By default, all but "no NaN", "no infinity" and "no signed zero" is allowed.
const CAREFUL: &[&str] = &["OpExecutionModeId %main FPFastMathDefault %real %rewrites"];

const ONE: u64 = 0x3f80_0000;
const DOUBLE_ONE: u64 = 0x3ff0 << 48;

const CASES: &[Case] = &[
    case(32, PRESERVE, ADD, [1, 2], 3),
    case(32, PRESERVE, MULTIPLY_ADD, [0x1c00_0000, 1], 0x81),
    case(32, PRESERVE, ONE_IF_LESS, [1, 2], ONE),
    case(32, FLUSH, ONE_IF_LESS, [1, 2], 0),
    case(32, FLUSH, TIMES_ONE, [1, 0], 0),
    case(32, FLUSH, MULTIPLY, [1, 0x7f00_0000], 0),
    case(32, FLUSH, GREATER, [5, 1], 0),
    case(16, PRESERVE, ADD, [1, 2], 3),
    case(16, FLUSH, MULTIPLY, [0x0400, 0x3800], 0),
    case(64, PRESERVE, DIVIDE, [1 << 51, 1 << 51], DOUBLE_ONE),
    case(64, FLUSH, "OpFNegate %real %a", [1, 0], 1 << 63),
    case(16, TRUNCATE, ADD, [0x3c00, 0x8001], 0x3bff),
    case(32, TRUNCATE, ADD, [ONE, 0x8d00_0000], ONE - 1),
    case(32, TRUNCATE, MULTIPLY, [0x7f00_0000, 0x7f00_0000], 0x7f7f_ffff),
    case(64, TRUNCATE, ADD, [DOUBLE_ONE, 0x8100 << 48], DOUBLE_ONE - 1),
    case(32, &["RoundingModeRTE"], ADD, [ONE, 0x8d00_0000], ONE),
    case(32, SPECIALS, TIMES_ZERO, [0xbf80_0000, 0], 1 << 31),
    case(32, SPECIALS, PLUS_ZERO, [1 << 31, 0], 0),
    case(64, CAREFUL, TIMES_ZERO, [0xbff0 << 48, 0], 1 << 63),
    case(32, &["OpDecorate %result FPFastMathMode NotNaN|NotInf"], PLUS_ZERO, [1 << 31, 0], 0),
    // (1 + 2⁻¹²)² - 1 keeps its last term only if it is fused.
    case(
        32,
        &["OpDecorate %result NoContraction"],
        MULTIPLY_ADD,
        [0x3f80_0800, 0xbf80_0000],
        0x3a00_0000,
    ),
    case(32, &["OpDecorate %half FPRoundingMode RTP"], THROUGH_HALF, [ONE + 1, 0], 0x3f80_2000),
    case(32, &["OpDecorate %half FPRoundingMode RTZ"], THROUGH_HALF, [ONE + 0x1fff, 0], ONE),
    case(
        32,
        &["OpExecutionMode %main RoundingModeRTZ 16", "OpDecorate %half FPRoundingMode RTE"],
        THROUGH_HALF,
        [ONE + 0x1fff, 0],
        0x3f80_2000,
    ),
];

impl Case {
    /// The operands are constants, or else come from the buffer that takes the result.
    fn module(&self, is_constant: bool) -> String {
        let Case { bits, operation, operands: [a, b], .. } = self;
        let line = |control: &&str| match control.starts_with("Op") {
            true => format!("{control}\n"),
            false => format!("OpExecutionMode %main {control} {bits}\n"),
        };
        let controls: String = self.controls.iter().map(line).collect();
        let source = if is_constant { "constant" } else { "loaded" };
        let narrow = if *bits == 16 { "OpCopyObject" } else { "OpFConvert" };
        format!(
            r#"OpCapability Shader
            %std = OpExtInstImport "GLSL.std.450"
            OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main "main" %buffer
            OpExecutionMode %main LocalSize 1 1 1
            {controls}
            OpMemberName %Buffer 0 "a"
            OpMemberName %Buffer 1 "b"
            OpDecorate %Buffer Block
            OpMemberDecorate %Buffer 0 Offset 0
            OpMemberDecorate %Buffer 1 Offset 8
            OpDecorate %buffer DescriptorSet 0
            OpDecorate %buffer Binding 0
            %void = OpTypeVoid
            %function = OpTypeFunction %void
            %bool = OpTypeBool
            %int = OpTypeInt 32 1
            %bits = OpTypeInt {bits} 0
            %real = OpTypeFloat {bits}
            %f16 = OpTypeFloat 16
            %Buffer = OpTypeStruct %bits %bits
            %to_buffer = OpTypePointer StorageBuffer %Buffer
            %to_bits = OpTypePointer StorageBuffer %bits
            %buffer = OpVariable %to_buffer StorageBuffer
            %first = OpConstant %int 0
            %second = OpConstant %int 1
            %rewrites = OpConstant %int 0x70008
            %zero = OpConstant %real 0
            %one = OpConstant %real 1
            %constant_a = OpConstant %bits {a}
            %constant_b = OpConstant %bits {b}
            %main = OpFunction %void None %function
            %start = OpLabel
            %at_a = OpAccessChain %to_bits %buffer %first
            %at_b = OpAccessChain %to_bits %buffer %second
            %loaded_a = OpLoad %bits %at_a
            %loaded_b = OpLoad %bits %at_b
            %a = OpBitcast %real %{source}_a
            %b = OpBitcast %real %{source}_b
            %step = OpFMul %real %a %a
            %is_less = OpFOrdLessThan %bool %a %b
            %half = {narrow} %f16 %a
            %result = {operation}
            %result_bits = OpBitcast %bits %result
            OpStore %at_a %result_bits
            OpReturn
            OpFunctionEnd"#
        )
    }

    fn request(&self, is_constant: bool, target: Target, interpret: bool) -> RunRequest {
        let mut request = request("a.spvasm", &self.module(is_constant));
        let values = self.operands.map(|bits| bits.to_string());
        let edits = ["a", "b"].map(String::from).into_iter().zip(values).collect();
        request.inputs.buffers.insert("0.0".into(), BufferInput { edits, ..Default::default() });
        RunRequest { target, interpret, ..request }
    }

    fn check(&self, is_constant: bool, target: Target, interpret: bool) {
        let request = self.request(is_constant, target, interpret);
        let preview = finished(&mut Previewer::new(&request).unwrap());
        assert_eq!(
            preview.buffers[0].rows[0].after,
            self.expected.to_string(),
            "{} with {:?} on {target}",
            self.operation,
            self.controls
        );
    }
}

#[test]
fn the_interpreter_follows_the_controls() {
    for case in CASES {
        case.check(false, Target::Gfx1030, true);
    }
}

#[test]
fn folded_constants_follow_the_controls() {
    for case in CASES {
        case.check(true, Target::Gfx1030, false);
    }
}

#[test]
fn every_chip_follows_the_controls() {
    for target in [Target::Gfx803, Target::Gfx900, Target::Gfx1030, Target::Gfx1201] {
        for case in CASES {
            case.check(false, target, false);
        }
    }
}

#[test]
fn controls_that_a_chip_cannot_follow_are_refused() {
    let refusal = |controls, target| {
        let request = case(32, controls, ADD, [0, 0], 0).request(false, target, false);
        Previewer::new(&request).err().map(|error| error.message).unwrap_or_default()
    };
    let halves_and_doubles =
        &["OpExecutionMode %main DenormPreserve 16", "OpExecutionMode %main DenormFlushToZero 64"];
    assert!(refusal(halves_and_doubles, Target::Gfx1030).contains("16-bit and 64-bit floats"));
    assert!(refusal(&["DenormPreserve", "DenormFlushToZero"], Target::Gfx1030).contains("contra"));
    assert!(refusal(TRUNCATE, Target::Cypress).contains("RoundingModeRTZ"));
}
