//! The orbit camera, which feeds the uniforms that are named like a camera's matrices.
//!
//! The model's matrix is the identity. A shader need not have a matrix for each of the other two
//! steps: one with only `model` and `projection` expects the view to be part of the first.

use core_pipeline::{Api, Member, Pipeline, ScalarKind};
use glam::camera::rh::{proj, view};
use glam::{Mat4, Quat, Vec3};
use run_data::Orbit;

const FIELD_OF_VIEW_DEGREES: f32 = 45.0;
const NEAR: f32 = 0.05;
const FAR: f32 = 200.0;
/// Straight above, "up" would have no direction.
const MAX_PITCH_DEGREES: f32 = 89.0;

/// A matrix with any of these in its name is not the camera's.
const OTHER_WORDS: &[&str] = &["light", "shadow", "tex", "uv", "joint", "bone", "skin", "col"];
const EYE_WORDS: &[&str] = &["campos", "camerapos", "eye", "viewpos", "viewerpos"];

/// The steps from a model to the screen that one matrix makes.
#[derive(Clone, Copy, Default, PartialEq)]
struct Steps {
    model: bool,
    view: bool,
    projection: bool,
}

pub struct Camera {
    eye: Vec3,
    view: Mat4,
    projection: Mat4,
    is_transposed: bool,
    /// Each matrix that has steps, by its [`matrix_name`].
    matrices: Vec<(String, Steps)>,
}

impl Camera {
    pub fn new(orbit: Orbit, pipeline: &Pipeline, [width, height]: [u32; 2]) -> Self {
        let pitch = orbit.pitch.clamp(-MAX_PITCH_DEGREES, MAX_PITCH_DEGREES).to_radians();
        let turn = Quat::from_rotation_y(orbit.yaw.to_radians()) * Quat::from_rotation_x(-pitch);
        let eye = turn * Vec3::Z * orbit.distance.max(NEAR);
        // Vulkan's y points down, and its depths start at 0.
        let perspective = match pipeline.api {
            Api::Vulkan => proj::vulkan::perspective,
            Api::OpenGl => proj::opengl::perspective,
        };
        let aspect = width as f32 / height as f32;
        Self {
            eye,
            view: view::look_at_mat4(eye, Vec3::ZERO, Vec3::Y),
            projection: perspective(FIELD_OF_VIEW_DEGREES.to_radians(), aspect, NEAR, FAR),
            is_transposed: orbit.transposed,
            matrices: share_steps(pipeline),
        }
    }

    /// Where a shader that has no matrix needs this position to be.
    pub fn place(&self, position: [f32; 3]) -> [f32; 3] {
        if !self.matrices.is_empty() {
            return position;
        }
        (self.projection * self.view).project_point3(position.into()).into()
    }

    /// The components of one element of a uniform, if that is the camera's.
    pub fn value(&self, member: &Member, element: u32) -> Option<Vec<f64>> {
        let rows = usize::from(member.rows);
        let widened = |floats: &[f32]| floats[..rows].iter().map(|&it| f64::from(it)).collect();
        let Some(name) = matrix_name(member) else {
            let is_eye = member.kind == ScalarKind::Float && has(&plain(&member.name), EYE_WORDS);
            return (is_eye && rows >= 3).then(|| widened(&self.eye.extend(1.0).to_array()));
        };
        let mut matrix = self.matrix(&name)?;
        // The bytes are those that a program sends, column by column, whatever the shader's layout.
        if (member.row_major != self.is_transposed) != name.contains("transpose") {
            matrix = matrix.transpose();
        }
        let columns = matrix.to_cols_array_2d();
        let wanted = match usize::from(member.columns) {
            1 => &columns[element as usize..][..1],
            count => &columns[..count],
        };
        Some(wanted.iter().flat_map(|column| -> Vec<f64> { widened(column) }).collect())
    }

