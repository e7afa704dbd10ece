//! The commands that choose, clear and copy framebuffers.

use core_source::Diagnostic;
use shader_test::Attachments;

use super::Runner;
use crate::{Attachment, Framebuffer, Result};

impl Runner<'_> {
    /// The window's depth buffer is made when it is first needed, since few tests have a use for
    /// it.
    pub(super) fn ensure_depth(&mut self) {
        let depth = self.window.ensure_depth(&mut self.context.resources);
        for framebuffer in [&mut self.drawn, &mut self.read] {
            if framebuffer.colors == self.window.colors {
                framebuffer.depth = Some(depth);
            }
        }
    }

    pub(super) fn clear(&mut self) {
        if self.state.clear_depth.is_some() {
            self.ensure_depth();
        }
        let resources = &mut self.context.resources;
        if let Some(color) = self.state.clear_color {
            for target in &self.drawn.colors {
                target.clear(resources, color);
            }
        }
        if let (Some(depth), Some(target)) = (self.state.clear_depth, self.drawn.depth) {
            target.clear(resources, [depth; 4]);
        }
    }

    pub(super) fn bind_framebuffer(
        &mut self,
        draw: bool,
        read: bool,
        attachments: &Attachments,
    ) -> Result<()> {
        let attach = |unit: u32, level: u32, layer| {
            let texture = self.units.texture(unit)?;
            let level = level as usize;
            if level >= self.context.resources.textures[texture].levels.len() {
                return Err(Diagnostic::error(format!("the texture has no level {level}")));
            }
            Ok(Attachment { texture, level, layer })
        };
        let colors = match *attachments {
            Attachments::Window => self.window.colors.clone(),
            Attachments::Textures(ref units) => {
                units.iter().map(|&unit| attach(unit, 0, Some(0))).collect::<Result<_>>()?
            }
            Attachments::Layered(unit) => vec![attach(unit, 0, None)?],
            Attachments::Slice { unit, level, layer } => vec![attach(unit, level, Some(layer))?],
        };
        // Only the area that all the attachments have is drawn.
        let least = |axis: usize| {
            colors.iter().map(|color| color.size(&self.context.resources)[axis]).min()
        };
        let size = [0, 1].map(|axis| least(axis).unwrap_or(1));
        let depth = self.window.depth.filter(|_| *attachments == Attachments::Window);
        let framebuffer = Framebuffer { size, colors, depth };
        if read {
            self.read = framebuffer.clone();
        }
        if draw {
            self.drawn = framebuffer;
        }
        Ok(())
    }

    /// Stretches the read framebuffer over the drawn one, with no filtering.
    pub(super) fn blit(&mut self, depth: bool) {
        let pick = |framebuffer: &Framebuffer| {
            if depth { framebuffer.depth } else { Some(framebuffer.colors[0]) }
        };
        let (Some(from), Some(to)) = (pick(&self.read), pick(&self.drawn)) else { return };
        let resources = &mut self.context.resources;
        let format = to.format(resources);
        let scale = |at: u32, axis: usize| at * self.read.size[axis] / self.drawn.size[axis];
        for y in 0..self.drawn.size[1] {
            let source = from.row(resources, scale(y, 1)).to_vec();
            for (texel, x) in to.row_mut(resources, y, 0).iter_mut().zip(0..self.drawn.size[0]) {
                *texel = format.round(source[scale(x, 0) as usize]);
            }
        }
    }
}
