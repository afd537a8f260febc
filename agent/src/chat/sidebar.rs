//! The agent as the window's panel uses it: one chat at a time, run in the background and kept on disk.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::archive::Archive;
use super::{Chat, ChatSummary, Entry, Model, ModelChoice, Progress, Task};
use crate::gate::{Client, ClientId, Gate};
use crate::profile::Settings;
use crate::profile::stored::StoreError;
use crate::skills::Recording;
use crate::vault::{Secret, Vault};

const CLIENT_NAME: &str = "Sidebar";

#[derive(Clone)]
pub struct Sidebar(Arc<Shared>);

struct Shared {
    gate: Gate,
    /// The secrets that were taken out of the environment.
    variables: HashMap<String, Secret>,
    archive: Archive,
    runtime: tokio::runtime::Handle,
    open: Mutex<Open>,
    /// How the last try at a set-up went. `Some(None)` while it runs.
    trial: Mutex<Option<Option<Result<(), String>>>>,
}

#[derive(Clone)]
struct Open {
    id: String,
    chat: Arc<Mutex<Chat>>,
    client: Client,
    /// Cancelled when no task runs.
    task: CancellationToken,
}

impl Open {
    fn new(gate: &Gate, id: String, chat: Chat) -> Self {
        let task = CancellationToken::new();
        task.cancel();
        Self { id, chat: Arc::new(Mutex::new(chat)), client: gate.connect(CLIENT_NAME), task }
    }
}

impl Sidebar {
    /// With the latest chat open. Must be called inside the runtime.
    pub fn new(gate: Gate, variables: HashMap<String, Secret>) -> Self {
        let (archive, open) =
            (Archive::of(&gate.commons.profile), Open::new(&gate, Archive::new_id(), Chat::default()));
        let sidebar = Self(Arc::new(Shared {
            gate,
            variables,
            archive,
            runtime: tokio::runtime::Handle::current(),
            open: Mutex::new(open),
            trial: Mutex::default(),
        }));
        sidebar.0.archive.ids().first().into_iter().for_each(|id| sidebar.open(Some(id)));
        sidebar
    }

    pub fn chat(&self) -> Arc<Mutex<Chat>> {
        self.0.open.lock().chat.clone()
    }

    pub fn chat_id(&self) -> String {
        self.0.open.lock().id.clone()
    }

    pub fn client(&self) -> ClientId {
        self.0.open.lock().client.id()
    }

    pub fn is_working(&self) -> bool {
        !self.0.open.lock().task.is_cancelled()
    }

    pub fn chats(&self) -> Vec<ChatSummary> {
        self.0.archive.list()
    }

    /// Stops what runs, and turns to this chat, or to a new one.
    pub fn open(&self, id: Option<&str>) {
        self.stop();
        let Some((chat, notice)) =
            self.or_complain(id.map(|id| self.0.archive.load(id)).transpose()).map(Option::unwrap_or_default)
        else {
            return;
        };
        notice.into_iter().for_each(|notice| self.0.gate.commons.main.announce(notice));
        *self.0.open.lock() = Open::new(&self.0.gate, id.map_or_else(Archive::new_id, str::to_owned), chat);
    }

    /// Any but the one that is being worked in.
    pub fn delete(&self, id: &str) {
        if self.chat_id() == id {
            self.open(None);
        }
        self.or_complain(self.0.archive.remove(id));
    }

    pub fn model(&self, settings: &Settings) -> Option<ModelChoice> {
        ModelChoice::of(settings, &|name| self.variable(name))
    }

    pub fn stop(&self) {
        self.0.open.lock().task.cancel();
    }

    pub fn send(&self, request: String, settings: Settings) {
        let Some(choice) = self.model(&settings).filter(|_| !self.is_working()) else { return };
        let open = {
            let mut open = self.0.open.lock();
            open.task = CancellationToken::new();
            open.clone()
        };
        open.client.leave_tabs();
        // Every task is recorded, so that the person can keep it as a skill once they have seen it work.
        *open.client.recording() = Some(Recording::default());
        let sidebar = self.clone();
        self.0.runtime.spawn(async move {
            let main = &sidebar.0.gate.commons.main;
            let outcome = tokio::select! {
                biased;
                () = open.task.cancelled() => None,
                () = main.until(|state| state.agents_stopped.then_some(())) => None,
                outcome = sidebar.work(&open, request.clone(), &choice, &settings) => Some(outcome),
            };
            let notice = match outcome {
                Some(Ok(())) => None,
                Some(Err(text)) => Some(Entry::Notice { text, is_failure: true }),
                None if main.state().agents_stopped => {
                    Some(Entry::Notice { text: "Stopped, along with every agent.".to_owned(), is_failure: false })
                }
                None => Some(Entry::Notice { text: "Stopped.".to_owned(), is_failure: false }),
            };
            open.chat.lock().end_open_steps();
            open.chat.lock().entries.extend(notice);
            open.client.leave_tabs();
            sidebar.keep(&open);
            open.task.cancel();
            main.update(|_| {});
        });
    }

