//! Every operation in the OpenAPI document, tried by everyone who must not get through.

use sablon_protocol::api::{KeyKind, NewInvitation, NewKey, NewTemplate, NewWebhook, Role};
use sablon_testbed::{Method, Sablon};
use serde_json::{Value, json};

use super::{Proof, Team, status};

struct Operation {
    name: String,
    method: Method,
    /// Under `/api/v1`, with its `{parameters}`.
    template: String,
    is_public: bool,
    is_a_socket: bool,
    role: Option<Role>,
    needs_whole_team: bool,
}

impl Operation {
    async fn all(sablon: &Sablon) -> Vec<Self> {
        let document = Proof::None.does(sablon, Method::GET, "/openapi.json", json!({})).await;
        let mut all = Vec::new();
        for (path, methods) in document["paths"].as_object().unwrap() {
            for (method, it) in
                methods.as_object().unwrap().iter().filter(|it| it.0 != "parameters")
            {
                let scopes = &it["security"][0]["token"];
                all.push(Self {
                    name: it["operationId"].as_str().unwrap().into(),
                    method: method.to_uppercase().parse().unwrap(),
                    template: path.strip_prefix("/api/v1").unwrap().into(),
                    is_public: scopes.is_null(),
                    is_a_socket: it["responses"]["101"].is_object(),
                    role: serde_json::from_value(scopes[0].clone()).unwrap(),
                    needs_whole_team: scopes[1] == "team",
                });
            }
        }
        // What an operation needs goes by its name, so no two may share one.
        let names = std::collections::BTreeSet::from_iter(all.iter().map(|it| &it.name));
        assert!(all.len() > 120 && names.len() == all.len(), "{names:?}");
        all
    }

    fn is_in_a_project(&self) -> bool {
        self.template.starts_with("/projects/{project}")
    }

    /// With `subject` for the first parameter.
    fn request(&self, sablon: &Sablon, who: &Proof, subject: &str) -> reqwest::RequestBuilder {
        let mut values = [subject].into_iter().chain(std::iter::repeat("000000000000"));
        let fill = |part| if str::starts_with(part, '{') { values.next().unwrap() } else { part };
        let path = Vec::from_iter(self.template.split('/').map(fill)).join("/");
        who.request(sablon, self.method.clone(), &format!("{path}?confirm=shop"))
    }

    async fn answers(&self, sablon: &Sablon, who: &Proof, subject: &str, expected: u16) {
        let answer = status(self.request(sablon, who, subject)).await;
        assert_eq!(answer, expected, "{} for {who:?}", self.name);
    }
}

/// The document says what the server enforces, so this says what the document must say.
#[tokio::test]
async fn no_operation_needs_less_than_it_should() {
    let sablon = Sablon::start().await;
    let all = Operation::all(&sablon).await;
    let names = |holds: &dyn Fn(&Operation) -> bool| {
        let mut names = Vec::from_iter(all.iter().filter(|it| holds(it)).map(|it| &*it.name));
        names.sort_unstable();
        names.join(" ")
    };
    assert_eq!(
        names(&|it| it.is_public),
        "begin_oidc list_sign_in_methods read_invitation sign_in_by_password sign_up"
    );
    assert_eq!(
        names(&|it| !it.is_public && it.role.is_none()),
        "change_account create_sign_in_link get_me join_team"
    );
    assert_eq!(
        names(&|it| it.role == Some(Role::Viewer) && (it.method != Method::GET || it.is_a_socket)),
        "create_preview create_token leave_team open_sandbox revoke_token"
    );
    assert_eq!(
        names(&|it| it.role == Some(Role::Editor) && it.method == Method::GET),
        "attach_command attach_terminal download_app_data download_archive exec_over_socket \
         list_shares"
    );
    assert_eq!(
        names(&|it| it.role == Some(Role::Editor) && !it.is_in_a_project()),
        "add_template create_project deploy import_repository import_zip remove_template"
    );
    assert_eq!(
        names(&|it| it.template.starts_with("/admin") && it.role < Some(Role::Operator)),
        ""
    );
    assert_eq!(names(&|it| it.role.is_some() && !it.is_in_a_project() && !it.needs_whole_team), "");
}

