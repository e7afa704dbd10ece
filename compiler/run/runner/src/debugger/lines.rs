//! Stepping by source line.
//!
//! A line may have several sites in a row, as `if (a && b)` has. Stepping stops only at the first.

use run_data::{Direction, FileLine};
use sim_nir::Outline;

use super::source::SourceRun;

/// The scope of the call that a site is in.
fn call_of(outline: &Outline, site: usize) -> Option<usize> {
    outline.functions(outline.sites[site].scope).next()
}

/// For each site, whether it is the rest of a line whose call has just returned.
fn resumes_after_call(outline: &Outline) -> Vec<bool> {
    let mut last_sites = vec![None; outline.scopes.len()];
    let mut resumes = Vec::new();
    for (index, site) in outline.sites.iter().enumerate() {
        let last = last_sites[call_of(outline, index).unwrap_or(0)].replace(index);
        let is_interrupted =
            |last: usize| last + 1 < index && outline.sites[last].line == site.line;
        resumes.push(last.is_some_and(is_interrupted));
    }
    resumes
}

impl SourceRun {
    /// The next or the previous line.
    pub fn line(&mut self, from: u32, direction: Direction) -> Option<u32> {
        self.nearest_stop(from, direction, &vec![true; self.outline.sites.len()])
    }

    /// The next or the previous line of the present function, or of one that has called it.
    pub fn line_over_calls(&mut self, from: u32, direction: Direction) -> Option<u32> {
        // The end of the wave is in the entry point, as is its start.
        let here = self.site_at(from).unwrap_or(0);
        let outline = &self.outline;
        let running: Vec<usize> = outline.functions(outline.sites[here].scope).collect();
        let is_wanted = |(site, resumes): (usize, bool)| {
            let call = call_of(outline, site);
            let is_same_line = resumes && call == running.first().copied();
            call.is_some_and(|call| running.contains(&call)) && !is_same_line
        };
        let wanted: Vec<_> =
            resumes_after_call(outline).into_iter().enumerate().map(is_wanted).collect();
        self.nearest_stop(from, direction, &wanted)
    }

    /// The next or the previous time that one of these lines starts. A line without code stands for
    /// the next that has some.
    pub fn breakpoint(
        &mut self,
        from: u32,
        direction: Direction,
        lines: &[FileLine],
    ) -> Option<u32> {
        let sites = &self.outline.sites;
        let with_code = |line: &FileLine| {
            let later = sites.iter().map(|site| site.line).filter(|it| it >= line);
            later.min().filter(|it| it.file == line.file)
        };
        let lines: Vec<FileLine> = lines.iter().filter_map(with_code).collect();
        let sites = sites.iter().zip(resumes_after_call(&self.outline));
        let wanted: Vec<_> =
            sites.map(|(site, resumes)| lines.contains(&site.line) && !resumes).collect();
        self.nearest_stop(from, direction, &wanted)
    }

    fn nearest_stop(&mut self, from: u32, direction: Direction, wanted: &[bool]) -> Option<u32> {
        let mut visit = self.nearest(from, direction, wanted)?;
        while !self.is_stop(visit) {
            visit = self.nearest(visit, direction, wanted)?;
        }
        Some(visit)
    }

    /// Whether a visit starts a line, or another iteration of a loop that is all on one line.
    fn is_stop(&mut self, visit: u32) -> bool {
        let last = visit.checked_sub(1).and_then(|last| self.site_at(last));
        let (Some(last), Some(site)) = (last, self.site_at(visit)) else { return true };
        let outline = &self.outline;
        let line = outline.sites[site].line;
        if outline.sites[last].line != line || call_of(outline, last) != call_of(outline, site) {
            return true;
        }
        site <= last && outline.sites[site..=last].iter().all(|other| other.line == line)
    }
}
