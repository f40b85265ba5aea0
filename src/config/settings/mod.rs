//! Every key of the configuration. A field's comment is its entry in `docs/configuration.md`.

mod application;
mod checks;
mod connection;
mod kubernetes;
mod operations;
mod rule;
mod signal;
mod slipway;

pub use application::*;
pub use checks::*;
pub use connection::*;
pub use kubernetes::*;
pub use operations::*;
pub use rule::*;
pub use signal::*;
pub use slipway::*;

use super::schema::keys;

keys! {
    /// Armada's executor configuration, and Slipway's own settings.
    pub struct Config {
        /// Serves `/health` and `/status`.
        pub http_port: u16,
        pub application: Application,
        pub executor_api_connection: ApiConnection,
        pub client: Client,
        pub grpc: Grpc,
        pub kubernetes: Kubernetes,
        pub task: Task,
        pub metric: Metric,
        pub observability: Observability,
        #[no_effect = "Go's profiler does not apply to Slipway"]
        pub profiling: Option<super::Opaque>,
        pub slipway: Slipway,
    }
}
