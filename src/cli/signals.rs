//! The signals that stop a command.

use std::io;

#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{CtrlC as Signal, ctrl_c};

pub struct Signals(Vec<Signal>);

#[cfg(unix)]
impl Signals {
    pub fn listen() -> io::Result<Self> {
        Ok(Self(vec![signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    pub fn with_hangup(mut self) -> io::Result<Self> {
        self.0.push(signal(SignalKind::hangup())?);
        Ok(self)
    }
}

#[cfg(windows)]
impl Signals {
    pub fn listen() -> io::Result<Self> {
        Ok(Self(vec![ctrl_c()?]))
    }

    /// Windows ends a process soon after its console closes, whatever it does.
    pub fn with_hangup(self) -> io::Result<Self> {
        Ok(self)
    }
}

impl Signals {
    pub async fn next(&mut self) {
        futures::future::select_all(self.0.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
    }
}
