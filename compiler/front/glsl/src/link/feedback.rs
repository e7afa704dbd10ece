//! Transform feedback: checks where each captured output lies in its buffer, and tells each its
//! buffer's stride.

use core_source::Span;
use hir::{Extent, Key, Layout, Program, Storage, Type, Value, Variable, captured_extent};
use preprocess::Report;

use crate::builtin::constants::{MAX_XFB_BUFFERS, MAX_XFB_COMPONENTS};
use crate::shader::{DefaultStride, Shader};

const COMPONENT_BYTES: u64 = 4;
const MAX_STRIDE: u64 = COMPONENT_BYTES * MAX_XFB_COMPONENTS as u64;

/// The bytes of a buffer that one output fills.
struct Capture {
    start: u64,
    end: u64,
    align: u64,
    stream: u32,
    span: Span,
}

#[derive(Default)]
struct Buffer {
    captures: Vec<Capture>,
    /// Every `xfb_stride` that was given for it.
    strides: Vec<(u32, Span)>,
}

fn buffer_of(layout: &Layout) -> usize {
    layout.number(Key::XfbBuffer).unwrap_or(0) as usize
}

/// The variable and the members of its block, each with its type and layout.
fn declarations(variable: &Variable) -> Vec<(Type, &Layout, Span)> {
    let mut all = vec![(variable.vertex_type(), &variable.qualifiers.layout, variable.span)];
    if let Some(block) = variable.ty.block() {
        for member in &block.members {
            all.push((member.ty.clone(), &member.qualifiers.layout, member.span));
        }
    }
    all
}

/// Afterwards an output has a buffer and a stride in its layout exactly if it is captured.
pub fn lay_out(program: &mut Program, shader: &Shader, report: &mut Report) {
    let mut buffers: [Buffer; MAX_XFB_BUFFERS as usize] = Default::default();
    for &DefaultStride { buffer, stride, span } in &shader.default_strides {
        buffers[buffer as usize].strides.push((stride, span));
    }
    let outputs = shader.globals_in(Storage::Output, program);
    for &id in &outputs {
        buffers[buffer_of(&program[id].qualifiers.layout)].add(&program[id]);
    }
    let strides = buffers.map(|mut buffer| {
        buffer.check_captures(report);
        buffer.stride(report)
    });
    for id in outputs {
        let is_captured =
            declarations(&program[id]).iter().any(|(_, layout, _)| layout.has(Key::XfbOffset));
        let Variable { qualifiers, span, .. } = &mut program[id];
        let layout = &mut qualifiers.layout;
        let buffer = buffer_of(layout);
        if is_captured {
            layout.assign(Key::XfbBuffer, Value::Number(buffer as u32), *span);
            layout.assign(Key::XfbStride, Value::Number(strides[buffer]), *span);
        } else {
            layout.remove(Key::XfbBuffer);
            layout.remove(Key::XfbStride);
        }
    }
}

impl Buffer {
    fn add(&mut self, output: &Variable) {
        let stream = output.qualifiers.layout.number(Key::Stream).unwrap_or(0);
        for (ty, layout, span) in declarations(output) {
            if let Some(stride) = layout.number(Key::XfbStride) {
                self.strides.push((stride, span));
            }
            if let Some(start) = layout.number(Key::XfbOffset).map(u64::from) {
                let Extent { size, align } = captured_extent(&ty);
                self.captures.push(Capture { start, end: start + size, align, stream, span });
            }
        }
    }

    /// Also sorts the captures by their offsets.
    fn check_captures(&mut self, report: &mut Report) {
        self.captures.sort_by_key(|capture| capture.start);
        for [before, after] in self.captures.array_windows() {
            if after.start < before.end {
                let message = "this output overlaps another in its transform feedback buffer";
                report.conflict(after.span, message, before.span);
            } else if after.stream != before.stream {
                let message = "a transform feedback buffer captures only one stream";
                report.conflict(after.span, message, before.span);
            }
        }
    }

    /// The stride that was declared, or else the least that holds every capture.
    fn stride(&self, report: &mut Report) -> u32 {
        for &[(earlier, earlier_span), (stride, span)] in self.strides.array_windows() {
            if stride != earlier {
                let message = "this `xfb_stride` contradicts another of the same buffer";
                report.conflict(span, message, earlier_span);
                break;
            }
        }
        let widest = self.captures.iter().map(|capture| capture.align).max();
        let align = widest.unwrap_or(COMPONENT_BYTES);
        let last = self.captures.last();
        let needed = last.map_or(0, |last| last.end.next_multiple_of(align));
        let (stride, span) = match (self.strides.first(), last) {
            (Some(&(declared, span)), _) => (u64::from(declared), span),
            (None, Some(last)) => (needed, last.span),
            (None, None) => return 0,
        };
        if !stride.is_multiple_of(align) {
            report.error(span, format!("this `xfb_stride` must be a multiple of {align}"));
        } else if stride < needed {
            let message = format!(
                "this `xfb_stride` is {stride}, but the buffer's outputs take {needed} bytes"
            );
            report.error(span, message);
        } else if stride > MAX_STRIDE {
            let message = format!(
                "a vertex can take at most {MAX_STRIDE} bytes of a transform feedback buffer"
            );
            report.error(span, message);
        }
        stride as u32
    }
}
