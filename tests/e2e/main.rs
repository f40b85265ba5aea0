//! End-to-end tests: the `slipway` binary against a real API server. See docs/testing.md.

mod harness;

mod lab;
