//! Gives each file of each workspace a key that lasts while it is renamed and while other files
//! come and go. The editor keeps an undo history under each key.

use std::collections::BTreeMap;

#[derive(Default)]
pub struct FileKeys {
    /// By workspace: the name and the key of each file, as they last were.
    known: BTreeMap<String, Vec<(String, u32)>>,
    open: String,
    next_key: u32,
}

impl FileKeys {
    pub fn open(&mut self, workspace: String) {
        self.open = workspace;
    }

    /// The open workspace has become a copy under another id, and takes its undo histories along.
    pub fn move_to(&mut self, copy: String) {
        let files = std::mem::take(self.files());
        self.open = copy;
        *self.files() = files;
    }

    fn files(&mut self) -> &mut Vec<(String, u32)> {
        self.known.entry(self.open.clone()).or_default()
    }

    /// `names` are those of all files now. One that was not there before is a new file.
    pub fn key_of(&mut self, index: usize, names: Vec<String>) -> String {
        let mut earlier = std::mem::take(self.files());
        for name in names {
            let key = match earlier.iter().position(|(known, _)| *known == name) {
                Some(place) => earlier.remove(place).1,
                None => {
                    self.next_key += 1;
                    self.next_key
                }
            };
            self.files().push((name, key));
        }
        let key = self.files().get(index).map_or(0, |&(_, key)| key);
        key.to_string()
    }

    pub fn rename(&mut self, index: usize, name: &str) {
        if let Some((known, _)) = self.files().get_mut(index) {
            *known = name.to_owned();
        }
    }

    pub fn remove(&mut self, index: usize) {
        if index < self.files().len() {
            self.files().remove(index);
        }
    }
}
