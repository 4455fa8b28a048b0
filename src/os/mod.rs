//! The few system calls that the controller's side needs and `std` lacks.

pub mod inotify;
pub mod process;
pub mod users;
