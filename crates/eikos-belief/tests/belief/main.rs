//! Grids against enumeration, the continuum against fine grids and closed forms, and degenerate cases.

mod continuum;
mod grid;
mod metamorphic;
mod nonlinear;
mod proofs;
mod random;
mod ranges;
