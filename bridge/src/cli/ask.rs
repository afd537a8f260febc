//! `hermes-browser ask`: the sidebar's agent in a terminal. Its words go to stdout, and its steps to stderr.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, anyhow};
use hermes_agent::assistant::{Model, ModelChoice, PlanStatus, Server, Task, TaskProgress, ToolRunner};
use hermes_agent::base::text::{printable, shorten};
use hermes_agent::storage::Settings;

use crate::control::Connector;
use crate::lifetime::Lifetime;
use crate::options::Flags;
use crate::terminal;

const NO_MODEL: &str = "No model is set up. Do that in the window's sidebar, or set HERMES_MODEL and a key:\n  \
    HERMES_MODEL=NAME ANTHROPIC_API_KEY=KEY hermes-browser ask …\n  \
    HERMES_MODEL=NAME HERMES_BASE_URL=http://localhost:8080/v1 hermes-browser ask …";

pub(super) async fn run(request: String, client: String, flags: Flags) -> anyhow::Result<()> {
    let mut connector = Connector::new(flags.clone(), Lifetime::WhileUsed)?;
    connector.hello.name = client;
    connector.hello.is_named = true;
    let settings = Settings::peek(&connector.profile)?;
    let variable = |name: &str| std::env::var(name).ok();
    let choice = ModelChoice::of(&settings, &variable).context(NO_MODEL)?;
    let key = match choice.key_in_variables(&variable) {
        None => super::vault::api_key(&connector.profile, &choice)?,
        key => key,
    };
    let network = flags.network(&settings, &connector.profile);
    let model = Server::new(&choice, key, &network)
        .and_then(|server| Model::new(server, &choice.name, &settings))
        .map_err(|problem| anyhow!(problem))?;

    let connection = Arc::new(connector.join().await?);
    let tools: ToolRunner = Arc::new(move |tool, arguments| {
        let connection = connection.clone();
        Box::pin(async move { connection.call(&tool, arguments, terminal::approver()).await })
    });
    let printer = Arc::new(Printer::default());
    let shared = printer.clone();
    let outcome = Task { model, tools, chat: Arc::default(), report: Box::new(move |progress| shared.show(progress)) }
        .run(request)
        .await;
    printer.end_line();
    outcome.map_err(|problem| anyhow!(printable(&problem)))
}

#[derive(Default)]
struct Printer {
    is_mid_line: AtomicBool,
}

impl Printer {
    fn show(&self, progress: TaskProgress) {
        let line = match progress {
            TaskProgress::Text("") => return,
            TaskProgress::Text(text) => {
                self.is_mid_line.store(!text.ends_with('\n'), Ordering::Relaxed);
                let mut stdout = std::io::stdout();
                // A reader that has had enough is no reason to stop the task half way.
                let _ = stdout.write_all(printable(text).as_bytes()).and_then(|()| stdout.flush());
                return;
            }
            TaskProgress::Step(step) if step.tool == "update_plan" => return,
            TaskProgress::Step(step) => match &step.outcome {
                None => format!("→ {} {}", step.verb(), step.subject()),
                Some(outcome) if outcome.is_error => {
                    format!("  {}", shorten(outcome.text.lines().next().unwrap_or_default(), 200))
                }
                Some(_) => return,
            },
            TaskProgress::Plan(plan) => {
                let mark = |status| {
                    [(PlanStatus::Done, 'x'), (PlanStatus::Active, '>')]
                        .into_iter()
                        .find(|(marked, _)| *marked == status)
                        .map_or(' ', |(_, mark)| mark)
                };
                plan.iter().map(|item| format!("[{}] {}", mark(item.status), item.step)).collect::<Vec<_>>().join("\n")
            }
            TaskProgress::Notice(text) => text.to_owned(),
        };
        self.end_line();
        eprintln!("{}", printable(&line));
    }

    fn end_line(&self) {
        if self.is_mid_line.swap(false, Ordering::Relaxed) {
            super::printing::print("");
        }
    }
}
