//! Lists, a page at a time.

use std::marker::PhantomData;

use http::Request;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use tracing::warn;

use super::{Cluster, Query};
use crate::core::io::ApiError;
use crate::model::Text;

const PAGE_SIZE: &str = "500";

/// The metadata of an object or of a list.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Meta {
    pub namespace: Text,
    pub name: Text,
    pub uid: Text,
    pub resource_version: Text,
    pub r#continue: String,
}

/// An object that is known to exist, even if it does not decode.
pub struct Item<T> {
    pub meta: Meta,
    pub object: Result<T, String>,
}

impl<T: DeserializeOwned> Item<T> {
    pub fn from_json(json: &RawValue) -> Result<Self, ApiError> {
        #[derive(Deserialize)]
        struct Object {
            metadata: Meta,
        }
        Ok(Self {
            meta: serde_json::from_str::<Object>(json.get())?.metadata,
            object: serde_json::from_str(json.get()).map_err(|error| error.to_string()),
        })
    }
}

impl<T> Item<T> {
    pub fn or_warn(self, query: &Query) -> Option<T> {
        let Meta { namespace, name, .. } = self.meta;
        let resource = query.resource;
        let complain = |error: &String| {
            warn!(resource, %namespace, %name, error, "Skipping an object that does not decode");
        };
        self.object.inspect_err(complain).ok()
    }
}

pub struct Page<T> {
    pub meta: Meta,
    pub items: Vec<Item<T>>,
}

impl<T: DeserializeOwned> Page<T> {
    fn from_json(body: &[u8]) -> Result<Self, ApiError> {
        #[derive(Deserialize)]
        struct List<'a> {
            metadata: Meta,
            #[serde(borrow)]
            items: Option<Vec<&'a RawValue>>,
        }
        let list: List = serde_json::from_slice(body)?;
        let items = list.items.into_iter().flatten().map(Item::from_json);
        Ok(Self { meta: list.metadata, items: items.collect::<Result<_, _>>()? })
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
        let page = self.cluster.page::<T>(&self.query, token).await?;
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
    pub(super) async fn page<T: DeserializeOwned>(
        &self,
        query: &Query,
        token: &str,
    ) -> Result<Page<T>, ApiError> {
        let url = query.url(&[("limit", PAGE_SIZE), ("continue", token)]);
        Page::from_json(&self.send(Request::get(url).body(Vec::new())?).await?)
    }
}
