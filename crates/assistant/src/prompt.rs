//! What the model is told before the conversation.

use std::fmt::Write;

use sablon_projects::Project;
use sablon_tools::{Mask, RULES, fit};

/// Nothing in it changes from one turn to the next unless the project does, so it stays cached.
pub(crate) async fn system(project: &Project, longest_instructions: usize) -> String {
    let mask = Mask::of(project);
    let (described, record) = (project.describe(), project.sandbox.record());
    let mut prompt = format!("{}\n{RULES}\n", include_str!("prompt.md"));
    _ = writeln!(prompt, "The project is called {:?}.", described.name);
    if let Some(starter) = described.starter {
        _ = writeln!(prompt, "It began as the {starter} starter.");
    }
    _ = writeln!(prompt, "Its sandbox has {} MB of memory.", described.limits.memory_mb);
    for service in record.spec.services.iter().map(|service| &service.run) {
        let port = service.port.map(|port| format!(", on port {port},")).unwrap_or_default();
        _ = writeln!(
            prompt,
            "Its service `{}`{port} runs: {:.300}",
            service.name,
            mask.over(&service.command)
        );
    }
    if let Some(setup) = described.setup {
        _ = writeln!(prompt, "Its setup command is: {:.1000}", mask.over(&setup));
    }
    if !described.env.is_empty() {
        _ = writeln!(prompt, "Its variables are {}.", described.env.join(", "));
    }
    if let Some(instructions) = sablon_tools::instructions(project).await {
        _ = write!(prompt, "\nIts AGENTS.md says:\n\n{}", fit(instructions, longest_instructions));
    }
    prompt
}
