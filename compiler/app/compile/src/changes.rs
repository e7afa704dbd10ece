//! Checks what a user has changed of the compiler itself: its rules, and the order of its passes.

use core_pipeline::{Options, Placement};
use core_session::{IrKind, Order};
use core_source::Diagnostic;

/// The order of the passes of each IR that has one.
pub fn orders() -> [(IrKind, &'static Order); 3] {
    [
        (IrKind::Nir, nir::pipeline::order()),
        (IrKind::Aco, &aco::ORDER),
        (IrKind::Clauses, &r600::ORDER),
    ]
}

/// Refuses rules that cannot be read and an order that is not sound, whatever the shader or chip.
pub fn check(options: &Options) -> Result<(), Diagnostic> {
    nir::rules::Rulebook::new(options)?;
    check_order(&options.order).map_err(Diagnostic::error)
}

pub fn check_order(placements: &[Placement]) -> Result<(), String> {
    if placements.is_empty() {
        return Ok(());
    }
    let orders = orders().map(|(_, order)| order);
    for order in orders {
        order.arrange(placements).map_err(|why| format!("the passes cannot run so: {why}"))?;
    }
    for placement in placements {
        let Placement { place, after } = placement;
        for place in [place, after] {
            if !orders.iter().any(|order| order.has(place)) {
                return Err(format!(
                    "{place} is no place that a pass can move from or to; `shaderscope passes \
                     --places` lists them"
                ));
            }
        }
        if !orders.iter().any(|order| order.concerns(placement)) {
            return Err(format!("{place} and {after} work on different forms of the shader"));
        }
    }
    Ok(())
}
