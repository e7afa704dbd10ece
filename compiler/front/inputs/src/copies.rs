//! The inputs that no front end reads: copies of a pipeline's own programs, and plain assembly.
//!
//! They wait here for the compilation to reach their place.

use core_pipeline::Stage;
use core_source::{FileId, Language, Span};
use request::CopyHeader;
use shadertoy::Project;

use crate::front::Front;

/// A copy that belongs to the pipeline at hand.
#[derive(Clone)]
pub struct CopyInput {
    pub header: CopyHeader,
    /// The header's line.
    pub span: Span,
}

impl Front {
    #[cfg(feature = "workbench")]
    pub(crate) fn add_copy(
        &mut self,
        source: &core_source::Source,
        file: FileId,
    ) -> Result<(), core_source::Diagnostic> {
        use core_source::{COPY_MARK, Diagnostic};

        let Some(line) = source.copy_header() else {
            return Err(Diagnostic::error(format!("a copy must start with `{COPY_MARK}`")));
        };
        // The line is a slice of the text.
        let start = line.as_ptr().addr() - source.content.text().as_ptr().addr();
        let span = Span::new(file, start..start + line.len());
        let header: CopyHeader = line.parse().map_err(|problem| {
            Diagnostic::error(format!("this copy's header is damaged: {problem}")).at(span)
        })?;
        self.inputs[file.index()].copy = Some(header.clone());
        self.copies.push(CopyInput { header, span });
        Ok(())
    }

    /// Of the copies in a Shadertoy project, leaves those of the tab that is being compiled.
    pub(crate) fn choose_copies(&mut self) {
        if !self.copies.is_empty() {
            let tab = self.tab();
            self.copies.retain(|copy| copy.header.tab.is_none() || copy.header.tab == tab);
        }
    }

    /// The name of that tab, as a copy's header has it.
    pub fn tab(&self) -> Option<String> {
        let fragment = self.stages.iter().find(|input| input.stage == Stage::Fragment)?;
        let tab = self.project_of_files()?.tab_in(fragment.file.index())?;
        Some(tab.to_string().replace(' ', ""))
    }

    /// A copy is no tab, whatever it is called and whatever functions it names.
    pub(crate) fn project_of_files(&self) -> Option<Project> {
        let mut files = Vec::new();
        for (input, file) in self.inputs.iter().zip(&self.files) {
            let is_copy = input.language == Language::Copy;
            files.push(if is_copy { ("", "") } else { (&*file.name, &*file.text) });
        }
        Project::of(&files)
    }

    pub fn has_late_copy(&self) -> bool {
        self.copies.iter().any(|copy| copy.header.is_late())
    }

    /// The input that is plain assembly. The pipeline then has no stages.
    pub fn assembly(&self) -> Option<FileId> {
        let input = self.inputs.iter().find(|input| input.language == Language::Assembly)?;
        Some(input.file)
    }
}
