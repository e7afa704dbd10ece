//! Lists a shader's inputs and outputs, and makes plain global variables of them.
//!
//! In SPIR-V they may be matrices, arrays or blocks, and several may share a location. The two
//! languages take only one vector for each, so a new entry point does the copying.

use std::collections::BTreeMap;

use rspirv::dr::Operand;
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, Op, StorageClass, Word};

use crate::editor::{Editor, Subject, result};
use crate::prune::{EntryPoint, used_ids};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Interpolation {
    #[default]
    Perspective,
    Linear,
    Flat,
}

/// The locations that the fragment shader reads.
pub type Varyings = BTreeMap<u32, Interpolation>;

#[derive(Clone, Copy, Default)]
pub struct Location {
    pub number: u32,
    /// The first of its four that is used.
    pub component: u32,
    pub interpolation: Interpolation,
    /// The colour that is only for blending with.
    pub is_second_source: bool,
}

#[derive(Clone, Copy)]
pub enum Role {
    BuiltIn(BuiltIn),
    At(Location),
}

/// A built-in, or a scalar or a vector within a variable.
pub struct Port {
    variable: Word,
    path: Vec<u32>,
    pub ty: Word,
    pub role: Role,
}

pub struct Interface {
    /// What was the entry point.
    pub function: Word,
    pub modes: Vec<ExecutionMode>,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
}

impl Port {
    pub fn pointer(&self, editor: &mut Editor) -> Word {
        let mut operands = vec![self.variable];
        operands.extend(self.path.iter().map(|&index| editor.uint_constant(index)));
        let ty = editor.pointer(StorageClass::Private, self.ty);
        editor.op(Op::AccessChain, ty, &operands)
    }
}

impl Interface {
    pub fn make_private(editor: &mut Editor, entry_point: EntryPoint) -> Self {
        let used = used_ids(editor);
        let ports = |class| {
            let mut walk = Walk { editor, variable: 0, path: Vec::new(), ports: Vec::new() };
            for variable in editor.module.types_global_values.iter().map(result) {
                if editor.storage_class(variable) == Some(class) && used.contains(&variable) {
                    walk.variable = variable;
                    let ty = editor.pointee_of(variable);
                    walk.add_decorated((variable, None), ty, &mut Location::default());
                }
            }
            walk.ports
        };
        let inputs = ports(StorageClass::Input);
        let outputs = ports(StorageClass::Output);

        // Variables and pointer types both have their class first.
        for mut inst in editor.take_globals() {
            if let Some(Operand::StorageClass(
                class @ (StorageClass::Input | StorageClass::Output),
            )) = inst.operands.first_mut()
            {
                *class = StorageClass::Private;
            }
            editor.declare(inst);
        }
        let EntryPoint { function, modes } = entry_point;
        Self { function, modes, inputs, outputs }
    }

    /// Of a fragment shader.
    pub fn varyings(&self) -> Varyings {
        let located = self.inputs.iter().filter_map(|port| match port.role {
            Role::At(location) => Some((location.number, location.interpolation)),
            Role::BuiltIn(_) => None,
        });
        located.collect()
    }

    pub fn output(&self, wanted: BuiltIn) -> Option<&Port> {
        self.outputs.iter().find(|port| matches!(port.role, Role::BuiltIn(it) if it == wanted))
    }
}

struct Walk<'a> {
    editor: &'a Editor,
    variable: Word,
    path: Vec<u32>,
    ports: Vec<Port>,
}

impl Walk<'_> {
    fn add_port(&mut self, ty: Word, role: Role) {
        self.ports.push(Port { variable: self.variable, path: self.path.clone(), ty, role });
    }

    /// A variable or a member. Without a location of its own it takes the `next`.
    fn add_decorated(&mut self, subject: Subject, ty: Word, next: &mut Location) {
        let editor = self.editor;
        if let Some(&[Operand::BuiltIn(built_in)]) = editor.decoration(subject, Decoration::BuiltIn)
        {
            return self.add_port(ty, Role::BuiltIn(built_in));
        }
        let number = |kind| editor.decorated_number(subject, kind);
        let has = |kind| editor.decoration(subject, kind).is_some();
        let mut own = Location {
            number: number(Decoration::Location).unwrap_or(next.number),
            component: number(Decoration::Component).unwrap_or(0),
            is_second_source: number(Decoration::Index) == Some(1),
            ..*next
        };
        if has(Decoration::Flat) {
            own.interpolation = Interpolation::Flat;
        } else if has(Decoration::NoPerspective) {
            own.interpolation = Interpolation::Linear;
        }
        self.add(ty, &mut own);
        next.number = own.number;
    }

    /// Each scalar or vector takes one location.
    fn add(&mut self, ty: Word, next: &mut Location) {
        let kind = self.editor.kind(ty);
        if !matches!(kind, Op::TypeStruct | Op::TypeArray | Op::TypeMatrix) {
            self.add_port(ty, Role::At(*next));
            next.number += 1;
            return;
        }
        for (index, child) in (0..).zip(self.editor.children(ty)) {
            self.path.push(index);
            if kind == Op::TypeStruct {
                self.add_decorated((ty, Some(index)), child, next);
            } else {
                self.add(child, next);
            }
            self.path.pop();
        }
    }
}
