//! Finds the shaders in a folder, and the headers that each of them needs.
//!
//! Most of a project's folder is no shader, so a file is read only if its name says that it may be
//! one, or if a file that has been read includes it. The caller does the reading: it supplies what
//! [`Folder::unread`] asks for until that is nothing.

use std::collections::{BTreeMap, BTreeSet};

use core_pipeline::{Options, Stage};
use core_source::{Content, FileId, Language, Source, SourceFile};

use crate::dialects::lines_of_code;
use crate::recognise::{
    HLSL_HEADER_SUFFIXES, file_name, header_language, included_names, language_of_suffix,
    own_language, stage_in_name, suffixes,
};
use crate::{Front, open_file, to_editable};

/// More files than this are not tried as one pipeline.
const MAX_PIPELINE_FILES: usize = 12;
/// What shows an entry point in GLSL, HLSL or Slang, in lower case and without spaces.
const ENTRY_SIGNS: [&str; 8] = [
    "main(",
    "mainimage(",
    "[numthreads(",
    "[shader(",
    "[maxvertexcount(",
    "[domain(",
    "):sv_",
    "):color",
];
/// C# and F# have these too.
const SHARED_SUFFIXES: [&str; 2] = ["cs", "fs"];

pub struct FolderFile<'a> {
    /// With `/` between its parts.
    pub path: &'a str,
    /// `None` until it has been read.
    pub bytes: Option<&'a [u8]>,
}

/// Files are named by their index in the list that made it.
pub struct Folder<'a> {
    files: &'a [FolderFile<'a>],
    /// The files that have been read, and are text or SPIR-V.
    opened: BTreeMap<usize, Opened>,
}

struct Opened {
    source: Source,
    includes: Vec<usize>,
    has_entry_point: bool,
    /// It names the semantic `SV_Position`.
    has_position: bool,
}

impl<'a> Folder<'a> {
    pub fn new(files: &'a [FolderFile<'a>]) -> Self {
        let mut by_name = BTreeMap::<String, Vec<usize>>::new();
        for (index, file) in files.iter().enumerate() {
            by_name.entry(file_name(file.path).to_lowercase()).or_default().push(index);
        }
        let mut opened = BTreeMap::new();
        for (index, file) in files.iter().enumerate() {
            let Some(bytes) = file.bytes else { continue };
            let Ok(source) = open_file(file.path, bytes.to_vec()) else { continue };
            let find = |path: &String| {
                let namesakes = by_name.get(&file_name(path).to_lowercase())?;
                find_included(files, file.path, path, namesakes)
            };
            let includes = included_names(source.content.text()).iter().filter_map(find).collect();
            let has_entry_point = has_entry_point(&source);
            let has_position = source.content.text().to_lowercase().contains("sv_position");
            opened.insert(index, Opened { source, includes, has_entry_point, has_position });
        }
        Self { files, opened }
    }

    /// The files that have yet to be read.
    pub fn unread(&self) -> Vec<usize> {
        let included = self.included();
        let is_wanted = |&index: &usize| {
            let FolderFile { path, bytes } = self.files[index];
            bytes.is_none() && (is_shader_name(path) || included.contains(&index))
        };
        (0..self.files.len()).filter(is_wanted).collect()
    }

    /// The files of each pipeline that the folder offers, without their headers.
    pub fn pipelines(&self) -> Vec<Vec<usize>> {
        let shaders = self.shaders();
        let included = self.included();
        // A file without an entry point may be a unit of GLSL, or a Shadertoy's Common tab.
        let is_part = |index: &usize| {
            shaders.contains(index)
                || (is_shader_name(self.files[*index].path)
                    && !included.contains(index)
                    && self.opened[index].is_glsl())
        };
        let whole: Vec<usize> = self.opened.keys().copied().filter(is_part).collect();
        if (2..=MAX_PIPELINE_FILES).contains(&whole.len())
            && !Front::new(&self.sources(&whole), &Options::default()).is_refused()
        {
            return vec![whole];
        }

        let mut by_stem = BTreeMap::<String, Vec<usize>>::new();
        for index in shaders {
            by_stem.entry(without_stage(self.files[index].path)).or_default().push(index);
        }
        let mut pipelines = Vec::new();
        for mut stages in by_stem.into_values() {
            let stage_of = |index: &usize| stage_in_name(self.files[*index].path);
            stages.sort_by_key(stage_of);
            if stages.array_windows().all(|[one, next]| stage_of(one) != stage_of(next)) {
                pipelines.push(stages);
            } else {
                pipelines.extend(stages.into_iter().map(|index| vec![index]));
            }
        }
        pipelines
    }

    /// A pipeline's files, and then the headers that they need.
    pub fn sources(&self, pipeline: &[usize]) -> Vec<Source> {
        let mut sources = Vec::new();
        for (index, shader) in self.with_headers(pipeline) {
            let mut source = to_editable(self.opened[&index].source.clone());
            if index != shader {
                source.language = Some(header_language(&self.opened[&shader].source));
            }
            sources.push(source);
        }
        sources
    }

    /// Each file once, with the one of `shaders` that leads to it.
    fn with_headers(&self, shaders: &[usize]) -> Vec<(usize, usize)> {
        let mut found: Vec<_> = shaders.iter().map(|&shader| (shader, shader)).collect();
        let mut seen = BTreeSet::from_iter(shaders.iter().copied());
        // The list grows as it is walked, since a header may include others.
        let mut next = 0;
        while let Some(&(index, shader)) = found.get(next) {
            for &header in &self.opened[&index].includes {
                if self.opened.contains_key(&header) && seen.insert(header) {
                    found.push((header, shader));
                }
            }
            next += 1;
        }
        found
    }

    fn included(&self) -> BTreeSet<usize> {
        self.opened.values().flat_map(|file| file.includes.iter().copied()).collect()
    }

    /// The files that are worth compiling by themselves.
    fn shaders(&self) -> Vec<usize> {
        let included = self.included();
        let texts: BTreeSet<&str> = self.opened.values().map(|it| &*it.source.name).collect();
        let mut shaders = Vec::new();
        for &index in self.opened.keys() {
            let path = self.files[index].path;
            let is_built = path.strip_suffix(".spv").is_some_and(|source| texts.contains(source));
            if !is_shader_name(path) || is_built {
                continue;
            }
            // A variant often only defines macros, and includes the file with the entry point.
            let files = self.with_headers(&[index]);
            let any = |has: fn(&Opened) -> bool| files.iter().any(|(it, _)| has(&self.opened[it]));
            // A vertex shader in HLSL may have its semantics in structures alone.
            let may_be_vertex_shader = !included.contains(&index) && any(|it| it.has_position);
            if any(|it| it.has_entry_point) || may_be_vertex_shader {
                shaders.push(index);
            }
        }
        shaders
    }
}

