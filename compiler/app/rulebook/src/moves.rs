//! Turns "put this pass after that one" into a list of placements.
//!
//! A user sees the passes as they now run, some of them moved already. A [`Placement`] names one of
//! the pipeline's own places, and its position in the list settles the rest.

use core_pipeline::{Place, Placement};

use crate::check_order;

/// The placements with a change made, or why that is not sound.
pub type Destination = Result<Vec<Placement>, String>;

/// Changes where one pass runs.
pub struct Mover<'a> {
    pub placements: &'a [Placement],
    pub place: &'a Place,
}

impl Mover<'_> {
    /// Right after `other`, wherever that now is.
    pub fn move_after(&self, other: &Place) -> Destination {
        insert(self.others(), self.place.clone(), other)
    }

    /// Once more, right after itself.
    pub fn repeat(&self) -> Destination {
        let places = self.placements.iter().map(|placement| &placement.place);
        let added = places.filter(|place| place.is_added && place.pass == self.place.pass);
        let number = added.map(|place| place.number).max().unwrap_or(0).saturating_add(1);
        let again = Place { pass: self.place.pass.clone(), number, is_added: true };
        insert(self.placements.to_vec(), again, self.place)
    }

    /// Back to its own place, or away if it was added. `None` if it was neither moved nor added.
    pub fn put_back(&self) -> Option<Destination> {
        let others = self.others();
        (others.len() < self.placements.len()).then(|| check_order(&others).map(|()| others))
    }

    fn others(&self) -> Vec<Placement> {
        self.placements.iter().filter(|it| it.place != *self.place).cloned().collect()
    }
}

fn insert(mut placements: Vec<Placement>, place: Place, other: &Place) -> Destination {
    let (position, after) = match placements.iter().position(|it| it.place == *other) {
        Some(position) => (position + 1, placements[position].after.clone()),
        // It goes before those that follow the same pass already.
        None => {
            let first = placements.iter().position(|it| it.after == *other);
            (first.unwrap_or(placements.len()), other.clone())
        }
    };
    placements.insert(position, Placement { place, after });
    check_order(&placements)?;
    Ok(placements)
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    fn change(before: &[&str], place: &str, how: impl Fn(Mover) -> Destination) -> String {
        let placements: Vec<Placement> = before.iter().map(|text| text.parse().unwrap()).collect();
        let changed = how(Mover { placements: &placements, place: &place.parse().unwrap() });
        changed.map_or_else(|reason| reason, |placements| placements.iter().join(", "))
    }

    #[test]
    fn a_pass_lands_right_after_another_even_if_that_has_moved() {
        let after = |other: &'static str| move |it: Mover| it.move_after(&other.parse().unwrap());
        let before = ["opt_sink after opt_licm"];
        assert_eq!(
            change(&before, "opt_cse", after("opt_licm")),
            "opt_cse after opt_licm, opt_sink after opt_licm"
        );
        assert_eq!(
            change(&before, "opt_cse", after("opt_sink")),
            "opt_sink after opt_licm, opt_cse after opt_licm"
        );
        assert!(change(&before, "opt_sink", after("lower_io")).contains("opt_sink needs"));
    }

    #[test]
    fn repeats_are_numbered_and_can_be_taken_back() {
        let before = ["opt_cse+1 after opt_licm"];
        assert_eq!(
            change(&before, "opt_cse+1", |it| it.repeat()),
            "opt_cse+1 after opt_licm, opt_cse+2 after opt_licm"
        );
        assert_eq!(change(&before, "opt_cse+1", |it| it.put_back().unwrap()), "");
    }
}
