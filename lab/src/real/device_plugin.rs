//! A device plugin that offers GPUs which do not exist, and fails to allocate them when told to.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use futures::StreamExt;
use futures::stream::{self, BoxStream};
use tokio::net::{UnixListener, UnixStream};
use tokio_stream::wrappers::UnixListenerStream;
use tonic::transport::{Endpoint, Server};
use tonic::{Request, Response, Status};

use self::protocol::device_plugin_server::{DevicePlugin, DevicePluginServer};
use self::protocol::registration_client::RegistrationClient;
use self::protocol::{
    AllocateRequest, AllocateResponse, Device, DeviceList, Empty, RegisterRequest,
};
use crate::background::Task;
use crate::gpu::{GPU, GpuFaults};

mod protocol {
    tonic::include_proto!("v1beta1");
}

const SOCKET: &str = "gpu.sock";

#[derive(Clone)]
pub struct Plugin {
    pub node: String,
    pub devices: u32,
    pub faults: GpuFaults,
}

impl Plugin {
    /// Serves the kubelet whose sockets are in `dir`, until the task is dropped.
    pub async fn register(self, dir: &Path) -> Result<Task> {
        // A kubelet clears the directory before it listens, so its socket must answer first.
        let kubelet = dir.join("kubelet.sock");
        UnixStream::connect(&kubelet).await?;
        let _ = std::fs::remove_file(dir.join(SOCKET));
        let socket = dir.join(SOCKET);
        let (bound, listening) = tokio::sync::oneshot::channel();
        let server = Task::spawn(async move {
            let connections = UnixListenerStream::new(UnixListener::bind(socket)?);
            let _ = bound.send(());
            anyhow::Ok(
                Server::builder()
                    .serve_with_incoming(DevicePluginServer::new(self), connections)
                    .await?,
            )
        });
        listening.await?;

        let endpoint = Endpoint::from_shared(format!("unix://{}", kubelet.display()))?
            .timeout(Duration::from_secs(30));
        let request = RegisterRequest {
            version: "v1beta1".into(),
            endpoint: SOCKET.into(),
            resource_name: GPU.into(),
        };
        RegistrationClient::new(endpoint.connect().await?).register(request).await?;
        Ok(server)
    }
}

#[tonic::async_trait]
impl DevicePlugin for Plugin {
    type ListAndWatchStream = BoxStream<'static, Result<DeviceList, Status>>;

    async fn get_device_plugin_options(
        &self,
        _: Request<Empty>,
    ) -> Result<Response<Empty>, Status> {
        Ok(Response::new(Empty {}))
    }

    async fn list_and_watch(
        &self,
        _: Request<Empty>,
    ) -> Result<Response<Self::ListAndWatchStream>, Status> {
        let devices = (0..self.devices)
            .map(|index| Device { id: index.to_string(), health: "Healthy".into() });
        let list = DeviceList { devices: devices.collect() };
        Ok(Response::new(stream::iter([Ok(list)]).chain(stream::pending()).boxed()))
    }

    async fn allocate(
        &self,
        request: Request<AllocateRequest>,
    ) -> Result<Response<AllocateResponse>, Status> {
        let containers = request.into_inner().containers;
        let ids = containers.iter().flat_map(|container| &container.device_ids);
        let devices: Vec<u32> = ids.filter_map(|id| id.parse().ok()).collect();
        self.faults.allocate(&self.node, &devices).map_err(Status::unknown)?;
        Ok(Response::new(AllocateResponse { containers: vec![Empty {}; containers.len()] }))
    }
}
