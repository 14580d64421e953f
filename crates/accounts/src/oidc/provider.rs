//! The authorization code flow with PKCE. Its state, nonce and verifier all come from one secret
//! that the browser keeps, so the server stores nothing meanwhile.

use std::time::Duration;

use anyhow::Context;
use openidconnect::{
    AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet,
    EndpointSet, HttpRequest, HttpResponse, IssuerUrl, Nonce, OAuth2TokenResponse,
    PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope, TokenResponse,
    core::{CoreAuthenticationFlow, CoreClient, CoreProviderMetadata, CoreUserInfoClaims},
};
use sablon_protocol::{Code, Error, OrInternal, Result};
use serde::{Deserialize, Serialize};

use crate::hash;

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

#[derive(Clone, Serialize, Deserialize)]
pub struct OidcSettings {
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Option<String>,
}

impl OidcSettings {
    /// Where the provider sends the browser back to.
    pub const RETURN_PATH: &str = "/sign-in/oidc";
}

pub(crate) struct Provider {
    issuer: IssuerUrl,
    client_id: ClientId,
    client_secret: Option<ClientSecret>,
    return_to: RedirectUrl,
    http: reqwest::Client,
}

pub(super) struct Person {
    /// With the issuer, so that another provider's subjects open no account.
    pub(super) subject: String,
    pub(super) verified_email: Option<String>,
    pub(super) name: Option<String>,
}

impl Provider {
    pub(crate) fn new(settings: OidcSettings, studio_origin: &str) -> Result<Self> {
        let http = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .timeout(Duration::from_secs(15));
        let return_to = RedirectUrl::new([studio_origin, OidcSettings::RETURN_PATH].concat());
        Ok(Self {
            issuer: IssuerUrl::new(settings.issuer).or_internal("reading the OIDC issuer")?,
            client_id: ClientId::new(settings.client_id),
            client_secret: settings.client_secret.map(ClientSecret::new),
            return_to: return_to.or_internal("naming where OIDC returns to")?,
            http: http.build().or_internal("making a client for OIDC")?,
        })
    }

    pub(super) fn host(&self) -> String {
        self.issuer.url().host_str().unwrap_or_default().into()
    }

    pub(super) async fn address_for(&self, secret: &str) -> Result<String> {
        let client = self.discover().await.map_err(failed)?;
        let (state, nonce) = (derived("state", secret), derived("nonce", secret));
        let flow = CoreAuthenticationFlow::AuthorizationCode;
        let request = client
            .authorize_url(flow, || CsrfToken::new(state), || Nonce::new(nonce))
            .add_scopes(["email", "profile"].map(|scope| Scope::new(scope.into())))
            .set_pkce_challenge(PkceCodeChallenge::from_code_verifier_sha256(&verifier(secret)));
        Ok(request.url().0.into())
    }

    pub(super) async fn person(&self, code: String, secret: &str) -> Result<Person> {
        self.exchange(code, secret).await.map_err(failed)
    }

    async fn exchange(&self, code: String, secret: &str) -> anyhow::Result<Person> {
        let (client, http) = (self.discover().await?, |it| send(self.http.clone(), it));
        let exchange = client.exchange_code(AuthorizationCode::new(code))?;
        let tokens = exchange.set_pkce_verifier(verifier(secret)).request_async(&http).await?;
        let id_token = tokens.id_token().context("it sent no ID token")?;
        let nonce = Nonce::new(derived("nonce", secret));
        let claims = id_token.claims(&client.id_token_verifier(), &nonce)?;

        let (mut email, mut name) = (claims.email().zip(claims.email_verified()), claims.name());
        // Some providers keep them out of the token, as the standard allows.
        let more: CoreUserInfoClaims;
        if email.is_none()
            && let Ok(request) =
                client.user_info(tokens.access_token().clone(), Some(claims.subject().clone()))
        {
            more = request.request_async(&http).await?;
            (email, name) = (more.email().zip(more.email_verified()), more.name());
        }
        Ok(Person {
            subject: format!("{} {}", *self.issuer, **claims.subject()),
            verified_email: email
                .filter(|(_, is_verified)| *is_verified)
                .map(|it| it.0.to_string()),
            name: name.and_then(|name| name.get(None)).map(|name| name.to_string()),
        })
    }

    /// Each time, so that the provider may change its keys, or be down while we start.
    async fn discover(&self) -> anyhow::Result<Client> {
        let http = |request| send(self.http.clone(), request);
        let metadata = CoreProviderMetadata::discover_async(self.issuer.clone(), &http).await?;
        let (id, secret) = (self.client_id.clone(), self.client_secret.clone());
        let client = CoreClient::from_provider_metadata(metadata, id, secret);
        Ok(client.set_redirect_uri(self.return_to.clone()))
    }
}

async fn send(http: reqwest::Client, request: HttpRequest) -> reqwest::Result<HttpResponse> {
    let answer = http.execute(request.try_into()?).await?;
    let mut response = HttpResponse::default();
    (*response.status_mut(), *response.headers_mut()) = (answer.status(), answer.headers().clone());
    *response.body_mut() = answer.bytes().await?.into();
    Ok(response)
}

pub(super) fn derived(purpose: &str, secret: &str) -> String {
    hash(&format!("{purpose} {secret}"))
}

fn verifier(secret: &str) -> PkceCodeVerifier {
    PkceCodeVerifier::new(derived("verifier", secret))
}

fn failed(cause: anyhow::Error) -> Error {
    tracing::warn!("signing in through OpenID Connect failed: {cause:#}");
    Code::ProviderFailed.because("The identity provider failed. The server's log has the cause.")
}
