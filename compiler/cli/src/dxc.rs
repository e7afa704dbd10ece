//! The flags of DXC, so that a command line for it can be pasted.

use std::ffi::OsString;

use clap::Args;
use shaderscope::{BufferLayoutRules, HlslOptions, RegisterShift, Stage};

const PROFILE_STAGES: [(&str, Option<Stage>); 9] = [
    ("vs", Some(Stage::Vertex)),
    ("hs", Some(Stage::TessControl)),
    ("ds", Some(Stage::TessEval)),
    ("gs", Some(Stage::Geometry)),
    ("as", Some(Stage::Task)),
    ("ms", Some(Stage::Mesh)),
    ("ps", Some(Stage::Fragment)),
    ("cs", Some(Stage::Compute)),
    ("lib", None),
];
/// DXC writes these with one dash, which the parser would take for a row of short flags.
const LONG_FLAGS: [&str; 4] = ["-HV", "-enable-16bit-types", "-Zp", "-fvk-"];
/// How those start that change nothing here: they are about DXC's own output and warnings.
const IGNORED_FLAGS: [&str; 14] = [
    "-spirv",
    "-fspv-",
    "-O0",
    "-O1",
    "-O2",
    "-O3",
    "-Od",
    "-Zi",
    "-Zs",
    "-Qembed_debug",
    "-Qstrip_",
    "-nologo",
    "-WX",
    "-Wno-",
];

/// The arguments, with DXC's flags in the form that the parser takes.
pub fn translate(arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut translated = Vec::new();
    let mut arguments = arguments.into_iter();
    for argument in arguments.by_ref() {
        let text = argument.to_str().unwrap_or_default();
        let starts_as = |flags: &[&str]| flags.iter().any(|flag| text.starts_with(flag));
        if starts_as(&LONG_FLAGS) {
            translated.push(format!("-{text}").into());
        } else if !starts_as(&IGNORED_FLAGS) {
            translated.push(argument.clone());
        }
        // What follows is another program's command line.
        if text == "--" {
            break;
        }
    }
    translated.extend(arguments);
    translated
}

#[derive(Clone, Copy)]
pub struct Profile {
    pub stage: Option<Stage>,
    shader_model: (u8, u8),
}

fn parse_profile(text: &str) -> Result<Profile, &'static str> {
    let parse = || {
        let mut parts = text.split('_');
        let kind = parts.next()?;
        let &(_, stage) = PROFILE_STAGES.iter().find(|(known, _)| *known == kind)?;
        Some(Profile {
            stage,
            shader_model: (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?),
        })
    };
    parse().ok_or("write it as in ps_6_6, starting with vs, hs, ds, gs, ps, cs or lib")
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "HLSL options (as for DXC; one dash will do)")]
pub struct DxcFlags {
    /// The stage of the first input and the shader model, as in ps_6_6
    #[arg(id = "dxc_profile", short = 'T', value_name = "PROFILE", value_parser = parse_profile)]
    pub profile: Option<Profile>,
    /// The version of the language [default: 2021]
    #[arg(long = "HV", value_name = "YEAR")]
    language_version: Option<u16>,
    /// Give `half` and the minimum-precision types 16 bits
    #[arg(long = "enable-16bit-types")]
    enable_16bit_types: bool,
    /// Keep matrices in buffers row by row
    #[arg(long = "Zpr", overrides_with = "column_major")]
    row_major: bool,
    /// Keep them column by column, which is the default
    #[arg(long = "Zpc")]
    column_major: bool,
    /// Lay out buffers as Direct3D does
    #[arg(long)]
    fvk_use_dx_layout: bool,
    /// Lay them out by std140 and std430
    #[arg(long)]
    fvk_use_gl_layout: bool,
    /// Align only to scalars
    #[arg(long)]
    fvk_use_scalar_layout: bool,
    /// Negate the y of SV_Position
    #[arg(long)]
    fvk_invert_y: bool,
    /// Give a pixel shader w in SV_Position, rather than 1/w
    #[arg(long)]
    fvk_use_dx_position_w: bool,
    /// Add to the bindings of b registers in a space, or in `all`
    #[arg(long, num_args = 2, value_names = ["SHIFT", "SPACE"])]
    fvk_b_shift: Vec<String>,
    /// The same for s registers
    #[arg(long, num_args = 2, value_names = ["SHIFT", "SPACE"])]
    fvk_s_shift: Vec<String>,
    /// The same for t registers
    #[arg(long, num_args = 2, value_names = ["SHIFT", "SPACE"])]
    fvk_t_shift: Vec<String>,
    /// The same for u registers
    #[arg(long, num_args = 2, value_names = ["SHIFT", "SPACE"])]
    fvk_u_shift: Vec<String>,
}

impl DxcFlags {
    pub fn add_to(&self, options: &mut HlslOptions) {
        options.shader_model = self.profile.map(|it| it.shader_model).or(options.shader_model);
        options.version = self.language_version.or(options.version);
        options.enable_16bit_types |= self.enable_16bit_types;
        options.row_major = (options.row_major || self.row_major) && !self.column_major;
        options.invert_y |= self.fvk_invert_y;
        options.reciprocal_position_w |= self.fvk_use_dx_position_w;
        let layouts = [
            (self.fvk_use_dx_layout, BufferLayoutRules::Direct3d),
            (self.fvk_use_gl_layout, BufferLayoutRules::OpenGl),
            (self.fvk_use_scalar_layout, BufferLayoutRules::Scalar),
        ];
        options.layout = layouts.into_iter().find(|it| it.0).map(|it| it.1).or(options.layout);
        options.register_shifts.extend(self.shifts().unwrap_or_default());
    }

    pub fn shifts(&self) -> Result<Vec<RegisterShift>, String> {
        let classes = [
            ('b', &self.fvk_b_shift),
            ('s', &self.fvk_s_shift),
            ('t', &self.fvk_t_shift),
            ('u', &self.fvk_u_shift),
        ];
        let mut shifts = Vec::new();
        for (class, values) in classes {
            let wrong = |_| {
                format!("-fvk-{class}-shift takes a number, and then a space's number or `all`")
            };
            for [amount, space] in values.as_chunks().0 {
                let space = if space == "all" { None } else { Some(space.parse().map_err(wrong)?) };
                shifts.push(RegisterShift { class, amount: amount.parse().map_err(wrong)?, space });
            }
        }
        Ok(shifts)
    }
}
