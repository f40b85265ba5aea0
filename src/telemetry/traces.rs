//! OpenTelemetry traces. Until [`start`] is called, spans cost next to nothing and go nowhere.

use std::borrow::Cow;
use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use anyhow::Context;
use opentelemetry::KeyValue;
use opentelemetry::global::{self, BoxedSpan};
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{Span, SpanKind, TraceContextExt, Tracer};
use opentelemetry_otlp::{Protocol, SpanExporter, WithExportConfig, WithTonicConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::{Sampler, SdkTracerProvider};
use tonic::transport::{ClientTlsConfig, Endpoint};

use crate::config::{Observability, TraceExporter, TraceResource};

const TRACER: &str = "slipway";
const EXPORT_DEADLINE: Duration = Duration::from_secs(10);
/// Short, since the process must end within five seconds of being told to.
const FLUSH_DEADLINE: Duration = Duration::from_millis(500);

pub struct Exporting(SdkTracerProvider);

impl Drop for Exporting {
    fn drop(&mut self) {
        let _ = self.0.shutdown_with_timeout(FLUSH_DEADLINE);
    }
}

/// A collector that is unreachable costs only the spans that overflow a bounded queue.
pub fn start(config: &Observability) -> anyhow::Result<Exporting> {
    let ratio = Sampler::TraceIdRatioBased(config.traces.sampler_arg);
    let sampler = match config.traces.sampler.as_str() {
        "always_on" => Sampler::AlwaysOn,
        "always_off" => Sampler::AlwaysOff,
        "trace_id_ratio" => ratio,
        _ => Sampler::ParentBased(Box::new(ratio)),
    };
    let provider = SdkTracerProvider::builder()
        .with_batch_exporter(exporter(&config.exporter).context("observability.exporter")?)
        .with_sampler(sampler)
        .with_resource(resource(&config.resource))
        .build();
    global::set_tracer_provider(provider.clone());
    Ok(Exporting(provider))
}

fn exporter(config: &TraceExporter) -> anyhow::Result<SpanExporter> {
    let mut url = reqwest::Url::parse(&config.endpoint)?;
    if config.protocol == "grpc" {
        let mut endpoint = Endpoint::from_shared(url.to_string())?.timeout(EXPORT_DEADLINE);
        if url.scheme() == "https" {
            endpoint = endpoint.tls_config(ClientTlsConfig::new().with_native_roots())?;
        }
        return Ok(SpanExporter::builder()
            .with_tonic()
            .with_channel(endpoint.connect_lazy())
            .build()?);
    }
    if url.path() == "/" {
        url.set_path("/v1/traces");
    }
    let builder = SpanExporter::builder().with_http().with_protocol(Protocol::HttpBinary);
    Ok(builder.with_endpoint(url).with_timeout(EXPORT_DEADLINE).build()?)
}

fn resource(config: &TraceResource) -> Resource {
    let host = std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or("unknown".into());
    let identity = [
        ("service.name", &config.service_name, "armada-executor"),
        ("service.version", &config.service_version, env!("CARGO_PKG_VERSION")),
        ("service.instance.id", &config.service_instance, host.trim()),
    ]
    .map(|(key, set, default)| {
        KeyValue::new(key, if set.trim().is_empty() { default } else { set }.to_owned())
    });
    let extra = config.extra.iter().map(|(key, value)| KeyValue::new(key.clone(), value.clone()));
    Resource::builder_empty().with_attributes(identity).with_attributes(extra).build()
}

/// It ends when it is dropped.
pub fn client_span(name: impl Into<Cow<'static, str>>) -> BoxedSpan {
    let tracer = global::tracer(TRACER);
    tracer.span_builder(name).with_kind(SpanKind::Client).start(&tracer)
}

/// Records something that `took` until now.
pub fn past_span(name: &'static str, took: Duration, attributes: &[(&'static str, &str)]) {
    let (tracer, now) = (global::tracer(TRACER), SystemTime::now());
    let start = now.checked_sub(took).unwrap_or(now);
    let mut span = tracer.span_builder(name).with_start_time(start).start(&tracer);
    if span.is_recording() {
        let attributes = attributes.iter().map(|&(key, text)| KeyValue::new(key, text.to_owned()));
        span.set_attributes(attributes);
    }
}

/// The W3C header that names `span`.
pub fn traceparent(span: &BoxedSpan) -> Option<String> {
    let context =
        opentelemetry::Context::new().with_remote_span_context(span.span_context().clone());
    let mut headers = HashMap::new();
    TraceContextPropagator::new().inject_context(&context, &mut headers);
    headers.remove("traceparent")
}
