//! The methods of textures and typed buffers that need no sampler.

use core_source::Span;
use hir::{BinaryOp, ExprId, Image, ImageKind, Intrinsic, Sampling};
use preprocess::Reported;
use rspirv::spirv::{Dim, Op};

use super::descriptor::View;
use super::{Checked, Checker, Place, Value};
use crate::syntax::ast::Name;
use crate::types::{Element, ResourceKind, Ty};

pub const METHODS: [&str; 20] = [
    "Load",
    "GetDimensions",
    "GetSamplePosition",
    "SubpassLoad",
    "Sample",
    "SampleBias",
    "SampleLevel",
    "SampleGrad",
    "SampleCmp",
    "SampleCmpLevelZero",
    "SampleCmpLevel",
    "Gather",
    "GatherRed",
    "GatherGreen",
    "GatherBlue",
    "GatherAlpha",
    "GatherCmp",
    "GatherCmpRed",
    "CalculateLevelOfDetail",
    "CalculateLevelOfDetailUnclamped",
];

/// A texture that a method is called on.
pub struct Texture {
    pub id: ExprId,
    pub image: Image,
    pub texel: Ty,
}

impl Checker<'_> {
    pub(super) fn texture(&mut self, object: &Value, span: Span) -> Checked<Texture> {
        let resource = object.ty.resource().ok_or(Reported)?;
        let ResourceKind::Image(image) = resource.kind else { return Err(Reported) };
        let handle = self.handle_of(object)?;
        Ok(Texture {
            id: self.view(handle, View::Own, span)?,
            image,
            texel: resource.element.clone(),
        })
    }

    pub(super) fn integers(&mut self, value: &Value, count: u8) -> Checked<Value> {
        self.convert(value, &Element::INT.vector(count).into())
    }

    pub(super) fn image_method(
        &mut self,
        object: &Value,
        image: Image,
        name: &Name,
        arguments: &[Value],
        span: Span,
    ) -> Checked<Value> {
        let texture = self.texture(object, span)?;
        let result = match (&*name.text, arguments, image.kind) {
            ("SubpassLoad", _, ImageKind::Subpass)
                if arguments.len() == image.multisampled.into() =>
            {
                let sample =
                    arguments.first().map(|sample| self.integers(sample, 1)).transpose()?;
                let operands = [texture.id].into_iter().chain(sample.map(|it| it.id)).collect();
                let texel = self.intrinsic(
                    Intrinsic::Image(Op::ImageRead),
                    operands,
                    Element::from(image.texel).vector(4),
                    span,
                );
                Some(self.cast(&texel, &texture.texel, span)?)
            }
            (.., ImageKind::Subpass) => None,
            ("Load", [location, rest @ ..], _) if image.dim != Dim::DimCube => {
                self.load(&texture, location, rest, span)?
            }
            ("Store", [position, value], ImageKind::Storage) => {
                let texel = self.texel(object, position, None, span)?;
                self.store_now(&texel, value, span)?;
                Some(self.void(span))
            }
            ("GetDimensions", ..) => self.dimensions(&texture, arguments, span)?,
            ("GetSamplePosition", [index], _) if image.multisampled => {
                let samples = self.intrinsic(
                    Intrinsic::Image(Op::ImageQuerySamples),
                    vec![texture.id],
                    Element::UINT,
                    span,
                );
                Some(self.formula("__sample_position(x, y)", &[samples, index.clone()], span)?)
            }
            _ => self.lookup(&texture, &name.text, arguments, span)?,
        };
        match result {
            Some(value) => Ok(value),
            None => self.no_method(object, name, arguments, &METHODS),
        }
    }

    /// `texture[position]`, with the level or the sample if one is given.
    pub(super) fn texel(
        &mut self,
        object: &Value,
        position: &Value,
        level: Option<&Value>,
        span: Span,
    ) -> Checked<Value> {
        let mut texture = self.texture(object, span)?;
        let image = texture.image;
        if matches!(image.dim, Dim::DimCube | Dim::DimSubpassData) {
            return self.fail(span, format!("a `{}` cannot be indexed", self.spell(&object.ty)));
        }
        let mut position = vec![self.integers(position, image.coordinates())?.id];
        if image.has_mipmaps() || image.multisampled {
            let zero = self.uint(0, span);
            position.push(self.integers(level.unwrap_or(&zero), 1)?.id);
        }
        if image.kind != ImageKind::Storage {
            let texel = self.read_texel(&texture, position, None, span)?;
            return Ok(Value { place: Place::ReadOnly("its texture is not an `RW` one"), ..texel });
        }
        // The texel may be both read and written.
        for id in &mut position {
            *id = self.computed_now(*id);
        }
        texture.id =
            self.settled(Value { place: Place::Direct, ..Value::new(texture.id, Ty::Void) }).id;
        let texel =
            self.contained(|checker| checker.read_texel(&texture, position.clone(), None, span))?;
        Ok(Value { place: Place::Texel(texture.id, position), ..texel })
    }

    /// `position` is the coordinate, and then the level or the sample if the image has those.
    fn read_texel(
        &mut self,
        texture: &Texture,
        position: Vec<ExprId>,
        status: Option<&Value>,
        span: Span,
    ) -> Checked<Value> {
        let image = texture.image;
        let mut features = Sampling::FETCH;
        features.set(Sampling::LOD, image.has_mipmaps());
        features.set(Sampling::SAMPLE, image.multisampled);
        features.set(Sampling::SPARSE, status.is_some());
        let intrinsic = match (image.kind, status) {
            (ImageKind::Storage, None) => Intrinsic::Image(Op::ImageRead),
            (ImageKind::Storage, Some(_)) => Intrinsic::Image(Op::ImageSparseRead),
            _ => Intrinsic::Sample(features),
        };
        let operands = [vec![texture.id], position].concat();
        let texel = self.image_operation(
            intrinsic,
            operands,
            Vec::new(),
            Element::from(image.texel).vector(4).into(),
            status,
            span,
        )?;
        self.cast(&texel, &texture.texel, span)
    }

    /// With a `status`, the texel is an output that comes between the operands `before` and `after`.
    pub(super) fn image_operation(
        &mut self,
        intrinsic: Intrinsic,
        mut before: Vec<ExprId>,
        after: Vec<ExprId>,
        result: Ty,
        status: Option<&Value>,
        span: Span,
    ) -> Checked<Value> {
        let Some(status) = status else {
            return Ok(self.intrinsic(intrinsic, [before, after].concat(), result, span));
        };
        let texel = self.temporary(&result, span);
        self.note_written(texel.id);
        let output = Some(before.len());
        before.push(texel.id);
        let code = self.intrinsic_with_output(
            intrinsic,
            [before, after].concat(),
            output,
            Element::INT.into(),
            span,
        );
        self.store_now(status, &code, span)?;
        Ok(Value { place: Place::None, ..texel })
    }

    pub(super) fn write_texel(
        &mut self,
        image: ExprId,
        position: &[ExprId],
        value: &Value,
        span: Span,
    ) -> Checked<()> {
        let hir::Type::Image(Image { texel, .. }) = self.program[image].ty else {
            return Err(Reported);
        };
        // Vulkan wants as many components as the format has, which may be more than the type.
        let mut components = self.scalars(value, span)?;
        components.resize(4, components[0].clone());
        let padded = self.compose(components, &Element::from(texel).vector(4).into(), span)?;
        let operands = [&[image], position, &[padded.id]].concat();
        let write = self.intrinsic(Intrinsic::Image(Op::ImageWrite), operands, Ty::Void, span);
        self.emit(write.id);
        Ok(())
    }

    /// `Load(location [, sample] [, offset] [, status])`. The location ends with the level.
    fn load(
        &mut self,
        texture: &Texture,
        location: &Value,
        mut rest: &[Value],
        span: Span,
    ) -> Checked<Option<Value>> {
        let image = texture.image;
        let count = image.coordinates();
        let location = self.integers(location, count + u8::from(image.has_mipmaps()))?;
        let mut coordinate = location.clone();
        let mut level = None;
        if image.has_mipmaps() {
            let location = self.reusable(&location);
            coordinate = self.swizzle(&location, (0..count).collect(), span)?;
            level = Some(self.swizzle(&location, vec![count], span)?.id);
        } else if image.multisampled {
            let Some(sample) = rest.split_off_first() else { return Ok(None) };
            level = Some(self.integers(sample, 1)?.id);
        }
        if image.kind != ImageKind::Storage
            && image.dim != Dim::DimBuffer
            && let Some(offset) = rest.split_off_first()
        {
            let mut parts = vec![self.integers(offset, image.dimensions())?];
            parts.extend(image.arrayed.then(|| self.uint(0, span)));
            let offset = self.compose(parts, &coordinate.ty, span)?;
            coordinate = self.binary(BinaryOp::Add, &coordinate, &offset, span)?;
        }
        if rest.len() > 1 {
            return Ok(None);
        }
        self.read_texel(
            texture,
            [coordinate.id].into_iter().chain(level).collect(),
            rest.first(),
            span,
        )
        .map(Some)
    }

    /// The size of a level, or else of the first.
    pub(super) fn image_size(
        &mut self,
        &Texture { id, image, .. }: &Texture,
        level: Option<&Value>,
        span: Span,
    ) -> Checked<Value> {
        let mut operands = vec![id];
        if image.has_mipmaps() {
            let zero = self.uint(0, span);
            operands.push(self.integers(level.unwrap_or(&zero), 1)?.id);
        }
        let op = if image.has_mipmaps() { Op::ImageQuerySizeLod } else { Op::ImageQuerySize };
        let ty = Element::UINT.vector(image.size_components());
        Ok(self.intrinsic(Intrinsic::Image(op), operands, ty, span))
    }

    /// `GetDimensions([level,] sizes... [, levels or samples])`
    fn dimensions(
        &mut self,
        texture: &Texture,
        mut outputs: &[Value],
        span: Span,
    ) -> Checked<Option<Value>> {
        let Texture { id, image, .. } = *texture;
        let sizes = image.size_components();
        let has_level = image.has_mipmaps() && outputs.len() == usize::from(sizes) + 2;
        if !has_level && outputs.len() != usize::from(sizes + u8::from(image.multisampled)) {
            return Ok(None);
        }
        let level = if has_level { outputs.split_off_first() } else { None };
        let size = self.image_size(texture, level, span)?;
        let mut values = self.scalars(&size, span)?;
        let op = if image.multisampled { Op::ImageQuerySamples } else { Op::ImageQueryLevels };
        values.push(self.intrinsic(Intrinsic::Image(op), vec![id], Element::UINT, span));
        for (output, value) in outputs.iter().zip(&values) {
            self.store_now(output, value, span)?;
        }
        Ok(Some(self.void(span)))
    }
}
