//! How a user says that a pass is to run somewhere else, or once more: `opt_sink after opt_licm`.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A place in the order of the passes. `opt_dce` is the first place that the pipeline's source
/// gives that pass, `opt_dce@2` the second, and `opt_dce+1` the first that the user has added.
///
/// A place is the same for every shader, while the number of a run is not: a place in a loop has
/// many runs, and one under a condition may have none.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    pub pass: Cow<'static, str>,
    /// Counted from 1.
    pub number: u32,
    pub is_added: bool,
}

impl FromStr for Place {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (pass, number) = text.split_once(['@', '+']).unwrap_or((text, "1"));
        match number.parse() {
            Ok(number @ 1..) => {
                Ok(Self { pass: pass.to_owned().into(), number, is_added: text.contains('+') })
            }
            _ => Err(format!("`{text}` does not end in a number from 1 up")),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.is_added, self.number) {
            (true, number) => write!(f, "{}+{number}", self.pass),
            (false, 1) => f.write_str(&self.pass),
            (false, number) => write!(f, "{}@{number}", self.pass),
        }
    }
}

/// Moves a pass, or adds it once more. Those that name the same `after` run in the order in which
/// they are listed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Placement {
    pub place: Place,
    /// One of the pipeline's own places. It stays where it is even if its pass moves away.
    pub after: Place,
}

impl FromStr for Placement {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_whitespace().collect::<Vec<_>>()[..] {
            [place, "after", after] => Ok(Self { place: place.parse()?, after: after.parse()? }),
            _ => {
                Err("write it as `PASS after PASS`, or `PASS+1 after PASS` for one more run".into())
            }
        }
    }
}

impl fmt::Display for Placement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} after {}", self.place, self.after)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placement_reads_as_it_prints() {
        for text in ["opt_sink after opt_dce@3", "opt_cse+2 after opt_sink"] {
            assert_eq!(text.parse::<Placement>().unwrap().to_string(), text);
        }
        for text in ["opt_sink", "a before b", "a@0 after b", "a+ after b"] {
            assert!(text.parse::<Placement>().is_err(), "{text}");
        }
    }
}
