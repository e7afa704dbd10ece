//! The words after an instruction's operands, such as `offset:16` or `clamp`, in any order.
//!
//! The opcode's format says which kind of fields it has, and each kind has a function here. That
//! takes one modifier from the line, or returns false if the next is none of its own.

use aco::reading::names::{self, UNLISTED_WAIT_EXP, UNLISTED_WAIT_VDST};
use aco::{
    Attributes, Barrier, Combine, Instruction, Op, Pseudo, Reduction, ScanKind, Scope, Storage,
};
use core_scan::{Result, Scanner};
use gcn_isa::immediate::dpp;
use gcn_isa::names::{CHANNELS, INTERPOLATION_PARAMETERS, export_target};
use gcn_isa::{
    Buffer, Cache, CacheScope, Dim, Dpp16, Ds, Export, Extension, Fields, Flat, Format, Image,
    Interp, Sdwa, Smem, Unused, Valu,
};

use crate::operands::SELECTS;

/// A mask of four rows, banks or channels that leaves none out.
const ALL_FOUR: u8 = 0xf;
/// The widest offset that any chip's memory instructions have, with its sign.
const MAX_OFFSET: i32 = (1 << 24) - 1;

pub fn read(line: &mut Scanner, instr: &mut Instruction) -> Result {
    let start = line.position();
    instr.fields = default_fields(instr);
    while !line.is_at_end() {
        let is_known = pseudo(line, &mut instr.op)?
            || attribute(line, instr)?
            || field(line, &mut instr.fields)?
            || immediate(line, instr)?;
        if !is_known {
            return Err(line.expected(format_args!("a modifier of {}", instr.op.name())));
        }
    }
    // Waiting for no export is not what absent fields mean.
    if let Fields::Valu(valu) = instr.fields
        && instr.format() != Some(Format::Vinterp)
    {
        if valu.wait_exp != 0 {
            return Err(line.error_from(start, "only interpolation takes `wait_exp`"));
        }
        instr.set_valu(valu);
    }
    Ok(())
}

/// The fields of an instruction that has no modifiers.
fn default_fields(instr: &Instruction) -> Fields {
    let parameter_load =
        Fields::Interp(Interp { wait_vdst: UNLISTED_WAIT_VDST, ..Interp::default() });
    let Some(format) = instr.format() else {
        return if instr.is(Pseudo::Interpolate) { parameter_load } else { Fields::None };
    };
    match format {
        Format::Sop1 | Format::Sop2 | Format::Sopc | Format::Sopk | Format::Sopp => Fields::None,
        Format::Vop1 | Format::Vop2 | Format::Vopc | Format::Vop3 | Format::Vop3p => {
            Fields::Valu(Valu::default())
        }
        Format::Vinterp => Fields::Valu(Valu { wait_exp: UNLISTED_WAIT_EXP, ..Valu::default() }),
        Format::Vintrp => Fields::Interp(Interp::default()),
        Format::Ldsdir => parameter_load,
        Format::Smem => Fields::Smem(Smem::default()),
        Format::Ds => Fields::Ds(Ds::default()),
        Format::Mubuf | Format::Mtbuf => Fields::Buffer(Buffer::default()),
        Format::Mimg => Fields::Image(Image::default()),
        Format::Flat | Format::Global | Format::Scratch => Fields::Flat(Flat::default()),
        Format::Exp => Fields::Export(Export { enabled: ALL_FOUR, ..Export::default() }),
    }
}

/// Takes `name:choice` if that comes next.
fn choice<T, Name: AsRef<str>, const N: usize>(
    line: &mut Scanner,
    name: &str,
    choices: [(Name, T); N],
    value: &mut T,
) -> Result<bool> {
    let is_there = line.eat_key(name)?;
    if is_there {
        let names = itertools::join(choices.iter().map(|(name, _)| name.as_ref()), ", ");
        *value =
            line.eat_choice(choices).ok_or_else(|| line.expected(format!("one of {names}")))?;
    }
    Ok(is_there)
}

fn attribute(line: &mut Scanner, instr: &mut Instruction) -> Result<bool> {
    if let Some(attribute) = line.eat_choice(names::ATTRIBUTES) {
        instr.attributes |= attribute;
    } else if line.eat("semantics:volatile") || line.eat_word("dont_flatten") {
        instr.attributes |= Attributes::VOLATILE;
    } else {
        return storage(line, &mut instr.storage);
    }
    Ok(true)
}

fn storage(line: &mut Scanner, storage: &mut Storage) -> Result<bool> {
    let is_there = line.eat_key("storage")?;
    let mut has_more = is_there;
    while has_more {
        let kind = line.eat_choice(Storage::all().iter_names());
        *storage |= kind.ok_or_else(|| line.expected("a kind of memory, such as `buffer`"))?;
        has_more = line.eat(",");
    }
    Ok(is_there)
}

