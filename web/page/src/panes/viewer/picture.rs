//! A listing as a picture that a worker has drawn: its dominator tree, a block's dependences, or
//! interference.

use core_session::IrKind;
use leptos::prelude::*;
use link::{Pane, Presentation};
use model::Shared;
use model::inspection::{Drawing, Inspected, Picture, Shape, Stroke, Task};

use super::viewport::{self, Map, Stop};
use super::{Viewer, inspect};
use crate::panes::Handle;
use crate::widgets::picker;

fn drawing(pane: &Pane) -> Drawing {
    // Only ACO has two graphs and two files.
    let is_aco = pane.kind.ir() == Some(IrKind::Aco);
    match pane.presentation {
        Presentation::Dependences => Drawing::Dependences { block: pane.block },
        Presentation::Interference => Drawing::Interference { is_scalar: pane.scalar && is_aco },
        _ => Drawing::Dominators { is_linear: pane.linear && is_aco },
    }
}

pub fn picture(viewer: Viewer) -> AnyView {
    let pane = viewer.pane;
    let result = inspect(pane, viewer.listing, Memo::new(move |_| task(viewer)));
    let drawn = Memo::new(move |_| match result.get() {
        Some(Inspected::Picture(picture)) => picture,
        _ => Shared::new(Picture::of_nothing("Drawing…")),
    });
    // A pane without a pass goes to the one that the worker chose.
    Effect::new(move || {
        if let Some(pass) = drawn.get().after.clone()
            && matches!(untrack(|| task(viewer)), Some((_, Task::Draw(_, None))))
        {
            pane.change_content(|pane| pane.pass = Some(pass));
        }
    });

    // One line may define several values, so the selection alone does not tell which was clicked.
    let clicked = RwSignal::new(None);
    let chosen = Memo::new(move |_| {
        let row = viewer.selection.get()?.start as u32;
        let picture = drawn.get();
        let holds_row =
            |&index: &usize| picture.shapes.get(index).is_some_and(|it| it.rows.contains(&row));
        clicked.get().into_iter().chain(0..picture.shapes.len()).find(holds_row)
    });
    let world = move || {
        let picture = drawn.get();
        let strokes = picture.strokes.iter().map(|it| stroke(it, chosen)).collect_view();
        let shapes = (0..picture.shapes.len())
            .map(|index| shape(viewer, picture.clone(), index, chosen, clicked));
        let shapes = shapes.collect_view();
        view! { <svg aria-hidden="true">{strokes}</svg>{shapes} }
    };
    let caption = move || {
        let picture = drawn.get();
        let shape = chosen.get().and_then(|index| picture.shapes.get(index));
        shape.map_or(&picture.caption, |shape| &shape.about).clone()
    };
    let key = |(class, words): (String, String)| view! { <span><i class=class />{words}</span> };
    let legend = view! {
        <p class="caption" role="status">{caption}</p>
        {choices(pane, drawn)}
        <small class="keys">{move || drawn.get().keys.iter().cloned().map(key).collect_view()}</small>
    };
    let map = Memo::new(move |_| map(&drawn.get()));
    viewport::canvas(viewer, map, "Picture", world.into_any(), legend.into_any())
}

fn task(viewer: Viewer) -> Option<(IrKind, Task)> {
    let pane = viewer.pane.config.read();
    let drawing = drawing(&pane);
    // By the last pass there is little to see but dominators.
    let follows_listing = pane.pass.is_some() || matches!(drawing, Drawing::Dominators { .. });
    let pass = viewer.listing.get().after.clone().filter(|_| follows_listing);
    Some((pane.kind.ir()?, Task::Draw(drawing, pass)))
}

fn map(picture: &Picture) -> Map {
    let stop = |shape: &Shape| Stop {
        rows: shape.rows.start as usize..shape.rows.end as usize,
        centre: (shape.left + shape.width / 2.0).into(),
        top: shape.top.into(),
    };
    let stops: Vec<Stop> = picture.shapes.iter().map(stop).collect();
    let mut steps: Vec<usize> = stops.iter().map(|stop| stop.rows.start).collect();
    steps.sort_unstable();
    Map {
        half_width: picture.half_width.into(),
        height: picture.height.into(),
        opening_x: picture.opening_x.into(),
        stops,
        steps,
    }
}

