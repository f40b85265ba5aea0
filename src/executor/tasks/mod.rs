//! Background tasks that run beside the core.

pub mod etcd;
pub mod events;
pub mod sweep;
pub mod usage;
