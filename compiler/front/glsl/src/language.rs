//! Which GLSL a unit is written in, and gates that say which versions have a feature.

use std::fmt;

use core_pipeline::Api;

use crate::extension::Extension::{self, *};
use crate::extension::ExtensionSet;

/// A version as `#version` gives it: 450, or 300 with `es`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub number: u16,
    pub es: bool,
}

impl Version {
    pub const GLSL_110: Version = Version { number: 110, es: false };
    pub const WEBGL_1: Version = Version { number: 100, es: true };
    pub const WEBGL_2: Version = Version { number: 300, es: true };

    pub fn since(self, desktop: u16, es: u16) -> bool {
        self.number >= if self.es { es } else { desktop }
    }

    pub fn exists(self) -> bool {
        let desktop = [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];
        if self.es {
            [100, 300, 310, 320].contains(&self.number)
        } else {
            desktop.contains(&self.number)
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "GLSL {}{}.{:02}",
            if self.es { "ES " } else { "" },
            self.number / 100,
            self.number % 100
        )
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Language {
    pub version: Version,
    pub api: Api,
    /// Whether the fixed-function built-ins, such as `gl_Vertex`, exist.
    pub compatibility: bool,
    /// Whether the text may be from a browser, which starts every variable at zero.
    pub webgl: bool,
    pub extensions: ExtensionSet,
}

impl Language {
    pub fn is_es(&self) -> bool {
        self.version.es
    }

    pub fn is_vulkan(&self) -> bool {
        self.api == Api::Vulkan
    }

    /// Whether scalars convert unasked as `gate` says, or because there are types of explicit sizes.
    pub fn converts(&self, gate: Gate) -> bool {
        // OpenGL's own extensions for such types, which imply these, bring no conversions from `int` to `uint`.
        self.has(gate) || (self.is_vulkan() || self.is_es()) && self.has(SIZED_TYPES)
    }

    pub fn since(&self, desktop: u16, es: u16) -> bool {
        self.version.since(desktop, es)
    }

    pub fn has(&self, gate: Gate) -> bool {
        let exists = match gate.scope {
            Scope::Everywhere => true,
            Scope::Vulkan => self.is_vulkan(),
            Scope::OpenGl => !self.is_vulkan(),
            Scope::Compatibility => self.compatibility,
            Scope::Legacy => self.compatibility || !(self.is_vulkan() || self.since(420, 300)),
        };
        exists
            && (self.since(gate.desktop, gate.es)
                || gate.extensions.iter().any(|&it| self.extensions.contains(it)))
    }

    /// Says what a shader that lacks `gate` must do to get it: "needs GLSL 1.30 ...".
    pub fn explain(&self, gate: Gate) -> String {
        match gate.scope {
            Scope::Vulkan if !self.is_vulkan() => return "exists only in Vulkan's GLSL".into(),
            Scope::OpenGl | Scope::Compatibility | Scope::Legacy if self.is_vulkan() => {
                return "exists only in OpenGL's GLSL, and this shader is for Vulkan".into();
            }
            Scope::Compatibility | Scope::Legacy
                if !self.compatibility && self.since(gate.desktop, gate.es) =>
            {
                let advice = if self.is_es() {
                    ""
                } else {
                    " without `compatibility` on the `#version` line"
                };
                return format!("is not in {}{advice}", self.version);
            }
            _ => {}
        }
        let number = if self.is_es() { gate.es } else { gate.desktop };
        let version = (number != NEVER).then(|| Version { number, es: self.is_es() }.to_string());
        let extension = gate.extensions.iter().find(|extension| extension.exists_in(self.is_es()));
        let ways: Vec<_> = version
            .into_iter()
            .chain(extension.map(|it| format!("`#extension {}`", it.name())))
            .collect();
        if ways.is_empty() {
            format!("is not in {}", self.version)
        } else {
            format!("needs {}, and this shader is {}", ways.join(" or "), self.version)
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Everywhere,
    Vulkan,
    OpenGl,
    Compatibility,
    /// In the compatibility profile, and elsewhere before GLSL 4.20 and ES 3.00.
    Legacy,
}

/// The first desktop and ES versions that have a feature, and the extensions that add it to earlier ones.
#[derive(Clone, Copy, Debug)]
pub struct Gate {
    desktop: u16,
    es: u16,
    extensions: &'static [Extension],
    scope: Scope,
}

pub const NEVER: u16 = u16::MAX;

pub const fn since(desktop: u16, es: u16) -> Gate {
    Gate { desktop, es, extensions: &[], scope: Scope::Everywhere }
}

pub const fn with(extensions: &'static [Extension]) -> Gate {
    since(NEVER, NEVER).or(extensions)
}

impl Gate {
    pub const fn or(self, extensions: &'static [Extension]) -> Gate {
        Gate { extensions, ..self }
    }

    pub const fn only(self, scope: Scope) -> Gate {
        Gate { scope, ..self }
    }
}

pub const ALWAYS: Gate = since(110, 100);
pub const ABSENT: Gate = since(NEVER, NEVER);
pub const DESKTOP: Gate = since(110, NEVER);
pub const V120: Gate = since(120, 300);
pub const V130: Gate = since(130, 300);
pub const VULKAN: Gate = ALWAYS.only(Scope::Vulkan);
pub const COMPATIBILITY: Gate = DESKTOP.only(Scope::Compatibility);
pub const LEGACY: Gate = ALWAYS.only(Scope::Legacy);

pub const ARRAYS_OF_ARRAYS: Gate = since(430, 310).or(&[ARB_arrays_of_arrays]);
pub const ATOMIC_COUNTERS: Gate =
    since(420, 310).or(&[ARB_shader_atomic_counters]).only(Scope::OpenGl);
pub const BARYCENTRICS: Gate = with(&[EXT_fragment_shader_barycentric]);
pub const BUFFER_REFERENCE: Gate = with(&[EXT_buffer_reference]);
pub const CLIP_DISTANCE: Gate = since(130, NEVER).or(&[EXT_clip_cull_distance]);
pub const COMPUTE: Gate = since(430, 310).or(&[ARB_compute_shader]);
pub const CUBE_ARRAYS: Gate =
    since(400, 320).or(&[ARB_texture_cube_map_array, EXT_texture_cube_map_array]);
pub const CULL_DISTANCE: Gate = since(450, NEVER).or(&[ARB_cull_distance, EXT_clip_cull_distance]);
pub const DEMOTE: Gate = with(&[EXT_demote_to_helper_invocation]);
pub const DOUBLE: Gate =
    since(400, NEVER).or(&[ARB_gpu_shader_fp64, EXT_shader_explicit_arithmetic_types_float64]);
pub const ENHANCED_LAYOUTS: Gate = since(440, NEVER).or(&[ARB_enhanced_layouts]);
pub const EXTERNAL_SAMPLERS: Gate = with(&[OES_EGL_image_external, OES_EGL_image_external_essl3]);
pub const GEOMETRY: Gate = since(150, 320).or(&[EXT_geometry_shader]);
/// What GLSL 1.30 took over from the extension: integer operators, unsigned types, flat varyings and more.
pub const GPU_SHADER4: Gate = V130.or(&[EXT_gpu_shader4]);
pub const GPU_SHADER5: Gate = since(400, 320).or(&[ARB_gpu_shader5, EXT_gpu_shader5]);
pub const IMAGES: Gate = since(420, 310).or(&[ARB_shader_image_load_store]);
pub const IMPLICIT_CONVERSIONS: Gate = since(120, NEVER).or(&[EXT_shader_implicit_conversions]);
pub const INT_TO_UINT: Gate = since(400, NEVER).or(&[
    ARB_gpu_shader5,
    MESA_shader_integer_functions,
    EXT_shader_implicit_conversions,
]);
pub const IO_BLOCKS: Gate = since(150, 320).or(&[EXT_shader_io_blocks]);
pub const PACK_420: Gate = since(420, NEVER).or(&[ARB_shading_language_420pack]);
pub const SAMPLE_INTERPOLATION: Gate =
    since(400, 320).or(&[ARB_gpu_shader5, OES_shader_multisample_interpolation]);
pub const SAMPLE_SHADING: Gate = since(400, 320).or(&[ARB_sample_shading, OES_sample_variables]);
pub const SHADING_RATE: Gate = with(&[EXT_fragment_shading_rate]);
pub const SIZED_TYPES: Gate = with(&[
    EXT_shader_explicit_arithmetic_types_float16,
    EXT_shader_explicit_arithmetic_types_float32,
    EXT_shader_explicit_arithmetic_types_float64,
    EXT_shader_explicit_arithmetic_types_int8,
    EXT_shader_explicit_arithmetic_types_int16,
    EXT_shader_explicit_arithmetic_types_int32,
    EXT_shader_explicit_arithmetic_types_int64,
]);
pub const STORAGE_BLOCKS: Gate = since(430, 310).or(&[ARB_shader_storage_buffer_object]);
pub const STREAMS: Gate = since(400, NEVER).or(&[ARB_gpu_shader5]);
pub const SUBGROUPS: Gate = with(&[KHR_shader_subgroup_basic]);
pub const TESSELLATION: Gate =
    since(400, 320).or(&[ARB_tessellation_shader, EXT_tessellation_shader]);
pub const UNIFORM_BLOCKS: Gate = since(140, 300).or(&[ARB_uniform_buffer_object]);
