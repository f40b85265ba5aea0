//! Background tasks that run beside the core.

pub mod etcd;
pub mod sweep;
pub mod usage;
