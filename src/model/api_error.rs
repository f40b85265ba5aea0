//! Why a call to the API server failed, and so whether it may have taken effect.

use std::time::Duration;

use super::text::clip;

const MAX_MESSAGE_BYTES: usize = 4096;

#[derive(Clone, Debug, Default, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct ApiError {
    pub kind: ErrorKind,
    pub message: String,
    /// The pause that the server asked for.
    pub retry_after: Option<Duration>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ErrorKind {
    /// The server is down, or does not accept the credentials. A write may have taken effect.
    #[default]
    Unavailable,
    /// The server has too much to do.
    Throttled,
    /// The server is up, but this call timed out or its reply was lost. It may have taken effect.
    Inconclusive,
    /// The object is gone, or its name has passed to another.
    NotFound,
    /// The object has changed, or its name is taken.
    Conflict,
    /// A watch or a list cannot go on from its resourceVersion.
    Expired,
    /// The request is invalid or forbidden, and would be so on any cluster.
    Invalid,
    QuotaExceeded,
    /// An admission webhook is down, or says that it is.
    AdmissionFailed,
    /// An earlier pod's Service or Ingress has the name, and is still being deleted.
    Terminating,
    /// Any other refusal.
    Refused,
}

impl ApiError {
    pub fn new(kind: ErrorKind, message: impl AsRef<str>) -> Self {
        let message = clip(message.as_ref(), MAX_MESSAGE_BYTES).into_owned();
        Self { kind, message, retry_after: None }
    }

    pub fn from_status(code: u16, message: &str) -> Self {
        let says = |words: &[&str]| words.iter().any(|word| message.contains(word));
        // A webhook chooses its own status code, which then says nothing about the server.
        let is_webhooks = says(&["admission webhook", "failed calling webhook"]);
        let kind = match code {
            403 if says(&["exceeded quota", "status unknown for quota"]) => {
                ErrorKind::QuotaExceeded
            }
            422 if !is_webhooks && says(&["metadata.uid"]) => ErrorKind::NotFound,
            403 | 422 => ErrorKind::Invalid,
            408 | 429 | 500.. if is_webhooks => ErrorKind::AdmissionFailed,
            _ if is_webhooks => ErrorKind::Refused,
            401 | 502 | 503 => ErrorKind::Unavailable,
            404 => ErrorKind::NotFound,
            409 => ErrorKind::Conflict,
            410 => ErrorKind::Expired,
            429 => ErrorKind::Throttled,
            500 if says(&["too large", "larger than max"]) => ErrorKind::Refused,
            // etcd can fail after it took the write.
            500 if says(&["etcd", "rpc error"]) => ErrorKind::Unavailable,
            // A webhook's patch that does not apply names no webhook, but begins like this.
            500 if says(&["admission"])
                || (message.starts_with("Internal error occurred: ")
                    && !says(&["context ", "timeout", "timed out"])) =>
            {
                ErrorKind::AdmissionFailed
            }
            408 | 500.. => ErrorKind::Inconclusive,
            _ => ErrorKind::Refused,
        };
        Self::new(kind, message)
    }

    /// The server as a whole is down or overloaded, so more calls would not help.
    pub fn is_pushback(&self) -> bool {
        matches!(self.kind, ErrorKind::Unavailable | ErrorKind::Throttled)
    }

    /// The server has decided against the request, which changed nothing.
    pub fn is_refusal(&self) -> bool {
        !self.is_pushback() && self.kind != ErrorKind::Inconclusive
    }

    /// The object is no longer the one that the caller had in view.
    pub fn is_stale(&self) -> bool {
        matches!(self.kind, ErrorKind::NotFound | ErrorKind::Conflict)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_webhooks_denial_is_a_refusal_whatever_its_code() {
        let denial = r#"admission webhook "a.example" denied the request: metadata.uid, etcd"#;
        for code in 400..600 {
            let error = ApiError::from_status(code, denial);
            assert!(error.is_refusal() && !error.is_stale(), "{code}: {error:?}");
        }
    }

    #[test]
    fn only_the_server_as_a_whole_pushes_back() {
        let hung =
            r#"Internal error occurred: failed calling webhook "a": context deadline exceeded"#;
        for (code, message, kind) in [
            (429, "Too many requests, please try again later.", ErrorKind::Throttled),
            (503, "apiserver is shutting down", ErrorKind::Unavailable),
            (500, "Internal error occurred: etcdserver: leader changed", ErrorKind::Unavailable),
            (500, "etcdserver: request is too large", ErrorKind::Refused),
            (504, "Timeout: request did not complete", ErrorKind::Inconclusive),
            (500, hung, ErrorKind::AdmissionFailed),
            (500, "Internal error occurred: doc is missing path", ErrorKind::AdmissionFailed),
        ] {
            assert_eq!(ApiError::from_status(code, message).kind, kind, "{message}");
        }
    }
}
