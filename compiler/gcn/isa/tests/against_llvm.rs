//! Every row of the opcode table, in each of its forms, against LLVM's assembler.

use itertools::Itertools;
use shaderscope_gcn_isa::chip::{MatrixRole, MatrixTypes};
use shaderscope_gcn_isa::descriptor::{BufferFormat, Number};
use shaderscope_gcn_isa::immediate::dpp;
use shaderscope_gcn_isa::*;

const VCC: Operand = Operand::Reg(Reg::VCC, 2);

/// An operand for each type, in registers of its own from `first` on.
fn registers(types: &[Type], first: u16, make: fn(u16, u8) -> Operand) -> Vec<Operand> {
    let operand = |(index, &ty): (usize, &Type)| match ty {
        Type::Mask => VCC,
        _ => make(first + 4 * index as u16, ty.dwords(64)),
    };
    types.iter().enumerate().map(operand).collect()
}

fn with(instruction: &Instruction, change: impl FnOnce(&mut Instruction)) -> Instruction {
    let mut changed = instruction.clone();
    change(&mut changed);
    changed
}

fn scalar_forms(opcode: Opcode, chip: &'static Chip) -> Vec<Instruction> {
    let info = opcode.info();
    let defs = registers(info.defs, 4, Operand::sgprs);
    let srcs = registers(info.srcs, 4, Operand::sgprs);
    let mut plain = Instruction::new(opcode, &defs, &srcs, Fields::None);
    for (flag, index) in [(Flags::LITERAL_1, 1), (Flags::LITERAL_2, 2)] {
        if opcode.has(flag) {
            plain.srcs[index] = Operand::Literal(0x1234);
        }
    }
    if opcode.has(Flags::TIED) {
        *plain.srcs.last_mut().unwrap() = defs[0];
    }
    let immediates = match opcode {
        Opcode::s_endpgm | Opcode::s_barrier | Opcode::s_code_end => vec![0],
        Opcode::s_barrier_wait => vec![0xffff],
        Opcode::s_barrier_signal => return vec![with(&plain, |it| it.srcs[0] = Operand::ALL_ONES)],
        Opcode::s_waitcnt => {
            let counts = |count| {
                WaitCounts::only(Counter::Lgkm, 3).and(Counter::Vm, count).and(Counter::Exp, count)
            };
            [0, 5, 17, 255].map(|count| counts(count).pack(chip)).into()
        }
        Opcode::s_sendmsg => vec![3, 9, 0x122, 0x12],
        Opcode::s_delay_alu => vec![0, 2, 0x499, 0x4c1, 0x85],
        Opcode::s_sendmsg_rtn_b64 => vec![131],
        Opcode::s_setreg_imm32_b32 => {
            let literal = Operand::Literal(0x1234);
            return vec![Instruction::new(opcode, &[], &[literal], Fields::Imm(1))];
        }
        _ if info.format == Format::Sopk && info.class == Class::Wait => {
            let null = Operand::Reg(Reg::NULL, 1);
            return vec![Instruction::new(opcode, &[], &[null], Fields::Imm(2))];
        }
        _ if matches!(info.format, Format::Sopk | Format::Sopp) => vec![1, 0x8003],
        _ if srcs.is_empty() || info.class == Class::Branch => return vec![plain],
        _ => {
            let literal = if info.srcs[0].bits() == 16 { 0x8765 } else { 0x8765_4321 };
            let constants = [Operand::Literal(literal), Operand::ALL_ONES, Operand::Inline(248)];
            let mut forms: Vec<_> =
                constants.map(|constant| with(&plain, |it| it.srcs[0] = constant)).into();
            forms.push(with(&plain, |it| it.srcs[0] = Operand::Reg(Reg::M0, 1)));
            forms.push(plain);
            return forms;
        }
    };
    immediates.into_iter().map(|imm| with(&plain, |it| it.fields = Fields::Imm(imm))).collect()
}

