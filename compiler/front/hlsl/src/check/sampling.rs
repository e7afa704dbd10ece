//! The methods of textures that use a sampler: `Sample`, `Gather` and their kin.
//!
//! All take the sampler (unless the texture has its own), the coordinate, what their name calls
//! for, and then as many as are given of an offset, a least level and a status.

use core_pipeline::Stage;
use core_source::Span;
use hir::{ExprId, ExprKind, Image, ImageKind, Intrinsic, Length, Sampling};
use rspirv::spirv::{Dim, Op};

use super::descriptor::View;
use super::texture::Texture;
use super::{Checked, Checker, Value};
use crate::types::{Element, ResourceKind, Ty};

const COLOURS: [&str; 4] = ["Red", "Green", "Blue", "Alpha"];

/// What a method's name asks for, and the component that it gathers.
fn features_of(method: &str) -> Option<(Sampling, u32)> {
    let (rest, mut features) = match method.strip_prefix("Gather") {
        Some(rest) => (rest, Sampling::GATHER),
        None => (method.strip_prefix("Sample")?, Sampling::empty()),
    };
    features.set(Sampling::REFERENCE, rest.starts_with("Cmp"));
    let more = match rest.trim_start_matches("Cmp") {
        "" => Sampling::empty(),
        colour if features.contains(Sampling::GATHER) => {
            return Some((features, COLOURS.iter().position(|&known| known == colour)? as u32));
        }
        "Level" | "LevelZero" => Sampling::LOD,
        "Bias" => Sampling::BIAS,
        "Grad" => Sampling::GRAD,
        _ => return None,
    };
    Some((features | more, 0))
}

/// The operands of one lookup, each with the feature that it belongs to.
#[derive(Clone)]
struct Lookup {
    sampled: ExprId,
    coordinate: Value,
    features: Sampling,
    operands: Vec<(Sampling, ExprId)>,
}

impl Lookup {
    fn add(&mut self, feature: Sampling, value: &Value) {
        self.features |= feature;
        self.operands.push((feature, value.id));
    }
}

