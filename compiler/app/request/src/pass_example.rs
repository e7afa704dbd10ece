//! The before and after with which a pass's file opens. A test runs it, and the page shows it.
//!
//! It is a fenced block in the file's header: the word `example`, the pass's name, and then any
//! settings that the example needs. A line `=>` parts the before from the after.

#[derive(Clone, Debug, PartialEq)]
pub struct PassExample {
    /// Words such as `gfx1100` and `wave32`.
    pub settings: Vec<String>,
    pub before: Vec<String>,
    pub after: Vec<String>,
}

impl PassExample {
    /// Finds the example of `pass` in the Rust source of its file.
    pub fn find(rust_source: &str, pass: &str) -> Option<Self> {
        let mut header = rust_source
            .lines()
            .map_while(|line| line.strip_prefix("//!"))
            .map(|line| line.strip_prefix(' ').unwrap_or(line));
        let settings = header.find_map(|line| settings_of_fence(line, pass))?;

        let body: Vec<String> =
            header.take_while(|line| *line != "```").map(String::from).collect();
        let arrow = body.iter().position(|line| line == "=>")?;
        Some(Self { settings, before: body[..arrow].to_vec(), after: body[arrow + 1..].to_vec() })
    }
}

/// `None` unless the line opens the example of `pass`.
fn settings_of_fence(line: &str, pass: &str) -> Option<Vec<String>> {
    let mut words = line.strip_prefix("```example ")?.split_whitespace();
    let is_of_pass = words.next() == Some(pass);
    is_of_pass.then(|| words.map(String::from).collect())
}
