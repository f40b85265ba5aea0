//! Lists, a page at a time.

use bytes::Bytes;
use http::Request;
use http::header::ACCEPT;
use kube::core::ObjectList;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use tracing::warn;

use super::{Cluster, Query};
use crate::kubernetes::codec::decode::{AnyObject, Item, JSON, ObjectMeta};
use crate::model::ApiError;

pub(super) const PAGE_SIZE: &str = "500";

impl<T> Item<T> {
    pub(super) fn or_warn(self, query: &Query) -> Option<T> {
        let ObjectMeta { namespace, name, .. } = self.meta;
        let resource = query.resource;
        let log = |error: &ApiError| {
            warn!(resource, %namespace, %name, %error, "Skipping an object that does not decode");
        };
        self.object.inspect_err(log).ok()
    }
}

impl Cluster {
    /// Leaves out, with a warning, what does not decode.
    pub async fn list<T: DeserializeOwned>(&self, query: &Query) -> Result<Vec<T>, ApiError> {
        self.list_filtered(query, Some).await
    }

    /// Keeps only what `select` makes of each object, so that a long list need not fit in memory.
    pub async fn list_filtered<T: DeserializeOwned, U>(
        &self,
        query: &Query,
        select: impl Fn(T) -> Option<U>,
    ) -> Result<Vec<U>, ApiError> {
        let (mut all, mut token) = (Vec::new(), String::new());
        loop {
            let page: ObjectList<Box<RawValue>> =
                serde_json::from_slice(&self.page(query, &token, PAGE_SIZE, JSON).await?)?;
            for json in page.items {
                let meta = serde_json::from_str::<AnyObject>(json.get())?.metadata;
                let object = serde_json::from_str(json.get()).map_err(ApiError::from);
                all.extend(Item { meta, object }.or_warn(query).and_then(&select));
            }
            token = page.metadata.continue_.unwrap_or_default();
            if token.is_empty() {
                return Ok(all);
            }
        }
    }

    /// Reads only the first page.
    pub async fn check_listable(&self, query: &Query) -> Result<(), ApiError> {
        self.page(query, "", PAGE_SIZE, JSON).await.map(drop)
    }

    /// It names no resourceVersion, so a replica that lags cannot answer with the past.
    pub(super) async fn page(
        &self,
        query: &Query,
        token: &str,
        limit: &str,
        accept: &'static str,
    ) -> Result<Bytes, ApiError> {
        let url = query.url(&[("limit", limit), ("continue", token)]);
        self.send(Request::get(url).header(ACCEPT, accept).body(Vec::new())?).await
    }
}
