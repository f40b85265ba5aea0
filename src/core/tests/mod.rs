//! Scenarios that drive the core alone. The simulation covers what faults do to them.

mod apps;
mod breaker;
mod capacity;
mod categories;
mod evidence;
mod gangs;
mod holding;
mod in_place;
mod insight;
mod lease_size;
mod lifecycle;
mod lost_members;
mod obstacles;
mod pending;
mod policies;
mod privacy;
mod probes;
mod quarantine;
mod races;
mod reports;
mod requeues;
mod rig;
mod signals;
mod standby;
mod statuses;
mod store;
