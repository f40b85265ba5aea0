//! Compresses a request's one message, in tonic's place.
//!
//! Tonic's level is fixed, and at that level the snapshot in each lease request is nearly all that
//! an idle executor spends its time on.

use std::io::{self, Write};
use std::task::{Context, Poll};

use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use http_body_util::Full;
use tonic::Status;
use tonic::body::Body;
use tonic::transport::Channel;
use tower::Service;

/// Below this a message fits one packet as it is, and gRPC lets each message choose.
const WORTH_COMPRESSING: usize = 1200;
/// From here on it takes long enough to hold up a hand-back.
const WORTH_A_THREAD: usize = 128 << 10;

/// A channel that sends its own message, whatever the call was given.
pub struct Sending {
    channel: Channel,
    frame: Bytes,
}

impl Sending {
    pub async fn new(channel: Channel, message: Bytes) -> Result<Self, Status> {
        let frame = match message.len() {
            ..WORTH_A_THREAD => frame(&message),
            _ => tokio::task::spawn_blocking(move || frame(&message))
                .await
                .map_err(io::Error::from)?,
        };
        Ok(Self { channel, frame: frame?.into() })
    }
}

/// Whether it is compressed, its length, and the message.
fn frame(message: &[u8]) -> io::Result<Vec<u8>> {
    let is_compressed = message.len() >= WORTH_COMPRESSING;
    let mut frame = vec![is_compressed.into(), 0, 0, 0, 0];
    if is_compressed {
        let mut encoder = GzEncoder::new(&mut frame, Compression::fast());
        encoder.write_all(message)?;
        encoder.finish()?;
    } else {
        frame.extend_from_slice(message);
    }
    let length = u32::try_from(frame.len() - 5).map_err(io::Error::other)?;
    frame[1..5].copy_from_slice(&length.to_be_bytes());
    Ok(frame)
}

type Request = http::Request<Body>;

impl Service<Request> for Sending {
    type Response = <Channel as Service<Request>>::Response;
    type Error = <Channel as Service<Request>>::Error;
    type Future = <Channel as Service<Request>>::Future;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        self.channel.poll_ready(context)
    }

    fn call(&mut self, request: Request) -> Self::Future {
        self.channel.call(request.map(|_| Body::new(Full::new(self.frame.clone()))))
    }
}
