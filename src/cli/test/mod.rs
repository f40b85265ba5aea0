//! `slipway test`: holds a configuration to the verdicts that it must give. Only `command` does I/O.

mod case;
mod command;
mod forecast;
mod redact;
mod results;
mod saved;
mod spelling;
mod suite;
#[cfg(test)]
mod tests;

pub use command::{Args, run, save};
