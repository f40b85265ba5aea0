//! An executor for the Armada batch scheduler.

pub mod cli;
#[doc(hidden)]
pub mod harness;

mod cluster;
mod config;
mod core;
mod input;
mod model;
mod proto;
mod rules;
mod standalone;
mod wire;
