//! Copies of listings: unedited they give the original, and edited they give what was written.

mod edits;
mod round_trips;

use shaderscope::run::{Comparer, Likeness, SameRequest, Variant};
use shaderscope::{DumpRequest, Options, Source, Target};

fn with(sources: &[Source], copy: &Source) -> Vec<Source> {
    [sources, std::slice::from_ref(copy)].concat()
}

fn make(sources: &[Source], wanted: &DumpRequest) -> Source {
    shaderscope::copy::make(sources, &Options::default(), wanted, None).unwrap()
}

/// `None` if `same` cannot run them.
fn judge(sources: [&[Source]; 2], target: Target) -> Option<Likeness> {
    let variants = sources.map(|it| Variant { sources: it.to_vec(), target, ..Variant::default() });
    let mut comparer = Comparer::new(&SameRequest { variants, ..SameRequest::default() }).ok()?;
    loop {
        if let Some(sameness) = comparer.advance() {
            return Some(sameness.verdict);
        }
    }
}
