//! Image instructions. Their modifiers decide how many registers the data and the address take.

use gcn_isa::descriptor::bvh;
use gcn_isa::names::DIMS;
use gcn_isa::{Action, AtomicOp, Dim, Fields, Image, Instruction, Opcode, Operand};

use super::memory::returns;
use crate::Result;
use crate::parser::{Parser, error};

const IMAGE_DESCRIPTOR_DWORDS: u8 = 8;
/// Of a sampler, and of the acceleration structure of a ray test.
const SHORT_DESCRIPTOR_DWORDS: u8 = 4;
const MAX_ADDRESS_PARTS: usize = 16;

fn is_ray_test(opcode: Opcode) -> bool {
    opcode == Opcode::image_bvh64_intersect_ray
}

impl Parser<'_, '_> {
    /// `data, address, descriptor`, and a sampler if the opcode samples.
    pub(super) fn image(&mut self, opcode: Opcode) -> Result<Instruction> {
        let data = self.argument()?;
        self.expect(",")?;
        let address_start = self.here();
        let address = self.image_address()?;
        let address_span = address_start.to(self.last());
        let descriptor_dwords =
            if is_ray_test(opcode) { SHORT_DESCRIPTOR_DWORDS } else { IMAGE_DESCRIPTOR_DWORDS };
        let descriptor = self.next_argument()?.sgprs(descriptor_dwords)?;
        let mut sampler = Operand::Off;
        if opcode.samples() {
            sampler = self.next_argument()?.sgprs(SHORT_DESCRIPTOR_DWORDS)?;
        }
        let image = self.image_modifiers(opcode)?;
        self.check_address(opcode, image, &address).map_err(|why| error(address_span, why))?;

        let dwords = image.data_dwords(opcode, self.chip);
        let help = "dmask, d16 and tfe decide how many registers the data takes";
        let data = data.vgprs(dwords).map_err(|error| error.with_help(help))?;
        let action = opcode.info().action;
        let stores = matches!(action, Action::Store(_) | Action::Atomic(_));
        let srcs = [descriptor, sampler, if stores { data } else { Operand::Off }];
        let mut instruction = Instruction::new(opcode, &[], &srcs, Fields::Image(image));
        instruction.srcs.extend(address);
        if returns(opcode, image.cache) {
            // Its data is the new value and the expected one, and only the old value comes back.
            let compares = action == Action::Atomic(AtomicOp::CompareSwap);
            let dwords = if compares { dwords.div_ceil(2) } else { dwords };
            instruction.defs.extend(data.reg().map(|first| Operand::Reg(first, dwords)));
        }
        Ok(instruction)
    }

    /// One range of VGPRs, or a list of parts in brackets.
    fn image_address(&mut self) -> Result<Vec<Operand>> {
        let is_list = self.eat("[");
        let mut parts = vec![self.argument()?.any_vgprs()?];
        if is_list {
            while parts.len() < MAX_ADDRESS_PARTS && self.eat(",") {
                parts.push(self.argument()?.any_vgprs()?);
            }
            self.expect("]")?;
        }
        // A chip that has no lists reads `[v0, v1]` as `v[0:1]`.
        let is_one_range = parts.windows(2).all(|two| two[0].range().end == two[1].range().start);
        if let Some(first) =
            parts[0].reg().filter(|_| is_one_range && self.chip.max_image_addresses <= 1)
        {
            let dwords = u8::try_from(dwords_of(&parts)).unwrap_or(u8::MAX);
            return Ok(vec![Operand::Reg(first, dwords)]);
        }
        Ok(parts)
    }

    fn check_address(&self, opcode: Opcode, image: Image, parts: &[Operand]) -> Result<(), String> {
        // Without a `dim`, only the descriptor knows how many coordinates there are.
        if !self.chip.image_instructions_have_dim {
            return Ok(());
        }
        let needed: usize = match (is_ray_test(opcode), image.a16) {
            (true, true) => return Err("a ray test with a16 is not supported".to_owned()),
            (true, false) => bvh::ADDRESS_PARTS.iter().sum::<u8>().into(),
            (false, _) => image.address_dwords(opcode).into(),
        };
        let written = dwords_of(parts);
        // LLVM once had ranges of only 8 and 16 registers past 4, and still takes those.
        let is_padded = parts.len() == 1 && needed > 4 && written == needed.next_power_of_two();
        if written == needed || is_padded {
            return Ok(());
        }
        Err(format!("this opcode and dim take an address of {needed} registers, not {written}"))
    }

    fn image_modifiers(&mut self, opcode: Opcode) -> Result<Image> {
        let has_dim = self.chip.image_instructions_have_dim;
        let mut image = Image::default();
        let mut lacks_dim = has_dim;
        if is_ray_test(opcode) {
            image = Image { dmask: 0xf, dim: Dim::D1, unorm: true, ..image };
            lacks_dim = false;
        }
        while let Some(name) = self.modifier()? {
            match name.as_str() {
                "a16" => image.a16 = true,
                _ if is_ray_test(opcode) => return Err(self.unknown_modifier(&name)),
                "dmask" => image.dmask = self.value(0..=15)? as u8,
                "dim" if has_dim => {
                    image.dim = self.dim()?;
                    lacks_dim = false;
                }
                "da" if !has_dim => image.dim = Dim::D2Array,
                "unorm" => image.unorm = true,
                "tfe" => image.tfe = true,
                "lwe" => image.lwe = true,
                "d16" => image.d16 = true,
                _ => self.cache_modifier(&name, opcode, &mut image.cache)?,
            }
        }
        if lacks_dim {
            return Err(self.expected("a modifier such as dim:SQ_RSRC_IMG_2D"));
        }
        Ok(image)
    }

    /// `:SQ_RSRC_IMG_2D`, or `:2D` for short.
    fn dim(&mut self) -> Result<Dim> {
        self.expect(":")?;
        let index = match self.choice(&DIMS) {
            Ok(index) => index,
            Err(_) => self.choice(&DIMS.map(|name| format!("SQ_RSRC_IMG_{name}")))?,
        };
        Ok(Dim::ALL[index])
    }
}

fn dwords_of(parts: &[Operand]) -> usize {
    parts.iter().map(|part| part.range().len()).sum()
}
