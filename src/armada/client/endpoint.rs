//! Where the scheduler is, and how to reach it.

use std::time::Duration;

use anyhow::Context;
use http::uri::Authority;
use tonic::transport::{ClientTlsConfig, Endpoint};

use crate::config::Config;

const CONNECT_DEADLINE: Duration = Duration::from_secs(10);

pub fn of(config: &Config, tls: ClientTlsConfig) -> anyhow::Result<Endpoint> {
    let connection = &config.executor_api_connection;
    let (host, port) = host_and_port(&connection.armada_url)?;
    let plain = connection.force_no_tls || host == "localhost";
    let scheme = if plain { "http" } else { "https" };
    let mut endpoint = Endpoint::from_shared(format!("{scheme}://{host}:{port}"))?
        .user_agent(crate::web::USER_AGENT)?
        .connect_timeout(CONNECT_DEADLINE)
        .tcp_keepalive(Some(Duration::from_secs(15)));
    if !plain {
        let tls = tls.domain_name(host.trim_matches(['[', ']'])).timeout(CONNECT_DEADLINE);
        endpoint = endpoint.tls_config(tls).context("cannot set up TLS with the system's roots")?;
    }
    if let Some(pings) = Pings::of(config) {
        endpoint = endpoint
            .http2_keep_alive_interval(pings.interval)
            .keep_alive_timeout(pings.timeout)
            .keep_alive_while_idle(pings.while_idle);
    }
    Ok(endpoint)
}

/// Reads a gRPC target, whose port is 443 unless it says otherwise.
fn host_and_port(target: &str) -> anyhow::Result<(String, u16)> {
    let resolvers = ["dns:///", "passthrough:///"];
    let address = resolvers.iter().find_map(|prefix| target.strip_prefix(prefix)).unwrap_or(target);
    let read = || {
        let authority: Authority = address.parse().ok()?;
        let host = Some(authority.host()).filter(|host| !host.is_empty())?;
        let port = match address.strip_prefix(host)? {
            "" => 443,
            port => port.strip_prefix(':')?.parse().ok()?,
        };
        Some((host.to_owned(), port))
    };
    read().with_context(|| format!("expected host:port, found {target:?}"))
}

#[derive(Debug, PartialEq)]
struct Pings {
    interval: Duration,
    timeout: Duration,
    while_idle: bool,
}

impl Pings {
    /// With gRPC's own floor and default: a server hangs up on a client that pings too often.
    fn of(config: &Config) -> Option<Self> {
        let (own, grpc) = (&config.executor_api_connection, &config.grpc);
        let (interval, timeout, while_idle) =
            match (own.grpc_keep_alive_time, own.grpc_keep_alive_timeout) {
                (Duration::ZERO, Duration::ZERO) => {
                    (grpc.time, grpc.timeout, grpc.permit_without_stream)
                }
                (interval, timeout) => (interval, timeout, false),
            };
        (!interval.is_zero()).then(|| Self {
            interval: interval.max(Duration::from_secs(10)),
            timeout: if timeout.is_zero() { Duration::from_secs(20) } else { timeout },
            while_idle,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn uri(target: &str, force_no_tls: bool) -> Result<String, String> {
        crate::web::choose_tls_provider();
        let mut config = Config::default();
        config.executor_api_connection.armada_url = target.into();
        config.executor_api_connection.force_no_tls = force_no_tls;
        let endpoint = of(&config, ClientTlsConfig::new());
        endpoint.map(|endpoint| endpoint.uri().to_string()).map_err(|error| error.to_string())
    }

    #[test]
    fn tls_is_off_only_when_forced_or_for_exactly_localhost() {
        assert_eq!(uri("localhost:1", false).unwrap(), "http://localhost:1/");
        assert_eq!(uri("scheduler.test:1", true).unwrap(), "http://scheduler.test:1/");
        assert_eq!(uri("localhost.test:1", false).unwrap(), "https://localhost.test:1/");
        assert_eq!(uri("127.0.0.1:1", false).unwrap(), "https://127.0.0.1:1/");
        assert_eq!(uri("[::1]:1", false).unwrap(), "https://[::1]:1/");
        assert_eq!(uri("dns:///scheduler.test", false).unwrap(), "https://scheduler.test:443/");
    }

    #[test]
    fn anything_but_a_host_and_port_is_refused() {
        for target in ["", ":1", "https://a.test:1", "a.test:x", "a.test:70000", "u@a.test:1"] {
            assert_eq!(uri(target, true), Err(format!("expected host:port, found {target:?}")));
        }
    }

    #[test]
    fn the_connections_own_keepalive_replaces_that_of_the_grpc_block() {
        let secs = Duration::from_secs;
        let mut config = Config::default();
        assert_eq!(Pings::of(&config), None);
        config.grpc.time = secs(1);
        config.grpc.permit_without_stream = true;
        let floor = Pings { interval: secs(10), timeout: secs(20), while_idle: true };
        assert_eq!(Pings::of(&config), Some(floor));
        config.executor_api_connection.grpc_keep_alive_time = secs(60);
        config.executor_api_connection.grpc_keep_alive_timeout = secs(5);
        let own = Pings { interval: secs(60), timeout: secs(5), while_idle: false };
        assert_eq!(Pings::of(&config), Some(own));
    }
}