fn vector_modifiers(opcode: Opcode, chip: &'static Chip) -> Vec<Valu> {
    let info = opcode.info();
    let packed = info.format == Format::Vop3p;
    let plain = Valu { opsel_hi: if packed { 7 } else { 0 }, ..Valu::default() };
    let long = Valu { vop3: opcode.format(chip).is_short_valu(), ..plain };
    let signed = u8::from(opcode.has(Flags::NEG_ABS));
    let mut forms = vec![
        plain,
        long,
        Valu { neg: 1, ..long },
        Valu { abs: 1, ..long },
        Valu { clamp: true, ..long },
        Valu { omod: 3, ..long },
        Valu { opsel: 1, ..long },
    ];
    if opcode.picks_halves(chip) {
        // A bit for each operand that is a half; the fourth is the result's.
        let operands = info.srcs.iter().zip(0..).chain(info.defs.iter().zip(3..));
        let halves: u8 = operands.filter(|(ty, _)| ty.bits() == 16).map(|(_, bit)| 1 << bit).sum();
        let literals = u8::from(opcode.has(Flags::LITERAL_1)) << 1
            | u8::from(opcode.has(Flags::LITERAL_2)) << 2;
        let halves = halves & !literals;
        forms.retain(|valu| valu.opsel & !halves == 0);
        forms.extend([plain, long].map(|valu| Valu { opsel: halves, ..valu }));
        if !opcode.has(Flags::TIED) {
            forms.extend([plain, long].map(|valu| Valu { opsel: halves & 0b1010, ..valu }));
        }
    }
    // LLVM has no syntax for the `op_sel` of these.
    if opcode == Opcode::v_fmac_f16 || opcode.name().contains("dot4") {
        forms.retain(|valu| valu.opsel == 0 || !valu.vop3 && opcode.picks_halves(chip));
    }
    if packed && !opcode.name().contains("dot") {
        forms.push(Valu { opsel: 2, opsel_hi: 5, neg_hi: signed, ..long });
    }
    let dpp = |control| Dpp16 {
        control,
        row_mask: 5,
        bank_mask: 3,
        bound_ctrl: true,
        fetch_inactive: chip.dpp_fetches_inactive,
    };
    let own_control = if chip.dpp_crosses_rows { dpp::ROW_BCAST15 } else { dpp::ROW_XMASK + 3 };
    let reversed = dpp::quad_perm([3, 2, 1, 0]);
    for control in [reversed, dpp::ROW_SHR + 2, dpp::ROW_HALF_MIRROR, own_control] {
        forms.push(Valu { abs: signed, extension: Extension::Dpp16(dpp(control)), ..plain });
    }
    forms.push(Valu {
        extension: Extension::Dpp8 { lanes: 0x12_3456, fetch_inactive: true },
        ..plain
    });
    forms.retain(|valu| valu.extension == Extension::None || opcode.has_dpp(chip));
    let is_vop1 = info.format == Format::Vop1;
    let is_compare = info.format == Format::Vopc;
    let sdwa = Sdwa {
        src: [Select::Byte1, if is_vop1 { Select::Dword } else { Select::Word1 }],
        sign_extend: [signed == 0 && info.srcs.first().is_some_and(|ty| !ty.is_float()), false],
        dst: if is_compare || opcode.has(Flags::TIED) { Select::Dword } else { Select::Word1 },
        dst_unused: if is_compare { Unused::Pad } else { Unused::Preserve },
    };
    forms.push(Valu { neg: signed, extension: Extension::Sdwa(sdwa), ..plain });
    forms
}

