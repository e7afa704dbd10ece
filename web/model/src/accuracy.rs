//! How near a chip's figures usually come to Mesa's, in words.
//!
//! `cargo xtask accuracy FOLDER` measures that, and writes `accuracy.csv`.

use core_pipeline::{Family, Target};

const TABLE: &str = include_str!("accuracy.csv");

#[derive(Clone, Debug, PartialEq)]
pub struct Accuracy {
    /// A few words, to stand beside the figures.
    pub summary: String,
    pub details: String,
}

/// One chip's measurement. The ratios are ours over Mesa's.
struct Row<'a> {
    target: Target,
    shaders: u32,
    /// How many of them are within 10% of Mesa's length.
    near: u32,
    /// Nine in ten are between these times as long.
    low: &'a str,
    high: &'a str,
    /// The mean ratio of VGPRs, or nothing.
    vgprs: &'a str,
}

impl<'a> Row<'a> {
    /// None for the heading.
    fn parse(line: &'a str) -> Option<Self> {
        let cells: Vec<&str> = line.split(',').collect();
        let [chip, shaders, near, low, high, vgprs] = cells[..] else { return None };
        let target = Target::ALL.into_iter().find(|target| target.to_string() == chip)?;
        Some(Row {
            target,
            shaders: shaders.parse().ok()?,
            near: near.parse().ok()?,
            low,
            high,
            vgprs,
        })
    }

    fn details(&self) -> String {
        let Self { target, shaders, near, low, high, vgprs } = self;
        let (driver, unit) = match target.family() {
            Family::Gcn => ("RADV", "instructions"),
            Family::R600 => ("r600", "ALU groups"),
        };
        let mut details = format!(
            "On {target}, {near} of {shaders} measured shaders had within 10% as many {unit} as \
             Mesa's {driver} gave them. Nine in ten had {low} to {high} times as many."
        );
        if !vgprs.is_empty() {
            details += &format!(" On average they were allocated {vgprs} times its VGPRs.");
        }
        details
    }
}

impl Accuracy {
    pub fn of(target: Target) -> Self {
        Self::by_table(TABLE, target)
    }

    fn by_table(table: &str, target: Target) -> Self {
        let rows = || table.lines().filter_map(Row::parse);
        if let Some(row) = rows().find(|row| row.target == target) {
            let percent = 100 * row.near / row.shaders;
            let summary = format!("length within 10% of Mesa's for {percent}% of shaders");
            return Self { summary, details: row.details() };
        }
        let mut details = format!("The figures of {target} have not been compared with Mesa's.");
        if let Some(like) = rows().find(|row| row.target.architecture() == target.architecture()) {
            details += &format!(" It has the architecture of {}. {}", like.target, like.details());
        }
        Self { summary: "not measured against Mesa".to_owned(), details }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = "chip,shaders,near,low,high,vgprs\n\
                          gfx1030,200,150,0.80,1.20,0.90\n\
                          cypress,50,10,0.50,1.00,\n";

    #[test]
    fn a_measured_chip_gives_its_own_row() {
        let gcn = Accuracy::by_table(SAMPLE, Target::Gfx1030);
        assert_eq!(gcn.summary, "length within 10% of Mesa's for 75% of shaders");
        assert!(gcn.details.contains("0.80 to 1.20") && gcn.details.contains("0.90 times"));
        let r600 = Accuracy::by_table(SAMPLE, Target::Cypress);
        assert!(r600.details.contains("ALU groups") && !r600.details.contains("VGPRs"));
    }

    #[test]
    fn another_says_that_it_was_not_measured() {
        let variant = Accuracy::by_table(SAMPLE, Target::Gfx1033);
        assert_eq!(variant.summary, "not measured against Mesa");
        assert!(variant.details.contains("On gfx1030, 150 of 200"));
        assert!(!Accuracy::by_table(SAMPLE, Target::Gfx1201).details.contains("gfx1030"));
    }

    #[test]
    fn every_row_of_the_table_is_read() {
        assert!(TABLE.lines().skip(1).all(|line| Row::parse(line).is_some()));
    }
}
