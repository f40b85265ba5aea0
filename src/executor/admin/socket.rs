//! The Unix socket on which the executor's own user may read text that jobs wrote.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use axum::Router;
use tokio::net::UnixListener;
use tracing::warn;

/// The port tells apart the executors of one host.
pub fn socket_path(http_port: u16) -> PathBuf {
    let dir = std::env::var_os("XDG_RUNTIME_DIR").map_or_else(std::env::temp_dir, PathBuf::from);
    dir.join(format!("slipway-{http_port}.sock"))
}

/// Never returns: the executor works without it.
pub async fn serve(http_port: u16, routes: Router) {
    let file = SocketFile(socket_path(http_port));
    let serve = async { axum::serve(file.listen()?, routes).await };
    if let Err(cause) = serve.await {
        let path = file.0.display();
        warn!(%path, %cause, "`slipway report` cannot show messages; set XDG_RUNTIME_DIR to a writable directory");
    }
    std::future::pending().await
}

struct SocketFile(PathBuf);

impl SocketFile {
    fn listen(&self) -> io::Result<UnixListener> {
        // A killed executor leaves its socket behind.
        let _ = fs::remove_file(&self.0);
        let listener = UnixListener::bind(&self.0)?;
        fs::set_permissions(&self.0, Permissions::from_mode(0o600))?;
        Ok(listener)
    }
}

impl Drop for SocketFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}
