//! Lists, a page at a time.

use std::marker::PhantomData;

use bytes::Bytes;
use http::Request;
use http::header::ACCEPT;
use serde::de::DeserializeOwned;
use tracing::warn;

use super::{Cluster, Query};
use crate::kubernetes::codec::decode::{Item, JSON, ObjectMeta, Page};
use crate::model::ApiError;

pub(super) const PAGE_SIZE: &str = "500";

impl<T> Item<T> {
    pub(super) fn or_warn(self, query: &Query) -> Option<T> {
        let ObjectMeta { namespace, name, .. } = self.meta;
        let resource = query.resource;
        let complain = |error: &ApiError| {
            warn!(resource, %namespace, %name, %error, "Skipping an object that does not decode");
        };
        self.object.inspect_err(complain).ok()
    }
}

/// The pages of one list, which all show the same moment.
pub struct Pages<T> {
    cluster: Cluster,
    query: Query,
    /// Absent after the last page.
    token: Option<String>,
    item: PhantomData<fn() -> T>,
}

impl<T: DeserializeOwned> Pages<T> {
    /// Leaves out, with a warning, what does not decode.
    pub async fn next(&mut self) -> Result<Option<Vec<T>>, ApiError> {
        let Some(token) = &self.token else { return Ok(None) };
        let page = Page::from_json(&self.cluster.page(&self.query, token, PAGE_SIZE, JSON).await?)?;
        self.token = Some(page.meta.r#continue).filter(|token| !token.is_empty());
        Ok(Some(page.items.into_iter().filter_map(|item| item.or_warn(&self.query)).collect()))
    }
}

impl Cluster {
    pub fn pages<T>(&self, query: Query) -> Pages<T> {
        Pages { cluster: self.clone(), query, token: Some(String::new()), item: PhantomData }
    }

    pub async fn list<T: DeserializeOwned>(&self, query: &Query) -> Result<Vec<T>, ApiError> {
        let mut pages = self.pages(query.clone());
        let mut all = Vec::new();
        while let Some(items) = pages.next().await? {
            all.extend(items);
        }
        Ok(all)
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
