//! The way to the scheduler: through the proxy that `HTTPS_PROXY` names, or else direct.

use std::time::Duration;

use futures::TryFutureExt;
use http::Uri;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use tonic::transport::{Channel, Endpoint};
use tower::{BoxError, ServiceExt};
use tracing::warn;

use super::auth::Environment;
use crate::web::is_loopback;

/// Half of what a connection may take, which leaves the rest for a direct one.
const TUNNEL_DEADLINE: Duration = Duration::from_secs(5);

pub struct Route {
    endpoint: Endpoint,
    proxy: Option<Intercept>,
}

impl Route {
    pub fn new(endpoint: Endpoint, env: &Environment) -> Self {
        Self { proxy: proxy_for(endpoint.uri(), env), endpoint }
    }

    /// A new connection, made on first use.
    pub fn channel(&self) -> Channel {
        let Some(proxy) = &self.proxy else { return self.endpoint.connect_lazy() };
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_keepalive(self.endpoint.get_tcp_keepalive());
        let mut tunnel = Tunnel::new(proxy.uri().clone(), tcp.clone());
        if let Some(credentials) = proxy.basic_auth() {
            tunnel = tunnel.with_auth(credentials.clone());
        }
        let connect = move |scheduler: Uri| {
            let tunnelled = tunnel.clone().oneshot(scheduler.clone()).map_err(BoxError::from);
            let direct = tcp.clone().oneshot(scheduler);
            async move {
                let late = |_| Err("no answer in time".into());
                match tokio::time::timeout(TUNNEL_DEADLINE, tunnelled).await.unwrap_or_else(late) {
                    Ok(connection) => Ok(connection),
                    // The variable may be meant for other hosts, such as an OIDC provider.
                    Err(refusal) => {
                        let connection = direct.await.map_err(|error| {
                            format!("through HTTPS_PROXY: {refusal}; directly: {error}")
                        })?;
                        warn!(%refusal, "HTTPS_PROXY does not reach the scheduler; going direct");
                        Ok::<_, String>(connection)
                    }
                }
            }
        };
        self.endpoint.connect_with_connector_lazy(tower::service_fn(connect))
    }
}

/// As in Go's gRPC, the variable applies with TLS or without.
fn proxy_for(scheduler: &Uri, env: &Environment) -> Option<Intercept> {
    let either =
        |upper: &str, lower: &str| env.variables.get(upper).or_else(|| env.variables.get(lower));
    let address = either("HTTPS_PROXY", "https_proxy").filter(|_| !is_loopback(scheduler))?;
    let exempt = either("NO_PROXY", "no_proxy").cloned().unwrap_or_default();
    let proxy = Matcher::builder().all(address).no(exempt).build().intercept(scheduler)?;
    if proxy.uri().scheme_str() != Some("http") {
        warn!("HTTPS_PROXY does not begin with http://, so the scheduler is reached directly");
        return None;
    }
    Some(proxy)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_http_proxy_applies_and_not_to_loopback_or_exempt_hosts() {
        for (scheduler, proxy, exempt, applies) in [
            ("https://a.test:1", "proxy.test:3128", "b.test", true),
            ("http://a.test:1", "http://proxy.test", "", true),
            ("https://a.test:1", "http://proxy.test", "other,.test", false),
            ("https://127.0.0.1:1", "http://proxy.test", "", false),
            ("https://a.test:1", "socks5://proxy.test", "", false),
        ] {
            let variables =
                [("HTTPS_PROXY".into(), proxy.into()), ("no_proxy".into(), exempt.into())].into();
            let env = Environment { variables, service_account: Default::default() };
            let found = proxy_for(&Uri::from_static(scheduler), &env);
            assert_eq!(found.is_some(), applies, "{scheduler} through {proxy}");
        }
    }
}
