//! The order of one IR's passes, and what a user's [`Placement`]s make of it.
//!
//! A pass declares the [`Property`]s that it needs of the code, and those that it makes or ends.
//! An order is sound if every pass finds what it needs. That is checked on the list alone, as if
//! every condition in the pipeline held, so the answer is the same for every shader.

use std::borrow::Cow;

use core_pipeline::{Place, Placement};

use crate::{PassInfo, Property};

pub const MAX_PLACEMENTS: usize = 32;

/// The passes of one IR, as its pipeline lists them.
pub struct Order {
    /// The pass of each of the pipeline's places. An index into this is called a slot.
    passes: Vec<&'static PassInfo>,
    /// The slots in the order in which they run. Some come up several times.
    sequence: Vec<usize>,
    /// What is true of the code that the first pass gets.
    given: &'static [Property],
    /// What must be true of the code that the last pass leaves.
    promised: &'static [Property],
    usual: Arrangement,
}

/// A pass to run.
#[derive(Clone)]
pub struct Turn {
    /// Where the pipeline has the pass, and so says how to run it.
    pub slot: usize,
    pub place: Place,
}

/// For each slot, what runs when the pipeline gets there.
#[derive(Clone)]
pub struct Arrangement(Vec<Vec<Turn>>);

impl Arrangement {
    pub fn at(&self, slot: usize) -> &[Turn] {
        &self.0[slot]
    }
}

impl Order {
    pub fn new(
        passes: Vec<&'static PassInfo>,
        sequence: Vec<usize>,
        given: &'static [Property],
        promised: &'static [Property],
    ) -> Self {
        let mut turns = Vec::new();
        for (slot, pass) in passes.iter().enumerate() {
            let number = passes[..=slot].iter().filter(|other| other.name == pass.name).count();
            let place = Place { pass: pass.name.into(), number: number as u32, is_added: false };
            turns.push(vec![Turn { slot, place }]);
        }
        Self { passes, sequence, given, promised, usual: Arrangement(turns) }
    }

    /// For a pipeline that runs its passes once, from top to bottom.
    pub fn straight(passes: Vec<&'static PassInfo>, given: &'static [Property]) -> Self {
        let sequence = (0..passes.len()).collect();
        Self::new(passes, sequence, given, &[])
    }

    /// The pipeline's own places, by slot.
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        self.usual.0.iter().map(|turns| &turns[0].place)
    }

    /// The pass of each of those.
    pub fn passes(&self) -> &[&'static PassInfo] {
        &self.passes
    }

    /// An added place counts as the first of its pass.
    fn slot_of(&self, place: &Place) -> Option<usize> {
        self.places().position(|own| own == place || (place.is_added && own.pass == place.pass))
    }

    pub fn has(&self, place: &Place) -> bool {
        self.slot_of(place).is_some()
    }

    /// The slot of the placement's pass, and the slot that it goes to. One list of placements
    /// serves all IRs, so they may be another's.
    fn slots_of(&self, placement: &Placement) -> Option<(usize, usize)> {
        self.slot_of(&placement.place).zip(self.slot_of(&placement.after))
    }

    pub fn concerns(&self, placement: &Placement) -> bool {
        self.slots_of(placement).is_some()
    }

    /// Carries out the placements that concern this order, or says why the result is not sound.
    pub fn arrange(&self, placements: &[Placement]) -> Result<Cow<'_, Arrangement>, String> {
        if placements.len() > MAX_PLACEMENTS {
            return Err(format!("at most {MAX_PLACEMENTS} passes can be moved or added"));
        }
        let mut arrangement = Cow::Borrowed(&self.usual);
        let mut placed = Vec::new();
        for placement in placements {
            let Some((slot, destination)) = self.slots_of(placement) else { continue };
            let Placement { place, after } = placement;
            check_movable(self.passes[slot])?;
            if after.is_added {
                return Err(format!("{after} is added itself, so name the place that it follows"));
            }
            if placed.contains(&place) {
                return Err(format!("{place} is placed twice"));
            }
            placed.push(place);
            let Arrangement(turns) = arrangement.to_mut();
            turns[slot].retain(|turn| turn.place != *place);
            turns[destination].push(Turn { slot, place: place.clone() });
        }
        if !placed.is_empty() {
            self.check(&arrangement)?;
        }
        Ok(arrangement)
    }

    /// Follows the properties from pass to pass.
    fn check(&self, arrangement: &Arrangement) -> Result<(), String> {
        let mut state = State { holding: self.given.to_vec(), ended: Vec::new() };
        for turn in self.sequence.iter().flat_map(|&slot| arrangement.at(slot)) {
            let pass = self.passes[turn.slot];
            self.require(pass.name, pass.needs, &state)?;
            state.holding.retain(|property| !pass.ends.contains(property));
            state.ended.extend(pass.ends.iter().map(|&property| (property, pass.name)));
            state.holding.extend(pass.makes);
        }
        self.require("the back end", self.promised, &state)
    }

    fn require(&self, who: &str, needs: &[Property], state: &State) -> Result<(), String> {
        let Some(missing) = needs.iter().find(|need| !state.holding.contains(need)) else {
            return Ok(());
        };
        let ender = state.ended.iter().rfind(|(property, _)| property == missing);
        let maker = self.passes.iter().find(|pass| pass.makes.contains(missing));
        let cause = match (ender, maker) {
            (Some((_, ender)), _) => format!("which it is not after {ender}"),
            (None, Some(maker)) => format!("which it is not before {}", maker.name),
            (None, None) => "which it never is".to_owned(),
        };
        Err(format!("{who} needs the code to be {}, {cause}", missing.adjective))
    }
}

