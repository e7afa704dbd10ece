//! A profiled run of the workspace.

use core_source::Diagnostic;
use model::measured::ProfileReport;
use run_data::RunRequest;
use runner::{Previewer, Thoroughness};

use super::Progress;

pub fn run(
    request: &RunRequest,
    is_thorough: bool,
    progress: &mut Progress,
) -> Result<ProfileReport, String> {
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
    let Some(profile) = previewer.profile().filter(|it| !it.instructions.is_empty()) else {
        return Err(error.unwrap_or_else(|| "no instruction of the shader ran".to_owned()));
    };
    Ok(ProfileReport::new(profile, preview.picture.as_ref(), error))
}
