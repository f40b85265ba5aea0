//! Fills the lab's etcd directly: through the API server, a large cluster would take minutes.

use anyhow::{Context, Result};
use prost::Message;
use tonic::client::Grpc;
use tonic::transport::Channel;

/// etcd's limit on the operations of one transaction is 128.
const BATCH: usize = 100;

/// A range request and a put both begin like this.
#[derive(Clone, Message)]
pub struct Entry {
    #[prost(bytes = "vec", tag = "1")]
    key: Vec<u8>,
    #[prost(bytes = "vec", tag = "2")]
    value: Vec<u8>,
}

#[derive(Message)]
struct Transaction {
    #[prost(message, repeated, tag = "2")]
    operations: Vec<Operation>,
}

#[derive(Message)]
struct Operation {
    #[prost(message, required, tag = "2")]
    put: Entry,
}

#[derive(Message)]
struct Range {
    #[prost(message, required, tag = "1")]
    header: Header,
    #[prost(message, repeated, tag = "2")]
    found: Vec<Stored>,
}

#[derive(Message)]
struct Header {
    #[prost(int64, tag = "3")]
    revision: i64,
}

#[derive(Message)]
struct Stored {
    #[prost(bytes = "vec", tag = "5")]
    value: Vec<u8>,
}

impl Entry {
    /// A copy with words exchanged for others of the same length, which keeps its protobuf valid.
    pub fn with(&self, words: &[(&str, &str)]) -> Self {
        let mut copy = self.clone();
        for (old, new) in words {
            for bytes in [&mut copy.key, &mut copy.value] {
                let places: Vec<_> = memchr::memmem::find_iter(bytes, old).collect();
                for at in places {
                    bytes[at..at + old.len()].copy_from_slice(new.as_bytes());
                }
            }
        }
        copy
    }
}

pub struct Etcd(Grpc<Channel>);

impl Etcd {
    pub async fn connect(url: &str) -> Result<Self> {
        Ok(Self(Grpc::new(Channel::from_shared(url.to_owned())?.connect().await?)))
    }

    /// The object at a path such as `pods/default/name`, as it is stored.
    pub async fn get(&mut self, path: &str) -> Result<Entry> {
        let key = format!("/registry/{path}").into_bytes();
        let mut range: Range =
            self.call("Range", Entry { key: key.clone(), value: Vec::new() }).await?;
        Ok(Entry { key, value: range.found.pop().with_context(|| format!("no {path}"))?.value })
    }

    pub async fn put(&mut self, entries: impl IntoIterator<Item = Entry>) -> Result<()> {
        let mut entries = entries.into_iter().map(|put| Operation { put }).peekable();
        while entries.peek().is_some() {
            let operations = entries.by_ref().take(BATCH).collect();
            self.call::<()>("Txn", Transaction { operations }).await?;
        }
        Ok(())
    }

    /// Forgets all history, so that no watch can resume.
    pub async fn compact(&mut self) -> Result<()> {
        let range: Range = self.call("Range", Entry { key: vec![0], value: Vec::new() }).await?;
        // A message of one number is what a compaction request is.
        self.call("Compact", range.header.revision).await
    }

    async fn call<T: Message + Default + 'static>(
        &mut self,
        method: &str,
        request: impl Message + 'static,
    ) -> Result<T> {
        self.0.ready().await?;
        let (path, codec) =
            (format!("/etcdserverpb.KV/{method}").parse()?, tonic_prost::ProstCodec::default());
        Ok(self.0.unary(tonic::Request::new(request), path, codec).await?.into_inner())
    }
}
