//! Tables and sessions, through the public interface.

mod session;
mod tables;
