//! What a failed call means, and saying so once.

use std::error::Error;

use tonic::{Code, Status};
use tracing::{debug, info, warn};

use crate::armada::messages::ReportError;
use crate::telemetry::{Contact, Method, Outage};

/// As Go's servers put it, and as Rust's do.
const TOO_LARGE: [&str; 2] = ["larger than", "size limit"];

const UNTRUSTED: &str = "The scheduler's certificate is not trusted; waiting. Check its name and \
                         dates, or give its authority in SSL_CERT_FILE";

const OVERSIZED_LEASE: &str = "The scheduler, or a proxy before it, refuses lease requests for \
                               their size; without them its runs expire after an hour";
const FAILED_LEASE: &str = "The scheduler answered a lease request with an error; no jobs come or \
                            are cancelled until one succeeds";

/// A proxy's rate limit has the same code as a message that is too large.
fn is_too_large(status: &Status) -> bool {
    status.code() == Code::ResourceExhausted
        && TOO_LARGE.iter().any(|words| status.message().contains(words))
}

pub fn classify(status: &Status) -> ReportError {
    // Only a status that was made on this side, from a transport error, has a source.
    if status.source().is_some() {
        return ReportError::Unreachable;
    }
    match status.code() {
        Code::Unavailable
        | Code::DeadlineExceeded
        | Code::Cancelled
        | Code::Unauthenticated
        | Code::PermissionDenied
        | Code::Unimplemented => ReportError::Unreachable,
        Code::InvalidArgument | Code::OutOfRange => ReportError::Refused,
        _ if is_too_large(status) => ReportError::Refused,
        _ => ReportError::Failed,
    }
}

/// Logs when calls begin to fail, when they fail in a new way, and when they work again.
pub struct CallLog {
    address: String,
    unreachable: Outage,
    leases: Outage,
    reports: Outage,
}

impl CallLog {
    pub fn new(address: &str) -> Self {
        let (unreachable, leases, reports) = Default::default();
        Self { address: address.to_owned(), unreachable, leases, reports }
    }

    pub fn record(&self, method: Method, result: &Result<(), Status>) {
        let (address, call) = (self.address.as_str(), method.name());
        let own = match method {
            Method::Lease => &self.leases,
            Method::Report => &self.reports,
        };
        let unreachable =
            result.as_ref().is_err_and(|status| classify(status) == ReportError::Unreachable);
        Contact::record(method, !unreachable, result.as_ref().err().map(Status::code));
        if !unreachable && let Some(after) = self.unreachable.end() {
            info!(address, ?after, "The scheduler is back");
        }
        let Err(status) = result else {
            if let Some(after) = own.end() {
                info!(call, ?after, "The scheduler accepts these calls again");
            }
            return;
        };
        let (code, error) = (status.code(), cause(status));
        let (outage, what) = match code {
            _ if !unreachable && method == Method::Lease => {
                (own, if is_too_large(status) { OVERSIZED_LEASE } else { FAILED_LEASE })
            }
            _ if !unreachable => (own, "The scheduler answered with an error"),
            Code::Unauthenticated => {
                (&self.unreachable, "Cannot sign in to the scheduler; waiting")
            }
            Code::PermissionDenied => (
                &self.unreachable,
                "The scheduler denies this user the execute_jobs permission; waiting",
            ),
            _ if error.contains("invalid peer certificate") => (&self.unreachable, UNTRUSTED),
            _ => (
                &self.unreachable,
                "The scheduler is away; jobs go on, and their events wait for it",
            ),
        };
        // Another code is another cause.
        if outage.begin(if what == FAILED_LEASE { code.description() } else { what }) {
            warn!(address, call, ?code, error, "{what}");
        } else {
            debug!(address, call, ?code, error, "{what}");
        }
    }
}

/// The message and the innermost cause, which is the one that says "connection refused".
fn cause(status: &Status) -> String {
    let root = std::iter::successors(status.source(), |&error| error.source()).last();
    match root.map(ToString::to_string) {
        Some(root) if !status.message().contains(&root) => format!("{}: {root}", status.message()),
        _ => status.message().to_owned(),
    }
}
