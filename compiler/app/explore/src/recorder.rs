//! Watches one compilation, and keeps its timeline and the listings that were asked for.
//!
//! Passes change a program in place, so a listing has to be made just as its pass ends. The listing
//! that a pass *started from* is harder: nobody knows which pass is next until it has run. So while
//! such a request is open, the program is kept after each change, and only the right copy is
//! printed. Its lines get their origins only then, so one that has since been merged with another
//! has the origins of both.

use std::collections::BTreeMap;

use compile::MachineCode;
use core_listing::Trace;
use core_pipeline::{Part, Target};
use core_session::{DeferredListing, Event, Ir, IrKind, PassRef, PassRole};
use request::{Dump, DumpRequest, Request, Step};

/// Tells one form of one program from all others of a compilation.
type ProgramKey = (IrKind, Vec<Part>);

/// A program as one pass left it.
struct Version {
    pass: PassRef,
    role: Option<PassRole>,
    /// Only kept while a request waits for the listing before some pass.
    listing: Option<DeferredListing>,
}

/// The two newest versions of a program.
struct Versions {
    latest: Version,
    previous: Option<Version>,
}

/// A dump request for this chip, and the dumps that have been made for it.
struct Order<'a> {
    request: &'a DumpRequest,
    dumps: &'a mut Vec<Dump>,
    /// The programs that need no more attention.
    served: Vec<Vec<Part>>,
}

impl Order<'_> {
    fn waits_for(&self, (kind, parts): &ProgramKey) -> bool {
        self.request.kind == *kind
            && wants_program(self.request, parts)
            && !self.served.contains(parts)
    }

    fn names(&self, version: &Version) -> bool {
        match (&self.request.after, self.request.role) {
            (Some(pass), _) => *pass == version.pass,
            (None, Some(role)) => Some(role) == version.role,
            (None, None) => false,
        }
    }
}

pub fn wants_program(request: &DumpRequest, parts: &[Part]) -> bool {
    request.stage.is_none_or(|stage| parts.contains(&stage.into()))
}

pub struct Recorder<'a> {
    orders: Vec<Order<'a>>,
    programs: BTreeMap<ProgramKey, Versions>,
    keeps_timeline: bool,
    timeline: Vec<Step>,
}

impl<'a> Recorder<'a> {
    /// `dumps` has a list for each of the request's dump requests.
    pub fn new(request: &'a Request, target: Target, dumps: &'a mut [Vec<Dump>]) -> Self {
        let mut orders = Vec::new();
        for (request, dumps) in request.dumps.iter().zip(dumps) {
            if request.target == target {
                // A request may name a chip twice, and is then served the first time.
                let served = dumps.iter().map(|dump| dump.parts.clone()).collect();
                orders.push(Order { request, dumps, served });
            }
        }
        Self {
            orders,
            programs: BTreeMap::new(),
            keeps_timeline: request.timeline,
            timeline: Vec::new(),
        }
    }

    pub fn record(&mut self, event: &Event) {
        if self.keeps_timeline {
            self.add_step(event);
        }
        let key = (event.ir.kind(), event.ir.parts());
        if !self.orders.iter().any(|order| order.waits_for(&key)) {
            return;
        }

        let previous = self.programs.remove(&key).map(|versions| versions.latest);
        let looks_back = self.orders.iter().any(|it| it.request.before && it.waits_for(&key));
        let listing = match &previous {
            _ if !looks_back => None,
            Some(previous) if !event.changed => previous.listing.clone(),
            _ => Some(event.ir.deferred_listing()),
        };
        let latest = Version { pass: event.pass_ref(), role: event.pass.role, listing };
        self.programs.insert(key, Versions { latest, previous });

        let is_final =
            matches!(event.pass.role, Some(PassRole::LastBeforeAssembler | PassRole::Assembler));
        self.capture(event.ir, event.trace, is_final);
    }

    fn add_step(&mut self, event: &Event) {
        let kind = event.ir.kind();
        let parts = event.ir.parts();
        // Counting walks the whole program, and most passes change nothing.
        let instructions = match self.timeline.last() {
            Some(last) if !event.changed && last.kind == kind && last.parts == parts => {
                last.instructions
            }
            _ => event.ir.instruction_count() as u32,
        };
        self.timeline.push(Step {
            kind,
            parts,
            pass: event.pass_ref(),
            place: event.place.cloned(),
            role: event.pass.role,
            changed: event.changed,
            skipped: event.skipped,
            instructions,
            remarks: event.trace.take_remarks(),
        });
    }

    /// Serves each request that names the program's latest pass. Once the program is final in this
    /// form, it serves all that still wait.
    pub fn capture(&mut self, ir: &dyn Ir, trace: &Trace, is_final: bool) {
        let key = (ir.kind(), ir.parts());
        let Some(Versions { latest, previous }) = self.programs.get(&key) else { return };
        let (_, parts) = &key;
        for order in &mut self.orders {
            let is_due = is_final || order.names(latest);
            if !is_due || !order.waits_for(&key) {
                continue;
            }
            order.served.push(parts.clone());
            let (after, mut listing) = match previous {
                _ if !order.request.before => (latest.pass.clone(), ir.listing()),
                Some(Version { pass, listing: Some(list), .. }) => (pass.clone(), list()),
                // The pass made this form, so there is no listing of it from before.
                _ => continue,
            };
            trace.annotate(&mut listing);
            order.dumps.push(Dump { parts: parts.clone(), after, listing, executable: None });
        }
    }

    /// Pairs each listing of machine code with its executable, and gives the timeline.
    pub fn finish(self, code: &MachineCode) -> Vec<Step> {
        for order in self.orders {
            if order.request.kind == IrKind::Isa {
                for dump in order.dumps {
                    dump.executable = code.executable_of(&dump.parts);
                }
            }
        }
        self.timeline
    }
}
