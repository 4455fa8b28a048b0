//! What the plugin asks of the operating system, and `std` lacks.

pub mod inotify;
pub mod process;
pub mod spawn;
