//! Finds the chip that a person means, by its own name or by that of a product that has it.
//!
//! Names are compared as words, so that case, spaces and punctuation don't matter. A whole name
//! always wins. A part of one, such as `7900` or `deck`, will do if only one chip has it.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

use super::Target;

/// Words that a box or a driver puts around a product's name.
const BRANDING: [&str; 9] =
    ["amd", "ati", "radeon", "graphics", "tm", "r", "valve", "asus", "lenovo"];

/// A name that fits no chip, or several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownTarget {
    name: String,
    /// Each chip that it fits, with the product that it fits.
    candidates: Vec<(Target, &'static str)>,
}

/// The runs of letters and the runs of digits, in lower case: `RX9070-XT` has three.
fn words(name: &str) -> Vec<String> {
    let characters: Vec<char> = name.to_lowercase().chars().collect();
    let class = |character: &char| (character.is_alphabetic(), character.is_numeric());
    let runs = characters.chunk_by(|left, right| class(left) == class(right));
    let words = runs.filter(|run| run[0].is_alphanumeric()).map(String::from_iter);
    words.filter(|word| !BRANDING.contains(&word.as_str())).collect()
}

impl FromStr for Target {
    type Err = UnknownTarget;

    fn from_str(name: &str) -> Result<Self, UnknownTarget> {
        let wanted = words(name);
        let is_whole = |known: &str| words(known).concat() == wanted.concat();
        let is_part = |known: &str| {
            !wanted.is_empty() && words(known).windows(wanted.len()).any(|part| part == wanted)
        };
        let mut candidates = Vec::new();
        for target in Target::ALL {
            let products = target.products();
            if is_whole(target.into()) || products.iter().any(|product| is_whole(product)) {
                return Ok(target);
            }
            if let Some(&product) = products.iter().find(|product| is_part(product)) {
                candidates.push((target, product));
            }
        }
        match candidates[..] {
            [(only, _)] => Ok(only),
            _ => Err(UnknownTarget { name: name.to_owned(), candidates }),
        }
    }
}

impl fmt::Display for UnknownTarget {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, candidates } = self;
        if candidates.is_empty() {
            let describe = |target: &Target| format!("{target} ({})", target.products()[0]);
            let known = Target::ALL.iter().map(describe).join(", ");
            return write!(f, "there is no target `{name}`; name a chip or a product: {known}");
        }
        let describe = |(target, product): &(Target, &str)| format!("{product} ({target})");
        write!(f, "`{name}` could be {}", candidates.iter().map(describe).join(" or "))
    }
}

impl std::error::Error for UnknownTarget {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_finds_its_own_chip() {
        for target in Target::ALL {
            assert_eq!(target.to_string().parse(), Ok(target));
            for product in target.products() {
                assert_eq!(product.parse(), Ok(target), "{product}");
            }
        }
    }

    #[test]
    fn spelling_is_forgiven() {
        let names = [
            ("AMD Radeon\u{2122} RX 9070 XT", Target::Gfx1201),
            ("rx9070xt", Target::Gfx1201),
            (" GFX1150 ", Target::Gfx1150),
            ("steamdeck", Target::Gfx1033),
            ("steam-deck", Target::Gfx1033),
            ("AMD Radeon(TM) 780M Graphics", Target::Gfx1103),
            ("ASUS ROG Ally", Target::Gfx1103),
            ("RX 7900", Target::Gfx1100),
            ("RX 7800", Target::Gfx1101),
            ("RX 6700", Target::Gfx1031),
            ("vega", Target::Gfx900),
        ];
        for (name, target) in names {
            assert_eq!(name.parse(), Ok(target), "{name}");
        }
    }

    #[test]
    fn other_products_are_not_taken_for_ours() {
        for name in ["RX 5700", "RX 690", "RTX 4090", "Vega 8", "gfx1010", "gfx", "Radeon", ""] {
            let message = name.parse::<Target>().unwrap_err().to_string();
            assert!(message.starts_with("there is no target"), "{message}");
        }
    }

    #[test]
    fn an_ambiguous_name_is_told_its_choices() {
        assert_eq!(
            "Xbox Ally".parse::<Target>().unwrap_err().to_string(),
            "`Xbox Ally` could be ROG Xbox Ally (gfx1033) or ROG Xbox Ally X (gfx1150)"
        );
    }
}
