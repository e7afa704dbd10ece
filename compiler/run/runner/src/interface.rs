//! What a pipeline can be given, and the names by which users may call it.

use core_pipeline::{Binding, DescriptorKind, Member, Pipeline};
use core_session::Session;
use core_source::Diagnostic;
use itertools::Itertools;
use run_data::{
    BufferInput, Inputs, Number, NumberType, RunRequest, Slots, TextureSlot, TextureSource,
    channel_number,
};
use shadertoy::Tab;
use sim::scene::{self, element_key, texture_key};
use sim::{Result, contents};

use crate::feedback::request_for;
use crate::subject::Subject;
use crate::workload::{active_test, test_uniforms};

/// The elements of a longer array of textures can be named, but are not listed.
const MAX_LISTED_ELEMENTS: u32 = 8;
const MAX_SUGGESTED_NAMES: usize = 40;

pub struct Interface {
    /// One, or else the passes of a project, with the one that is shown first.
    passes: Vec<Pass>,
    /// Of a project.
    toy_buffers: Vec<u8>,
    /// Set for a test that runs its own commands. It has these uniforms, and takes no other data.
    test_uniforms: Option<Vec<Named>>,
}

/// A uniform with its full name.
type Named = (String, Member);

struct Pass {
    tab: Option<Tab>,
    pipeline: Pipeline,
}

fn linked(subject: &Subject) -> Result<Pipeline> {
    let mut session = Session::new(subject.target, &subject.options);
    Ok(compile::link(&subject.front, &mut session)?.pipeline)
}

/// An error for a name that is not among the `known`.
fn unknown(kind: &str, name: &str, known: Vec<String>) -> Diagnostic {
    let more = if known.len() > MAX_SUGGESTED_NAMES { ", and more" } else { "" };
    let help = match known.iter().take(MAX_SUGGESTED_NAMES).join(", ") {
        names if names.is_empty() => format!("the pipeline has no {kind}s"),
        names => format!("the {kind}s are {names}{more}"),
    };
    Diagnostic::error(format!("there is no {kind} `{name}`")).with_help(help)
}

impl Interface {
    /// Compiles only as far as the layout.
    pub fn of(request: &RunRequest) -> Result<Self> {
        let subject = Subject::new(request)?;
        Self::with(&subject, request, linked(&subject)?)
    }

    /// `pipeline` is the subject's.
    pub(crate) fn with(
        subject: &Subject,
        request: &RunRequest,
        pipeline: Pipeline,
    ) -> Result<Self> {
        let project = subject.front.project.as_ref();
        let shown = project.and_then(|project| project.chosen(request.options.entry.as_deref()));
        let mut passes = vec![Pass { tab: shown, pipeline }];
        if let Some(project) = project {
            let is_drawn = |tab| matches!(tab, Tab::Buffer(_) | Tab::Image);
            for &(tab, _) in &project.tabs {
                if Some(tab) != shown && is_drawn(tab) {
                    let pipeline = linked(&Subject::new(&request_for(request, project, tab))?)?;
                    passes.push(Pass { tab: Some(tab), pipeline });
                }
            }
        }
        let test_uniforms = active_test(&subject.front).map(|test| {
            let as_member = |run_data::Uniform { name, kind, bit_size, columns, rows, .. }| {
                (name, Member { kind, bit_size, columns, rows, ..Member::default() })
            };
            test_uniforms(test, &Inputs::default()).into_iter().map(as_member).collect()
        });
        let toy_buffers = project.map(shadertoy::Project::buffers).unwrap_or_default();
        Ok(Self { passes, toy_buffers, test_uniforms })
    }

    fn pipeline(&self) -> &Pipeline {
        &self.passes[0].pipeline
    }

    pub fn is_test(&self) -> bool {
        self.test_uniforms.is_some()
    }

