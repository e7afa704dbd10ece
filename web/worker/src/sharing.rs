//! One worker's side of a preview that several share. docs/speed.md says how the parts are joined.

use std::cell::RefCell;

use core_source::Diagnostic;
use model::data_job::{ByteBuf, DataJob};
use model::protocol::{Reply, Sharing};
use model::{pack, unpack};
use run_data::RunRequest;
use runner::Previewer;

use crate::{Send, data};

thread_local! {
    /// The run that this worker helps with, and the last part that it took.
    static HELPED: RefCell<Option<(RunRequest, Previewer, usize)>> = const { RefCell::new(None) };
}

pub fn answer(request: RunRequest, task: Sharing, send: Send) -> Result<Reply, Diagnostic> {
    match task {
        Sharing::Part { index, count } => {
            // A run's memory has what its earlier parts wrote, so it cannot go back to one.
            let helped = HELPED.take().filter(|(of, _, last)| *of == request && *last < index);
            let mut previewer = match helped {
                Some((_, previewer, _)) => previewer,
                None => Previewer::new(&request)?,
            };
            let share = previewer.run_part(index, count);
            HELPED.set(Some((request, previewer, index)));
            Ok(Reply::PartDone(index, (!share.is_void).then(|| pack(&share).into())))
        }
        Sharing::Check(shares) => {
            HELPED.set(None);
            Ok(Reply::PartsFit(accept(&mut Previewer::new(&request)?, &shares)))
        }
        Sharing::Join(shares, first_rows) => {
            let mut previewer = Previewer::new(&request)?;
            accept(&mut previewer, &shares);
            data::keep_preview(request.clone(), previewer);
            data::answer(DataJob::Preview(request, first_rows), send)
        }
    }
}

/// Whether all were accepted.
fn accept(previewer: &mut Previewer, shares: &[ByteBuf]) -> bool {
    let mut numbered = shares.iter().enumerate();
    numbered.all(|(index, share)| previewer.accept_part(index, shares.len(), &unpack(share)))
}
