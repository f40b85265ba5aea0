//! Code that only tests run. None of it is in the shipped binary.

mod fuzz;
mod layers;
mod simulation;