    async fn work(
        &self,
        open: &Open,
        request: String,
        choice: &ModelChoice,
        settings: &Settings,
    ) -> Result<(), String> {
        let model = self.connect(choice, None, settings).await.inspect_err(|_| {
            open.chat.lock().entries.push(Entry::Request { text: request.clone(), page: String::new() })
        })?;
        let (client, sidebar, watched) = (open.client.clone(), self.clone(), open.clone());
        let report = move |progress: Progress| {
            if matches!(progress, Progress::Step(step) if step.outcome.is_some()) {
                sidebar.keep(&watched);
            }
            sidebar.0.gate.commons.main.update(|_| {});
        };
        let tools = move |tool: String, arguments| {
            let client = client.clone();
            Box::pin(async move { client.call(&tool, arguments).await }) as futures_util::future::BoxFuture<'static, _>
        };
        Task { model, tools: Arc::new(tools), chat: open.chat.clone(), report: Box::new(report) }.run(request).await
    }

    async fn connect(
        &self,
        choice: &ModelChoice,
        typed_key: Option<Secret>,
        settings: &Settings,
    ) -> Result<Model, String> {
        let secrets = self.0.gate.secrets();
        let key = match typed_key.or_else(|| choice.key_in_variables(&|name| self.variable(name))) {
            None if secrets.vault().stamp().is_some() => match secrets.with_vault(Vault::contents).await {
                Err(error) if choice.provider.needs_key() => return Err(error.to_string()),
                contents => contents.ok().and_then(|contents| choice.key_in(&contents.api_keys)),
            },
            key => key,
        };
        key.iter().for_each(|key| secrets.meet(key.clone()));
        Model::new(choice, key, settings)
    }

    /// Tries a model out, and if it answers, puts the key that was typed into the vault.
    pub fn try_model(&self, choice: ModelChoice, key: Option<Secret>, settings: Settings) {
        *self.trial() = Some(None);
        let sidebar = self.clone();
        self.0.runtime.spawn(async move {
            let trial = async {
                sidebar.connect(&choice, key.clone(), &settings).await?.test().await?;
                let (Some(key), name) = (key, choice.key_name()?) else { return Ok(()) };
                let kept = sidebar.0.gate.secrets().with_vault(|vault| vault.change(|contents| drop(contents.api_keys.insert(name, key)))).await;
                kept.map_err(|_| "The model answered, but its key cannot be kept: the vault is locked. Unlock it under Passwords, in the menu.".to_owned())
            };
            let outcome = trial.await;
            *sidebar.trial() = Some(Some(outcome));
            sidebar.0.gate.commons.main.update(|_| {});
        });
    }

    /// `Some(None)` while [`Self::try_model`] runs, and then how it went.
    pub fn trial(&self) -> MutexGuard<'_, Option<Option<Result<(), String>>>> {
        self.0.trial.lock()
    }

    /// The texts that the last task entered, if it did anything that a skill can repeat.
    pub fn replayable(&self) -> Option<Vec<String>> {
        let client = self.0.open.lock().client.clone();
        client.recording().as_ref().filter(|recording| !recording.steps.is_empty()).map(Recording::typed)
    }

    pub fn save_skill(&self, name: &str, inputs: BTreeMap<String, String>) -> Result<(), String> {
        let (commons, open) = (&self.0.gate.commons, self.0.open.lock().clone());
        let mut recording = open.client.recording();
        let Some(recorded) = &*recording else { return Ok(()) };
        let saved = crate::text::check_name("name", name)
            .and_then(|()| recorded.to_skill(inputs, &commons.secrets.for_records()))
            .and_then(|skill| Ok(commons.skills.change(|skills| skills.insert(name.to_owned(), skill))?));
        saved.map_err(|error| error.message)?;
        let text = recorded
            .remarks
            .iter()
            .fold(format!("Saved as the skill {name}. It is under Skills, in the menu."), |text, remark| {
                format!("{text} {remark}")
            });
        *recording = None;
        drop(recording);
        open.chat.lock().entries.push(Entry::Notice { text, is_failure: false });
        Ok(())
    }

    /// Replays a skill in the front tab, under the same mode as any agent.
    pub fn run_skill(&self, name: String, inputs: BTreeMap<String, String>) {
        let gate = self.0.gate.clone();
        self.0.runtime.spawn(async move {
            if let Err(error) = gate
                .connect(&name)
                .call("browser_skill", json!({"action": "run", "name": name, "inputs": inputs}))
                .await
            {
                gate.commons.main.announce(format!("The skill {name} stopped. {}", error.message));
            }
        });
    }

    fn keep(&self, open: &Open) {
        let chat = open.chat.lock().clone();
        self.or_complain(self.0.archive.save(&open.id, chat, &self.0.gate.secrets().for_records()));
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.0.variables.get(name).map(|secret| secret.expose().to_owned()).or_else(|| std::env::var(name).ok())
    }

    fn or_complain<T>(&self, outcome: Result<T, StoreError>) -> Option<T> {
        outcome.map_err(|error| self.0.gate.commons.main.announce(error.to_string())).ok()
    }
}
