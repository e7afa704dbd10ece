//! Transform feedback: checks where each captured output lies in its buffer, and tells each its buffer's stride.

use core_source::Span;

use crate::builtin::constants::{MAX_XFB_BUFFERS, MAX_XFB_COMPONENTS};
use crate::hir::{Program, Shader, Storage, Variable};
use crate::qualifiers::{Key, Layout, Value};
use crate::report::Report;
use crate::types::Type;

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
    let own = (variable.vertex_type(), &variable.qualifiers.layout, variable.span);
    let members = variable.ty.block().into_iter().flat_map(|block| &block.members);
    [own]
        .into_iter()
        .chain(members.map(|it| (it.ty.clone(), &it.qualifiers.layout, it.span)))
        .collect()
}

pub fn lay_out(program: &mut Program, shader: &Shader, report: &mut Report) {
    let mut buffers: [Buffer; MAX_XFB_BUFFERS as usize] = Default::default();
    for &(buffer, stride, span) in &shader.default_strides {
        buffers[buffer as usize].strides.push((stride, span));
    }
    let outputs: Vec<_> = shader
        .globals
        .iter()
        .copied()
        .filter(|&id| program[id].storage == Storage::Output)
        .collect();
    for &id in &outputs {
        let buffer = &mut buffers[buffer_of(&program[id].qualifiers.layout)];
        let stream = program[id].qualifiers.layout.number(Key::Stream).unwrap_or(0);
        for (ty, layout, span) in declarations(&program[id]) {
            buffer.strides.extend(layout.number(Key::XfbStride).map(|stride| (stride, span)));
            if let Some(start) = layout.number(Key::XfbOffset).map(u64::from) {
                let (size, align) = ty.captured_extent();
                buffer.captures.push(Capture { start, end: start + size, align, stream, span });
            }
        }
    }
    let strides = buffers.map(|buffer| check_buffer(buffer, report));
    for id in outputs {
        let is_captured =
            declarations(&program[id]).iter().any(|(_, layout, _)| layout.has(Key::XfbOffset));
        let Variable { qualifiers, span, .. } = &mut program[id];
        let buffer = buffer_of(&qualifiers.layout);
        qualifiers.layout.settings.retain(|it| !matches!(it.key, Key::XfbBuffer | Key::XfbStride));
        if is_captured {
            qualifiers.layout.assign(Key::XfbBuffer, Value::Number(buffer as u32), *span);
            qualifiers.layout.assign(Key::XfbStride, Value::Number(strides[buffer]), *span);
        }
    }
}

/// Gives the buffer's stride: the one that was declared, or else the least that holds every capture.
fn check_buffer(mut buffer: Buffer, report: &mut Report) -> u32 {
    buffer.captures.sort_by_key(|capture| capture.start);
    for [before, after] in buffer.captures.array_windows() {
        if after.start < before.end {
            report.conflict(
                after.span,
                "this output overlaps another in its transform feedback buffer",
                before.span,
            );
        } else if after.stream != before.stream {
            report.conflict(
                after.span,
                "a transform feedback buffer captures only one stream",
                before.span,
            );
        }
    }
    if let Some([first, second]) =
        buffer.strides.array_windows().find(|[first, second]| first.0 != second.0)
    {
        report.conflict(
            second.1,
            "this `xfb_stride` contradicts another of the same buffer",
            first.1,
        );
    }
    let align = buffer.captures.iter().map(|capture| capture.align).fold(1, u64::max);
    let last = buffer.captures.last();
    let needed = last.map_or(0, |last| last.end.next_multiple_of(align));
    let declared = buffer.strides.first().map(|&(stride, span)| (u64::from(stride), span));
    let Some((stride, span)) = declared.or(last.map(|last| (needed, last.span))) else { return 0 };
    let align = if last.is_some() { align } else { 4 };
    let most = u64::from(4 * MAX_XFB_COMPONENTS);
    if !stride.is_multiple_of(align) {
        report.error(span, format!("this `xfb_stride` must be a multiple of {align}"));
    } else if stride < needed {
        report.error(
            span,
            format!("this `xfb_stride` is {stride}, but the buffer's outputs take {needed} bytes"),
        );
    } else if stride > most {
        report.error(
            span,
            format!("a vertex can take at most {most} bytes of a transform feedback buffer"),
        );
    }
    stride as u32
}
