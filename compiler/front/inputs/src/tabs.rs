//! A Shadertoy project, whose passes are shaders of their own. One compilation takes one of them.

use core_pipeline::{Options, Stage};
use core_source::Diagnostic;
use itertools::Itertools;

use crate::front::Front;

impl Front {
    /// Leaves the units of the tab that the options pick. The other tabs are only checked, so that
    /// a mistake in any of them shows.
    pub(crate) fn choose_tab(&mut self, options: &Options) {
        let Some(project) = self.project_of_files() else { return };
        // A file may have a tab's name by chance, as the header or the vertex shader of a lone toy.
        let is_pass = |&(_, file): &(_, usize)| {
            let mut units = self.glsl_units.iter();
            units.any(|unit| unit.file.index() == file && unit.stage == Stage::Fragment)
        };
        if !project.tabs.iter().all(is_pass) {
            return;
        }
        let Some(chosen) = project.chosen(options.entry.as_deref()) else {
            let entry = options.entry.as_deref().unwrap_or_default();
            let error = Diagnostic::error(format!("the project has no tab named `{entry}`"));
            let tabs = project.tabs.iter().map(|(tab, _)| tab).join(", ");
            return self.diagnostics.push(error.with_help(format!("its tabs are {tabs}")));
        };

        let defines = options.defines.clone();
        let glsl_options = glsl::Options { api: options.api, defines, ..glsl::Options::default() };
        let all = std::mem::take(&mut self.glsl_units);
        for &(tab, file) in &project.tabs {
            let belongs = |unit: &&glsl::Unit| {
                project.tab_in(unit.file.index()).is_none_or(|other| other == tab)
            };
            let units: Vec<glsl::Unit> = all.iter().filter(belongs).cloned().collect();
            if tab == chosen {
                self.glsl_units = units;
                continue;
            }
            // A mistake in the Common tab is reported once, with the chosen tab.
            let mut found = glsl::check(&self.files, &units, &glsl_options);
            found.retain(|it| it.span.is_some_and(|span| span.file.index() == file));
            self.other_tabs_diagnostics.extend(found);
        }
        self.project = Some(project);
    }
}
