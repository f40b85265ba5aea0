//! An executor for the Armada batch scheduler.

mod model;
mod proto;
