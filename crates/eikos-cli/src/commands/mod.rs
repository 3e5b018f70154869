//! One module for each subcommand: its `Args`, and `run`.

pub mod defaults;
pub mod learn;
pub mod network;
pub mod power;
pub mod prompt;
pub mod run;
pub mod simulate;
pub mod valid;
pub mod verify;
