//! End-to-end tests: the `slipway` binary against a real API server. See docs/testing.md.

mod harness;

mod configuration;
mod gangs;
mod interruptions;
mod lab;
mod lifecycle;
mod outages;
mod parity;
mod release;
mod retries;
mod run;
mod sweep;