fn pseudo(line: &mut Scanner, op: &mut Op) -> Result<bool> {
    match op {
        Op::Pseudo(Pseudo::Barrier(own)) => barrier(line, own),
        Op::Pseudo(Pseudo::Reduce(own)) => reduction(line, own),
        _ => Ok(false),
    }
}

fn barrier(line: &mut Scanner, barrier: &mut Barrier) -> Result<bool> {
    let scopes = [Scope::Invocation, Scope::Subgroup, Scope::Workgroup, Scope::Device];
    let named = || scopes.map(|scope| (scope.to_string(), scope));
    Ok(storage(line, &mut barrier.storage)?
        || choice(line, "scope", named(), &mut barrier.scope)?
        || choice(line, "exec_scope", named(), &mut barrier.exec_scope)?)
}

fn reduction(line: &mut Scanner, reduction: &mut Reduction) -> Result<bool> {
    use Combine::*;
    if line.eat_key("op")? {
        let all = [IAdd, IMul, IMin, IMax, UMin, UMax, IAnd, IOr, IXor, FAdd, FMul, FMin, FMax];
        let found = all.into_iter().find(|combine| line.eat_before_digit(&combine.to_string()));
        reduction.combine = found.ok_or_else(|| line.expected("an operation such as `iadd32`"))?;
        reduction.bits = line.integer("the number of bits", 8..=64)?;
        return Ok(true);
    }
    match &mut reduction.kind {
        ScanKind::Cluster(lanes) => line.eat_setting("cluster_size", 1..=64, lanes),
        _ => Ok(false),
    }
}

fn immediate(line: &mut Scanner, instr: &mut Instruction) -> Result<bool> {
    let mut imm = 0;
    let is_scalar = instr.format().is_some_and(Format::is_salu);
    let is_there =
        is_scalar && line.eat_setting("imm", i16::MIN.into()..=i32::from(u16::MAX), &mut imm)?;
    if is_there {
        instr.fields = Fields::Imm(imm as u16);
    }
    Ok(is_there)
}

fn field(line: &mut Scanner, fields: &mut Fields) -> Result<bool> {
    let offsets = -MAX_OFFSET..=MAX_OFFSET;
    Ok(match fields {
        Fields::None | Fields::Imm(_) => false,
        Fields::Valu(own) => valu(line, own)? || extension(line, &mut own.extension)?,
        Fields::Interp(own) => interp(line, own)?,
        Fields::Smem(Smem { offset, cache: own }) | Fields::Flat(Flat { offset, cache: own }) => {
            line.eat_setting("offset", offsets, offset)? || cache(line, own)?
        }
        Fields::Ds(ds) => {
            line.eat_setting("offset0", 0..=u16::MAX, &mut ds.offset0)?
                || line.eat_setting("offset1", 0..=u8::MAX, &mut ds.offset1)?
                || line.eat_flag([("gds", &mut ds.gds)])
        }
        Fields::Buffer(Buffer { offset, offen, idxen, cache: own, tfe, format }) => {
            line.eat_setting("offset", 0..=MAX_OFFSET as u32, offset)?
                || line.eat_setting("format", 0..=0x7f, format)?
                || line.eat_flag([("offen", offen), ("idxen", idxen), ("tfe", tfe)])
                || cache(line, own)?
        }
        Fields::Image(own) => image(line, own)?,
        Fields::Export(own) => export(line, own)?,
    })
}

fn cache(line: &mut Scanner, cache: &mut Cache) -> Result<bool> {
    let Cache { glc, slc, dlc, scope, hint } = cache;
    let scopes = CacheScope::ALL.map(|scope| (scope.to_string(), scope));
    Ok(line.eat_flag([("glc", glc), ("slc", slc), ("dlc", dlc)])
        || choice(line, "scope", scopes, scope)?
        || line.eat_setting("th", 0..=7, hint)?)
}

fn valu(line: &mut Scanner, valu: &mut Valu) -> Result<bool> {
    if let Some(omod) = (1..4).find(|&omod| line.eat(names::OUTPUT_SCALES[usize::from(omod)])) {
        valu.omod = omod;
        return Ok(true);
    }
    Ok(line.eat_flag([("clamp", &mut valu.clamp), ("e64", &mut valu.vop3)])
        || line.eat_setting("opsel", 0..=0b1111, &mut valu.opsel)?
        || line.eat_setting("opsel_hi", 0..=0b111, &mut valu.opsel_hi)?
        || line.eat_setting("neg_hi", 0..=0b111, &mut valu.neg_hi)?
        || line.eat_setting("wait_exp", 0..=UNLISTED_WAIT_EXP, &mut valu.wait_exp)?)
}