fn vector_forms(opcode: Opcode, chip: &'static Chip) -> Vec<Instruction> {
    let info = opcode.info();
    let defs = registers(info.defs, 40, Operand::vgprs);
    let srcs = registers(info.srcs, 1, Operand::vgprs);
    let mut base = Instruction::new(opcode, &defs, &srcs, Fields::None);
    let scalars: &[usize] = match opcode {
        Opcode::v_readlane_b32 => &[1],
        Opcode::v_writelane_b32 => &[0, 1],
        Opcode::v_permlane16_b32 | Opcode::v_permlanex16_b32 => &[1, 2],
        _ => &[],
    };
    for &index in scalars {
        base.srcs[index] = Operand::sgprs(7, 1);
    }
    if opcode == Opcode::v_swap_b32 {
        base.defs[1] = srcs[0];
        base.srcs[1] = defs[0];
    } else if opcode.has(Flags::TIED) {
        base.srcs[2] = defs[0];
    } else if opcode.has(Flags::LITERAL_1) {
        base.srcs[1] = Operand::Literal(0x1234);
    } else if opcode.has(Flags::LITERAL_2) {
        base.srcs[2] = Operand::Literal(0x1234);
    } else if opcode.has(Flags::SCALAR_RESULT) {
        base.defs[0] = Operand::sgprs(9, 1);
    } else if base.writes_only_exec(chip) {
        base.defs[0] = Operand::Reg(Reg::EXEC, 2);
    }
    let mut forms = Vec::new();
    for valu in vector_modifiers(opcode, chip) {
        let form = with(&base, |it| it.fields = Fields::Valu(valu));
        if let Some(&ty) = info.srcs.first() {
            let sources =
                [Operand::sgprs(2, ty.dwords(64)), Operand::Inline(130), Operand::Literal(0x1234)];
            forms.extend(sources.map(|source| with(&form, |it| it.srcs[0] = source)));
            // LLVM makes a literal of this constant for the one packed opcode that is short.
            if ty.is_float() && opcode != Opcode::v_pk_fmac_f16 {
                forms.push(with(&form, |it| it.srcs[0] = Operand::Inline(245)));
            }
        }
        if let Some(index) = form.defs.iter().position(|&def| def == VCC) {
            forms.push(with(&form, |it| it.defs[index] = Operand::sgprs(10, 2)));
        }
        forms.push(form);
    }
    forms
}

fn matrix_forms(opcode: Opcode, types: MatrixTypes, chip: &'static Chip) -> Vec<Instruction> {
    let unit = chip.matrix_unit().unwrap();
    let matrix =
        |first, role| Operand::vgprs(first, unit.layout(role, types.bits(role), 64).registers());
    let result = matrix(40, MatrixRole::Accumulator);
    let mut forms = Vec::new();
    for accumulator in [result, matrix(30, MatrixRole::Accumulator), Operand::ZERO] {
        let srcs = [matrix(1, MatrixRole::A), matrix(10, MatrixRole::B), accumulator];
        for (signs, clamp) in [([false, false], false), ([true, false], false), ([true; 2], true)] {
            let fields = Fields::Valu(Valu::of_product(opcode, signs, clamp));
            forms.push(Instruction::new(opcode, &[result], &srcs, fields));
        }
    }
    forms
}

fn image_forms(opcode: Opcode, chip: &'static Chip) -> Vec<Instruction> {
    let action = opcode.info().action;
    let dmask = match action {
        Action::Atomic(AtomicOp::CompareSwap) => 3,
        Action::Atomic(_) | Action::Gather => 1,
        _ => 0b1101,
    };
    let samples = matches!(action, Action::Sample | Action::Gather | Action::QueryLod);
    let mut forms = Vec::new();
    for (dim, separate) in
        [(Dim::D1, false), (Dim::D2Array, false), (Dim::D2, true), (Dim::D3, true)]
    {
        let tfe = separate && matches!(action, Action::Sample | Action::Load(_));
        let image = Image { dmask, dim, unorm: !samples, tfe, ..Image::default() };
        let data = Operand::vgprs(40, image.data_dwords(opcode, chip));
        let stores = matches!(action, Action::Store(_) | Action::Atomic(_));
        let sampler = if samples { Operand::sgprs(4, 4) } else { Operand::Off };
        let mut srcs =
            vec![Operand::sgprs(8, 8), sampler, if stores { data } else { Operand::Off }];
        let last_part = if chip.max_image_addresses == 4 { 3 } else { 4 };
        let spread = |index: u16| {
            Operand::vgprs(index + if separate { 2 * index.min(last_part) } else { 0 }, 1)
        };
        srcs.extend((0..image.address_dwords(opcode).into()).map(spread));
        let defs = if stores { vec![] } else { vec![data] };
        forms.push(Instruction::new(opcode, &defs, &srcs, Fields::Image(image)));
    }
    forms
}