/// What is known of the code between two passes.
struct State {
    holding: Vec<Property>,
    /// Each with the name of the pass that ended it.
    ended: Vec<(Property, &'static str)>,
}

fn check_movable(pass: &PassInfo) -> Result<(), String> {
    if !pass.optional {
        return Err(format!("{} is not optional, so it stays where it is", pass.name));
    }
    if pass.needs.is_empty() {
        return Err(format!("{} is written for the one place that it has", pass.name));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pass;

    const FLAT: Property = Property::new("flat");
    static FLATTEN: PassInfo = pass!("flatten", "").makes(&[FLAT]);
    static TIDY: PassInfo = pass!(optional "tidy", "").needs(&[FLAT]);
    static FOLD: PassInfo = pass!(optional "fold", "").needs(&[FLAT]).ends(&[FLAT]);
    static HINT: PassInfo = pass!(optional "hint", "");

    fn arranged(placements: &[&str]) -> Result<String, String> {
        let order = Order::straight(vec![&HINT, &FLATTEN, &TIDY, &TIDY, &FOLD], &[]);
        let placements: Vec<_> = placements.iter().map(|text| text.parse().unwrap()).collect();
        let arrangement = order.arrange(&placements)?;
        let places = arrangement.0.iter().flatten().map(|turn| turn.place.to_string());
        Ok(places.collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn passes_move_and_repeat_in_the_order_of_the_list() {
        assert_eq!(arranged(&["other after tidy"]).unwrap(), "hint flatten tidy tidy@2 fold");
        assert_eq!(
            arranged(&["tidy@2 after flatten", "tidy+1 after flatten", "fold after tidy@2"])
                .unwrap(),
            "hint flatten tidy@2 tidy+1 tidy fold"
        );
    }

    #[test]
    fn a_refusal_names_the_need_and_the_pass_that_decides_it() {
        for (placement, reason) in [
            ("tidy after hint", "tidy needs the code to be flat, which it is not before flatten"),
            ("tidy after fold", "tidy needs the code to be flat, which it is not after fold"),
            ("fold after tidy", "tidy needs the code to be flat, which it is not after fold"),
            ("flatten after tidy", "flatten is not optional, so it stays where it is"),
            ("hint+1 after fold", "hint is written for the one place that it has"),
        ] {
            assert_eq!(arranged(&[placement]).unwrap_err(), reason);
        }
        assert!(arranged(&["tidy+1 after tidy"; 2]).unwrap_err().contains("twice"));
    }
}
