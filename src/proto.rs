//! Armada's executor protocol, generated from `proto/` and flattened into one namespace.

pub use self::{api::*, armadaevents::*, executorapi::*, kubernetes::*};

mod api {
    tonic::include_proto!("api");
}

#[allow(
    clippy::large_enum_variant,
    clippy::enum_variant_names,
    reason = "the protocol fixes the variants"
)]
mod armadaevents {
    tonic::include_proto!("armadaevents");
}

#[allow(clippy::large_enum_variant, reason = "the protocol fixes the variants")]
mod executorapi {
    tonic::include_proto!("executorapi");
}

mod kubernetes {
    tonic::include_proto!("kubernetes");
}
