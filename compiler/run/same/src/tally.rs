//! Keeps account, output by output, of what the rounds have compared and what they could not.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use core_pipeline::Slot;
use run_data::Divergence;

use crate::contrast::Judgement;
use crate::describe::Describer;
use crate::generate::{Launch, Memory};
use crate::results::Place;
use crate::round::Judged;

/// With a larger share of an output's values unstable, an edit could hide among them, such as
/// one to the hash that lights the few stars of a sky.
const MOST_UNSTABLE: f64 = 0.002;
/// Random data makes many results undefined, and says nothing against the rest.
const MOST_UNDEFINED: f64 = 0.5;

pub const FIRST_PIPELINE: &str = "the first pipeline";

/// A vector that a stage writes, a buffer or an image.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Shape,
    Emitted,
    Vertex(Slot),
    Kept,
    Pixel(Slot),
    Buffer(usize),
    Image(usize),
}

/// One component or member of a group, over all invocations.
fn output_of(place: Place, memory: &Memory) -> (Group, u32) {
    match place {
        Place::Shape => (Group::Shape, 0),
        Place::Emitted { .. } => (Group::Emitted, 0),
        Place::Vertex { location, .. } => (Group::Vertex(location.slot), location.component.into()),
        Place::Kept { .. } => (Group::Kept, 0),
        Place::Pixel { location, .. } => (Group::Pixel(location.slot), location.component.into()),
        Place::Buffer { buffer, offset } => {
            (Group::Buffer(buffer), memory.written_buffers[&buffer].cell_at(offset).1)
        }
        Place::Texel { texture, channel, .. } => (Group::Image(texture), channel.into()),
    }
}

#[derive(Default)]
struct Account {
    name: String,
    agreed: u64,
    unstable: u64,
    undefined: u64,
    /// The first value that agreed.
    sample: Option<u32>,
    /// Another has agreed since.
    varies: bool,
    first_has_written: bool,
    /// An invocation in which only the second side wrote it.
    only_second: Option<Divergence>,
}

#[derive(Default)]
pub struct Tally {
    accounts: BTreeMap<(Group, u32), Account>,
    /// For each size of dispatch, a hash of the places that it wrote in its first round.
    footprints: BTreeMap<[u32; 3], u64>,
    /// The data has decided which places were written.
    footprint_varies: bool,
}

impl Tally {
    pub fn add(&mut self, judged: &[Judged], describer: &Describer) {
        for one in judged {
            let output = output_of(one.place, &describer.trial.memory);
            let account = self.accounts.entry(output).or_insert_with(|| Account {
                name: describer.output(one.place),
                ..Account::default()
            });
            account.first_has_written |= one.values[0].is_some();
            if !account.first_has_written && one.values[1].is_some() {
                account.only_second.get_or_insert_with(|| describer.divergence(one));
            }
            match (one.judgement, one.values[0]) {
                // Two NaNs, or two undefined values, show nothing of how they were computed.
                (Judgement::Agrees, Some(number)) if !number.is_nan() => {
                    account.agreed += 1;
                    account.varies |= *account.sample.get_or_insert(number.bits) != number.bits;
                }
                (Judgement::Unstable, _) => account.unstable += 1,
                (Judgement::Undefined, _) => account.undefined += 1,
                _ => {}
            }
        }
        if let Launch::Dispatch([workgroups, _]) = describer.trial.launch {
            self.add_footprint(workgroups, judged);
        }
    }

    /// The data may decide where a constant is stored.
    fn add_footprint(&mut self, workgroups: [u32; 3], judged: &[Judged]) {
        let mut hasher = DefaultHasher::new();
        for one in judged {
            one.place.hash(&mut hasher);
        }
        let footprint = hasher.finish();
        self.footprint_varies |=
            *self.footprints.entry(workgroups).or_insert(footprint) != footprint;
    }

    pub fn compared(&self) -> u64 {
        self.accounts.values().map(|account| account.agreed).sum()
    }

    /// An output that the second side writes and the first never does.
    pub fn missing_in_first(&self) -> Option<Divergence> {
        let mut missing = self.accounts.values().filter(|account| !account.first_has_written);
        missing.find_map(|account| account.only_second.clone())
    }

    /// Why agreement so far does not show that the two are the same.
    pub fn doubt(&self) -> Option<String> {
        if self.accounts.is_empty() {
            return Some("the shaders wrote no output, buffer or image".to_owned());
        }
        let accounts: Vec<_> = self.accounts.iter().collect();
        for group in accounts.chunk_by(|first, second| first.0.0 == second.0.0) {
            let any = |test: fn(&Account) -> bool| group.iter().any(|(_, account)| test(account));
            let may_have_blanks = match group[0].0.0 {
                Group::Buffer(_) => false,
                // Varyings are often declared and left unset.
                Group::Vertex(_) if !any(|account| account.first_has_written) => true,
                // So are some components, but then the rest must be more than a constant alpha.
                _ => any(|account| account.varies),
            };
            if !may_have_blanks && any(|account| account.agreed + account.unstable == 0) {
                let name = &group[0].1.name;
                return Some(format!("all or part of {name} was always undefined or a NaN"));
            }
        }
        let [unstable, undefined] = self.worst_gaps(FIRST_PIPELINE);
        let too_wide = |gap: Option<(f64, String)>, most| gap.filter(|(share, _)| *share > most);
        if let Some((_, reason)) =
            too_wide(unstable, MOST_UNSTABLE).or(too_wide(undefined, MOST_UNDEFINED))
        {
            return Some(reason);
        }
        let varies = self.footprint_varies || self.accounts.values().any(|account| account.varies);
        (!varies).then(|| "nothing that was observed depends on the data".to_owned())
    }

    /// `first` is what they call the first side.
    pub fn notes(&self, first: &str) -> impl Iterator<Item = String> + use<> {
        self.worst_gaps(first).into_iter().flatten().map(|(_, note)| note)
    }

    /// The largest share of one output that is unstable, and that is undefined, each in words too.
    fn worst_gaps(&self, first: &str) -> [Option<(f64, String)>; 2] {
        let worst = |count: fn(&Account) -> u64, reason: &str| {
            let share = |account: &Account| {
                count(account) as f64
                    / (account.agreed + account.unstable + account.undefined) as f64
            };
            let affected = self.accounts.values().filter(|account| count(account) > 0);
            let account =
                affected.max_by(|first, second| share(first).total_cmp(&share(second)))?;
            let percent = (100.0 * share(account)).ceil();
            let text =
                format!("up to {percent}% of the values of {} differ, {reason}", account.name);
            Some((share(account), text))
        };
        [
            worst(|account| account.unstable, "where rounding alone can move them as far"),
            worst(|account| account.undefined, &format!("where {first} leaves them undefined")),
        ]
    }
}
