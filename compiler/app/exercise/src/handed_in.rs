//! Finds the links in what a student sent: a bare link, a shortcut file, a web page or a mail.

/// More in one file are no class.
pub const MAX_LINKS: usize = 1000;

/// A mail scanner that puts a link inside one of its own writes the `#` as `%23`.
const HASHES: [&str; 2] = ["#", "%23"];
const END: &str = ".end";

/// Mail wraps long lines, and puts `>` before those that it quotes. In its own encoding, `=` ends
/// a line that goes on. No link holds any of these.
fn is_wrapping(character: char) -> bool {
    const INVISIBLE_BREAKS: [char; 2] = ['\u{ad}', '\u{200b}'];
    character.is_whitespace()
        || ['>', '='].contains(&character)
        || INVISIBLE_BREAKS.contains(&character)
}

/// Each link's line, from 1, and its fragment for [`link::decode`]. One that was cut short is given
/// too, so that decoding can say so. It stops after one more than [`MAX_LINKS`].
pub fn find_links(text: &str) -> Vec<(usize, String)> {
    let mut links = Vec::new();
    let mut line = 1;
    for (at, character) in text.char_indices() {
        line += usize::from(character == '\n');
        let after_hash = HASHES.iter().find_map(|hash| text[at..].strip_prefix(hash));
        if let Some(fragment) = after_hash.and_then(fragment_at) {
            links.push((line, fragment));
        }
        if links.len() > MAX_LINKS {
            break;
        }
    }
    links
}

/// Reads no further than the next `#`, so the search takes linear time.
fn fragment_at(text: &str) -> Option<String> {
    let mut fragment = String::new();
    for (at, character) in text.char_indices().filter(|&(_, it)| !is_wrapping(it)) {
        let is_in_link = character.is_ascii_alphanumeric() || "-_.%".contains(character);
        let starts_another = HASHES.iter().any(|hash| text[at..].starts_with(hash));
        if !is_in_link || starts_another || fragment.ends_with(END) {
            break;
        }
        fragment.push(character);
    }
    let (version, _) = fragment.strip_prefix('v')?.split_once('.')?;
    version.parse::<u32>().is_ok().then_some(fragment)
}