/// With the parts of its address side by side, and apart.
fn ray_test_forms(opcode: Opcode, chip: &'static Chip) -> Vec<Instruction> {
    use shaderscope_gcn_isa::descriptor::bvh;
    let sizes: &[u8] = if bvh::names_dwords_apart(chip) { &[1; 12] } else { &bvh::ADDRESS_PARTS };
    let image = Image { dmask: 0xf, dim: Dim::D1, unorm: true, ..Image::default() };
    let mut forms = Vec::new();
    for gap in [0, 2] {
        let mut srcs = vec![Operand::sgprs(8, 4), Operand::Off, Operand::Off];
        let mut first = 1;
        for &size in sizes {
            srcs.push(Operand::vgprs(first, size));
            first += u16::from(size) + gap;
        }
        forms.push(Instruction::new(opcode, &[Operand::vgprs(40, 4)], &srcs, Fields::Image(image)));
    }
    forms
}

/// Between them, they set every bit of the chip's cache policy. An atomic returns its old value.
fn cache_policies(opcode: Opcode, chip: &'static Chip) -> Vec<Cache> {
    let info = opcode.info();
    let is_atomic = matches!(info.action, Action::Atomic(_));
    let is_scalar = info.format == Format::Smem;
    if !chip.has_cache_scopes {
        let dlc = chip.has_wave32 && !is_atomic;
        return vec![Cache { glc: true, slc: !is_scalar, dlc, ..Cache::PLAIN }];
    }
    let hints: &[u8] = match info.action {
        Action::Other => &[0],
        Action::Atomic(_) => &[0, 2],
        _ if is_scalar => &[0, 1, 2],
        _ => &[1, 2, 3, 3, 4, 5, 6],
    };
    let scopes = CacheScope::ALL.into_iter().cycle();
    let policy = |(&hint, scope)| Cache { glc: is_atomic, hint, scope, ..Cache::PLAIN };
    hints.iter().zip(scopes).map(policy).collect()
}

fn memory_forms(opcode: Opcode, cache: Cache, chip: &'static Chip) -> Vec<Instruction> {
    let info = opcode.info();
    let defs = registers(info.defs, 32, Operand::vgprs);
    let srcs = registers(info.srcs, 20, Operand::vgprs);
    let v = Operand::vgprs;
    let s = Operand::sgprs;
    let off = Operand::Off;
    // The instruction with `addresses` in place of its first sources.
    let form = |addresses: &[Operand], fields| {
        let mut srcs = srcs.clone();
        for (source, &address) in srcs.iter_mut().zip(addresses) {
            *source = address;
        }
        let mut instruction = Instruction::new(opcode, &defs, &srcs, fields);
        if let (Format::Mubuf, &[result], &[.., data]) = (info.format, &defs[..], &srcs[..])
            && srcs.len() == 4
        {
            instruction.defs[0] = Operand::Reg(data.reg().unwrap(), result.range().len() as u8);
        }
        instruction
    };
    let flat = |offset| {
        Fields::Flat(Flat {
            offset: if chip.global_offset_range == (0, 0) { 0 } else { offset },
            cache,
        })
    };
    match info.format {
        _ if info.format == Format::Mubuf && srcs.is_empty() => {
            vec![form(&[], Fields::Buffer(Buffer::default()))]
        }
        Format::Smem => {
            let defs = registers(info.defs, 32, s);
            let base = registers(info.srcs, 4, s);
            let form = |(register, offset)| {
                let srcs: Vec<_> = base.iter().take(1).flat_map(|&base| [base, register]).collect();
                let smem = if srcs.is_empty() { Smem::default() } else { Smem { offset, cache } };
                Instruction::new(opcode, &defs, &srcs, Fields::Smem(smem))
            };
            [(off, 0), (off, 0x1234), (off, -8), (s(3, 1), 0), (s(3, 1), 16)].map(form).into()
        }
        Format::Ds if opcode.has(Flags::PAIR) => {
            vec![form(&[], Fields::Ds(Ds { offset0: 3, offset1: 200, gds: false }))]
        }
        Format::Ds => {
            vec![form(&[], Fields::Ds(Ds { offset0: 0x8123, offset1: 0, gds: opcode.needs_gds() }))]
        }
        Format::Mubuf | Format::Mtbuf => {
            let typed = BufferFormat { channels: 3, number: Number::Float }.code(chip);
            let format = if info.format == Format::Mtbuf { typed } else { 0 };
            let buffer = |offen, idxen| {
                Fields::Buffer(Buffer { offset: 4095, offen, idxen, cache, tfe: false, format })
            };
            let null = Operand::Reg(Reg::NULL, 1);
            let no_offset = if chip.buffer_soffset_takes_constants { Operand::ZERO } else { null };
            let forms = [
                form(&[s(8, 4), off, s(3, 1)], buffer(false, false)),
                form(&[s(8, 4), v(1, 1), no_offset], buffer(false, true)),
                form(&[s(8, 4), v(1, 2), Operand::Reg(Reg::M0, 1)], buffer(true, true)),
            ];
            forms.into()
        }
        Format::Flat => vec![form(&[v(1, 2), off], flat(12))],
        Format::Global if srcs.is_empty() => vec![form(&[], flat(0))],
        Format::Global => {
            vec![form(&[v(1, 2), off], flat(-12)), form(&[v(1, 1), s(4, 2)], flat(2047))]
        }
        Format::Scratch => [[v(1, 1), off], [off, s(3, 1)], [off, off], [v(1, 1), s(3, 1)]]
            .map(|it| form(&it, flat(-4)))
            .into(),
        Format::Exp => {
            let export = Export { target: 12, enabled: 0b1101, done: true, ..Export::default() };
            let packed =
                Export { target: 0, enabled: 15, compressed: true, valid_mask: true, ..export };
            vec![
                form(&[v(1, 1), off], Fields::Export(export)),
                form(&[v(1, 1), off], Fields::Export(Export { by_row: true, ..export })),
                form(&[v(1, 1), v(2, 1), off, off], Fields::Export(packed)),
            ]
        }
        _ => {
            let interp = Interp { attribute: 21, channel: 2, ..Interp::default() };
            let waiting = Interp { wait_vdst: 3, waits_for_vmem: true, ..interp };
            let forms =
                if info.format == Format::Ldsdir { &[interp, waiting][..] } else { &[interp] };
            forms.iter().map(|&interp| form(&[v(1, 1), defs[0]], Fields::Interp(interp))).collect()
        }
    }
}

