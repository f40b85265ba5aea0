//! Pinned packages from conda-forge. Their programs need nothing but the C library.

use std::io::{Cursor, Read};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use bytes::Bytes;
use rattler_conda_types::{Channel, ChannelConfig, Subdir};

use crate::background::RUNTIME;

pub struct Package {
    pub file: &'static str,
    sha256: &'static str,
    programs: &'static [&'static str],
}

const PACKAGES: &[Package] = &[
    Package {
        file: "etcd-3.4.16-ha8f183a_0.tar.bz2",
        sha256: "0ecaf7feef2caa0eb0d9f7fb5054c40a54d269167020ec870f8697617361e8a4",
        programs: &["etcd"],
    },
    Package {
        file: "kubernetes-server-1.34.3-h6950dcc_0.conda",
        sha256: "631a0431adb3dde7c9599b4dc0f8b8b2c53d2c7bb3b1dc558f66adef0024c907",
        programs: &["kube-apiserver", "kube-controller-manager", "kube-scheduler"],
    },
    Package {
        file: "kubernetes-node-1.34.3-h6950dcc_0.conda",
        sha256: "d1f62e267993e810823d9feecd9937b0295115d285a703e345630a9df4131c16",
        programs: &["kubelet"],
    },
    Package {
        file: "kubernetes-client-1.34.3-h6950dcc_0.conda",
        sha256: "1d64241b9bc5bd6513094543b98e19ce80918b9df392cee6e001aebaafadcc8e",
        programs: &["kubectl"],
    },
    Package {
        file: "kubernetes-helm-4.2.0-h519d9b9_0.conda",
        sha256: "3ffe57d53a8e727ac8c896efad0c2cd334bda2aa9d79332a0b63beccbbff693b",
        programs: &["helm"],
    },
    Package {
        file: "prometheus-2.34.0-ha8f183a_0.tar.bz2",
        sha256: "8fa3d0b91d722c2e98ce9f74f497f9e5a7134f60cd9454766a84bd887b948954",
        programs: &["prometheus"],
    },
];

pub fn package_with(program: &str) -> Option<&'static Package> {
    PACKAGES.iter().find(|package| package.programs.contains(&program))
}

impl Package {
    pub fn install(&self, dir: &Path) -> Result<()> {
        ensure!(
            cfg!(all(target_os = "linux", target_arch = "x86_64")),
            "it is pinned for x86-64 Linux only"
        );
        // On a thread of its own, since the caller may be inside a runtime.
        let archive =
            std::thread::scope(|scope| scope.spawn(|| RUNTIME.block_on(self.download(dir))).join())
                .map_err(|_| anyhow!("the download panicked"))??;
        let digest = super::sha256(&archive);
        ensure!(digest == self.sha256, "its SHA-256 is {digest}, not {}", self.sha256);

        if self.file.ends_with(".tar.bz2") {
            return self.unpack(&mut bzip2::read::MultiBzDecoder::new(&archive[..]), dir);
        }
        let mut zip = zip::ZipArchive::new(Cursor::new(archive))?;
        let payload =
            zip.by_name(&format!("pkg-{}.tar.zst", self.file.trim_end_matches(".conda")))?;
        self.unpack(
            &mut ruzstd::decoding::StreamingDecoder::new_with_max_window_size(payload, 1 << 30)?,
            dir,
        )
    }

    async fn download(&self, dir: &Path) -> Result<Bytes> {
        let channel = Channel::from_name(
            "conda-forge",
            &ChannelConfig::default_with_root_dir(dir.to_owned()),
        );
        let url = channel.platform_url(Subdir::Linux64).join(self.file)?;
        #[expect(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but is the provider that kube uses"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = reqwest::Client::builder().timeout(Duration::from_secs(900)).build()?;
        let attempt =
            async || client.get(url.clone()).send().await?.error_for_status()?.bytes().await;
        match attempt().await {
            Err(error) if !error.status().is_some_and(|status| status.is_client_error()) => {
                Ok(attempt().await?)
            }
            result => Ok(result?),
        }
    }

    fn unpack(&self, tar: &mut dyn Read, dir: &Path) -> Result<()> {
        let mut missing = self.programs.to_vec();
        let mut archive = tar::Archive::new(tar);
        let mut entries = archive.entries()?;
        while !missing.is_empty() {
            let mut entry = entries.next().with_context(|| format!("it lacks {missing:?}"))??;
            let path = entry.path()?.into_owned();
            if let Some(index) = missing.iter().position(|name| path == Path::new("bin").join(name))
            {
                entry.unpack(dir.join(missing.swap_remove(index)))?;
            }
        }
        Ok(())
    }
}
