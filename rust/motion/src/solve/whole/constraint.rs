//! The linear problem in one step of the trunk: the smallest move that meets a set of constraints.
//!
//! It is damped least squares, solved by projected Gauss-Seidel because most constraints are
//! one-sided. Errors are in leg lengths and radians.

use arrayvec::ArrayVec;
use glam::Vec3A;

/// The most joints of a trunk that can move.
pub(super) const MAX_JOINTS: usize = 40;
/// The most constraints in one step.
pub(super) const MAX_ROWS: usize = 48;
/// The most of an error that one step corrects.
pub(super) const MAX_STEP: f32 = 0.22;

struct Tuning {
    /// The damping that every row has.
    base_damping: f32,
    /// The least that a softness of 1 adds to that.
    soft_damping: f32,
    /// What a softness of 1 adds for each unit of error times curvature. Under 0.5, a target that is
    /// out of reach would make the steps overshoot.
    curvature_damping: f32,
    /// Gauss-Seidel passes over all rows.
    sweeps: usize,
}

const TUNING: Tuning =
    Tuning { base_damping: 1e-4, soft_damping: 0.002, curvature_damping: 0.55, sweeps: 10 };

/// Asks that some quantity, such as the height of a point, grow by `error` in this step.
#[derive(Clone, Copy)]
pub(super) struct Constraint {
    pub error: f32,
    /// Whether the quantity may grow by more.
    pub is_one_sided: bool,
    /// 0 if it must be met, and 1 if it may be out of reach. More than that makes it weaker.
    pub softness: f32,
    /// The length of the error vector that `error` is one component of.
    pub total_error: f32,
}

impl Constraint {
    /// A one-sided constraint that must be met.
    pub fn hard(error: f32) -> Self {
        Self { error, is_one_sided: true, softness: 0.0, total_error: 0.0 }
    }

    /// A one-sided constraint that may be out of reach.
    pub fn soft(error: f32, softness: f32) -> Self {
        Self { error, is_one_sided: true, softness, total_error: error }
    }

    /// Whether it holds by so much that one step cannot violate it.
    #[inline]
    pub fn is_inactive(&self) -> bool {
        self.is_one_sided && self.error < -MAX_STEP
    }

    #[inline]
    pub fn is_violated(&self, tolerance: f32) -> bool {
        self.error > tolerance || (!self.is_one_sided && self.error < -tolerance)
    }
}

/// A constraint with its row of the Jacobian.
pub(super) struct ConstraintRow {
    pub constraint: Constraint,
    /// A bound on how fast its gradient changes.
    pub curvature: f32,
    /// For the body's translation, and then for each joint. Each entry is scaled by its mobility.
    pub gradient: ArrayVec<Vec3A, { MAX_JOINTS + 1 }>,
}

impl ConstraintRow {
    fn dot(&self, other: &Self) -> f32 {
        let products = self.gradient.iter().zip(&other.gradient).map(|(a, b)| a * b);
        products.sum::<Vec3A>().element_sum()
    }

    fn damping(&self) -> f32 {
        let nonlinearity = self.constraint.total_error.clamp(0.0, MAX_STEP) * self.curvature;
        let soft_damping = TUNING.soft_damping + TUNING.curvature_damping * nonlinearity;
        TUNING.base_damping + self.constraint.softness * soft_damping
    }
}

/// The force of each row. The step is the sum of their gradients, each times its force. `rows` must
/// not be empty.
pub(super) fn solve_forces(rows: &[ConstraintRow]) -> ArrayVec<f32, MAX_ROWS> {
    let count = rows.len();
    // How much each row's force changes each row's error. It is symmetric.
    let mut matrix = ArrayVec::<f32, { MAX_ROWS * MAX_ROWS }>::new();
    let mut inverse_diagonal = [0.0; MAX_ROWS];
    let mut residuals = [0.0; MAX_ROWS];
    let mut forces = ArrayVec::<f32, MAX_ROWS>::new();
    for (index, row) in rows.iter().enumerate() {
        for (column, other) in rows.iter().enumerate() {
            let entry =
                if column < index { matrix[column * count + index] } else { row.dot(other) };
            matrix.push(entry);
        }
        let diagonal = &mut matrix[index * count + index];
        *diagonal += row.damping();
        inverse_diagonal[index] = diagonal.recip();
        residuals[index] = row.constraint.error.clamp(-MAX_STEP, MAX_STEP);
        forces.push(0.0);
    }
    for _ in 0..TUNING.sweeps {
        for (index, entries) in matrix.chunks_exact(count).enumerate() {
            let mut change = residuals[index] * inverse_diagonal[index];
            if rows[index].constraint.is_one_sided {
                // It can push, but never pull.
                change = change.max(-forces[index]);
            }
            // Most rows hold already, and exert no force.
            if change == 0.0 {
                continue;
            }
            forces[index] += change;
            for (residual, entry) in residuals.iter_mut().zip(entries) {
                *residual -= change * entry;
            }
        }
    }
    forces
}
