//! An executor for the Armada batch scheduler.

mod proto;
