//! The operator's certificate, which is read again as it changes.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result};
use jiff::Timestamp;
use sablon_tls::{Certificate, Certificates, Pem};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::UnixStream,
    sync::watch,
    time::sleep,
};

/// Reading, unlike watching, follows links and folders that are swapped.
const ROUND: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(super) struct Files {
    paths: Option<(PathBuf, PathBuf)>,
    /// The last pair that could be used.
    good: Arc<watch::Sender<Option<Pem>>>,
}

impl Files {
    pub(super) fn read(paths: Option<(PathBuf, PathBuf)>) -> Result<Self> {
        let good = paths.as_ref().map(read).transpose()?.map(|(pem, _)| pem);
        Ok(Self { paths, good: watch::Sender::new(good).into() })
    }

    /// Sends the present pair and then each new one, for as long as that server lives.
    pub(super) async fn relay(self, mut line: UnixStream) -> Result<()> {
        let mut complaint = None;
        loop {
            let good = self.good.borrow().clone();
            line.write_all(format!("{}\n", serde_json::to_string(&good)?).as_bytes()).await?;
            let Some(paths) = &self.paths else { return Ok(()) };
            while *self.good.borrow() == good {
                tokio::select! { () = sleep(ROUND) => {}, _ = line.read_u8() => return Ok(()) }
                let pem = read(paths).map_err(|error| format!("{error:#}"));
                let flaw = pem.as_ref().err().cloned();
                if let Some(flaw) = flaw.as_ref().filter(|_| flaw != complaint) {
                    tracing::warn!("{flaw}; the last certificate goes on serving");
                }
                complaint = flaw;
                if let Ok((pem, _)) = pem {
                    self.good.send_replace(Some(pem));
                }
            }
        }
    }
}

/// The server's side. It returns once it has the first pair.
pub(super) async fn follow(line: UnixStream, certificates: Certificates) -> Result<()> {
    let take = move |line: &str| {
        if let Some(pem) = serde_json::from_str(line)? {
            let certificate = Certificate::parse(&pem)?;
            let until = certificate.expires_at;
            if until < Timestamp::now() {
                tracing::warn!("the certificate in `certificate_file` expired at {until}");
            } else {
                tracing::info!("serving the certificate in `certificate_file`, good until {until}");
            }
            certificates.use_files(certificate);
        }
        anyhow::Ok(())
    };
    let mut lines = BufReader::new(line).lines();
    take(&lines.next_line().await?.unwrap_or_default())?;
    tokio::spawn(async move {
        while let Some(line) = lines.next_line().await? {
            take(&line)?;
        }
        anyhow::Ok(())
    });
    Ok(())
}

pub(super) fn read((chain, key): &(PathBuf, PathBuf)) -> Result<(Pem, Certificate)> {
    let text = |path: &Path| {
        let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        anyhow::Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    let pem = Pem { chain: text(chain)?, key: text(key)? };
    let certificate = Certificate::parse(&pem)
        .with_context(|| format!("cannot use {} with {}", chain.display(), key.display()))?;
    Ok((pem, certificate))
}
