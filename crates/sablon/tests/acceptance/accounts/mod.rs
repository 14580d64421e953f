//! Teams, people, tokens, quotas, webhooks and the audit log. `tests/browser` has OIDC.

mod audit;
mod doors;
mod people;
mod quotas;
mod routes;
mod tokens;
mod webhooks;

use reqwest::{RequestBuilder, Response, redirect::Policy};
use sablon_client::Client;
use sablon_protocol::api::{Key, NewInvitation, NewKey, NewProject, NewTeam, Role, TeamQuota};
use sablon_testbed::{Method, Project, Sablon};
use serde_json::{Value, json};

const PASSWORD: &str = "correct horse battery";
const STUDIO: &str = "http://sablon.localhost:7420";

/// A team, with the operator acting in it.
struct Team<'a> {
    sablon: &'a Sablon,
    operator: Client,
}

/// How a request proves who makes it.
#[derive(Debug, Clone)]
enum Proof {
    None,
    Token(String),
    Cookie(String),
}

impl<'a> Team<'a> {
    async fn new(sablon: &'a Sablon, name: &str) -> Self {
        Self::with_quota(sablon, name, TeamQuota::default()).await
    }

    async fn with_quota(sablon: &'a Sablon, name: &str, quota: TeamQuota) -> Self {
        let team = sablon.client.add_team(&NewTeam { name: name.into(), quota }).await.unwrap();
        Self { sablon, operator: sablon.client.in_team(team.id.as_str()) }
    }

    async fn project(&self, name: &str) -> Project {
        let new = NewProject { name: name.into(), ..NewProject::default() };
        let made = self.operator.create_project(&new).await.unwrap();
        Project { api: self.operator.project(&made.id), id: made.id, name: made.name }
    }

    async fn key(&self, new: NewKey) -> Key {
        self.operator.add_key(&NewKey { name: "tests".into(), ..new }).await.unwrap()
    }

    async fn token(&self, role: Role) -> Key {
        self.key(NewKey { role: Some(role), ..NewKey::default() }).await
    }

    /// The code in the link.
    async fn invite(&self, email: &str, role: Role) -> String {
        let invitation = self.operator.invite(&NewInvitation { email: email.into(), role }).await;
        invitation.unwrap().link.unwrap().split_once('#').unwrap().1.into()
    }

    /// Someone new, in their browser.
    async fn member(&self, email: &str, role: Role) -> Proof {
        let code = self.invite(email, role).await;
        let new = json!({"code": code, "name": "Someone", "password": PASSWORD});
        session(Proof::None.request(self.sablon, Method::POST, "/sign-in/new-account").json(&new))
            .await
    }
}

impl Proof {
    fn of(key: &Key) -> Self {
        Self::Token(key.token.clone().unwrap())
    }

    fn request(&self, sablon: &Sablon, method: Method, path: &str) -> RequestBuilder {
        self.to(method, &format!("{}/api/v1{path}", sablon.url))
    }

    fn to(&self, method: Method, url: &str) -> RequestBuilder {
        thread_local! {
            static HTTP: reqwest::Client = reqwest::Client::builder()
                .no_proxy().tls_certs_only([]).redirect(Policy::none()).build().unwrap();
        }
        let request = HTTP.with(|http| http.request(method, url));
        match self {
            Self::None => request,
            Self::Token(token) => request.bearer_auth(token),
            Self::Cookie(cookie) => request.header("cookie", cookie).header("origin", STUDIO),
        }
    }

    /// The answer must be a success.
    async fn does(&self, sablon: &Sablon, method: Method, path: &str, body: Value) -> Value {
        let answer = self.request(sablon, method, path).json(&body).send().await.unwrap();
        let (status, text) = (answer.status(), answer.text().await.unwrap());
        assert!(status.is_success(), "{path}: {text}");
        serde_json::from_str(&text).unwrap_or_default()
    }

    async fn status(&self, sablon: &Sablon, method: Method, path: &str, body: Value) -> u16 {
        status(self.request(sablon, method, path).json(&body)).await
    }
}

fn client(sablon: &Sablon, key: &Key) -> Client {
    Client::new(&sablon.url, key.token.as_deref().unwrap()).unwrap()
}

async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

async fn session(signing_in: RequestBuilder) -> Proof {
    let answer: Response = signing_in.send().await.unwrap();
    let cookie = answer.headers().get("set-cookie").unwrap_or_else(|| panic!("{answer:?}"));
    Proof::Cookie(cookie.to_str().unwrap().split(';').next().unwrap().into())
}
