//! Tells which files are the tabs of a Shadertoy project.
//!
//! A project has several passes. Each is a fragment shader of its own, with the Common tab before
//! it, and nothing in its text says which pass it is. So the files' names must.

use std::fmt;

/// A project has Buffers A to D.
pub const BUFFERS: usize = 4;

/// What may follow a tab's name in the name of its file.
const EXTENSIONS: [&str; 9] =
    ["glsl", "frag", "fs", "fsh", "glslf", "fragment", "shader", "shadertoy", "txt"];

/// A tab that is a pass, which the Common tab is not. They are ordered as a frame draws them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tab {
    /// Buffer A is 0.
    Buffer(u8),
    Cube,
    Image,
    Sound,
}

impl fmt::Display for Tab {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Buffer(index) => write!(f, "Buffer {}", char::from(b'A' + index % 26)),
            Self::Cube => f.write_str("Cube A"),
            Self::Image => f.write_str("Image"),
            Self::Sound => f.write_str("Sound"),
        }
    }
}

impl Tab {
    /// The tab that a name or a path ends in, however it is spelt: `Buffer A.glsl`, `bufA.frag`
    /// and `toys/waves_buffer_a.frag.glsl` are all Buffer A.
    pub fn named(path: &str) -> Option<Self> {
        let mut name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase();
        while let Some((stem, extension)) = name.rsplit_once('.')
            && EXTENSIONS.contains(&extension)
        {
            name.truncate(stem.len());
        }
        name.retain(|character| character.is_ascii_alphanumeric());

        for (index, letter) in (0..).zip('a'..='d') {
            let ends_so = |word: &&str| name.ends_with(&format!("{word}{letter}"));
            if ["buffer", "buff", "buf"].iter().any(ends_so) || name == letter.to_string() {
                return Some(Self::Buffer(index));
            }
        }
        let endings = [
            ("image", Self::Image),
            ("sound", Self::Sound),
            ("cubea", Self::Cube),
            ("cubemap", Self::Cube),
        ];
        endings.into_iter().find(|(ending, _)| name.ends_with(ending)).map(|(_, tab)| tab)
    }
}

/// An Image tab and at least one other pass.
#[derive(Clone, Debug, PartialEq)]
pub struct Project {
    /// Each tab with the index of its file, in the order of [`Tab`].
    pub tabs: Vec<(Tab, usize)>,
}

impl Project {
    /// `files` are the name and the text of each.
    pub fn of(files: &[(&str, &str)]) -> Option<Self> {
        if files.len() < 2 {
            return None;
        }
        let mut tabs = Vec::new();
        let mut other_passes = Vec::new();
        for (index, (name, text)) in files.iter().enumerate() {
            let file_name = name.rsplit(['/', '\\']).next().unwrap_or(name);
            match Tab::named(name) {
                Some(tab) => tabs.push((tab, index)),
                None if file_name.to_lowercase().contains("common") => {}
                None if text.contains("mainImage") => other_passes.push(index),
                None => {}
            }
        }
        // People often name the Image tab after the toy.
        let has_image = |tabs: &[(Tab, usize)]| tabs.iter().any(|&(tab, _)| tab == Tab::Image);
        if let [only] = other_passes[..]
            && !has_image(&tabs)
        {
            tabs.push((Tab::Image, only));
        }
        tabs.sort();

        // A toy's entry point may be a macro of the Common tab, and it has no `main`.
        let is_toy = files.iter().any(|(_, text)| text.contains("mainImage"));
        let has_repeats = tabs.array_windows().any(|[first, second]| first.0 == second.0);
        (is_toy && tabs.len() > 1 && has_image(&tabs) && !has_repeats).then_some(Self { tabs })
    }

    /// The tab that the option `entry` picks: Image, unless it names another.
    pub fn chosen(&self, entry: Option<&str>) -> Option<Tab> {
        let tab = match entry {
            None | Some("main") => Tab::Image,
            Some(name) => Tab::named(name)?,
        };
        self.file_of(tab).map(|_| tab)
    }

    pub fn file_of(&self, wanted: Tab) -> Option<usize> {
        self.tabs.iter().find(|&&(tab, _)| tab == wanted).map(|&(_, file)| file)
    }

    pub fn tab_in(&self, wanted: usize) -> Option<Tab> {
        self.tabs.iter().find(|&&(_, file)| file == wanted).map(|&(tab, _)| tab)
    }

    /// The indices of the buffers that it has, in the order in which they are drawn.
    pub fn buffers(&self) -> Vec<u8> {
        let index_of = |&(tab, _): &(Tab, usize)| match tab {
            Tab::Buffer(index) => Some(index),
            _ => None,
        };
        self.tabs.iter().filter_map(index_of).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PASS: &str = "void mainImage(out vec4 colour, vec2 pixel) {}";

    #[test]
    fn a_tab_is_known_however_it_is_spelt() {
        let names = ["Buffer B.glsl", "bufB.frag", "x/toy_buffer-b.frag.glsl", "Buf B", "b.fs"];
        assert_eq!(names.map(Tab::named), [Some(Tab::Buffer(1)); 5]);
        assert_eq!(["common.glsl", "image/blur.frag", "lab.frag"].map(Tab::named), [None; 3]);
    }

    #[test]
    fn the_one_pass_without_a_tab_s_name_is_the_image() {
        let files = [("waves.frag", PASS), ("common.glsl", "// mainImage"), ("bufA.frag", PASS)];
        assert_eq!(Project::of(&files).unwrap().tabs, [(Tab::Buffer(0), 2), (Tab::Image, 0)]);
    }

    #[test]
    fn one_pass_or_plain_glsl_is_no_project() {
        assert_eq!(Project::of(&[("Common.glsl", ""), ("Buffer A.glsl", PASS)]), None);
        assert_eq!(
            Project::of(&[("a.frag", "void f() {}"), ("image.frag", "void main() {}")]),
            None
        );
    }
}
