//! The instructions of texture, vertex and GDS clauses, as in `SAMPLE R1.xyzw, R0.xy__, RID:0`.

use core_scan::{Result, Scanner};
use r600_isa::{
    Chip, DsOp, Fetch, FetchKind, Format, Gds, Listed, ScratchRead, Swizzle, Tex, TexOp, Vtx,
};

use crate::operands::{self, Gpr, chan, fixed_gpr, gpr, index_mode, modifiers, swizzle};

/// Every mnemonic, each with an instruction that has nothing else yet.
pub fn mnemonics() -> impl Iterator<Item = (String, Fetch)> {
    let vtx = Vtx { kind: FetchKind::NoIndexOffset, ..Vtx::default() };
    let others = [
        ("VFETCH", Fetch::Vtx(vtx)),
        ("GET_BUFFER_RESINFO", Fetch::Vtx(Vtx { query_size: true, ..vtx })),
        ("READ_SCRATCH", Fetch::Scratch(ScratchRead::default())),
        ("TF_WRITE", Fetch::Gds(Gds { tess_factor: true, ..Gds::default() })),
    ];
    let tex = |op| Fetch::Tex(Tex { op, normalized: [true; 4], ..Tex::default() });
    let gds = |op| Fetch::Gds(Gds { op, ..Gds::default() });
    let textures = TexOp::ALL.iter().map(move |&op| (op.name().to_owned(), tex(op)));
    let shares = DsOp::ALL.iter().map(move |&op| (format!("GDS_{}", op.name()), gds(op)));
    others.into_iter().map(|(name, fetch)| (name.to_owned(), fetch)).chain(textures).chain(shares)
}

/// Reads what follows the mnemonic of `fetch`, which was at `start`.
pub fn read(line: &mut Scanner, start: usize, mut fetch: Fetch, chip: &Chip) -> Result<Fetch> {
    let name = line.quote_from(start).to_uppercase();
    let exists = match fetch {
        Fetch::Tex(tex) => tex.op.encoding(chip).is_some(),
        Fetch::Vtx(vtx) => !vtx.query_size || chip.has_buffer_size_query,
        Fetch::Scratch(_) | Fetch::Gds(_) => true,
    };
    if !exists {
        return Err(line.error_from(start, format!("{} has no {name}", chip.name)));
    }
    match &mut fetch {
        Fetch::Tex(own) => tex(line, own, &name, chip)?,
        Fetch::Vtx(own) => vtx(line, own, &name, chip)?,
        Fetch::Scratch(own) => scratch(line, own, &name)?,
        Fetch::Gds(own) => gds(line, own, &name, chip)?,
    }
    operands::finish(line, start, fetch.as_listed(chip), chip)
}

/// Also takes the comma after it.
fn destination(line: &mut Scanner) -> Result<(u8, bool, Swizzle)> {
    let Gpr { number, is_relative } = gpr(line)?;
    let selects = swizzle(line, 4)?;
    line.expect(",")?;
    Ok((number, is_relative, selects))
}

fn tex(line: &mut Scanner, tex: &mut Tex, name: &str, chip: &Chip) -> Result {
    (tex.dst_gpr, tex.dst_relative, tex.dst_swizzle) = destination(line)?;
    Gpr { number: tex.src_gpr, is_relative: tex.src_relative } = gpr(line)?;
    tex.src_swizzle = swizzle(line, 4)?;
    modifiers(line, name, |line| {
        if line.eat_key("ct")? {
            tex.normalized = coordinate_types(line)?;
            return Ok(true);
        }
        let [x, y, z] = &mut tex.offsets;
        Ok(line.eat_setting("rid", 0..=u8::MAX, &mut tex.resource)?
            || line.eat_setting("sid", 0..=31, &mut tex.sampler)?
            || line.eat_setting("lb", 0..=127, &mut tex.lod_bias)?
            || line.eat_setting("mod", 0..=3, &mut tex.modifier)?
            || line.eat_setting("ox", -16..=15, x)?
            || line.eat_setting("oy", -16..=15, y)?
            || line.eat_setting("oz", -16..=15, z)?
            || index_mode(line, "rq_", chip, &mut tex.resource_index)?
            || index_mode(line, "sq_", chip, &mut tex.sampler_index)?)
    })
}

/// For each coordinate, `N` if it is normalised and `U` if not.
fn coordinate_types(line: &mut Scanner) -> Result<[bool; 4]> {
    let word = line.peek_word();
    let letters = <[u8; 4]>::try_from(word.as_bytes()).ok();
    let letters = letters.filter(|letters| letters.iter().all(|letter| b"nu".contains(letter)));
    let letters = letters.ok_or_else(|| line.expected("four of N and U"))?;
    line.eat(word);
    Ok(letters.map(|letter| letter == b'n'))
}

