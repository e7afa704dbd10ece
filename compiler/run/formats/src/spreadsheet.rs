//! Keeps users' text from becoming a formula when a spreadsheet opens a CSV file.

/// What a formula can start with. Some programs also take the full-width forms.
const SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
/// A program that splits at another separator than ours also ignores our quotes, so a new cell may
/// start after any of these.
const SEPARATORS: [char; 5] = [',', ';', '\t', '\r', '\n'];

/// Puts an apostrophe before each sign that could start a cell. A number stays a number.
pub fn as_plain_text(cell: &str) -> String {
    if cell.parse().is_ok_and(f64::is_finite) {
        return cell.to_owned();
    }
    let mut text = String::with_capacity(cell.len());
    let mut may_start_cell = true;
    for character in cell.chars() {
        if may_start_cell && SIGNS.contains(&character) {
            text.push('\'');
        }
        text.push(character);
        let is_skipped = character.is_whitespace() || character.is_control() || character == '"';
        may_start_cell = SEPARATORS.contains(&character) || (may_start_cell && is_skipped);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_starts_with_a_sign_however_the_line_is_split() {
        let cells = ["=A1", " \t@x", "a;=b", "a;\"-b", "a\n+b", "-N+1", "-1.5", "a - b"];
        let safe = ["'=A1", " \t'@x", "a;'=b", "a;\"'-b", "a\n'+b", "'-N+1", "-1.5", "a - b"];
        assert_eq!(cells.map(as_plain_text), safe);
    }
}
