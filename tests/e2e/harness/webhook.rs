//! An admission webhook that the real API server calls.

use std::sync::Arc;

use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio_stream::wrappers::TcpListenerStream;
use tonic::transport::{Identity, Server, ServerTlsConfig};

use super::{Lab, eventually};

/// Sees the creates of pods that are annotated `review`.
pub struct Webhook(Arc<watch::Sender<Option<Value>>>);

impl Webhook {
    /// `settings` are fields of the webhook's configuration. It hangs until it is given a response.
    pub async fn install(lab: &Lab, settings: Value) -> Self {
        let keys = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let identity = Identity::from_pem(keys.cert.pem(), keys.signing_key.serialize_pem());
        let responses = Arc::new(watch::Sender::new(Some(json!({"allowed": false}))));
        let current = responses.subscribe();
        let review = async move |Json(mut review): Json<Value>| {
            let mut current = current.clone();
            let response = current.wait_for(Option::is_some).await.ok().and_then(|it| it.clone());
            review["response"] = response.unwrap_or_default();
            review["response"]["uid"] = review["request"]["uid"].clone();
            Json(review)
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let asked = "has(object.metadata.annotations) && 'review' in object.metadata.annotations";
        let mut webhook = json!({
            "name": "policy.example.com", "sideEffects": "None", "admissionReviewVersions": ["v1"],
            "matchConditions": [{"name": "asked", "expression": asked}],
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"]}],
            "clientConfig": {
                "url": format!("https://{}", listener.local_addr().unwrap()),
                "caBundle": BASE64_STANDARD.encode(keys.cert.pem()),
            },
        });
        webhook.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
        let mut server =
            Server::builder().tls_config(ServerTlsConfig::new().identity(identity)).unwrap();
        let server = server.add_routes(Router::new().fallback(review).into());
        tokio::spawn(server.serve_with_incoming(TcpListenerStream::new(listener)));
        let path = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations";
        let configuration = json!({"metadata": {"name": "policy"}, "webhooks": [webhook]});
        lab.api().create(path, &configuration).await.unwrap();

        let metadata = json!({"name": "probe", "annotations": {"review": ""}});
        let probe = json!({"metadata": metadata, "spec": lab.pod_spec("")});
        let dry_run = "/api/v1/namespaces/default/pods?dryRun=All";
        eventually("the webhook is called", async || {
            lab.api().create(dry_run, &probe).await.is_err()
        })
        .await;
        responses.send_replace(None);
        Self(responses)
    }

    pub fn respond(&self, response: Value) {
        self.0.send_replace(Some(response));
    }
}
