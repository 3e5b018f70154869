//! The measures against reference implementations, and the paper's claims about them.

mod claims;
mod custom;
mod random;
mod values;
