//! Tells the debugger's [`Observer`] what a wave does.
//!
//! Beside each value in private memory it keeps which operation computed that. So after `b = a`, or
//! after a function has returned a value, the debugger can still say what became of its code.

use std::cell::RefCell;
use std::rc::Rc;

use run_data::Watch;
use rustc_hash::{FxHashMap, FxHashSet};
use sim::mask::lanes;

use super::{MAX_LANES, Register, Wave};
use crate::bytecode::{Bytecode, Control, Place, Reg, Space, Step};
use crate::inspection::{NO_OPERATION, Observer, Outline, Producers};

/// What bytecode has besides its steps if it was made for the debugger.
#[derive(Debug)]
pub struct Probe {
    pub outline: Outline,
    pub observer: Rc<RefCell<dyn Observer>>,
    /// The words of the outline's rows.
    pub shown_words: FxHashSet<u32>,
    /// By the position of a store.
    pub stored: FxHashMap<usize, Producer>,
    /// What [`Observer::ends`] gets.
    pub painted: Vec<Reg>,
}

/// Where the value in a register comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Producer {
    Operation(u32),
    /// Private memory, so only a run can tell.
    Loaded,
}

pub struct Tracer {
    invocations: Vec<Option<Watch>>,
    /// The observer wants this wave's sites and writes.
    is_followed: bool,
    /// By the depth of a loop's frame.
    iterations: Vec<u32>,
    word_producers: FxHashMap<u32, Producers>,
    /// Of the registers that were loaded from private memory.
    register_producers: FxHashMap<Reg, Producers>,
}

impl Wave {
    /// Call after each launch, with the invocation that each lane runs.
    pub fn identify(&mut self, code: &Bytecode, invocation: impl Fn(usize) -> Option<Watch>) {
        let Some(probe) = &code.probe else { return };
        let invocations: Vec<_> = lanes(self.exec).map(invocation).collect();
        self.tracer = Some(Box::new(Tracer {
            is_followed: probe.observer.borrow_mut().starts(&invocations),
            invocations,
            iterations: vec![0; code.frame_count],
            word_producers: FxHashMap::default(),
            register_producers: FxHashMap::default(),
        }));
    }

    /// Call after the step `at` has run.
    #[inline]
    pub(super) fn trace(&mut self, code: &Bytecode, at: usize) {
        if let Some(mut tracer) = self.tracer.take_if(|tracer| tracer.is_followed) {
            tracer.follow(self, code, at);
            self.tracer = Some(tracer);
        }
    }

    pub(super) fn end_tracing(&mut self, code: &Bytecode) {
        let (Some(tracer), Some(probe)) = (self.tracer.take(), &code.probe) else { return };
        let painted: Vec<Register> = probe.painted.iter().map(|&register| self[register]).collect();
        probe.observer.borrow_mut().ends(&tracer.invocations, &painted);
    }

    /// The word of private memory that a lane accesses, unless its index is undefined.
    fn word_of(&self, place: &Place, lane: usize) -> Option<u32> {
        let word = self[place.offset].get(lane)?.wrapping_add(place.base) / 4;
        ((word as usize) < self.private.len()).then_some(word)
    }
}

impl Tracer {
    fn follow(&mut self, wave: &Wave, code: &Bytecode, at: usize) {
        let Some(probe) = &code.probe else { return };
        match &code.steps[at] {
            Step::Site(site) if wave.exec != 0 => {
                probe.observer.borrow_mut().reaches(*site, &self.iterations, wave.exec);
            }
            Step::Control(Control::Enter { frame }) => self.iterations[*frame] = 0,
            Step::Control(Control::Repeat { frame, .. }) => self.iterations[*frame] += 1,
            Step::Load { dst, place, .. } if place.space == Space::Private => {
                self.load(wave, *dst, place);
            }
            Step::Store { src, place, .. } if place.space == Space::Private => {
                let producers = match probe.stored.get(&at) {
                    Some(&Producer::Operation(operation)) => Some([operation; MAX_LANES]),
                    Some(Producer::Loaded) => self.register_producers.get(src).copied(),
                    None => None,
                };
                self.store(wave, probe, place, &producers.unwrap_or([NO_OPERATION; MAX_LANES]));
            }
            Step::Clear(words) => {
                for word in words.clone() {
                    self.report(wave, probe, word);
                }
            }
            _ => {}
        }
    }

    fn load(&mut self, wave: &Wave, dst: Reg, place: &Place) {
        let mut producers = [NO_OPERATION; MAX_LANES];
        for (word, lanes_of_word) in accessed_words(wave, place) {
            let Some(stored) = self.word_producers.get(&word) else { continue };
            for lane in lanes(lanes_of_word) {
                producers[lane] = stored[lane];
            }
        }
        self.register_producers.insert(dst, producers);
    }

    fn store(&mut self, wave: &Wave, probe: &Probe, place: &Place, producers: &Producers) {
        for (word, lanes_of_word) in accessed_words(wave, place) {
            let stored = self.word_producers.entry(word).or_insert([NO_OPERATION; MAX_LANES]);
            for lane in lanes(lanes_of_word) {
                stored[lane] = producers[lane];
            }
            self.report(wave, probe, word);
        }
    }

    fn report(&self, wave: &Wave, probe: &Probe, word: u32) {
        if !probe.shown_words.contains(&word) {
            return;
        }
        let mut contents = wave.private[word as usize];
        // The interpreter goes on storing for discarded lanes, which the source does not.
        contents.poison |= wave.terminated;
        let producers = self.word_producers.get(&word).unwrap_or(&[NO_OPERATION; MAX_LANES]);
        probe.observer.borrow_mut().writes(word, &contents, producers);
    }
}

/// Each word that the active lanes access, with the lanes that do.
fn accessed_words(wave: &Wave, place: &Place) -> Vec<(u32, u64)> {
    if place.offset == crate::bytecode::ZERO {
        return Vec::from_iter(wave.word_of(place, 0).map(|word| (word, wave.exec)));
    }
    let mut words: Vec<(u32, u64)> = Vec::new();
    for lane in lanes(wave.exec) {
        let Some(word) = wave.word_of(place, lane) else { continue };
        match words.iter_mut().find(|(known, _)| *known == word) {
            Some((_, lanes_of_word)) => *lanes_of_word |= 1 << lane,
            None => words.push((word, 1 << lane)),
        }
    }
    words
}