impl Checker<'_> {
    fn floats(&mut self, value: &Value, count: u8) -> Checked<Value> {
        self.convert(value, &Element::FLOAT.vector(count).into())
    }

    /// `None` if the texture has no such method, or none for these arguments.
    pub(super) fn lookup(
        &mut self,
        texture: &Texture,
        method: &str,
        mut arguments: &[Value],
        span: Span,
    ) -> Checked<Option<Value>> {
        let image = texture.image;
        if !image.has_mipmaps() {
            return Ok(None);
        }
        let mut sampled = texture.id;
        if image.kind != ImageKind::Combined {
            let Some(sampler) = arguments.split_off_first() else { return Ok(None) };
            let Some(sampler) = self.sampler(sampler, span)? else { return Ok(None) };
            let ty = hir::Type::Image(Image { kind: ImageKind::Combined, ..image });
            sampled = self.node(ExprKind::Construct, vec![texture.id, sampler], ty, span);
        }
        let Some(coordinate) = arguments.split_off_first() else { return Ok(None) };
        if let ("CalculateLevelOfDetail" | "CalculateLevelOfDetailUnclamped", []) =
            (method, arguments)
        {
            if self.stage == Some(Stage::Compute) {
                return self.refuse(&format!("`{method}` in compute shaders"), span);
            }
            let coordinate = self.floats(coordinate, image.dimensions())?;
            let both = self.intrinsic(
                Intrinsic::Image(Op::ImageQueryLod),
                vec![sampled, coordinate.id],
                Element::FLOAT.vector(2),
                span,
            );
            return self.part(&both, method.ends_with("Unclamped").into(), span).map(Some);
        }
        let Some((features, component)) = features_of(method) else { return Ok(None) };
        let coordinate = self.floats(coordinate, image.coordinates())?;
        let mut lookup = Lookup { sampled, coordinate, features, operands: Vec::new() };
        if method.ends_with("LevelZero") {
            let zero = self.number(Element::FLOAT, 0, span);
            lookup.add(Sampling::LOD, &zero);
        }
        for feature in
            [Sampling::REFERENCE, Sampling::LOD, Sampling::BIAS, Sampling::GRAD, Sampling::GRAD]
        {
            if features.contains(feature)
                && !(feature == Sampling::LOD && method.ends_with("LevelZero"))
            {
                let Some(argument) = arguments.split_off_first() else { return Ok(None) };
                let value = self.floats(
                    argument,
                    if feature == Sampling::GRAD { image.dimensions() } else { 1 },
                )?;
                lookup.add(feature, &value);
            }
        }
        if features.contains(Sampling::GATHER) {
            self.gather(texture, lookup, component, arguments, span)
        } else {
            self.sample(texture, lookup, arguments, span)
        }
    }

    fn sampler(&mut self, value: &Value, span: Span) -> Checked<Option<ExprId>> {
        let sampler = match value.ty.resource_kind() {
            Some(ResourceKind::Sampler) => value.clone(),
            Some(ResourceKind::Heap) => {
                self.formula("SamplerState(x)", std::slice::from_ref(value), span)?
            }
            _ => return Ok(None),
        };
        let handle = self.handle_of(&sampler)?;
        self.view(handle, View::Own, span).map(Some)
    }

    fn add_offset(
        &mut self,
        image: Image,
        lookup: &mut Lookup,
        arguments: &mut &[Value],
    ) -> Checked<()> {
        if image.dim != Dim::DimCube
            && let Some(offset) = arguments.split_off_first()
        {
            let offset = self.integers(offset, image.dimensions())?;
            if self.program[offset.id]
                .folded()
                .is_none_or(|parts| parts.iter().any(|&part| part != 0))
            {
                lookup.add(Sampling::OFFSET, &offset);
            }
        }
        Ok(())
    }

    fn sample(
        &mut self,
        texture: &Texture,
        mut lookup: Lookup,
        mut rest: &[Value],
        span: Span,
    ) -> Checked<Option<Value>> {
        self.add_offset(texture.image, &mut lookup, &mut rest)?;
        let has_level = lookup.features.contains(Sampling::LOD);
        let least_level = if has_level { None } else { rest.split_off_first() };
        if rest.len() > 1 {
            return Ok(None);
        }
        let needs_derivatives = !has_level && !lookup.features.contains(Sampling::GRAD);
        if needs_derivatives && self.stage == Some(Stage::Compute) {
            self.add_gradients(texture.image, &mut lookup, span)?;
        }
        if needs_derivatives && !self.has_derivatives(span) {
            lookup.features.remove(Sampling::BIAS);
        } else if let Some(level) = least_level {
            let level = self.floats(level, 1)?;
            lookup.add(Sampling::CLAMP, &level);
        }
        if lookup.features.contains(Sampling::REFERENCE) {
            return self.finish_lookup(lookup, Element::FLOAT.into(), rest.first(), span).map(Some);
        }
        let texel = self.finish_lookup(
            lookup,
            Element::from(texture.image.texel).vector(4).into(),
            rest.first(),
            span,
        )?;
        self.cast(&texel, &texture.texel, span).map(Some)
    }

    /// A compute shader works out the derivatives itself. A bias scales them.
    fn add_gradients(&mut self, image: Image, lookup: &mut Lookup, span: Span) -> Checked<()> {
        lookup.coordinate = self.reusable(&lookup.coordinate);
        let position = self.swizzle(&lookup.coordinate, (0..image.dimensions()).collect(), span)?;
        let bias = match lookup.operands.iter().find(|(feature, _)| *feature == Sampling::BIAS) {
            Some(&(_, bias)) => self.reusable(&Value::new(bias, Element::FLOAT)),
            None => self.number(Element::FLOAT, 0, span),
        };
        lookup.features.remove(Sampling::BIAS);
        for formula in ["ddx(x) * exp2(y)", "ddy(x) * exp2(y)"] {
            let gradient = self.formula(formula, &[position.clone(), bias.clone()], span)?;
            lookup.add(Sampling::GRAD, &gradient);
        }
        Ok(())
    }

    fn gather(
        &mut self,
        texture: &Texture,
        mut lookup: Lookup,
        component: u32,
        mut rest: &[Value],
        span: Span,
    ) -> Checked<Option<Value>> {
        let compares = lookup.features.contains(Sampling::REFERENCE);
        if compares && component != 0 {
            return self.refuse("gathers that compare a component other than red", span);
        }
        if !compares {
            let component = self.uint(component, span);
            lookup.add(Sampling::COMPONENT, &component);
        }
        let four = Ty::from(Element::from(texture.image.texel).vector(4));
        let (offsets, status) = rest.split_at(if rest.len() >= 4 { 4 } else { 0 });
        let texels = if offsets.is_empty() {
            self.add_offset(texture.image, &mut lookup, &mut rest)?;
            self.finish_lookup(lookup, four, rest.first(), span)?
        } else {
            self.gather_at(lookup, offsets, four, status.first(), span)?
        };
        let element = self.texel_numeric(&texture.texel).map_or(Element::FLOAT, |it| it.element);
        self.cast(&texels, &element.vector(4).into(), span).map(Some)
    }

    /// With an offset for each texel. Unless all are constants, that takes four gathers.
    fn gather_at(
        &mut self,
        mut lookup: Lookup,
        offsets: &[Value],
        four: Ty,
        status: Option<&Value>,
        span: Span,
    ) -> Checked<Value> {
        let offsets: Vec<Value> =
            offsets.iter().map(|offset| self.integers(offset, 2)).collect::<Checked<_>>()?;
        if offsets.iter().all(|offset| self.is_constant(offset)) {
            let ty = offsets[0].ty.clone().array(Length::Fixed(4));
            let all = self.compose(offsets, &ty, span)?;
            lookup.add(Sampling::OFFSETS, &all);
            return self.finish_lookup(lookup, four, status, span);
        }
        lookup.coordinate = self.reusable(&lookup.coordinate);
        for (_, operand) in &mut lookup.operands {
            *operand = self.computed_now(*operand);
        }
        let mut texels = Vec::new();
        for (index, offset) in (0..).zip(&offsets) {
            let mut one = lookup.clone();
            one.add(Sampling::OFFSET, offset);
            let gathered = self.finish_lookup(one, four.clone(), status, span)?;
            texels.push(self.part(&gathered, index, span)?);
        }
        self.compose(texels, &four, span)
    }

    fn finish_lookup(
        &mut self,
        mut lookup: Lookup,
        result: Ty,
        status: Option<&Value>,
        span: Span,
    ) -> Checked<Value> {
        lookup.features.set(Sampling::SPARSE, status.is_some());
        lookup.operands.retain(|(feature, _)| lookup.features.contains(*feature));
        // The tree takes them in the order of their flags.
        lookup.operands.sort_by_key(|(feature, _)| feature.bits());
        let split = lookup
            .operands
            .partition_point(|(feature, _)| feature.bits() < Sampling::SPARSE.bits());
        let mut before = vec![lookup.sampled, lookup.coordinate.id];
        before.extend(lookup.operands.iter().map(|(_, id)| *id));
        let after = before.split_off(2 + split);
        self.image_operation(
            Intrinsic::Sample(lookup.features),
            before,
            after,
            result,
            status,
            span,
        )
    }
}
