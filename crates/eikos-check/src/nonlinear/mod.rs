//! Proofs about sets of worlds that polynomial constraints define.
//!
//! The height of a world is ln(plausibility), less the maximum that the counts on single outcomes allow. A lower bound
//! on its supremum is a rational world, or a box that interval Newton proves to hold a world. An upper bound is a tree
//! of boxes, each closed by a Lagrangian bound or by Farkas multipliers.

mod bounds;
mod cover;
mod describe;
mod dual;
mod problem;
mod program;
mod quadratic;
mod witness;

pub use bounds::Bounds;
pub use cover::{BoxStep, CellStep, Component, ComponentBound, Cover};
pub use dual::{LogRow, Row};
pub use problem::{Gate, MAX_DEGREE, Node, Problem, Proof};
pub use program::{Program, SparseVector};
pub use quadratic::{MAX_QUADRATIC_SIZE, Quadratic};
pub use witness::{MAX_UNKNOWNS, Point, Witness};