/// The word that names DPP's pattern comes before the other modifiers of DPP.
fn extension(line: &mut Scanner, extension: &mut Extension) -> Result<bool> {
    match extension {
        Extension::None => {
            *extension = first_of_extension(line)?;
            Ok(*extension != Extension::None)
        }
        Extension::Dpp16(dpp) => {
            if line.eat("bound_ctrl:1") {
                dpp.bound_ctrl = true;
                return Ok(true);
            }
            Ok(line.eat_setting("row_mask", 0..=ALL_FOUR, &mut dpp.row_mask)?
                || line.eat_setting("bank_mask", 0..=ALL_FOUR, &mut dpp.bank_mask)?
                || line.eat_flag([("fi", &mut dpp.fetch_inactive)]))
        }
        Extension::Dpp8 { fetch_inactive, .. } => Ok(line.eat_flag([("fi", fetch_inactive)])),
        Extension::Sdwa(own) => sdwa(line, own),
    }
}

fn first_of_extension(line: &mut Scanner) -> Result<Extension> {
    let dpp16 = |control| {
        let (row_mask, bank_mask) = (ALL_FOUR, ALL_FOUR);
        Extension::Dpp16(Dpp16 {
            control,
            row_mask,
            bank_mask,
            bound_ctrl: false,
            fetch_inactive: false,
        })
    };
    let mut selects = Sdwa::default();
    Ok(if line.eat_key("quad_perm")? {
        let mut lanes = [0; 4];
        for (lane, before) in lanes.iter_mut().zip(["[", ",", ",", ","]) {
            line.expect(before)?;
            *lane = line.integer("a lane of the quad", 0..=3)?;
        }
        line.expect("]")?;
        dpp16(dpp::quad_perm(lanes))
    } else if line.eat_key("dpp_ctrl")? {
        dpp16(line.integer("a DPP control", 0..=0x1ff)?)
    } else if line.eat_key("dpp8")? {
        let lanes = line.integer("eight lanes of three bits", 0..=0o77777777)?;
        Extension::Dpp8 { lanes, fetch_inactive: false }
    } else if sdwa(line, &mut selects)? {
        Extension::Sdwa(selects)
    } else {
        Extension::None
    })
}

fn sdwa(line: &mut Scanner, sdwa: &mut Sdwa) -> Result<bool> {
    let rests = [("dst_sext", Unused::SignExtend), ("dst_preserve", Unused::Preserve)];
    if let Some(rest) = line.eat_choice(rests) {
        sdwa.dst_unused = rest;
        return Ok(true);
    }
    let [first_extends, second_extends] = &mut sdwa.sign_extend;
    Ok(line.eat_flag([("src0_sext", first_extends), ("src1_sext", second_extends)])
        || choice(line, "dst_sel", SELECTS, &mut sdwa.dst)?
        || choice(line, "src0_sel", SELECTS, &mut sdwa.src[0])?
        || choice(line, "src1_sel", SELECTS, &mut sdwa.src[1])?)
}

fn interp(line: &mut Scanner, interp: &mut Interp) -> Result<bool> {
    if let Some(parameter) = line.eat_choice(INTERPOLATION_PARAMETERS.into_iter().zip(0..)) {
        interp.parameter = parameter;
    } else if line.eat_before_digit("attr") {
        interp.attribute = line.integer("the number of an attribute", 0..=63)?;
        line.expect(".")?;
        let channel = line.eat_choice(CHANNELS.into_iter().zip(0..));
        interp.channel = channel.ok_or_else(|| line.expected("x, y, z or w"))?;
    } else if line.eat("wait_vsrc:0") {
        interp.waits_for_vmem = true;
    } else {
        return line.eat_setting("wait_vdst", 0..=UNLISTED_WAIT_VDST, &mut interp.wait_vdst);
    }
    Ok(true)
}

fn image(line: &mut Scanner, image: &mut Image) -> Result<bool> {
    let Image { dmask, dim, unorm, cache: own, tfe, lwe, a16, d16 } = image;
    if let Some(named) = line.eat_choice(names::DIMENSIONS.into_iter().zip(Dim::ALL)) {
        *dim = named;
        return Ok(true);
    }
    Ok(line.eat_setting("dmask", 0..=ALL_FOUR, dmask)?
        || line.eat_flag([("unrm", unorm), ("tfe", tfe), ("lwe", lwe), ("a16", a16), ("d16", d16)])
        || cache(line, own)?)
}

fn export(line: &mut Scanner, export: &mut Export) -> Result<bool> {
    let Export { target, enabled, compressed, done, valid_mask, by_row } = export;
    if line.eat_key("en")? {
        *enabled = 0;
        for (index, letter) in ["r", "g", "b", "a"].into_iter().enumerate() {
            if !line.eat("*") {
                line.expect(letter)?;
                *enabled |= 1 << index;
            }
        }
    } else if let Some(named) = target_of_export(line) {
        *target = named;
    } else {
        let flags = [("compr", compressed), ("done", done), ("vm", valid_mask), ("row_en", by_row)];
        return Ok(line.eat_flag(flags));
    }
    Ok(true)
}

fn target_of_export(line: &mut Scanner) -> Option<u8> {
    const CODES: u8 = 64;
    line.eat_choice((0..CODES).filter_map(|code| Some((export_target(code)?, code))))
}
