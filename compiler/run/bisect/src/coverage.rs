//! Keeps account of what was not compared, and gives the verdict where no fault was found.

use run_data::Verdict;

/// With less of the results compared than this, "no fault found" would claim too much.
const ENOUGH: f32 = 0.5;

/// A share of the results, from 0 to 1, that was not compared.
struct Gap {
    share: f32,
    reason: String,
}

impl Gap {
    /// `cause` is a plural, such as "undefined values".
    fn new(share: f32, cause: &str, detail: &str) -> Self {
        let percent = (100.0 * share).ceil();
        let reason =
            format!("{cause} keep {percent}% of the results from being compared: {detail}");
        Self { share, reason }
    }
}

#[derive(Default)]
pub struct Coverage {
    gaps: Vec<Gap>,
    /// The most that any one comparison had to let pass.
    most_excused: Option<Gap>,
}

impl Coverage {
    /// Notes that none of the results could be compared, for some pass or for all.
    pub fn block(&mut self, reason: String) {
        self.gaps.push(Gap { share: 1.0, reason });
    }

    /// Notes something that was left out, and that is no share of the results.
    pub fn remark(&mut self, reason: &str) {
        self.gaps.push(Gap { share: 0.0, reason: reason.to_owned() });
    }

    /// Notes results that no comparison could judge.
    pub fn leave_out(&mut self, share: f32, cause: &str, detail: &str) {
        if share > 0.0 {
            self.gaps.push(Gap::new(share, cause, detail));
        }
    }

    /// Notes results that changed in one comparison, and may rightly have.
    pub fn excuse(&mut self, share: f32, cause: &str, detail: &str) {
        if share > self.most_excused.as_ref().map_or(0.0, |gap| gap.share) {
            self.most_excused = Some(Gap::new(share, cause, detail));
        }
    }

    /// The verdict if no pass is to blame, and the notes on it.
    pub fn conclude(self) -> (Verdict, Vec<String>) {
        let Self { mut gaps, most_excused } = self;
        // Results that changed are mostly the undefined ones, which have their note already.
        if let Some(excused) = most_excused
            && gaps.iter().all(|gap| gap.share < excused.share)
        {
            gaps.push(excused);
        }
        // Gaps may overlap, so the widest one decides.
        gaps.sort_by(|first, second| second.share.total_cmp(&first.share));
        let is_enough = gaps.first().is_none_or(|gap| 1.0 - gap.share >= ENOUGH);
        let mut notes: Vec<String> = gaps.into_iter().map(|gap| gap.reason).collect();
        notes.dedup();
        let verdict =
            if is_enough { Verdict::NoFault } else { Verdict::CannotTell(notes.remove(0)) };
        (verdict, notes)
    }
}
