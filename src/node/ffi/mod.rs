//! Everything on the nodes that faces C.

pub mod controller;
mod hooks;
pub mod process;
pub mod spank;
