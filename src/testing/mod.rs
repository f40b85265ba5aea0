//! Code that only tests and the lab run. None of it is in the shipped binary.

#[cfg(test)]
mod fuzz;
#[cfg(test)]
mod goodput;
pub mod harness;
#[cfg(test)]
mod layers;
mod scheduler;
#[cfg(test)]
mod simulation;
