//! Counts requests. Doors stand one in front of another, and the innermost that a request reaches
//! puts its name on the answer.

use std::time::Instant;

use axum::{
    Router,
    extract::Request,
    middleware::{Next, from_fn},
};

use crate::COUNTS;

#[derive(Clone, Copy)]
pub struct Door(pub &'static str);

pub fn labelled(
    routes: Router,
    door_of: impl Fn(&Request) -> Door + Clone + Send + Sync + 'static,
) -> Router {
    routes.layer(from_fn(move |request: Request, next: Next| {
        let door = door_of(&request);
        async move {
            let mut answer = next.run(request).await;
            answer.extensions_mut().get_or_insert(door);
            answer
        }
    }))
}

/// `outermost` is the door of an answer that no other has labelled.
pub fn counted(routes: Router, outermost: Door) -> Router {
    routes.layer(from_fn(move |request: Request, next: Next| async move {
        let began = Instant::now();
        let answer = next.run(request).await;
        let door = ("door", answer.extensions().get().unwrap_or(&outermost).0.to_owned());
        // An app chooses its statuses, so they are counted by class.
        let status = ("status", format!("{}xx", answer.status().as_u16() / 100));
        COUNTS.requests.get_or_create(&[door.clone(), status]).inc();
        COUNTS.waits.get_or_create(&[door]).observe(began.elapsed().as_secs_f64());
        answer
    }))
}
