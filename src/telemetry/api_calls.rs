//! Metrics and a span for each request to the API server.

use std::time::{Duration, Instant};

use http::{Method, Request, StatusCode};
use opentelemetry::KeyValue;
use opentelemetry::global::BoxedSpan;
use opentelemetry::trace::{Span, Status};

use super::metrics::{API_REQUESTS, API_SECONDS, THROTTLE_SECONDS};
use super::{health, traces};

/// Recorded when dropped, so that a call abandoned at its deadline counts too.
pub struct ApiCall<'a> {
    host: &'a str,
    method: Method,
    route: String,
    is_watch: bool,
    /// How long the rate limit held it back.
    throttled: Option<Duration>,
    started: Instant,
    pub status: Option<StatusCode>,
    span: BoxedSpan,
}

impl<'a> ApiCall<'a> {
    pub fn start<B>(host: &'a str, request: &Request<B>, throttled: Option<Duration>) -> Self {
        let (method, route) = (request.method().clone(), route(request.uri().path()));
        let mut query = request.uri().query().unwrap_or_default().split('&');
        Self {
            span: traces::client_span(format!("{method} {route}")),
            is_watch: query.any(|pair| pair == "watch=true" || pair == "watch=1"),
            throttled,
            started: Instant::now(),
            status: None,
            host,
            method,
            route,
        }
    }
}

impl Drop for ApiCall<'_> {
    fn drop(&mut self) {
        let (method, host) = (self.method.as_str(), self.host);
        let code = self.status.as_ref().map_or("<error>", StatusCode::as_str);
        API_REQUESTS.with_label_values(&[code, method, host]).inc();
        if !self.is_watch {
            // Go's client escapes the braces, and dashboards match what it writes.
            let path = self.route.replace('{', "%7B").replace('}', "%7D");
            let url = format!("https://{host}{path}");
            API_SECONDS
                .with_label_values(&[method, &url])
                .observe(self.started.elapsed().as_secs_f64());
            if let Some(waited) = self.throttled {
                THROTTLE_SECONDS.with_label_values(&[method, &url]).observe(waited.as_secs_f64());
            }
        }
        if let Some(status) = self.status {
            let status = i64::from(status.as_u16());
            self.span.set_attribute(KeyValue::new("http.response.status_code", status));
        }
        let unavailable = |status: StatusCode| {
            status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS
        };
        if self.status.is_none_or(unavailable) {
            self.span.set_status(Status::error(code.to_owned()));
            // A write may fail for a webhook's fault, and a proxied read for a kubelet's.
            if self.method == Method::GET && !self.route.contains("/proxy") {
                health::api_server_failed();
            }
        }
    }
}

/// The path without the names in it, which would make a series for each pod.
fn route(path: &str) -> String {
    let mut parts: Vec<_> = path.split('/').collect();
    let Some(root) = parts.iter().position(|part| matches!(*part, "api" | "apis")) else {
        return "/{prefix}".into();
    };
    let mut resource = root + if parts[root] == "api" { 2 } else { 3 };
    if parts.get(resource) == Some(&"namespaces") && parts.len() > resource + 2 {
        parts[resource + 1] = "{namespace}";
        resource += 2;
    }
    if let Some(name) = parts.get_mut(resource + 1) {
        *name = "{name}";
    }
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn routes_hold_no_names() {
        for (path, expected) in [
            ("/api/v1/pods", "/api/v1/pods"),
            ("/api/v1/namespaces/a", "/api/v1/namespaces/{name}"),
            ("/api/v1/namespaces/api/pods", "/api/v1/namespaces/{namespace}/pods"),
            ("/api/v1/namespaces/a/pods/b", "/api/v1/namespaces/{namespace}/pods/{name}"),
            ("/api/v1/nodes/a/proxy/stats/summary", "/api/v1/nodes/{name}/proxy/stats/summary"),
            ("/apis/g/v1/namespaces/a/things/b", "/apis/g/v1/namespaces/{namespace}/things/{name}"),
            ("/version", "/{prefix}"),
        ] {
            assert_eq!(route(path), expected);
        }
    }
}
