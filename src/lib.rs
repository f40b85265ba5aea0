//! An executor for the Armada batch scheduler.
