//! One compilation gives the listing after any pass, and the listing that any pass started from.

use core_pipeline::{Options, Target};
use core_session::{IrKind, PassRole};
use core_source::Source;
use request::{Dump, DumpRequest, Report, Request, Step};
use shaderscope_explore::explore;

const VERTEX: &str = "#version 450
    layout(location = 0) in vec4 corner;
    layout(location = 0) out vec4 place;
    void main() { gl_Position = corner; place = corner * 0.5; }";

const FRAGMENT: &str = "#version 450
    layout(location = 0) in vec4 place;
    layout(location = 0) out vec4 colour;
    layout(binding = 0) uniform sampler2D image;
    void main() {
        colour = vec4(0.0);
        for (int i = 0; i < int(place.z); i++) colour += texture(image, place.xy * i);
    }";

/// A chip of each family, with its back end's IR.
const BACK_ENDS: [(Target, IrKind); 2] =
    [(Target::Gfx1030, IrKind::Aco), (Target::Cypress, IrKind::Clauses)];

fn report(target: Target, dumps: Vec<DumpRequest>) -> Report {
    explore(&Request {
        sources: vec![Source::text("a.vert", VERTEX), Source::text("a.frag", FRAGMENT)],
        targets: vec![target],
        options: Options { epilogs: true, ..Options::default() },
        dumps,
        timeline: true,
        ..Request::default()
    })
}

fn timeline(target: Target) -> Vec<Step> {
    report(target, Vec::new()).targets.remove(0).timeline
}

fn is_same_program(one: &Step, other: &Step) -> bool {
    one.kind == other.kind && one.parts == other.parts
}

/// The pass and the text of the dump of the step's program.
fn shown(dumps: &[Dump], step: &Step) -> Option<(String, String)> {
    let dump = dumps.iter().find(|dump| dump.parts == step.parts)?;
    Some((dump.after.to_string(), dump.listing.to_string()))
}

#[test]
fn each_pass_starts_from_what_the_one_before_left() {
    for (target, _) in BACK_ENDS {
        let steps = timeline(target);
        let ask_for_all = |before| {
            let ask = |step: &Step| DumpRequest {
                after: Some(step.pass.clone()),
                before,
                ..DumpRequest::new(target, step.kind)
            };
            report(target, steps.iter().map(ask).collect()).dumps
        };
        let befores = ask_for_all(true);
        let afters = ask_for_all(false);
        for (index, step) in steps.iter().enumerate() {
            let previous = steps[..index].iter().rposition(|other| is_same_program(step, other));
            let expected = previous.and_then(|previous| shown(&afters[previous], step));
            assert_eq!(shown(&befores[index], step), expected, "before {}", step.pass);
        }
    }
}

/// This fails if a back end gains a pass after the one that claims to be its last.
#[test]
fn the_last_pass_is_found_without_its_name() {
    for (target, back_end) in BACK_ENDS {
        for kind in [IrKind::Nir, back_end] {
            let last = DumpRequest::new(target, kind);
            let before_last = DumpRequest { before: true, ..last.clone() };
            let report = report(target, vec![last, before_last]);
            for (steps_back, dumps) in report.dumps.iter().enumerate() {
                assert!(dumps.len() >= 2, "{kind} on {target}");
                for dump in dumps {
                    let steps = report.targets[0].timeline.iter().rev();
                    let mut own = steps.filter(|it| it.kind == kind && it.parts == dump.parts);
                    assert_eq!(dump.after, own.nth(steps_back).unwrap().pass);
                }
            }
        }
    }
}

#[test]
fn the_scheduler_is_found_by_its_role() {
    for (target, kind) in BACK_ENDS {
        let role = Some(PassRole::Scheduler);
        let after = DumpRequest { role, ..DumpRequest::new(target, kind) };
        let before = DumpRequest { before: true, ..after.clone() };
        let report = report(target, vec![before, after]);

        let steps = &report.targets[0].timeline;
        let scheduler = steps.iter().position(|step| step.role == role).unwrap();
        assert_eq!(report.dumps[0][0].after, steps[scheduler - 1].pass);
        assert_eq!(report.dumps[1][0].after, steps[scheduler].pass);
    }
}
