//! The agent as the window's panel uses it: one chat at a time, run in the background and kept on disk.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::archive::{Archive, ChatSummary};
use super::model_setup::ModelSetup;
use super::provider::{Model, ModelChoice, NetworkOptions};
use super::task::{Task, TaskProgress};
use super::transcript::{Chat, ChatEntry};
use crate::base::ids::ClientId;
use crate::base::secret::Secret;
use crate::base::stored::StoreError;
use crate::base::text::check_name;
use crate::gate::{Client, Gate};
use crate::storage::Settings;
use crate::tools::Recording;

const CLIENT_NAME: &str = "Sidebar";

#[derive(Clone)]
pub struct Sidebar(Arc<SidebarState>);

struct SidebarState {
    gate: Gate,
    setup: ModelSetup,
    archive: Archive,
    runtime: tokio::runtime::Handle,
    open: Mutex<OpenChat>,
}

#[derive(Clone)]
struct OpenChat {
    id: String,
    chat: Arc<Mutex<Chat>>,
    client: Client,
    /// Cancelled when no task runs.
    task: CancellationToken,
}

impl OpenChat {
    fn new(gate: &Gate, id: String, chat: Chat) -> Self {
        let task = CancellationToken::new();
        task.cancel();
        Self { id, chat: Arc::new(Mutex::new(chat)), client: gate.connect(CLIENT_NAME), task }
    }
}

impl Sidebar {
    /// With the latest chat open. Must be called inside the runtime.
    pub fn new(gate: Gate, variables: HashMap<String, Secret>, network: NetworkOptions) -> Self {
        let (archive, open) =
            (Archive::of(&gate.services.profile), OpenChat::new(&gate, Archive::new_id(), Chat::default()));
        let sidebar = Self(Arc::new(SidebarState {
            setup: ModelSetup::new(gate.clone(), variables, network),
            gate,
            archive,
            runtime: tokio::runtime::Handle::current(),
            open: Mutex::new(open),
        }));
        if let Some(id) = sidebar.0.archive.ids().first() {
            sidebar.open(Some(id));
        }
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
            self.or_notify(id.map(|id| self.0.archive.load(id)).transpose()).map(Option::unwrap_or_default)
        else {
            return;
        };
        if let Some(notice) = notice {
            self.0.gate.services.main.announce(notice);
        }
        *self.0.open.lock() = OpenChat::new(&self.0.gate, id.map_or_else(Archive::new_id, str::to_owned), chat);
    }

    /// Any but the one that is being worked in.
    pub fn delete(&self, id: &str) {
        if self.chat_id() == id {
            self.open(None);
        }
        self.or_notify(self.0.archive.remove(id));
    }

    pub fn setup(&self) -> &ModelSetup {
        &self.0.setup
    }

    pub fn stop(&self) {
        self.0.open.lock().task.cancel();
    }

    /// Begins a task, or steers the one that runs.
    pub fn send(&self, request: String, settings: Settings) {
        let open = self.0.open.lock().clone();
        {
            // A task ends under the same lock, so no message is left unread.
            let mut chat = open.chat.lock();
            if !open.task.is_cancelled() {
                return chat.unread.push(request);
            }
        }
        // Every task is recorded, so that the user can keep it as a skill once they have seen it work.
        open.client.session().set_observer(Some(Box::new(Recording::default())));
        self.start(Some(request), settings);
    }

    /// Asks the model again in place of its last answer, or of the failure.
    pub fn retry(&self, settings: Settings) {
        if !self.is_working() {
            self.chat().lock().rewind();
            self.start(None, settings);
        }
    }

