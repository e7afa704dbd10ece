//! The lessons that ship. Their files are under assets/lessons.
//!
//! The page fetches a lesson's text when it opens, so the texts are a table apart from the titles,
//! and only what calls [`text_of`] holds them.

use core_pipeline::Fault;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Group {
    Course,
    CaseStudies,
    More,
}

impl Group {
    pub fn title(self) -> &'static str {
        match self {
            Self::Course => "Course",
            Self::CaseStudies => "Case studies",
            Self::More => "More",
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Entry {
    pub group: Group,
    /// The stem of its file.
    pub name: &'static str,
    /// Its first heading.
    pub title: &'static str,
    /// The switches that bring back the bug that it studies.
    pub faults: &'static [Fault],
}

macro_rules! lessons {
    ($($group:ident { $($name:literal: $title:literal $(=> $fault:ident)?,)+ })+) => {
        /// In reading order.
        pub static LESSONS: &[Entry] = &[$($(Entry {
            group: Group::$group,
            name: $name,
            title: $title,
            faults: &[$(Fault::$fault)?],
        },)+)+];

        static TEXTS: &[&str] =
            &[$($(include_str!(concat!("../../../../assets/lessons/", $name, ".md")),)+)+];
    };
}

lessons! {
    Course {
        "ssa": "SSA and phis",
        "folding": "Folding and dead code",
        "rules": "Writing rules",
        "loops": "Loops",
        "divergence": "Divergence and the exec mask",
        "selection": "Instruction selection",
        "scheduling": "Scheduling",
        "wait-counts": "Wait counts",
        "registers": "Registers and occupancy",
        "allocation": "Register allocation",
        "memory": "Memory",
        "halves": "16-bit maths",
        "vliw": "VLIW packing",
    }
    CaseStudies {
        "stage": "The stage comes from the SPIR-V" => AssumeFragmentStage,
        "interp-flag": "Shader info must stay fresh" => StaleInterpFlag,
        "export-end": "The last export says \"done\"" => NoExportEnd,
        "tcs-epilog": "A jump inside the merged wave" => TcsEpilogAfterEndif,
        "block-ids": "Block ids and clause temporaries" => StaleBlockIds,
    }
    More {
        "meshlets": "Meshlets",
    }
}

pub fn course() -> impl Iterator<Item = &'static Entry> {
    LESSONS.iter().filter(|entry| entry.group == Group::Course)
}

pub fn text_of(name: &str) -> Option<&'static str> {
    LESSONS.iter().position(|entry| entry.name == name).map(|index| TEXTS[index])
}

/// A lesson's first heading.
pub fn title_of(markdown: &str) -> &str {
    markdown.trim_start().lines().next().unwrap_or_default().trim_start_matches(['#', ' '])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_lesson_has_its_title_and_starts_by_opening_an_example() {
        for (entry, text) in LESSONS.iter().zip(TEXTS) {
            assert_eq!(title_of(text), entry.title);
            let lesson = Some(link::Lesson::new(*text));
            let mut workspace = link::Workspace { lesson, ..Default::default() };
            crate::script::run(link::scripts(text).next().unwrap(), &mut workspace).unwrap();
            assert!(!workspace.sources.is_empty(), "{}", entry.name);
        }
    }
}
