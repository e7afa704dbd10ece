//! Chooses between the GPU's picture, the emulator's and their differences, and says which it is.

use leptos::prelude::*;
use model::Shared;
use run_data::Picture;

use super::Run;
use super::controls::when;
use super::live::Drawn;
use super::player::Player;
use crate::widgets::checkbox;

/// Of 255. Two right answers may be this far apart in a channel, by rounding and by filtering.
const ROUNDING: u8 = 2;
const MARK: [u8; 4] = [255, 0, 255, 255];

#[derive(Clone, PartialEq)]
enum Shown {
    Emulator,
    Gpu(Shared<Drawn>),
    Differences(Shared<Differences>),
}

struct Differences {
    api: String,
    /// The emulator's in dark grey, with a mark on each pixel that differs.
    picture: Picture,
    count: usize,
    largest: u8,
}

impl Differences {
    /// A screen ignores alpha, and so does this.
    fn between(emulated: &Picture, drawn: &Drawn) -> Self {
        let mut picture = emulated.clone();
        let mut count = 0;
        let mut largest = 0;
        let pixels = picture.rgba.as_chunks_mut::<4>().0;
        for (pixel, other) in pixels.iter_mut().zip(drawn.picture.rgba.as_chunks::<4>().0) {
            let distance = (0..3).map(|at| pixel[at].abs_diff(other[at])).max().unwrap_or(0);
            largest = largest.max(distance);
            count += usize::from(distance > ROUNDING);
            let grey = pixel[..3].iter().map(|channel| channel / 6).sum();
            *pixel = if distance > ROUNDING { MARK } else { [grey, grey, grey, 255] };
        }
        Self { api: drawn.api.clone(), picture, count, largest }
    }

    fn describe(&self) -> String {
        let Self { api, count, largest, .. } = self;
        let all = self.picture.width * self.picture.height;
        match count {
            0 => format!("The emulator and your GPU ({api}) agree in all {all} pixels."),
            _ => format!(
                "The emulator and your GPU ({api}) differ in {count} of {all} pixels, which are \
                 pink, by up to {largest} in 255."
            ),
        }
    }
}

/// Gives the picture to show, and what goes below it.
pub fn choose(run: Run, player: Player) -> (Signal<Option<Picture>>, AnyView) {
    let live = player.live;
    let shown = Memo::new(move |_| {
        let Some(drawn) = live.drawn.get() else { return Shown::Emulator };
        if live.plays.get() || !live.is_emulated.get() {
            return Shown::Gpu(drawn);
        }
        let compares = live.shows_differences.get() && drawn.request == *run.request.read();
        match &run.preview.get().picture {
            Some(emulated) if compares => {
                Shown::Differences(Shared::new(Differences::between(emulated, &drawn)))
            }
            _ => Shown::Emulator,
        }
    });
    let picture = Signal::derive(move || match shown.get() {
        Shown::Emulator => run.preview.get().picture.clone(),
        Shown::Gpu(drawn) => Some(drawn.picture.clone()),
        Shown::Differences(differences) => Some(differences.picture.clone()),
    });

    let says = move || match shown.get() {
        Shown::Differences(differences) => differences.describe(),
        Shown::Gpu(drawn) if live.plays.get() => format!("Live on your GPU ({}).", drawn.api),
        Shown::Gpu(drawn) => format!(
            "Your GPU's picture ({}), until the emulator has drawn this moment: {}%.",
            drawn.api,
            // Until the emulator first reports, the progress is that of its finished run.
            (100.0 * run.preview.get().progress) as u32 % 100
        ),
        Shown::Emulator => {
            let is_asked = live.plays.get() || live.shows_differences.get();
            let waits = is_asked && live.refusal.read().is_none() && live.drawn.read().is_none();
            let more = if waits { " Waiting for your GPU…" } else { "" };
            format!("The emulator's picture of the machine code.{more}")
        }
    };
    let why_not =
        move || live.refusal.get().map(|why| view! { <p>"Not on your GPU: "{why}"."</p> });
    let compare = move |is_on| {
        live.shows_differences.set(is_on);
        if is_on {
            player.pause();
            live.refusal.set(None);
        }
    };
    let caption = move || {
        view! {
            <figcaption>
                <p>{says}</p>
                {why_not}
                {checkbox("Show where the GPU differs", live.shows_differences.into(), compare)}
            </figcaption>
        }
        .into_any()
    };
    let has_picture = move || run.preview.get().picture.is_some() || live.drawn.read().is_some();
    (picture, when(has_picture, caption))
}
