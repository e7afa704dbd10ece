//! Works out where the timeline can offer to move a pass.

use core_pipeline::Place;
use model::reordering::{Offer, ReorderJob, Reorderings};
use rulebook::{Destination, Mover};

pub fn answer(job: &ReorderJob) -> Reorderings {
    let ReorderJob { placements, place, steps } = job;
    let mover = Mover { placements, place };
    let offer = |destination: Destination| destination.map(|order| (order, place.clone()));

    // A loop comes by its places again, and each counts where it first came.
    let mut places: Vec<&Place> = Vec::new();
    for (place, _) in steps {
        if !places.contains(&place) {
            places.push(place);
        }
    }
    let position = places.iter().position(|other| *other == place).unwrap_or(places.len());
    places.retain(|other| *other != place);
    let after: Vec<(Place, Offer)> =
        places.iter().map(|&other| (other.clone(), offer(mover.move_after(other)))).collect();

    // To go after the pass just before it would be to stay.
    let before = position.saturating_sub(1);
    let is_listed =
        |other: &&Place| steps.iter().any(|(step, is_listed)| step == *other && *is_listed);
    let previous = places[..position].iter().rposition(is_listed).unwrap_or(0);
    let next = position + places[position..].iter().position(is_listed).unwrap_or(0);
    let earlier = (0..previous).rev().chain(previous..before);
    let later = (next..after.len()).chain((position..next).rev());

    let again = mover.repeat().map(|order| {
        let added = order.iter().find(|it| !placements.contains(it));
        let added = added.map_or(place, |it| &it.place).clone();
        (order, added)
    });
    Reorderings {
        earlier: first_allowed(earlier.map(|index| &after[index].1), "nothing comes before it"),
        later: first_allowed(later.map(|index| &after[index].1), "nothing comes after it"),
        again,
        back: mover.put_back().map(offer),
        after,
    }
}

/// If all are refused, the reason is the first one's.
fn first_allowed<'a>(mut offers: impl Iterator<Item = &'a Offer> + Clone, if_none: &str) -> Offer {
    let allowed = offers.clone().find(|offer| offer.is_ok());
    allowed.or(offers.next()).cloned().unwrap_or_else(|| Err(if_none.to_owned()))
}
