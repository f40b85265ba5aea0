//! What the scheduler is told and asked: the nodes, the runs, their events, and more work.

mod capacity;
mod leasing;
mod outbox;
mod requeues;

pub use capacity::{Capacity, Occupant, Placement};
pub use leasing::Leasing;
pub use outbox::{ENDED, Outbox, Receipt};
pub use requeues::Requeued;
