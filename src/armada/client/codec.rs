//! Replies as bytes: their messages are decoded one by one, so that a malformed one does not end
//! the stream. Requests are empty here, since `sending` supplies their bodies.

use bytes::{Buf, Bytes};
use tonic::Status;
use tonic::codec::{Codec, DecodeBuf, Decoder};
use tonic_prost::ProstEncoder;

pub struct RawCodec;

impl Codec for RawCodec {
    type Encode = ();
    type Decode = Bytes;
    type Encoder = ProstEncoder<()>;
    type Decoder = Self;

    fn encoder(&mut self) -> Self::Encoder {
        ProstEncoder::default()
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Decoder for RawCodec {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
        // A copy, or each lease that is kept would hold on to the whole receive buffer.
        Ok(Some(Bytes::copy_from_slice(&buffer.copy_to_bytes(buffer.remaining()))))
    }
}
