//! Carries out what the core asks of the API server.

use super::Cluster;
use crate::kubernetes::codec::call::{Call, Reply};
use crate::model::{ApiError, ErrorKind, Scope};

impl Cluster {
    pub async fn perform(&self, call: Call, scope: &Scope) -> Result<Reply, ApiError> {
        let result = match &call {
            Call::Create { launch, extras } => {
                return Ok(Reply::Pod(Box::new(self.create_pod(launch, extras).await?)));
            }
            Call::Patch { pod, patch } => {
                self.patch_pod(pod, patch).await.map(|pod| Reply::Pod(Box::new(pod)))
            }
            Call::Delete { pod, version, force } => {
                self.delete_pod(pod, *version, *force).await.map(|()| Reply::Done)
            }
            Call::Attach { pod, objects } => {
                self.attach(pod, objects, scope).await.map(Reply::Attached)
            }
            Call::Detach { pod } => self.detach(pod, scope).await.map(|()| Reply::Done),
        };
        if let Err(error @ ApiError { kind: ErrorKind::Inconclusive, .. }) = &result {
            let (namespace, name) = call.pod();
            self.get_after_failure(error, namespace, name).await?;
        }
        result
    }
}
