//! Pure: what `slipway explain` makes of pods, whether pasted, fetched or watched.

mod paste;
mod render;
mod report;
#[cfg(test)]
mod tests;
mod tracker;

pub use paste::{Pasted, read};
pub use report::{Explainer, Report};
pub use tracker::Tracker;
