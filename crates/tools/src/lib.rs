//! What an agent can do in a project. Each tool is a type: its fields are its arguments, its
//! documentation is what the model reads, and its answer is text that fits a model's window.

mod commands;
mod files;
mod preview;
mod services;
mod text;

use std::sync::Arc;

use futures::future::BoxFuture;
use sablon_projects::Project;
use sablon_protocol::{Code, Result};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub use self::{
    services::last_lines,
    text::{Mask, fit},
};

/// What an agent must know of a sandbox.
pub const RULES: &str = include_str!("rules.md");

pub type Object = Map<String, Value>;

/// What a model is told of a tool.
#[derive(Debug, Clone)]
pub struct Description {
    pub name: &'static str,
    pub text: String,
    pub arguments: Object,
    pub is_read_only: bool,
}

#[derive(Clone)]
pub struct Tool {
    pub description: Description,
    run: Arc<Run>,
}

type Run = dyn for<'a> Fn(&'a Project, Object) -> BoxFuture<'a, Result<String>> + Send + Sync;

trait Call: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &str;
    const IS_READ_ONLY: bool = false;

    fn run(self, project: &Project) -> impl Future<Output = Result<String>> + Send;
}

pub fn all() -> Vec<Tool> {
    vec![
        Tool::of::<files::Read>(),
        Tool::of::<files::Write>(),
        Tool::of::<files::Edit>(),
        Tool::of::<files::List>(),
        Tool::of::<files::Find>(),
        Tool::of::<commands::Run>(),
        Tool::of::<commands::SetUp>(),
        Tool::of::<services::Manage>(),
        Tool::of::<services::ReadLog>(),
        Tool::of::<preview::Check>(),
    ]
}

/// What the project's `AGENTS.md` says, in whatever case its name is written.
pub async fn instructions(project: &Project) -> Option<String> {
    let listing = project.sandbox.list_folder(String::new(), String::new()).await.ok()?;
    let file = listing.items.iter().find(|it| it.name.eq_ignore_ascii_case("AGENTS.md"))?;
    let text = files::read_loosely(project, &file.name).await.ok()?;
    Some(Mask::of(project).over(&text))
}

impl Tool {
    fn of<C: Call>() -> Self {
        Self {
            description: Description::of::<C>(C::NAME, C::IS_READ_ONLY),
            run: Arc::new(|project, arguments| {
                Box::pin(async { parse::<C>(arguments)?.run(project).await })
            }),
        }
    }

    /// A tool that acts on something of its maker's, and is described by its arguments' type.
    pub fn new<A, F>(name: &'static str, run: impl Fn(A) -> F + Send + Sync + 'static) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        F: Future<Output = Result<String>> + Send + 'static,
    {
        Self {
            description: Description::of::<A>(name, false),
            run: Arc::new(move |_, arguments| {
                let running = parse(arguments).map(&run);
                Box::pin(async { running?.await })
            }),
        }
    }

    pub async fn call(&self, project: &Project, arguments: Object) -> Result<String> {
        let written =
            (!self.description.is_read_only).then(|| Value::from(arguments.clone()).to_string());
        if let Some(mask) = Mask::of(project).found_in(&written.unwrap_or_default()) {
            return Err(Code::InvalidRequest.because(format!(
                "{mask} only stands for a value, and cannot be written. Edit around it, or read the \
                 variable from the environment."
            )));
        }
        answer(project, (self.run)(project, arguments)).await
    }
}

/// Fits a model's window. Neither it nor its error holds the value of a secret.
pub async fn answer(
    project: &Project,
    call: impl Future<Output = Result<String>>,
) -> Result<String> {
    let mask = Mask::of(project);
    match call.await {
        Ok(answer) => Ok(fit(mask.over(&answer), text::LONGEST)),
        Err(error) => Err(error.code.because(mask.over(&error.message))),
    }
}

impl Description {
    pub fn of<A: JsonSchema>(name: &'static str, is_read_only: bool) -> Self {
        // Not every provider follows references.
        let settings = SchemaSettings::default()
            .with(|it| (it.inline_subschemas, it.meta_schema) = (true, None));
        let mut schema = settings.into_generator().into_root_schema_for::<A>();
        schema.remove("title");
        let text = schema.remove("description");
        let text = text.as_ref().and_then(Value::as_str).unwrap_or_default().replace('\n', " ");
        Self {
            name,
            text,
            arguments: schema.as_object().cloned().unwrap_or_default(),
            is_read_only,
        }
    }
}

/// The error tells the model what to send instead.
pub fn parse<A: DeserializeOwned>(arguments: Object) -> Result<A> {
    serde_path_to_error::deserialize(Value::Object(arguments)).map_err(|why| {
        Code::InvalidRequest
            .because(format!("The arguments are not valid: {:.400}", why.to_string()))
    })
}
