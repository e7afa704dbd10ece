//! A variable's last value in each pixel, as a picture with its scale.

use leptos::prelude::*;
use model::Shared;
use model::protocol::{Reply, RunJob};
use run_data::{Painted, Painting, RunRequest, Watch};

use super::Debugger;
use super::watch::follow;
use crate::panes::preview::canvas;
use crate::widgets::{Icon, describe, icon_button, picker};
use crate::worker::Worker;

const COMPONENT_NAMES: [&str; 4] = ["x", "y", "z", "w"];

impl Debugger {
    pub fn set_painted(self, painted: Option<Painted>) {
        self.pane.change(|pane| pane.debugging.painted = painted);
    }

    /// Shows nothing, and starts no worker, until a variable is painted.
    pub fn painting(self) -> AnyView {
        let painted = self.pane.watch(|pane| pane.debugging.painted.clone());
        let is_wanted = Memo::new(move |_| painted.read().is_some());
        (move || is_wanted.get().then(|| self.painted_picture(painted))).into_any()
    }

    fn painted_picture(self, painted: Memo<Option<Painted>>) -> AnyView {
        let painting = RwSignal::new(None::<Shared<Painting>>);
        let caption = RwSignal::new(String::new());
        let components = RwSignal::new(1);
        let worker = Worker::runner(self.pane.app, move |reply| match reply {
            Reply::Painted(new) => {
                let is_vector = painted.get_untracked().is_some_and(|it| it.component.is_none());
                caption.set(explain(&new, is_vector && new.components > 1));
                components.set(new.components);
                painting.set(Some(new));
            }
            Reply::Refused(why) => caption.set(format!("No picture: {}.", describe(&why))),
            _ => {}
        });
        Effect::new(move || {
            let (Some(request), Some(painted)) = (self.request.get(), painted.get()) else {
                return;
            };
            // The last picture may be of another variable.
            painting.set(None);
            caption.set("Painting…".to_owned());
            worker.run(RunJob::Paint(RunRequest::clone(&request), painted));
        });

        let pick = move |[x, y]: [u32; 2]| {
            let is_compute = matches!(self.watch.get_untracked(), Watch::Invocation(_));
            let watch =
                if is_compute { Watch::Invocation([x, y, 0]) } else { Watch::Pixel([x, y]) };
            follow(self.pane, watch);
        };
        let picture = Signal::derive(move || Some(painting.get()?.picture.clone()));
        let scale = Signal::derive(move || Some(painting.get()?.scale.clone()));
        let end = move |which: usize| Some(painting.get()?.range.as_ref()?[which].clone());
        let picker =
            move || (components.get() > 1).then(|| self.component_picker(painted, components));
        view! {
            <figure class="painting">
                <div class="line">
                    <b>{move || painted.get().map(|painted| painted.path)}</b>
                    {picker}
                    {icon_button(Icon::Close, "Stop painting", move || self.set_painted(None))}
                </div>
                {canvas(picture, "The variable in each pixel. Click a pixel to debug it.", pick)}
                <div class="scale">
                    <code>{move || end(0)}</code>
                    {canvas(scale, "The colours of the range", |_| ())}
                    <code>{move || end(1)}</code>
                </div>
                <figcaption>{move || caption.get()}</figcaption>
            </figure>
        }
        .into_any()
    }

    fn component_picker(self, painted: Memo<Option<Painted>>, components: RwSignal<u8>) -> AnyView {
        let choices = move || {
            let each = (0..components.get()).map(Some).zip(COMPONENT_NAMES.map(String::from));
            std::iter::once((None, "as a colour".to_owned())).chain(each).collect()
        };
        let choose = move |component| {
            self.set_painted(painted.get_untracked().map(|it| Painted { component, ..it }));
        };
        picker("Component", choices, move || painted.get()?.component, choose)
    }
}

fn explain(painting: &Painting, is_colour: bool) -> String {
    let mut text = "Its last value in each pixel.".to_owned();
    if is_colour {
        text += if painting.components == 2 {
            " Red is x, and green is y."
        } else {
            " Red is x, green is y, and blue is z."
        };
    }
    if painting.unset > 0 {
        text += &format!(" Hatched: {} never set it.", painting.unset);
    }
    if painting.not_finite > 0 {
        text += &format!(" Magenta: {} hold an infinity or a NaN.", painting.not_finite);
    }
    text
}
