//! Which GLSL a unit is written in, and whether that has a feature.

use std::fmt;

use core_pipeline::Api;

use crate::extension::ExtensionSet;
use crate::gate::{Gate, NEVER, SIZED_TYPES, Scope};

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

    /// Whether it is at least `desktop`, or if it is a version of GLSL ES, at least `es`.
    pub fn since(self, desktop: u16, es: u16) -> bool {
        self.number >= if self.es { es } else { desktop }
    }

    pub fn exists(self) -> bool {
        let numbers: &[u16] = if self.es {
            &[100, 300, 310, 320]
        } else {
            &[110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460]
        };
        numbers.contains(&self.number)
    }

    /// The `#version` line.
    pub fn directive(self, compatibility: bool) -> String {
        let profile = match self {
            Version { es: true, number: 300.. } => " es",
            Version { es: false, number: 150.. } if compatibility => " compatibility",
            _ => "",
        };
        format!("#version {}{profile}", self.number)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let family = if self.es { "GLSL ES" } else { "GLSL" };
        write!(out, "{family} {}.{:02}", self.number / 100, self.number % 100)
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

    /// Whether scalars convert unasked, as `gate` says or because there are types of explicit
    /// sizes.
    pub fn converts(&self, gate: Gate) -> bool {
        // OpenGL's own extensions for such types, which imply these, bring no conversions from
        // `int` to `uint`.
        let by_sized_types = (self.is_vulkan() || self.is_es()) && self.has(SIZED_TYPES);
        by_sized_types || self.has(gate)
    }

    pub fn since(&self, desktop: u16, es: u16) -> bool {
        self.version.since(desktop, es)
    }

    pub fn has(&self, gate: Gate) -> bool {
        let is_in_scope = match gate.scope {
            Scope::Everywhere => true,
            Scope::Vulkan => self.is_vulkan(),
            Scope::OpenGl => !self.is_vulkan(),
            Scope::Compatibility => self.compatibility,
            Scope::Legacy => self.compatibility || !(self.is_vulkan() || self.since(420, 300)),
        };
        let is_enabled = |&extension| self.extensions.contains(extension);
        is_in_scope && (self.since(gate.desktop, gate.es) || gate.extensions.iter().any(is_enabled))
    }

    /// Says what a shader that lacks `gate` must do to get it: "needs GLSL 1.30 ...".
    pub fn explain(&self, gate: Gate) -> String {
        let version = self.version;
        match gate.scope {
            Scope::Vulkan if !self.is_vulkan() => "exists only in Vulkan's GLSL".into(),
            Scope::OpenGl | Scope::Compatibility | Scope::Legacy if self.is_vulkan() => {
                "exists only in OpenGL's GLSL, and this shader is for Vulkan".into()
            }
            // The version is not too old, but too new.
            Scope::Compatibility | Scope::Legacy
                if !self.compatibility && self.since(gate.desktop, gate.es) =>
            {
                if self.is_es() {
                    format!("is not in {version}")
                } else {
                    format!("is not in {version} without `compatibility` on the `#version` line")
                }
            }
            _ => self.explain_upgrade(gate),
        }
    }

    /// Names the later version or the extension that would give the feature.
    fn explain_upgrade(&self, gate: Gate) -> String {
        let es = self.is_es();
        let mut ways = Vec::new();
        let number = if es { gate.es } else { gate.desktop };
        if number != NEVER {
            ways.push(Version { number, es }.to_string());
        }
        if let Some(extension) = gate.extensions.iter().find(|extension| extension.exists_in(es)) {
            ways.push(format!("`#extension {}`", extension.name()));
        }
        if ways.is_empty() {
            format!("is not in {}", self.version)
        } else {
            format!("needs {}, and this shader is {}", ways.join(" or "), self.version)
        }
    }
}