/// Which graph, block or file is drawn.
fn choices(pane: Handle, drawn: Memo<Shared<Picture>>) -> Option<AnyView> {
    let change = move |change: &dyn Fn(&mut Pane)| {
        pane.change_content(|pane| {
            pane.camera = None;
            change(pane);
        })
    };
    let either =
        |label, [off, on]: [&'static str; 2], get: fn(&Pane) -> bool, set: fn(&mut Pane, bool)| {
            let both = move || vec![(false, off.to_owned()), (true, on.to_owned())];
            let choose = move |is_on| change(&|pane| set(pane, is_on));
            picker(label, both, move || get(&pane.config.read()), choose)
        };
    let Pane { kind, presentation, .. } = pane.config.get_untracked();
    match presentation {
        Presentation::Dependences => {
            let choose = move |id| change(&|pane| pane.block = Some(id));
            let chosen = move || drawn.get().block.unwrap_or(0);
            Some(picker("Block", move || drawn.get().blocks.clone(), chosen, choose))
        }
        _ if kind.ir() != Some(IrKind::Aco) => None,
        Presentation::Interference => Some(either(
            "Register file",
            ["VGPRs", "SGPRs"],
            |pane| pane.scalar,
            |pane, is_on| pane.scalar = is_on,
        )),
        _ => Some(either(
            "Graph",
            ["logical (lane)", "linear (wave)"],
            |pane| pane.linear,
            |pane, is_on| pane.linear = is_on,
        )),
    }
}

fn stroke(stroke: &Stroke, chosen: Memo<Option<usize>>) -> AnyView {
    let ends = stroke.ends;
    let class = format!("edge {}", stroke.class);
    let is_lit = move || chosen.get().is_some_and(|index| ends.contains(&index));
    view! {
        <g class=class class:lit=is_lit style=("--hue", stroke.hue.unwrap_or(0).to_string())>
            <path d=stroke.path.clone() />
            <path class="arrow" d=stroke.arrowhead.clone() />
        </g>
    }
    .into_any()
}

fn shape(
    viewer: Viewer,
    picture: Shared<Picture>,
    index: usize,
    chosen: Memo<Option<usize>>,
    clicked: RwSignal<Option<usize>>,
) -> AnyView {
    let shape = &picture.shapes[index];
    let [start, end] = [shape.rows.start, shape.rows.end].map(|row| row as usize);
    let pixels = |length: f32| format!("{length}px");
    let text = viewer.listing.get_untracked().line(start).map(|line| line.text.trim().to_owned());
    let all = picture.clone();
    let class = move || {
        let mut class = format!("node shape {}", all.shapes[index].class);
        let selected = chosen.get().and_then(|chosen| all.shapes.get(chosen));
        for (mark, members) in selected.iter().flat_map(|shape| &shape.marks) {
            if members.contains(&index) {
                class.extend([" ", mark]);
            }
        }
        let emphasis = viewer.emphasis().class_of(start..end);
        match chosen.get() {
            Some(chosen) if chosen == index => class + " selected",
            // While one is selected, the marks say more than a shared source line does.
            None if !emphasis.is_empty() => class + " related",
            _ => class,
        }
    };
    let select = move |_| {
        clicked.set(Some(index));
        viewer.select(start..end);
    };
    view! {
        <div
            class=class
            title=text
            style:left=pixels(shape.left)
            style:top=pixels(shape.top)
            style:width=pixels(shape.width)
            style=("--hue", shape.hue.unwrap_or(0).to_string())
            on:mouseenter=move |_| viewer.hover(Some(start..end))
            on:mouseleave=move |_| viewer.hover(None)
            on:click=select
        >
            <b>{shape.label.clone()}</b>" "<span>{shape.detail.clone()}</span>
        </div>
    }
    .into_any()
}
