//! Turns what went wrong with a call into an [`ApiError`].

use std::error::Error;
use std::time::Duration;

use http::header::RETRY_AFTER;
use http::response::Parts;

use crate::kubernetes::codec::decode::{self, Status};
use crate::model::protobuf::Malformed;
use crate::model::text::clip;
use crate::model::{ApiError, ErrorKind};

/// More than an API server asks for. A proxy that asks for hours must not stop the executor.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(60);

pub fn from_response(head: &Parts, body: &[u8]) -> ApiError {
    let message = match decode::object::<Status>(body) {
        Ok(status) if !status.message.is_empty() => status.message,
        _ => format!("{}: {}", head.status, String::from_utf8_lossy(body).trim()),
    };
    let seconds = head.headers.get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
    ApiError {
        retry_after: seconds.map(|seconds| Duration::from_secs(seconds).min(MAX_RETRY_AFTER)),
        ..ApiError::from_status(head.status.as_u16(), &message)
    }
}

impl From<kube::Error> for ApiError {
    fn from(error: kube::Error) -> Self {
        // The layers above the cause say little but their own names.
        let chain = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
        Self::new(ErrorKind::Unavailable, chain.last().map(ToString::to_string).unwrap_or_default())
    }
}

impl From<serde_json::Error> for ApiError {
    fn from(error: serde_json::Error) -> Self {
        let message = format!("the reply does not decode: {}", clip(&error.to_string(), 512));
        Self::new(ErrorKind::Inconclusive, message)
    }
}

impl From<Malformed> for ApiError {
    fn from(error: Malformed) -> Self {
        Self::new(ErrorKind::Inconclusive, format!("the reply does not decode: {error}"))
    }
}

impl From<http::Error> for ApiError {
    fn from(error: http::Error) -> Self {
        Self::new(ErrorKind::Invalid, format!("no request can be made of this: {error}"))
    }
}
