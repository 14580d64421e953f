//! The page that a browser shows until the app is there.

use axum::response::{Html, Response};
use http::StatusCode;
use sablon_protocol::{
    Code, Error,
    api::{Operation, OperationView, SandboxView, State},
};

use crate::{
    address::OUR_PATHS, page::Language, replies::uncached, script::SCRIPT_PATH,
    waiting::PROGRESS_PATH,
};

pub(crate) fn waiting_page(
    language: Language,
    view: &SandboxView,
    port: u16,
    obstacle: Option<Error>,
) -> Response {
    let say = |english, french| language.pick(english, french);
    let by_itself = say(
        "This page turns into the app as soon as it is ready.",
        "Cette page laisse place à l'application dès qu'elle est prête.",
    );
    let failure = view.failure.as_ref().map(|failure| failure.reason.because(&failure.message));
    let obstacle = obstacle.filter(|it| !matches!(it.code, Code::NothingListening | Code::Asleep));
    let (title, text): (&str, &str) = match (view.state, &failure, &obstacle) {
        (State::Starting, ..) => (&starting(language, view.operation), by_itself),
        (State::Waking, ..) => (say("Waking the sandbox", "Réveil de la sandbox"), by_itself),
        (State::Failed, Some(failure), _) => {
            (say("The sandbox has failed", "La sandbox est en échec"), language.explain(failure))
        }
        (_, Some(failure), _) => (
            say("The sandbox cannot run", "La sandbox ne peut pas reprendre"),
            language.explain(failure),
        ),
        (State::Pausing | State::Paused, ..) => (
            say("The sandbox is paused", "La sandbox est en pause"),
            say("Click anywhere to resume it.", "Cliquez n'importe où pour la reprendre."),
        ),
        (State::Running, _, Some(obstacle)) => {
            (say("Waiting for the sandbox", "En attente de la sandbox"), language.explain(obstacle))
        }
        (State::Running, ..) => (
            say("Waiting for the app", "En attente de l'application"),
            &language.pick(
                format!("Nothing listens on port {port} yet. {by_itself} Its log may say why."),
                format!("Rien n'écoute encore sur le port {port}. {by_itself}"),
            ),
        ),
        _ => (
            say("The sandbox is off", "La sandbox est éteinte"),
            say("Click anywhere to start it.", "Cliquez n'importe où pour la démarrer."),
        ),
    };
    let html = format!(
        "{}<script data-poll=\"{OUR_PATHS}{PROGRESS_PATH}\">{}</script>\
         <script src=\"{OUR_PATHS}{SCRIPT_PATH}\"></script>",
        language.page(title, text),
        include_str!("waiting.js")
    );
    uncached((StatusCode::SERVICE_UNAVAILABLE, Html(html)))
}

fn starting(language: Language, operation: Option<OperationView>) -> String {
    let percent = operation.and_then(|it| it.progress?.percent()).unwrap_or(0);
    let (english, french) = match operation.map(|operation| operation.kind) {
        Some(Operation::Restoring) => (
            &*format!("Restoring the files: {percent}%"),
            &*format!("Restauration des fichiers : {percent} %"),
        ),
        Some(Operation::SettingUp) => {
            ("Running the setup command", "Exécution de la commande de préparation")
        }
        Some(Operation::Installing) => ("Installing dependencies", "Installation des dépendances"),
        _ => ("Starting the sandbox", "Démarrage de la sandbox"),
    };
    language.pick(english, french).into()
}
