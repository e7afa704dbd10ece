//! The jobs that measure runs: the profile, the comparison with a pinned variant, and the sweep.
//!
//! Their results go out as JSON, which the page hands unread to the views in web/glue/measuring.
//! So its own module needs no code for them. types.ts there describes the JSON.

mod heat_map;
mod likeness;
mod profile;
mod sweep;
mod sweep_table;

use model::protocol::{Measuring, Reply};
use run_data::{RunRequest, Variant};
use serde_json::{Value, json};

use crate::Send;

pub fn answer(request: RunRequest, task: Measuring, send: Send) -> Reply {
    let mut progress = Progress { send, last_sent: f64::NEG_INFINITY };
    let outcome = match task {
        Measuring::Profile { is_thorough } => profile::run(&request, is_thorough, &mut progress),
        Measuring::Likeness(pinned) => Ok(likeness::run(pinned, request, &mut progress)),
        Measuring::Sweep(set_up) => Ok(sweep::run(request, &set_up, &mut progress)),
    };
    let result = outcome.unwrap_or_else(|failure| json!({ "failure": failure }));
    Reply::Measured { progress: None, result: Some(result.to_string()) }
}

/// Tells the page how far a job has come.
struct Progress<'a> {
    send: Send<'a>,
    last_sent: f64,
}

impl Progress<'_> {
    /// Sends nothing if the last report was only a moment ago. `share` is from 0 to 1.
    fn report(&mut self, share: f32) {
        if js_sys::Date::now() - self.last_sent > crate::run::PROGRESS_MILLISECONDS {
            (self.send)(Reply::Measured { progress: Some(share), result: None });
            self.last_sent = js_sys::Date::now();
        }
    }

    /// With the part of the result that is known by now.
    fn report_with(&mut self, share: f32, result: &Value) {
        (self.send)(Reply::Measured { progress: Some(share), result: Some(result.to_string()) });
    }
}

fn variant_of(request: &RunRequest) -> Variant {
    let RunRequest { sources, options, target, .. } = request;
    Variant { sources: sources.clone(), options: options.clone(), target: *target }
}
