//! Carries out what the core asks of the API server.

use super::Cluster;
use crate::core::io::{ApiError, Call, Reply};
use crate::model::Scope;

impl Cluster {
    pub async fn perform(&self, call: Call, scope: &Scope) -> Result<Reply, ApiError> {
        Ok(match call {
            Call::Create { launch, extras } => {
                Reply::Pod(Box::new(self.create_pod(&launch, &extras).await?))
            }
            Call::Patch { pod, patch } => Reply::Pod(Box::new(self.patch_pod(&pod, &patch).await?)),
            Call::Delete { pod, version, force } => {
                self.delete_pod(&pod, version, force).await?;
                Reply::Done
            }
            Call::Attach { pod, objects } => {
                Reply::Attached(self.attach(&pod, &objects, scope).await?)
            }
            Call::Detach { pod } => {
                self.detach(&pod, scope).await?;
                Reply::Done
            }
        })
    }
}