    fn matrix(&self, name: &str) -> Option<Mat4> {
        if name.contains("normal") {
            // Normals go where the model's matrix takes positions: into the world, or the view.
            let is_in_world = |(_, steps): &(_, Steps)| steps.model && !steps.view;
            let in_world = self.matrices.iter().any(is_in_world);
            let turn = Mat4::from_mat3(glam::Mat3::from_mat4(self.view));
            return Some(if in_world { Mat4::IDENTITY } else { turn });
        }
        let shared = self.matrices.iter().find(|(known, _)| known == name).map(|&(_, steps)| steps);
        let steps = shared.or_else(|| name.contains("inv").then(|| named_steps(name)))?;
        let factor = |is_in: bool, matrix| if is_in { matrix } else { Mat4::IDENTITY };
        let matrix = factor(steps.projection, self.projection) * factor(steps.view, self.view);
        Some(if name.contains("inv") { matrix.inverse() } else { matrix })
    }
}

fn has(name: &str, words: &[&str]) -> bool {
    words.iter().any(|word| name.contains(word))
}

/// The last part of a path, as lower-case letters.
fn plain(path: &str) -> String {
    let leaf = path.rsplit('.').next().unwrap_or(path);
    leaf.to_lowercase().replace(|character: char| !character.is_alphabetic(), "")
}

/// The plain name of a matrix that may be the camera's.
fn matrix_name(member: &Member) -> Option<String> {
    // Slang stores a matrix as a structure that holds an array of its rows or columns.
    let as_vectors = member.name.strip_suffix(".data").filter(|_| member.array_length == Some(4));
    let path = match as_vectors {
        Some(path) if member.columns == 1 && member.rows == 4 => path,
        _ if member.columns >= 3 && member.rows >= 3 => &member.name,
        _ => return None,
    };
    let is_other = path.split('.').any(|part| has(&plain(part), OTHER_WORDS));
    (member.kind == ScalarKind::Float && !is_other).then(|| plain(path))
}

fn named_steps(name: &str) -> Steps {
    let initials = name.trim_end_matches("matrix").trim_end_matches("mat");
    let is = |words: &[&str]| {
        words.iter().any(|word| initials == *word || initials.strip_prefix('u') == Some(word))
    };
    let has_all = has(name, &["mvp", "wvp", "objecttoclip"]);
    let starts_in_world = name.contains("worldto");
    Steps {
        model: has_all
            || is(&["m", "mv"])
            || (has(name, &["model", "world", "object"]) && !starts_in_world),
        view: has_all
            || starts_in_world
            || is(&["v", "mv", "vp"])
            || (has(name, &["view", "camera"]) && !name.contains("toclip")),
        projection: has_all || is(&["p", "vp"]) || has(name, &["proj", "persp", "clip"]),
    }
}

/// Gives each matrix the steps in its name, and a step that no name has to its likeliest matrix.
fn share_steps(pipeline: &Pipeline) -> Vec<(String, Steps)> {
    let members = super::uniforms_of(pipeline).map(|(_, member)| member);
    let mut matrices = Vec::new();
    for name in members.filter(|member| member.rows == 4).filter_map(matrix_name) {
        if !has(&name, &["normal", "inv"]) {
            let steps = named_steps(&name);
            matrices.push((name, steps));
        }
    }
    let first = |matrices: &[(String, Steps)], is_wanted: fn(Steps) -> bool| {
        matrices.iter().position(|&(_, steps)| is_wanted(steps))
    };
    let is_unnamed = |steps| steps == Steps::default();
    if first(&matrices, |steps| steps.view).is_none()
        && let Some(at) = first(&matrices, |steps| steps.model)
            .or_else(|| first(&matrices, |steps| steps.projection))
            .or_else(|| first(&matrices, is_unnamed))
    {
        matrices[at].1.view = true;
    }
    if first(&matrices, |steps| steps.projection).is_none()
        && let Some(at) = first(&matrices, |steps| steps.view)
    {
        matrices[at].1.projection = true;
    }
    matrices.retain(|&(_, steps)| !is_unnamed(steps));
    matrices
}
