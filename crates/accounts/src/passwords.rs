//! Argon2id, a few at a time, since each takes 19 MB and a core.

use std::sync::Arc;

use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use sablon_protocol::{OrInternal, Result};
use tokio::{sync::Semaphore, task::spawn_blocking};

pub(crate) struct Passwords(Arc<Semaphore>);

impl Default for Passwords {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(2)))
    }
}

impl Passwords {
    pub(crate) async fn hash(&self, password: String) -> Result<String> {
        crate::checks::password(&password)?;
        let hash = self.in_turn(move || Argon2::default().hash_password(password.as_bytes()));
        Ok(hash.await?.or_internal("hashing a password")?.to_string())
    }

    pub(crate) async fn matches(&self, password: String, hash: Option<String>) -> Result<bool> {
        self.in_turn(move || match hash.and_then(|hash| PasswordHash::new(&hash).ok()) {
            Some(hash) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
            None => {
                // It takes as long, so that the time does not tell who has an account.
                _ = std::hint::black_box(Argon2::default().hash_password(password.as_bytes()));
                false
            }
        })
        .await
    }

    async fn in_turn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        // The thread holds the turn, since it goes on when a caller leaves.
        let turn = self.0.clone().acquire_owned().await.or_internal("waiting to hash")?;
        spawn_blocking(move || (work(), turn).0).await.or_internal("hashing a password")
    }
}
