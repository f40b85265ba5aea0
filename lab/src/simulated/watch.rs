//! Lists and watches a collection for ever, through restarts of the API server.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Result, bail};
use futures::{AsyncBufReadExt, TryStreamExt};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::views::{Metadata, Object};
use crate::api::Api;

pub enum Change<T> {
    Seen(T),
    Gone(T),
    /// A list is complete, and held the objects with these UIDs.
    Listed(HashSet<String>),
}

#[derive(Deserialize)]
struct Page<T> {
    metadata: Metadata,
    items: Vec<T>,
}

#[derive(Deserialize)]
struct Event<T> {
    r#type: String,
    object: T,
}

pub async fn follow<Spec, Status>(
    api: Api,
    path: &str,
    mut apply: impl FnMut(Change<Object<Spec, Status>>),
) where
    Object<Spec, Status>: DeserializeOwned,
{
    loop {
        // Whatever went wrong, a new list mends it.
        let _ = list_and_watch(&api, path, &mut apply).await;
        tokio::time::sleep(Duration::from_millis(250)).await;
    }
}

async fn list_and_watch<Spec, Status>(
    api: &Api,
    path: &str,
    apply: &mut impl FnMut(Change<Object<Spec, Status>>),
) -> Result<()>
where
    Object<Spec, Status>: DeserializeOwned,
{
    let (mut uids, mut next) = (HashSet::new(), String::new());
    let mut version = loop {
        let page: Page<Object<Spec, Status>> =
            serde_json::from_str(&api.text(&format!("{path}?limit=1000&continue={next}")).await?)?;
        for object in page.items {
            uids.insert(object.metadata.uid.clone());
            apply(Change::Seen(object));
        }
        next = page.metadata.r#continue;
        if next.is_empty() {
            break page.metadata.resource_version;
        }
    };
    apply(Change::Listed(uids));

    loop {
        let query = format!(
            "{path}?watch=true&allowWatchBookmarks=true&timeoutSeconds=240&resourceVersion={version}"
        );
        let stream =
            api.client().request_stream(http::Request::get(query).body(Vec::new())?).await?;
        let mut lines = std::pin::pin!(stream.lines());
        while let Some(line) = lines.try_next().await? {
            let event: Event<Object<Spec, Status>> = serde_json::from_str(&line)?;
            version.clone_from(&event.object.metadata.resource_version);
            match event.r#type.as_str() {
                "ADDED" | "MODIFIED" => apply(Change::Seen(event.object)),
                "DELETED" => apply(Change::Gone(event.object)),
                "BOOKMARK" => {}
                _ => bail!("the watch failed: {line}"),
            }
        }
    }
}
