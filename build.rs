//! Generates the gRPC client and server. protox compiles the protocol, so building needs no `protoc`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let descriptors = protox::compile(["executorapi.proto", "specs.proto"], ["proto"])?;
    // Ordered maps make the encoding of a message repeatable.
    tonic_prost_build::configure().btree_map(".").bytes(".").compile_fds(descriptors)?;
    Ok(())
}
