use std::time::Duration;

use crate::config::Secret;
use crate::config::schema::section;

section! {
    /// As in Armada, an authentication block counts as set when its first field is.
    pub struct ApiConnection {
        /// The scheduler's `host:port`.
        pub armada_url: String,
        /// Turns TLS off. Otherwise it is off only when the host is exactly `localhost`.
        pub force_no_tls: bool,
        /// Idle time after which the connection is pinged, at least 10s. Overrides `grpc`.
        pub grpc_keep_alive_time: Duration,
        /// How long a ping may go unanswered.
        pub grpc_keep_alive_timeout: Duration,
        pub basic_auth: BasicAuth,
        pub kubernetes_native_auth: KubernetesNativeAuth,
        pub open_id_client_credentials_auth: OpenIdClientCredentialsAuth,
        pub open_id_password_auth: OpenIdPasswordAuth,
        pub open_id_kubernetes_auth: OpenIdClient,
        pub exec_auth: ExecAuth,
        /// Refused: it needs a person with a browser.
        pub open_id_auth: OpenIdBrowserAuth,
        /// Refused: it needs a person with a browser.
        pub open_id_device_auth: OpenIdClient,
        #[no_effect = "tokens are kept in memory only"]
        pub cache_refresh_token: bool,
        #[no_effect = "executors do not use the REST API"]
        pub armada_rest_url: String,
        #[no_effect = "only Armada's test suite reads it"]
        pub executor_clusters: Vec<String>,
    }

    pub struct BasicAuth {
        /// Authenticates with this name and `password`.
        pub username: String,
        /// The user's password.
        pub password: Secret,
    }

    pub struct KubernetesNativeAuth {
        /// Authenticates with a token of the service account `$SERVICE_ACCOUNT` in `$POD_NAMESPACE`.
        pub enabled: bool,
        /// The token's lifetime in seconds.
        pub expiry: i64,
    }

    pub struct OpenIdClientCredentialsAuth {
        /// The OpenID Connect issuer. Setting it selects this authentication method.
        pub provider_url: String,
        /// The OAuth client.
        pub client_id: String,
        /// The client's secret.
        pub client_secret: Secret,
        /// Scopes to ask for.
        pub scopes: Vec<String>,
    }

    pub struct OpenIdPasswordAuth {
        /// The OpenID Connect issuer. Setting it selects this authentication method.
        pub provider_url: String,
        /// The OAuth client.
        pub client_id: String,
        /// Scopes to ask for.
        pub scopes: Vec<String>,
        /// The user to authenticate as.
        pub username: String,
        /// The user's password.
        pub password: Secret,
    }

    pub struct OpenIdClient {
        /// The OpenID Connect issuer. Setting it selects this authentication method.
        pub provider_url: String,
        /// The OAuth client.
        pub client_id: String,
        /// Scopes to ask for.
        pub scopes: Vec<String>,
    }

    pub struct OpenIdBrowserAuth {
        /// The OpenID Connect issuer. Setting it selects this authentication method.
        pub provider_url: String,
        /// The OAuth client.
        pub client_id: String,
        /// Where the browser is sent back to.
        pub local_port: u16,
        /// Scopes to ask for.
        pub scopes: Vec<String>,
    }

    pub struct ExecAuth {
        /// Authenticates with the token that this program prints.
        pub cmd: String,
        /// Its arguments.
        pub args: Vec<Secret>,
        /// Added to its environment.
        pub env: Vec<ExecVariable>,
        #[no_effect = "an executor has no terminal to lend"]
        pub interactive: bool,
    }

    pub struct ExecVariable {
        /// The variable's name.
        pub name: String = required,
        /// Its value.
        pub value: Secret,
    }

    pub struct Client {
        /// The largest gRPC message; events are batched to fit.
        pub max_message_size_bytes: usize,
    }

    pub struct Grpc {
        /// Idle time after which the connection is pinged, at least 10s. Unset, it never is.
        pub time: Duration,
        /// How long a ping may go unanswered.
        pub timeout: Duration,
        /// Pings even when no call is under way.
        pub permit_without_stream: bool,
    }
}
