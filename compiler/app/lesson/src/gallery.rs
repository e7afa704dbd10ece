//! The examples that ship with the page. Their files are under assets/.

use core_source::Source;
use link::{PaneKind, View, Workspace};

/// What the About menu says of how near the figures come to Mesa's.
pub const CLOSENESS: &str = "Its instruction and register counts are measured against \
                             Mesa 25's; the README gives the figures.";

pub struct Example {
    pub topic: &'static str,
    pub title: &'static str,
    /// Names and texts. The editor opens on the first.
    pub files: &'static [(&'static str, &'static str)],
    /// Commands that arrange the page for it.
    pub script: &'static str,
}

impl Example {
    /// What scripts call it: its folder if it has one, and else the stem of its first file.
    pub fn name(&self) -> &'static str {
        let (path, _) = self.files[0];
        path.rsplit('/').nth(1).or(path.split('.').next()).unwrap_or_default()
    }

    pub fn sources(&self) -> Vec<Source> {
        let source = |&(path, text): &(&str, &str)| {
            Source::text(path.rsplit('/').next().unwrap_or(path), text)
        };
        self.files.iter().map(source).collect()
    }

    pub fn workspace(&self) -> Workspace {
        use PaneKind::*;
        let view = View::of(&[&[Source], &[Nir, Aco], &[Isa, Clauses]]);
        let mut workspace = Workspace { sources: self.sources(), view, ..Workspace::default() };
        crate::script::run(self.script, &mut workspace)
            .expect("a test runs every example's script");
        workspace
    }
}

/// Each row is a title, the files, and after `=>` a script.
macro_rules! examples {
    ($($topic:literal { $($title:literal: $($file:literal)+ $(=> $script:expr)?,)+ })+) => {
        &[$($(Example {
            topic: $topic,
            title: $title,
            files: &[$(($file, include_str!(concat!("../../../../assets/examples/", $file)))),+],
            script: concat!("" $(, $script)?),
        },)+)+]
    };
}

pub const EXAMPLES: &[Example] = examples! {
    "Fragment" {
        "A striped planet": "planet.frag" => "layout=explore",
        "Textured and lit": "lit.frag",
        "A single colour": "flat.frag" => "layout=explore",
        "A loop and its phis": "phi.frag"
            => "layout=source|nir|aco; pane=nir; show=graph; width=150; pane=aco; show=graph",
        "Divergent branch": "divergence.frag"
            => "layout=source|aco|isa; pane=aco; show=graph; width=150",
        "Mandelbrot set": "mandelbrot.frag" => "layout=source preview|isa",
        "Ray marcher (Shadertoy)": "marcher.frag" => "layout=source|preview nir|isa clauses",
        "Ripples (Shadertoy, with a buffer)": "../projects/ripples/Image.glsl"
            "../projects/ripples/Buffer A.glsl" "../projects/ripples/Common.glsl"
            => "layout=source|preview|nir isa",
        "Temple, with soft shadows": "temple.frag" => "layout=source|preview nir|isa clauses",
        "Alpha test and derivatives": "cutout.frag",
        "Interpolation at an offset": "offset.frag",
        "Gathered shadow filter": "shadow.frag",
    }
    "Vertex" {
        "Vertex and fragment, linked": "mesh.vert" "mesh.frag",
        "The same without NGG": "mesh.vert" "mesh.frag" => "ngg=off",
        "With a colour epilog": "mesh.frag" "mesh.vert" => "epilogs=on",
        "Skinning": "skinning.vert",
    }
    "Tessellation" {
        "Merged LS and HS (gfx900)": "patch.shader_test" => "chip=gfx900; stage=tesc",
        "Separate stages (gfx803)": "patch.shader_test" => "chip=gfx803; stage=tesc",
        "With a TCS epilog": "patch.shader_test" => "chip=gfx900; stage=tesc; epilogs=on",
    }
    "Geometry" {
        "Sprites under NGG": "sprites.geom" "sprites.vert" "sprites.frag",
        "With the copy shader (gfx900)": "sprites.geom" "sprites.vert" "sprites.frag"
            => "chip=gfx900",
    }
    "Task and mesh" {
        "A globe of meshlets": "globe.mesh" "globe.task" "globe.frag" "globe.glsl"
            => "layout=source|preview nir|isa; stage=mesh",
    }
    "Compute" {
        "Scale and add": "saxpy.comp" => "layout=source|preview nir|isa clauses",
        "Packed 16-bit floats": "../projects/halves/filter.comp"
            => "layout=source|nir|isa; pane=isa; width=150",
        "Sum in shared memory": "reduce.comp",
        "Histogram with atomics": "histogram.comp",
        "Subgroup prefix sum": "scan.comp" => "wave=32",
        "Matrix product on WMMA (gfx1100)": "../projects/wmma/matmul.comp"
            => "layout=source|isa; chip=gfx1100; wave=32; groups=4 1 1; pane=isa; width=150",
    }
    "Profile" {
        "Profile a transpose": "transpose.comp"
            => "layout=source|profile|isa; groups=4 4 1; pane=isa; width=75",
        "Sweep a transpose": "transpose.comp"
            => "layout=source|sweep; groups=4 4 1; sweep=PAD=0,1,2,4,8; pane=sweep; width=150",
        "Profile a ray marcher": "temple.frag" => "layout=source|profile|preview isa",
    }
    "Ray queries" {
        "Sun and sky by ray queries": "rays.frag" => "layout=source|preview|isa; mesh=sphere",
        "Where rays diverge": "rays.frag" => "layout=source|profile|preview; mesh=sphere",
    }
    "Optimiser" {
        "Folding and dead code": "folding.frag"
            => "layout=source isa|nir; pane=nir; timeline; width=170",
        "Register pressure": "pressure.frag" => "layout=source|registers|isa",
        "Loads and wait counts": "blur.frag",
        "VLIW packing": "packing.frag" => "layout=source|clauses; pane=clauses; show=grid",
        "Clauses across a branch": "clauses.frag",
        "Specialisation constants": "specialised.frag",
    }
    "HLSL and Slang" {
        "Toon shading (HLSL)": "toon.hlsl",
        "An append buffer (HLSL)": "survivors.hlsl",
        "Two stages in a file (Slang)": "vignette.slang",
    }
    "Other inputs" {
        "OpenGL 2 and a piglit test": "checker.shader_test"
            => "layout=source|preview nir|isa clauses",
        "WGSL": "rings.wgsl",
        "SPIR-V assembly": "invert.spvasm",
        "A header by #include": "tonemap.frag" "colour.glsl",
        "A miscompile to track down": "stripes.frag"
            => "layout=source|triage|nir; fault=wrong-algebraic-rule",
    }
};

pub fn first_visit() -> Workspace {
    EXAMPLES[0].workspace()
}

pub fn blank() -> Workspace {
    EXAMPLES[2].workspace()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_sets_up_a_view_with_its_source() {
        for example in EXAMPLES {
            let has_editor =
                example.workspace().view.panes().any(|pane| pane.kind == link::PaneKind::Source);
            assert!(has_editor, "{}", example.title);
        }
    }
}