    pub fn slots(&self, inputs: &Inputs) -> Slots {
        let mut slots = Slots { feedback: self.toy_buffers.clone(), ..Slots::default() };
        if self.is_test() {
            return slots;
        }
        let layout = &self.pipeline().layout;
        for binding in contents::blocks(layout) {
            let key = contents::key(layout, binding);
            match binding.kind {
                DescriptorKind::StorageBuffer => slots.buffers.push((key, binding.name.clone())),
                _ => slots.uniform_buffers.push(key),
            }
        }
        for pass in &self.passes {
            let tab = pass.tab.map(|tab| tab.to_string());
            let own_inputs = tab.as_ref().map(|tab| inputs.for_tab(tab, &self.toy_buffers));
            let textures = &own_inputs.as_ref().unwrap_or(inputs).textures;
            for (binding, name) in pass.listed_textures() {
                let input = textures.get(&name).or(textures.get(&texture_key(binding)));
                slots.textures.push(TextureSlot {
                    is_channel: channel_number(&name).is_some(),
                    input: input.cloned().unwrap_or_default(),
                    key: pass.key_of(name),
                });
            }
            for (_, member) in scene::uniforms_of(&pass.pipeline) {
                slots.reads_mouse |= scene::is_mouse(member);
                slots.counts_frames |= scene::is_frame_counter(member);
            }
        }
        let reads_keys = slots.textures.iter().any(|it| it.input.source == TextureSource::Keyboard);
        slots.counts_frames |= reads_keys || !slots.feedback.is_empty();
        slots.takes_mesh = self.pipeline().uses_mesh();
        slots
    }

    /// The block that has this `SET.BINDING`, binding in set 0, or name.
    fn block(&self, name: &str) -> Result<&Binding> {
        let layout = &self.pipeline().layout;
        let number =
            if name.parse::<u32>().is_ok() { format!("0.{name}") } else { name.to_owned() };
        let mut keyed = contents::blocks(layout).filter(|it| contents::key(layout, it) == number);
        let named = || contents::blocks(layout).find(|binding| binding.name == name);
        if let Some(binding) = keyed.next().or_else(named) {
            return Ok(binding);
        }
        let sharing = contents::blocks(layout).filter(|it| contents::number(it) == number);
        match sharing.map(|binding| &binding.name).join(", ") {
            names if names.is_empty() => Err(unknown(
                "buffer",
                name,
                contents::blocks(layout).map(contents::title).collect(),
            )),
            names => {
                let error = Diagnostic::error(format!("several buffers are at {number}"));
                Err(error.with_help(format!("name one of them: {names}")))
            }
        }
    }

    /// The key in [`Inputs::buffers`] of the buffer that the user means.
    pub fn buffer_key(&self, name: &str) -> Result<String> {
        Ok(contents::key(&self.pipeline().layout, self.block(name)?))
    }

    /// Whether the buffer's size is left to whoever binds it.
    pub fn is_unsized(&self, key: &str) -> bool {
        let view = self.block(key).ok().and_then(|binding| contents::View::of(binding, None));
        view.is_some_and(|view| view.unsized_length(0).is_some())
    }

    /// Whether the input fits the buffer, with all its edits.
    pub fn check_buffer(&self, key: &str, input: &BufferInput) -> Result<()> {
        scene::check_buffer(self.block(key)?, input)
    }

    /// The keys in [`Inputs::textures`] of the texture or sampler that the user means. A channel
    /// without a tab's name before it is that of every tab.
    pub fn texture_keys(&self, name: &str) -> Result<Vec<String>> {
        let named_tab = name.split_once('.').and_then(|(tab, rest)| Some((Tab::named(tab)?, rest)));
        let mut keys = Vec::new();
        for pass in &self.passes {
            for binding in pass.textures() {
                let key = texture_key(binding);
                let is_in_tab = named_tab == Some((pass.tab.unwrap_or(Tab::Image), &key));
                if name == key || is_in_tab || name == contents::number(binding) {
                    keys.push(pass.key_of(key));
                } else if (0..binding.count).any(|at| element_key(binding, at) == name) {
                    keys.push(if binding.count > 1 { name.to_owned() } else { key });
                }
            }
        }
        if !keys.is_empty() {
            return Ok(keys);
        }
        let known = self.slots(&Inputs::default()).textures.into_iter().map(|slot| slot.key);
        Err(unknown("texture", name, known.collect()))
    }

    /// Each uniform by its name in [`Inputs::uniforms`], without an array's last index.
    fn uniforms(&self) -> Vec<Named> {
        if let Some(of_test) = &self.test_uniforms {
            return of_test.clone();
        }
        let all = self.passes.iter().flat_map(|pass| scene::uniforms_of(&pass.pipeline));
        let named =
            all.map(|(prefix, member)| (format!("{prefix}{}", member.name), member.clone()));
        named.unique_by(|(name, _)| name.clone()).collect()
    }

