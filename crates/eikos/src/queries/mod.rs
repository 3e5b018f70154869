//! The work of `eikos power`, `valid`, `simulate`, `defaults` and `network` as library calls with typed results.
//!
//! Each call takes [`ExecutionOptions`](crate::ExecutionOptions), which set a deadline and a cancellation token.

#[cfg(feature = "defaults")]
pub mod defaults;
#[cfg(feature = "network")]
pub mod network;
pub mod power;
pub mod simulation;
#[cfg(feature = "validity")]
pub mod validity;
pub mod verification;
