//! `kubernetesNativeAuth`: a short-lived token of the pod's service account, which the scheduler
//! takes back to this cluster for review.

use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Context, ensure};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use k8s_openapi::api::authentication::v1::{TokenRequest, TokenRequestSpec};
use serde_json::json;

use super::token::Token;
use super::{DEADLINE, Environment, MAX_REPLY_BYTES, parse, read_file};
use crate::config::KubernetesNativeAuth;
use crate::web;

pub struct Native {
    url: String,
    seconds: Option<i64>,
    service_account: PathBuf,
}

impl Native {
    pub fn new(config: &KubernetesNativeAuth, env: &Environment) -> anyhow::Result<Self> {
        let get =
            |name: &str| env.variables.get(name).with_context(|| format!("${name} is not set"));
        let (account, namespace) = (get("SERVICE_ACCOUNT")?, get("POD_NAMESPACE")?);
        let (host, port) = (get("KUBERNETES_SERVICE_HOST")?, get("KUBERNETES_SERVICE_PORT")?);
        let host = web::host(host);
        let path = format!("api/v1/namespaces/{namespace}/serviceaccounts/{account}/token");
        Ok(Self {
            url: format!("https://{host}:{port}/{path}"),
            seconds: Some(config.expiry).filter(|&seconds| seconds > 0),
            service_account: env.service_account.clone(),
        })
    }

    pub async fn fetch(&self) -> anyhow::Result<Token> {
        let authority = read_file(self.service_account.join("ca.crt")).await?;
        let own_token = read_file(self.service_account.join("token")).await?;
        let roots = reqwest::Certificate::from_pem_bundle(authority.as_bytes())?;
        let spec = TokenRequestSpec { expiration_seconds: self.seconds, ..Default::default() };
        let request = TokenRequest { spec, ..Default::default() };
        let client = web::builder(DEADLINE).tls_certs_only(roots).build()?;
        let response =
            client.post(&self.url).bearer_auth(own_token.trim()).json(&request).send().await?;
        let status = response.status();
        ensure!(status.is_success(), "{} answered {status}", self.url);
        let reply = web::body(response, MAX_REPLY_BYTES).await?;
        let issued = parse::<TokenRequest>(&reply, "a TokenRequest")?.status;
        let issued = issued.context("the reply is not a TokenRequest")?;
        let expiry = SystemTime::from(issued.expiration_timestamp.0);
        let lifetime = expiry.duration_since(SystemTime::now()).unwrap_or_default();
        let envelope = json!({"token": issued.token, "ca": URL_SAFE_NO_PAD.encode(authority)});
        Token::new("KubernetesAuth", &URL_SAFE_NO_PAD.encode(envelope.to_string()), lifetime)
    }
}
