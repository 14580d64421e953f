//! Getting the next step from the model. No tool runs until a reply is whole, so asking again is
//! always safe.

use std::time::Duration;

use genai::chat::{ChatMessage, ChatRequest, Tool};
use sablon_protocol::{
    Code, Result,
    api::{Activity, Step, ToolCall, Turn, TurnStatus},
};
use sablon_tools::{Description, Mask};
use tokio::time::sleep;

use super::{Role, Run};
use crate::{
    model::{Ending, Remedy, Reply, Trouble},
    prompt, secrets,
    transcript::{self, Extras},
    window::BYTES_PER_TOKEN,
};

/// The model is shown between one and two times this many turns, so that its first rarely changes.
const REMEMBERED_TURNS: u64 = 50;
const ATTEMPTS: u32 = 8;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_mins(2);

/// What every request of a turn is made from.
pub(super) struct Context {
    system: String,
    tools: Vec<Tool>,
    earlier: Vec<Turn>,
    extras: Extras,
    /// For the conversation, in bytes.
    room: usize,
}

impl Context {
    pub(super) async fn of(run: &Run) -> Result<Self> {
        let (store, project, number) =
            (&run.assistant.store, run.project.id(), run.status().number);
        let count = REMEMBERED_TURNS + number % REMEMBERED_TURNS;
        let mut earlier = store.turns_before(project, number, count as u32).await?;
        earlier.reverse();
        // A variable may have been set since its value was last said.
        let mask = Mask::of(&run.project);
        for Turn { status, steps } in &mut earlier {
            status.text = mask.over(&status.text);
            *steps = steps.drain(..).map(|step| secrets::masked(step, &mask)).collect();
        }

        // An image that a provider has refused must not spoil every later turn.
        let was_refused = |turn: &TurnStatus| {
            turn.tokens.output == 0
                && turn.failure.as_ref().is_some_and(|it| it.reason == Code::ModelFailed)
        };
        let previous =
            earlier.last().filter(|turn| !was_refused(&turn.status)).map(|turn| turn.status.number);
        let mut extras = Extras::default();
        for turn in previous.into_iter().chain([number]) {
            extras.images.insert(turn, store.turn_images(project, turn).await?);
        }

        let window = run.model.window as usize;
        let for_input = (window - (window / 4).min(32_000)) * BYTES_PER_TOKEN;
        let system = match &run.role {
            Role::Chat => prompt::system(&run.project, for_input / 8).await,
            Role::Errand(system) => system.clone(),
        };
        let tools: Vec<_> = run.tools.iter().map(|it| tool(it.description.clone())).collect();
        let fixed = system.len() + tools.iter().map(Tool::size).sum::<usize>();
        Ok(Self { system, tools, earlier, extras, room: for_input.saturating_sub(fixed) })
    }

    fn request(&self, present: &Turn) -> ChatRequest {
        let turns: Vec<_> = self.earlier.iter().chain([present]).collect();
        let mut messages = vec![ChatMessage::system(&self.system)];
        messages.extend(transcript::messages(&turns, &self.extras, self.room));
        ChatRequest::new(messages).with_tools(self.tools.clone())
    }
}

fn tool(Description { name, text, arguments, .. }: Description) -> Tool {
    Tool::new(name).with_description(text).with_schema(arguments.into())
}

impl Run {
    /// Adds a step to the turn, and returns its calls as the model wrote them.
    pub(super) async fn ask(&self, context: &mut Context) -> Result<(Vec<ToolCall>, Ending)> {
        let at = (self.status().number, self.turn.borrow().steps.len());
        self.turn.send_modify(|turn| turn.steps.push(Step::default()));
        let Reply { step, thoughts, tokens, ending } = self.insist(context).await?;
        context.extras.thoughts.insert(at, thoughts);
        let calls = step.calls.clone();
        self.update_step(|last| *last = secrets::masked(step, &Mask::of(&self.project)));
        self.update(|status| status.tokens += tokens);
        let sandbox = &self.project.sandbox.record().id;
        self.assistant.store.meter_tokens(sandbox, &self.model.name, tokens).await?;
        Ok((calls, ending))
    }

    async fn insist(&self, context: &mut Context) -> Result<Reply> {
        let mut attempt = 0;
        loop {
            self.update(|status| status.activity = Some(Activity::Thinking));
            let request = context.request(&self.turn.borrow());
            let on_text = |text: &str| self.update_step(|step| step.text += text);
            let reply = self.model.reply(request, self.project.id().as_str(), on_text).await;
            let Err(Trouble { error, remedy }) = reply else { return reply.map_err(|it| it.error) };
            self.update_step(|step| step.text.clear());
            attempt += 1;
            match remedy {
                _ if attempt == ATTEMPTS => return Err(error),
                Remedy::Shorten => context.room /= 2,
                Remedy::Wait(asked) if asked.is_none_or(|wait| wait <= LONGEST_WAIT) => {
                    self.update(|status| status.activity = Some(Activity::Retrying));
                    let growing =
                        (FIRST_WAIT * (1 << attempt)).mul_f64(0.5 + fastrand::f64() / 4.0);
                    sleep(asked.unwrap_or(growing)).await;
                }
                _ => return Err(error),
            }
        }
    }
}
