//! A profiled run of the workspace.

use core_source::Diagnostic;
use run_data::RunRequest;
use runner::{Previewer, Thoroughness};
use serde_json::{Value, json};

use super::{Progress, heat_map};

pub fn run(
    request: &RunRequest,
    is_thorough: bool,
    progress: &mut Progress,
) -> Result<Value, String> {
    let thoroughness = if is_thorough { Thoroughness::Everything } else { Thoroughness::Sample };
    let mut previewer = Previewer::profiled(request, thoroughness).map_err(|why| why.message)?;
    loop {
        let share = previewer.run_slice();
        if share >= 1.0 {
            break;
        }
        progress.report(share);
    }

    let preview = previewer.preview();
    let error = preview.diagnostics.into_iter().find(Diagnostic::is_error).map(|why| why.message);
    // What was measured before an error is still of use: it shows which loop never ended.
    let Some(mut profile) = previewer.profile().filter(|it| !it.instructions.is_empty()) else {
        return Err(error.unwrap_or_else(|| "no instruction of the shader ran".to_owned()));
    };
    let map = profile.heat.take().map(|heat| heat_map::lay_out(&heat, preview.picture.as_ref()));
    Ok(json!({ "profile": profile, "map": map, "error": error }))
}
