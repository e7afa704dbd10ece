//! The jobs that measure runs: the profile, the comparison with a pinned variant, and the sweep.

mod likeness;
mod offers;
mod profile;
mod sweep;

use model::Shared;
use model::measured::Measured;
use model::protocol::{Measuring, Reply};
use run_data::{RunRequest, Variant};

use crate::Send;
use crate::run::PROGRESS_MILLISECONDS;

pub fn answer(request: RunRequest, task: Measuring, send: Send) -> Reply {
    let progress = &mut Progress { send, last_sent: f64::NEG_INFINITY };
    let result = match task {
        Measuring::Profile { is_thorough } => {
            Measured::Profile(profile::run(&request, is_thorough, progress).map(Shared::new))
        }
        Measuring::Likeness(pinned) => {
            Measured::Likeness(Shared::new(likeness::run(*pinned, request, progress)))
        }
        Measuring::Sweep(set_up) => {
            Measured::Sweep(Shared::new(sweep::run(request, &set_up, progress)))
        }
    };
    Reply::Measured { progress: None, result: Some(result) }
}

/// Tells the page how far a job has come, from 0 to 1.
struct Progress<'a> {
    send: Send<'a>,
    last_sent: f64,
}

impl Progress<'_> {
    /// Sends nothing if the last report was only a moment ago.
    fn report(&mut self, share: f32) {
        if js_sys::Date::now() - self.last_sent > PROGRESS_MILLISECONDS {
            (self.send)(Reply::Measured { progress: Some(share), result: None });
            self.last_sent = js_sys::Date::now();
        }
    }

    /// With the part of the result that is known by now.
    fn report_with(&self, share: f32, result: Measured) {
        (self.send)(Reply::Measured { progress: Some(share), result: Some(result) });
    }
}

fn variant_of(request: &RunRequest) -> Variant {
    let RunRequest { sources, options, target, .. } = request;
    Variant { sources: sources.clone(), options: options.clone(), target: *target }
}
