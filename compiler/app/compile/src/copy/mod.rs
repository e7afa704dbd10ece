//! Copies: listings of NIR, ACO IR or machine code that the user edits and compiles onward.
//!
//! A copy holds no description of its pipeline. It is one more source beside the shaders that it
//! was made from, and its header names a program and a pass. Those shaders are compiled as ever,
//! and as that pass ends the copy takes the program's place:
//!
//! ```text
//! a.vert  --> NIR --> ACO IR --------------------------> machine code
//! a.frag  --> NIR --> ACO IR --schedule--x        .----> machine code
//! frag.aco  --------------------------------------'
//! ```
//!
//! So it has the original's resources, neighbours and launch, and every tool that compiles gets it
//! without knowing.
//!
//! | File | Job |
//! |---|---|
//! | `make`, `editable` | Make a copy of a program, and its text |
//! | `replacer`, `read` | Put copies in their places, and read their text |
//! | `interface` | Sums up what a copy depends on, to tell when that has changed |

#[cfg(feature = "workbench")]
mod editable;
#[cfg(feature = "workbench")]
mod interface;
#[cfg(feature = "workbench")]
mod make;
#[cfg(feature = "workbench")]
mod read;
#[cfg(feature = "workbench")]
mod replacer;

use core_pipeline::{Options, Target};
use core_session::{Event, Ir, PassInfo, Session};
use core_source::Diagnostic;
use inputs::Front;
use request::CopyHeader;

#[cfg(feature = "workbench")]
pub use make::make;
#[cfg(feature = "workbench")]
pub(crate) use replacer::install;

/// Whether `ir`, as this run of the pass has left it, is what the header names.
fn is_place_of(header: &CopyHeader, pass: &PassInfo, run: u32, ir: &dyn Ir) -> bool {
    header.kind == ir.kind()
        && header.after.as_ref().is_none_or(|after| after.name == pass.name && after.run == run)
        && header.parts == ir.parts()
}

/// A draw's state is compiled into the shaders, but a copy was made under the state of `listed`.
/// This fails if the program that it stands for is another under `drawn`.
pub fn check_state(
    front: &Front,
    target: Target,
    listed: &Options,
    drawn: &Options,
) -> Result<(), Diagnostic> {
    if !front.has_late_copy() || listed.state == drawn.state {
        return Ok(());
    }
    let [listed, drawn] = [listed, drawn].map(|options| originals(front, target, options));
    for (index, copy) in front.copies.iter().enumerate() {
        if listed[index] != drawn[index] {
            let message = "this draw's state, such as its topology or its clip planes, needs other \
                           code than the copy was made from";
            let help = "give the compiler the draw's state, and make the copy again";
            return Err(Diagnostic::chip_limit(message).at(copy.span).with_help(help));
        }
    }
    Ok(())
}

/// For each copy, the listing of what the compiler itself has in its place.
fn originals(front: &Front, target: Target, options: &Options) -> Vec<Option<String>> {
    let mut listings = vec![None; front.copies.len()];
    let mut observe = |event: &Event| {
        for (copy, listing) in front.copies.iter().zip(&mut listings) {
            if is_place_of(&copy.header, event.pass, event.run, event.ir) {
                *listing = Some(event.ir.listing().to_string());
            }
        }
    };
    let mut session = Session::new(target, options).observed_by(&mut observe);
    // An error leaves listings out, which is a difference too.
    let _ = crate::link_original(front, &mut session).and_then(|mut linked| {
        crate::optimise(&mut linked, &mut session)?;
        crate::generate(&linked, &mut session)
    });
    listings
}