impl Opened {
    fn is_glsl(&self) -> bool {
        matches!(own_language(&self.source), Ok(Language::Glsl))
            && !has_suffix(&self.source.name, &SHARED_SUFFIXES)
    }
}

fn has_suffix(path: &str, known: &[&str]) -> bool {
    suffixes(path).next().is_some_and(|suffix| known.contains(&suffix.as_str()))
}

/// Headers do not count: they are read only if something includes them.
fn is_shader_name(path: &str) -> bool {
    let Some((_, suffix)) = file_name(path).rsplit_once('.') else { return false };
    let suffix = suffix.to_lowercase();
    let names_language = matches!(language_of_suffix(&suffix), Ok(Some(_)))
        && !HLSL_HEADER_SUFFIXES.contains(&suffix.as_str());
    names_language || stage_in_name(&suffix).is_some() || suffix == "glsl" || suffix == "spv"
}

fn has_entry_point(source: &Source) -> bool {
    let Content::Text(text) = &source.content else { return true };
    let Ok(language) = own_language(source) else { return false };
    if !matches!(language, Language::Glsl | Language::Hlsl | Language::Slang) {
        return true;
    }
    if language == Language::Glsl && has_suffix(&source.name, &SHARED_SUFFIXES) {
        return text.contains("#version") || text.contains("gl_");
    }
    let lines = lines_of_code(text);
    let squeezed: String = lines.iter().flat_map(|line| line.split_whitespace()).collect();
    let squeezed = squeezed.to_lowercase();
    ENTRY_SIGNS.iter().any(|sign| squeezed.contains(sign))
}

/// What `mesh.vert` and `mesh.frag` have in common, or `vert.glsl` and `frag.glsl`. A compute
/// shader is a pipeline by itself, and keeps its whole path.
fn without_stage(path: &str) -> String {
    let name = file_name(path);
    let folder = &path[..path.len() - name.len()];
    let own_stage = stage_in_name(name).filter(|&stage| stage != Stage::Compute);
    let mut kept: Vec<&str> = name.split('.').collect();
    if let Some(stage) = own_stage
        && let Some(place) = kept.iter().rposition(|part| stage_in_name(part) == Some(stage))
    {
        kept.remove(place);
    }
    format!("{folder}{}", kept.join(".")).to_lowercase()
}

/// The preprocessor chooses among the files of that name. Where the path does not settle it, the
/// one nearest to the includer wins, since a project's include folders are not known.
fn find_included(
    files: &[FolderFile],
    includer: &str,
    path: &str,
    namesakes: &[usize],
) -> Option<usize> {
    let shared_folders = |index: &usize| {
        let pairs = files[*index].path.split('/').zip(includer.split('/'));
        pairs.take_while(|(one, other)| one == other).count()
    };
    let mut candidates = namesakes.to_vec();
    candidates.sort_by_cached_key(|index| std::cmp::Reverse(shared_folders(index)));

    let paths = candidates.iter().map(|&index| files[index].path).chain([includer]);
    let known: Vec<SourceFile> = paths.map(|path| SourceFile::new(path, "")).collect();
    let found = preprocess::find_file(&known, FileId(candidates.len() as u32), path)?;
    candidates.get(found.index()).copied()
}