/// Takes `name:0` or `name:1` if that comes next.
fn bit(line: &mut Scanner, name: &str, flag: &mut bool) -> Result<bool> {
    let mut value = u8::from(*flag);
    let is_there = line.eat_setting(name, 0..=1, &mut value)?;
    *flag = value != 0;
    Ok(is_there)
}

/// `UCF:0` or `FMT(DTA:34 NUM:0 COMP:1 MODE:0)`
fn format(line: &mut Scanner, format: &mut Format) -> Result<bool> {
    if !line.eat("fmt(") {
        return bit(line, "ucf", &mut format.from_resource);
    }
    while !line.eat(")") {
        let is_known = line.eat_setting("dta", 0..=63, &mut format.data.0)?
            || line.eat_setting("num", 0..=3, &mut format.number)?
            || bit(line, "comp", &mut format.signed)?
            || bit(line, "mode", &mut format.no_zero)?;
        if !is_known {
            return Err(line.expected("DTA, NUM, COMP, MODE or `)`"));
        }
    }
    Ok(true)
}

fn vtx(line: &mut Scanner, vtx: &mut Vtx, name: &str, chip: &Chip) -> Result {
    (vtx.dst_gpr, vtx.dst_relative, vtx.dst_swizzle) = destination(line)?;
    Gpr { number: vtx.src_gpr, is_relative: vtx.src_relative } = gpr(line)?;
    vtx.src_chan = chan(line)?;
    if line.eat("+") {
        vtx.offset = line.integer("an offset in bytes", 0..=u16::MAX)?;
        line.eat_word("b");
    }
    modifiers(line, name, |line| {
        let kinds = [("vertex", FetchKind::Vertex), ("instance", FetchKind::Instance)];
        if let Some(kind) = line.eat_choice(kinds) {
            vtx.kind = kind;
            return Ok(true);
        }
        Ok(line.eat_setting("rid", 0..=u8::MAX, &mut vtx.resource)?
            || (chip.vertex_cache && line.eat_setting("mfc", 0..=63, &mut vtx.mega_fetch_count)?)
            || index_mode(line, "sq_", chip, &mut vtx.resource_index)?
            || format(line, &mut vtx.format)?)
    })
}

fn scratch(line: &mut Scanner, read: &mut ScratchRead, name: &str) -> Result {
    (read.dst_gpr, read.dst_relative, read.dst_swizzle) = destination(line)?;
    read.src_gpr = fixed_gpr(line)?;
    // Mesa lists a second channel, which the words do not have.
    let mismatch = line.expected("a channel and then x, as in `R1.yx`");
    read.src_chan = swizzle(line, 2).ok().and_then(|selects| selects[0].chan()).ok_or(mismatch)?;
    modifiers(line, name, |line| {
        Ok(line.eat_setting("rid", 0..=0, &mut 0)?
            || line.eat_flag([("uncached", &mut read.uncached)])
            || bit(line, "indexed", &mut read.indexed)?
            || line.eat_setting("elem_size", 0..=3, &mut read.element_size)?
            || line.eat_setting("array_base", 0..=u16::MAX, &mut read.array_base)?
            || line.eat_setting("array_size", 0..=u16::MAX, &mut read.array_size)?
            || format(line, &mut read.format)?)
    })
}

fn gds(line: &mut Scanner, gds: &mut Gds, name: &str, chip: &Chip) -> Result {
    if !gds.tess_factor {
        gds.dst_gpr = fixed_gpr(line)?;
        gds.dst_swizzle = swizzle(line, 4)?;
        line.expect(",")?;
    } else {
        // Mesa lists the comma even so.
        line.eat(",");
    }
    gds.src_gpr = fixed_gpr(line)?;
    gds.src_swizzle = swizzle(line, 3)?;
    if !gds.tess_factor {
        line.expect(",")?;
        gds.second_src_gpr = fixed_gpr(line)?;
    }
    modifiers(line, name, |line| {
        if line.eat("[") {
            if !index_mode(line, "", chip, &mut gds.uav_index)? {
                return Err(line.expected("CF_INDEX_0 or CF_INDEX_1"));
            }
            return line.expect("]").map(|()| true);
        }
        let names_counter = !gds.tess_factor && line.eat_setting("uav", 0..=15, &mut gds.uav)?;
        gds.alloc_consume |= names_counter;
        Ok(names_counter)
    })
}