    fn start(&self, request: Option<String>, settings: Settings) {
        let Some(choice) = self.0.setup.chosen(&settings) else { return };
        let open = {
            let mut open = self.0.open.lock();
            open.task = CancellationToken::new();
            open.clone()
        };
        open.client.session().leave_tabs();
        let sidebar = self.clone();
        self.0.runtime.spawn(async move {
            let main = &sidebar.0.gate.services.main;
            let outcome = tokio::select! {
                biased;
                () = open.task.cancelled() => None,
                () = main.agents_stopped() => None,
                outcome = sidebar.work(&open, request, &choice, &settings) => Some(outcome),
            };
            let notice = match outcome {
                Some(Ok(())) => None,
                Some(Err(text)) => Some(ChatEntry::Notice { text, is_failure: true }),
                None if main.supervision.lock().agents_stopped() => {
                    Some(ChatEntry::Notice { text: "Stopped, along with every agent.".to_owned(), is_failure: false })
                }
                None => Some(ChatEntry::Notice { text: "Stopped.".to_owned(), is_failure: false }),
            };
            open.client.session().leave_tabs();
            let unanswered = {
                let mut chat = open.chat.lock();
                chat.end_open_steps();
                let unanswered = notice.is_none() && !chat.unread.is_empty();
                chat.take_unread();
                chat.entries.extend(notice);
                open.task.cancel();
                unanswered
            };
            sidebar.save_chat(&open);
            if unanswered {
                sidebar.start(None, settings);
            }
            main.supervision.notify();
        });
    }

    async fn work(
        &self,
        open: &OpenChat,
        request: Option<String>,
        choice: &ModelChoice,
        settings: &Settings,
    ) -> Result<(), String> {
        let server = self.0.setup.connect(choice, None).await;
        let model = server.and_then(|server| Model::new(server, &choice.name, settings)).inspect_err(|_| {
            open.chat
                .lock()
                .entries
                .extend(request.clone().map(|text| ChatEntry::Request { text, page: String::new() }))
        })?;
        let (client, sidebar, watched) = (open.client.clone(), self.clone(), open.clone());
        let report = move |progress: TaskProgress| {
            if matches!(progress, TaskProgress::Step(step) if step.outcome.is_some()) {
                sidebar.save_chat(&watched);
            }
            sidebar.0.gate.services.main.supervision.notify();
        };
        let tools = move |tool: String, arguments| {
            let client = client.clone();
            Box::pin(async move { client.call(&tool, arguments).await }) as futures_util::future::BoxFuture<'static, _>
        };
        let task = Task { model, tools: Arc::new(tools), chat: open.chat.clone(), report: Box::new(report) };
        match request {
            Some(request) => task.run(request).await,
            None => task.resume().await,
        }
    }

    /// The texts that the last task entered, if it did anything that a skill can repeat.
    pub fn replayable(&self) -> Option<Vec<String>> {
        let client = self.0.open.lock().client.clone();
        client
            .session()
            .with_observer(|recording: &Recording| (!recording.is_empty()).then(|| recording.entered().to_vec()))?
    }

    pub fn save_skill(&self, name: &str, inputs: BTreeMap<String, String>) -> Result<(), String> {
        let (services, open) = (&self.0.gate.services, self.0.open.lock().clone());
        let Some(recorded) = open.client.session().with_observer(Recording::clone) else { return Ok(()) };
        let saved = check_name("name", name)
            .and_then(|()| recorded.to_skill(inputs, &services.secrets.storage_redactor()))
            .and_then(|skill| Ok(services.skills.change(|skills| skills.insert(name.to_owned(), skill))?));
        saved.map_err(|error| error.message)?;
        let text = recorded
            .remarks()
            .fold(format!("Saved as the skill {name}. It is under Skills, in the menu."), |text, remark| {
                format!("{text} {remark}")
            });
        open.client.session().set_observer(None);
        open.chat.lock().entries.push(ChatEntry::Notice { text, is_failure: false });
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
                gate.services.main.announce(format!("The skill {name} stopped. {}", error.text()));
            }
        });
    }

    fn save_chat(&self, open: &OpenChat) {
        let chat = open.chat.lock().clone();
        self.or_notify(self.0.archive.save(&open.id, chat, &self.0.gate.secrets().storage_redactor()));
    }

    fn or_notify<T>(&self, outcome: Result<T, StoreError>) -> Option<T> {
        outcome.map_err(|error| self.0.gate.services.main.announce(error.to_string())).ok()
    }
}
