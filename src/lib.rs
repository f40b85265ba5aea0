//! An executor for the Armada batch scheduler.

pub mod cli;
#[doc(hidden)]
pub mod harness;

mod model;
mod proto;
