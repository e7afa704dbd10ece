//! What a back end tells the optimiser about its hardware.

use crate::{AluFlags, AluOp};

/// The form in which the hardware takes the angle of a sine or cosine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Angles {
    /// `fsin` and `fcos` stay.
    Radians,
    /// `fsin` and `fcos` of an angle from -π to π.
    CenteredRadians,
    /// `fsin_amd` and `fcos_amd` of any number of turns.
    Turns,
    /// `fsin_amd` and `fcos_amd` of 0 to 1 turns.
    FractTurns,
    /// `fsin_amd` and `fcos_amd` of -0.5 to 0.5 turns.
    CenteredTurns,
}

/// How a ray is tested against a node of an acceleration structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RayTests {
    /// By `bvh64_intersect_ray_amd`.
    Instruction,
    /// By loads and arithmetic.
    Software,
}

/// Write `..CompilerOptions::MINIMAL` for the fields that don't matter to you.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CompilerOptions {
    /// The `OPTIONAL` opcodes that the back end takes. The rest are lowered.
    pub alu: &'static [AluOp],
    /// The opcodes that it takes on 16-bit values, besides moves and conversions. The rest work in
    /// 32 bits.
    pub alu16: &'static [AluOp],
    /// The same for 8-bit values.
    pub alu8: &'static [AluOp],
    /// The opcodes that it can do on two 16-bit components at once.
    pub packed16: &'static [AluOp],
    /// Images take coordinates and texels of 16 bits, and give such texels.
    pub images16: bool,
    /// They also take derivatives of 16 bits, whatever size the coordinates have.
    pub derivatives16: bool,
    /// The opcodes that it takes on 64-bit values, besides moves, packing and unpacking. The rest
    /// are split.
    pub alu64: &'static [AluOp],
    /// It has values of 8, 16 and 64 bits. If not, a shader that needs one is refused.
    pub sized_types: bool,
    /// A multiplication and an addition should become one `ffma`.
    pub fuse_ffma: bool,
    /// An `ffma` stays whole while the shader is optimised, and dot products are made of them. If
    /// not, only a `precise` one stays, and the rest are split until they are fused at the end.
    pub keep_ffma: bool,
    pub angles: Angles,
    /// Lanes per wave, and bits per ballot. `pipeline::run` takes it from the session where this is
    /// 0.
    pub subgroup_size: u8,
    /// The most dwords that one `load_ubo`, `load_push_constant` or uniform `load_ssbo` may give:
    /// 4, 8 or 16.
    pub max_uniform_load: u8,
    /// No `load_ubo` may cross a 16-byte boundary.
    pub ubo_vec4: bool,
    /// The inputs and outputs between tessellation's stages may have a slot offset that is not
    /// constant.
    pub indirect_tess_io: bool,
    /// A local array that is indexed dynamically becomes selects up to this many scalars, and
    /// scratch above.
    pub max_select_scalars: u32,
    /// Constant arrays may go to `constant_data`. If not, they are treated like other local arrays.
    pub constant_data: bool,
    /// Rectangle textures need normalised coordinates: sampling them becomes 2D sampling.
    pub lower_rect: bool,
    /// `txd` on a cube becomes `txl`.
    pub lower_txd_cube: bool,
    /// `txd` with a comparator becomes `txl`.
    pub lower_txd_shadow: bool,
    /// Offsets of `txf` and `txf_ms` are added to the coordinates.
    pub lower_txf_offset: bool,
    /// `load_local_invocation_index` is computed from the id.
    pub lower_local_invocation_index: bool,
    /// A mesh workgroup is told only its number, and not its x, y and z.
    pub numbers_mesh_workgroups: bool,
    /// An `if` with up to this many cheap instructions becomes selects.
    pub flatten_limit: u32,
    /// The same for an `if` that reads a uniform buffer, or `None` if such an `if` always stays.
    pub flatten_limit_with_ubo: Option<u32>,
    /// The same for one that reads push constants.
    pub flatten_limit_with_push_constants: u32,
    /// The longest loop that is unrolled unasked. The limit on the copies' size grows with it.
    pub max_unroll_iterations: u32,
    /// The same for a loop without branches, whose loads can overlap once it is unrolled.
    pub max_unroll_for_loads: u32,
    /// What is the same in every iteration should move out of its loop.
    pub hoist_invariants: bool,
    /// `None` if a shader with a ray query is to be refused.
    pub ray_tests: Option<RayTests>,
}

impl CompilerOptions {
    /// Lowers everything that can be lowered.
    pub const MINIMAL: CompilerOptions = CompilerOptions {
        alu: &[],
        alu16: &[],
        alu8: &[],
        packed16: &[],
        images16: false,
        derivatives16: false,
        alu64: &[],
        sized_types: true,
        fuse_ffma: false,
        keep_ffma: false,
        angles: Angles::Radians,
        subgroup_size: 0,
        max_uniform_load: 4,
        ubo_vec4: false,
        indirect_tess_io: false,
        max_select_scalars: 64,
        constant_data: false,
        lower_rect: true,
        lower_txd_cube: false,
        lower_txd_shadow: false,
        lower_txf_offset: true,
        lower_local_invocation_index: true,
        numbers_mesh_workgroups: false,
        flatten_limit: 8,
        flatten_limit_with_ubo: None,
        // RADV has made registers of them only by the time of its last, smaller flattening.
        flatten_limit_with_push_constants: 3,
        max_unroll_iterations: 32,
        max_unroll_for_loads: 32,
        hoist_invariants: true,
        ray_tests: None,
    };

    pub fn has_doubles(&self) -> bool {
        self.alu64.contains(&AluOp::Fadd)
    }

    /// Whether the back end takes this opcode at 32 bits.
    pub fn has(&self, op: AluOp) -> bool {
        !op.info().flags.contains(AluFlags::OPTIONAL) || self.alu.contains(&op)
    }

    /// Whether the back end takes this opcode where the source that sizes it has `bits` bits.
    pub fn supports(&self, op: AluOp, bits: u8) -> bool {
        use AluOp::*;
        match (op, bits) {
            // Every back end can move bits about.
            (Mov | Vec2 | Vec3 | Vec4, _) => true,
            (Pack32_2x16Split | Unpack64_2x32SplitX | Unpack64_2x32SplitY, _) => true,
            // A conversion to the size that the value has already is for lowering to drop.
            (U2u32 | I2i32 | F2f32, 32)
            | (F2f16 | U2u16 | I2i16, 16)
            | (U2u8 | I2i8, 8)
            | (U2u64 | I2i64 | F2f64, 64) => false,
            // Lowering does small arithmetic in 32 bits, so it needs a way there.
            (U2u32 | I2i32 | F2f32, 8 | 16) => true,
            (_, 8) => self.alu8.contains(&op),
            (_, 16) => self.alu16.contains(&op),
            (_, 64) => self.alu64.contains(&op),
            _ => self.has(op),
        }
    }
}

impl Default for CompilerOptions {
    fn default() -> Self {
        Self::MINIMAL
    }
}