/// The forms of an opcode that the encoder accepts, with their words.
fn encodable_forms(opcode: Opcode, chip: &'static Chip) -> Vec<(Instruction, Vec<u32>)> {
    let forms = match opcode.info().format {
        format if format.is_salu() => scalar_forms(opcode, chip),
        _ if let Some(types) = opcode.matrix_types() => matrix_forms(opcode, types, chip),
        format if format.is_valu() => vector_forms(opcode, chip),
        _ if opcode == Opcode::image_bvh64_intersect_ray => ray_test_forms(opcode, chip),
        Format::Mimg => image_forms(opcode, chip),
        _ => {
            let policies = cache_policies(opcode, chip).into_iter();
            policies.flat_map(|cache| memory_forms(opcode, cache, chip)).collect()
        }
    };
    let encoded = |instruction| {
        let mut words = Vec::new();
        encode(&instruction, chip, &mut words).ok().map(|()| (instruction, words))
    };
    let forms: Vec<_> = forms.into_iter().filter_map(encoded).collect();
    assert!(!forms.is_empty(), "no form of {opcode} encodes on {}", chip.name);
    forms
}

/// `vector_forms` does not know how a swap names its halves. The assembler's tests have this one.
fn is_tested_apart(opcode: Opcode) -> bool {
    opcode == Opcode::v_swap_b16
}

fn all_forms(chip: &'static Chip) -> impl Iterator<Item = (Instruction, Vec<u32>)> {
    Opcode::ALL
        .iter()
        .filter(move |opcode| opcode.exists_on(chip) && !is_tested_apart(**opcode))
        .flat_map(move |&op| encodable_forms(op, chip))
}

/// What `llvm-mc` prints for `text`, and its errors; `None` if it is not installed.
fn llvm_mc(text: String, chip: &'static Chip) -> Option<(String, String)> {
    // The halves of registers have names only with `real-true16`.
    let features = if chip.short_forms_name_halves {
        "-mattr=+wavefrontsize64,+real-true16"
    } else {
        "-mattr=+wavefrontsize64"
    };
    let arguments = ["-triple=amdgcn", features, "-show-encoding", "-mcpu", chip.name];
    let output = outside_tool::run("llvm-mc-22", &arguments, text.as_bytes())?;
    Some((String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap()))
}