#[tokio::test]
async fn every_operation_refuses_strangers_other_teams_and_too_weak_a_role() {
    let sablon = Sablon::start().await;
    let (ours, theirs) = (Team::new(&sablon, "ours").await, Team::new(&sablon, "theirs").await);
    let (shop, blog) = (ours.project("shop").await, ours.project("blog").await);
    let before = ours.operator.projects(&Default::default()).await.unwrap();

    let mut members = Vec::new();
    for role in [Role::Viewer, Role::Editor, Role::Owner] {
        members.push((role, Proof::of(&ours.token(role).await)));
        members.push((role, ours.member(&format!("{role}@example.com"), role).await));
    }
    let outsiders = [
        Proof::of(&theirs.token(Role::Owner).await),
        theirs.member("outsider@example.com", Role::Owner).await,
    ];
    let for_blog = NewKey { project: Some(blog.name.clone()), ..NewKey::default() };
    let for_blog = Proof::of(&ours.key(for_blog).await);
    let revoked = ours.token(Role::Owner).await;
    ours.operator.revoke_key(revoked.id.as_str()).await.unwrap();
    let strangers = [
        Proof::None,
        Proof::of(&revoked),
        Proof::of(&ours.key(NewKey { expires_in: Some("1ms".into()), ..NewKey::default() }).await),
        Proof::of(&ours.key(NewKey { kind: KeyKind::E2b, ..NewKey::default() }).await),
        Proof::Cookie("__Host-sablon-session=0123".into()),
    ];
    let prometheus =
        Proof::of(&ours.key(NewKey { kind: KeyKind::Metrics, ..NewKey::default() }).await);

    let id = shop.id.as_str();
    for operation in Operation::all(&sablon).await.iter().filter(|it| !it.is_public) {
        for stranger in &strangers {
            operation.answers(&sablon, stranger, id, 401).await;
        }
        let scrapes = operation.template == "/admin/metrics";
        operation.answers(&sablon, &prometheus, id, if scrapes { 200 } else { 401 }).await;
        let Some(needed) = operation.role else { continue };
        for (role, member) in &members {
            if *role < needed {
                operation.answers(&sablon, member, id, 403).await;
            } else if operation.is_in_a_project() {
                operation.answers(&sablon, member, "nothing", 404).await;
            }
        }
        for outsider in &outsiders {
            let in_ours = operation.request(&sablon, outsider, id).header("x-sablon-team", "ours");
            assert_eq!(status(in_ours).await, 404, "{} in another team", operation.name);
            if operation.is_in_a_project() {
                operation.answers(&sablon, outsider, id, 404).await;
                operation.answers(&sablon, outsider, "shop", 404).await;
            }
        }
        operation
            .answers(&sablon, &for_blog, id, if operation.needs_whole_team { 403 } else { 404 })
            .await;
    }
    assert_eq!(ours.operator.projects(&Default::default()).await.unwrap(), before);
}

#[tokio::test]
async fn nothing_of_a_team_is_listed_copied_or_removed_from_another() {
    let sablon = Sablon::start().await;
    let (ours, theirs) = (Team::new(&sablon, "ours").await, Team::new(&sablon, "theirs").await);
    let (shop, api) = (ours.project("shop").await, &ours.operator);
    shop.run("true").await;
    ours.member("member@example.com", Role::Editor).await;
    let invitation = NewInvitation { email: "invited@example.com".into(), role: Role::Viewer };
    let template =
        NewTemplate { name: Some("kit".into()), image: None, project: Some("shop".into()) };
    let webhook = NewWebhook { url: "http://127.0.0.1:1/".into(), ..NewWebhook::default() };
    let template = api.add_template(&template).await.unwrap().id;
    let things = [
        shop.id.clone(),
        template.clone(),
        ours.token(Role::Viewer).await.id,
        api.invite(&invitation).await.unwrap().id,
        api.members().await.unwrap()[0].id.clone(),
        api.add_webhook(&webhook).await.unwrap().id,
    ];

    let outsider = theirs.member("outsider@example.com", Role::Owner).await;
    let all = Operation::all(&sablon).await;
    for operation in all.iter().filter(|it| it.role.is_some_and(|role| role < Role::Operator)) {
        if operation.template.contains('{') && !operation.is_in_a_project() {
            for thing in &things {
                let request = operation.request(&sablon, &outsider, thing.as_str());
                let answer = status(request.json(&json!({"role": "viewer"}))).await;
                assert_eq!(answer, 404, "{} of {thing}", operation.name);
            }
        } else if operation.method == Method::GET && !operation.is_in_a_project() {
            let list: Value =
                outsider.does(&sablon, Method::GET, &operation.template, json!({})).await;
            // The audit log has what the outsider has just tried.
            let leaked = things.iter().find(|thing| list.to_string().contains(thing.as_str()));
            assert!(
                leaked.is_none() || operation.template == "/audit",
                "{}: {list}",
                operation.name
            );
        }
    }
    for (path, body) in [
        ("/projects", json!({"name": "copy", "fork": shop.id})),
        ("/projects", json!({"name": "copy", "template": template})),
        ("/templates", json!({"name": "copy", "project": shop.id})),
        ("/tokens", json!({"name": "key", "project": shop.id})),
    ] {
        assert_eq!(outsider.status(&sablon, Method::POST, path, body.clone()).await, 404, "{body}");
    }
    let log = outsider.does(&sablon, Method::GET, "/audit", json!({})).await.to_string();
    assert!(!log.contains("member@example.com") && log.contains("outsider@example.com"), "{log}");
}