    /// The uniform that the user means. The name of its block may be left out, or be replaced by
    /// that of the block's variable, which the compiler does not keep.
    fn uniform(&self, name: &str) -> Result<Named> {
        let all = self.uniforms();
        let unqualified = name.split_once('.').map(|(_, member)| member);
        let tests: [&dyn Fn(&Named) -> bool; 3] =
            [&|(full, _)| full == name, &|(_, member)| member.name == name, &|(_, member)| {
                Some(&*member.name) == unqualified
            }];
        for is_meant in tests {
            match &all.iter().filter(|it| is_meant(it)).collect_vec()[..] {
                [] => {}
                [only] => return Ok((*only).clone()),
                several => {
                    let names = several.iter().map(|(full, _)| full).join(", ");
                    let error = Diagnostic::error(format!("several uniforms are named `{name}`"));
                    return Err(error.with_help(format!("name one of them: {names}")));
                }
            }
        }
        Err(unknown("uniform", name, all.into_iter().map(|(full, _)| full).collect()))
    }

    /// The entries for [`Inputs::uniforms`] that give a uniform these numbers. Those for a whole
    /// array fill it from its start.
    pub fn uniform_values(
        &self,
        name: &str,
        numbers: &[Number],
    ) -> Result<Vec<(String, Vec<f64>)>> {
        let indexed = name.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
        let indexed = indexed.and_then(|(array, index)| Some((array, index.parse::<u32>().ok()?)));
        let (whole, index) = match indexed {
            Some((array, index)) if !self.is_test() => (array, Some(index)),
            _ => (name, None),
        };
        let (full, member) = self.uniform(whole)?;
        let problem = |what: String| Err(Diagnostic::error(format!("the uniform `{full}` {what}")));
        let elements = match (member.array_length, index) {
            (None, None) => 0..1,
            (Some(length), None) => 0..length,
            (Some(length), Some(index)) if index < length => index..index + 1,
            (_, Some(index)) => return problem(format!("has no element {index}")),
        };

        let components = usize::from(member.rows * member.columns).max(1);
        let most = components * elements.len();
        if numbers.is_empty() || !numbers.len().is_multiple_of(components) || numbers.len() > most {
            let each = if most > components {
                format!(" for each of {} elements", elements.len())
            } else {
                String::new()
            };
            return problem(format!("takes {components} numbers{each}, not {}", numbers.len()));
        }
        let ty = NumberType::of(member.kind, member.bit_size);
        for &number in numbers {
            if ty.bits_of(number).is_none() {
                return problem(format!("is of {ty}, and cannot hold {number}"));
            }
            // A link holds it as a number of JSON's.
            if !number.is_exact_as_f64() || !number.to_f64().is_finite() {
                return problem(format!(
                    "cannot be set to {number}: only finite numbers of 53 bits"
                ));
            }
        }
        let entry = |(numbers, element): (&[Number], u32)| {
            let name = if member.array_length.is_some() {
                format!("{full}[{element}]")
            } else {
                full.clone()
            };
            (name, numbers.iter().map(|number| number.to_f64()).collect())
        };
        Ok(numbers.chunks(components).zip(elements).map(entry).collect())
    }
}

impl Pass {
    /// With its images and samplers.
    fn textures(&self) -> impl Iterator<Item = &Binding> {
        self.pipeline.layout.bindings.iter().filter(|binding| binding.kind.is_image_or_sampler())
    }

    fn listed_textures(&self) -> Vec<(&Binding, String)> {
        let mut listed = Vec::new();
        for binding in self.textures().filter(|binding| binding.kind != DescriptorKind::Sampler) {
            if (2..=MAX_LISTED_ELEMENTS).contains(&binding.count) {
                listed
                    .extend((0..binding.count).map(|index| (binding, element_key(binding, index))));
            } else {
                listed.push((binding, texture_key(binding)));
            }
        }
        listed
    }

    /// Each tab has channels of its own.
    fn key_of(&self, texture: String) -> String {
        match self.tab {
            Some(tab) if channel_number(&texture).is_some() => format!("{tab}.{texture}"),
            _ => texture,
        }
    }
}