#[test]
fn llvm_assembles_our_text_to_our_words() {
    let mut problems = Vec::new();
    for chip in Chip::designs() {
        let bytes: Vec<Vec<u8>> = all_forms(chip)
            .map(|(_, words)| words.iter().flat_map(|word| word.to_le_bytes()).collect())
            .collect();
        let texts: Vec<String> =
            bytes.iter().map(|bytes| disassemble(bytes, bytes.len(), chip, 64).text()).collect();
        let Some((output, errors)) = llvm_mc(texts.concat(), chip) else { return };
        let mut encodings =
            output.lines().filter_map(|line| line.split_once("encoding: ")).map(|parts| parts.1);
        for (index, (text, bytes)) in texts.iter().zip(&bytes).enumerate() {
            assert!(text.lines().count() == 1 && !text.contains(".long"), "{text}");
            let ours = format!("[{}]", bytes.iter().map(|byte| format!("{byte:#04x}")).join(","));
            let error = errors
                .split_once(&format!("<stdin>:{}:", index + 1))
                .and_then(|parts| parts.1.lines().next());
            let theirs = error.or_else(|| encodings.next());
            if theirs != Some(&ours) {
                problems.push(format!("{} {}: we {ours}, LLVM {theirs:?}", chip.name, text.trim()));
            }
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

/// Each line comes with its bytes. Says which lines the assembler refuses, or reads otherwise.
fn misreadings(lines: &[(String, Vec<u8>)], chip: &Chip) -> Vec<String> {
    let text = lines.iter().map(|(line, _)| line.trim()).join("\n");
    let quote = |line: u32| lines[line as usize - 1].0.trim();
    match gcn_asm::assemble(&text, chip.name.parse().unwrap(), 64) {
        Ok(assembly) => {
            assert_eq!(assembly.instructions.len(), lines.len());
            let pairs = assembly.instructions.iter().zip(lines);
            pairs
                .filter(|(ours, (_, bytes))| assembly.code[ours.bytes.clone()] != bytes[..])
                .map(|(ours, _)| format!("{} {}: other bytes", chip.name, quote(ours.line)))
                .collect()
        }
        Err(errors) => {
            let line = |offset| text[..offset as usize].matches('\n').count() as u32 + 1;
            let errors = errors.iter().map(|it| (quote(line(it.span.unwrap().start)), it));
            errors.map(|(text, error)| format!("{} {text}: {error}", chip.name)).collect()
        }
    }
}

/// Both as we print each form, and as LLVM does.
#[test]
fn the_assembler_reads_every_form() {
    let mut problems = Vec::new();
    for chip in Chip::designs() {
        let mut ours = Vec::new();
        for (_, words) in all_forms(chip) {
            let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
            ours.push((disassemble(&bytes, bytes.len(), chip, 64).text(), bytes));
        }
        problems.extend(misreadings(&ours, chip));

        let text = ours.iter().map(|(text, _)| text.as_str()).collect();
        let Some((output, _)) = llvm_mc(text, chip) else { continue };
        let mut theirs = Vec::new();
        for (text, encoding) in output.lines().filter_map(|line| line.split_once("; encoding: [")) {
            let byte = |text: &str| u8::from_str_radix(&text[2..4], 16).unwrap();
            theirs.push((text.to_owned(), encoding.split(',').map(byte).collect()));
        }
        // LLVM prints both forms of `v_nop` alike, and reads that as the short one, which is first.
        let theirs: Vec<_> = theirs.into_iter().unique_by(|(text, _)| text.clone()).collect();
        problems.extend(misreadings(&theirs, chip));
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn decoding_gives_back_what_was_encoded() {
    for chip in Chip::designs() {
        for (instruction, words) in all_forms(chip) {
            let (decoded, length) = decode(&words, chip, 64).unwrap();
            assert_eq!(length, words.len(), "{instruction:?}");
            let mut again = Vec::new();
            encode(&decoded, chip, &mut again).unwrap();
            assert_eq!(again, words, "{instruction:?}");
            // Image addresses come back as ranges.
            if instruction.opcode.info().format != Format::Mimg {
                assert_eq!(decoded, instruction);
            }
        }
    }
}

#[test]
fn dual_instructions_print_as_llvm_has_them() {
    let lines = [
        "v_dual_mul_f32 v0, v1, v2 :: v_dual_cndmask_b32 v1, v2, v3",
        "v_dual_fmac_f32 v4, s1, v2 :: v_dual_mov_b32 v7, 1.0",
        "v_dual_fmamk_f32 v0, v1, 0x1234, v2 :: v_dual_add_nc_u32 v3, 0x1234, v5",
    ];
    for chip in Chip::designs().filter(|chip| chip.has_vopd) {
        for line in lines {
            let arguments = ["-triple=amdgcn", "-show-encoding", "-mcpu", chip.name];
            let Some(output) = outside_tool::output_of("llvm-mc-22", &arguments, line.as_bytes())
            else {
                return;
            };
            let output = String::from_utf8(output).unwrap();
            let (_, encoding) = output.trim_end().split_once("encoding: [").unwrap();
            let byte = |text: &str| u8::from_str_radix(&text[2..4], 16).unwrap();
            let bytes: Vec<u8> = encoding.split(',').map(byte).collect();
            assert_eq!(disassemble(&bytes, bytes.len(), chip, 32).text().trim(), line);
        }
    }
}

#[test]
fn any_words_disassemble() {
    let mut state = 0x2545_f491_4f6c_dd1d_u64;
    let mut bytes = Vec::new();
    for _ in 0..80_000 {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        bytes.push((state >> 56) as u8);
    }
    for chip in Chip::designs() {
        let listing = disassemble(&bytes, bytes.len(), chip, 32).listing(&[]);
        let words_shown: usize = listing.lines.iter().map(|line| line.words.len()).sum();
        assert_eq!(4 * words_shown, bytes.len());
    }
}

#[test]
fn comparisons_have_their_relatives() {
    use Opcode::*;
    assert_eq!(v_cmp_lt_f32.commuted(), Some(v_cmp_gt_f32));
    assert_eq!(v_cmp_lt_f32.inverse(), Some(v_cmp_nlt_f32));
    assert_eq!(v_cmpx_le_u16.inverse(), Some(v_cmpx_gt_u16));
    assert_eq!(s_cmp_ge_i32.commuted(), Some(s_cmp_le_i32));
    assert_eq!(Opcode::from_name("v_cmp_ne_u32_e64"), Some(v_cmp_lg_u32));
    for &opcode in Opcode::ALL {
        if let Some(twin) = opcode.writing_exec() {
            assert_eq!(twin.name(), opcode.name().replace("v_cmp", "v_cmpx"));
        }
    }
}

/// Set `RADV_DUMPS` to a folder of `RADV_DEBUG=shaders` logs, with the chip's name first in each
/// file's name.
#[test]
#[ignore = "needs logs of real Mesa"]
fn mesas_words_decode_to_its_mnemonics() {
    let mut count = 0;
    for entry in std::fs::read_dir(std::env::var("RADV_DUMPS").unwrap()).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_string_lossy();
        let chip = Chip::all().find(|chip| name.starts_with(chip.name)).unwrap();
        let log = std::fs::read_to_string(&path).unwrap();
        for line in log.lines().filter(|line| line.starts_with('\t')) {
            let Some((text, hex)) = line.rsplit_once(" ; ") else { continue };
            let words: Vec<u32> =
                hex.split(' ').map(|word| u32::from_str_radix(word, 16).unwrap()).collect();
            let (instruction, length) = decode(&words, chip, 64).unwrap();
            assert_eq!(length, words.len(), "{line}");
            assert_eq!(check_operands(&instruction, chip), Ok(()), "{line}");
            let mut ours = core_listing::Line::default();
            print(&instruction, chip, None, &mut ours);
            assert_eq!(
                ours.text.split_whitespace().next(),
                text.split_whitespace().next(),
                "{line}"
            );
            count += 1;
        }
    }
    assert!(count > 0);
}
