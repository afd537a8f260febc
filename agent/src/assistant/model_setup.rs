//! Finds a model's key, lists a server's models and tries one out, for the sidebar's set-up.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;

use super::context::standing_prompt;
use super::provider::{Message, Model, ModelChoice, NetworkOptions, Server};
use crate::base::secret::Secret;
use crate::gate::Gate;
use crate::storage::Settings;
use crate::vault::Vault;

#[derive(Clone)]
pub struct ModelSetup {
    gate: Gate,
    /// The secrets that were taken out of the environment.
    variables: Arc<HashMap<String, Secret>>,
    network: NetworkOptions,
    runtime: tokio::runtime::Handle,
}

/// Work that goes on in the background.
pub struct Pending<T>(Arc<Mutex<Option<Result<T, String>>>>);

impl<T> Pending<T> {
    /// How it went, once it has ended.
    pub fn take(&self) -> Option<Result<T, String>> {
        self.0.lock().take()
    }
}

impl ModelSetup {
    pub(super) fn new(gate: Gate, variables: HashMap<String, Secret>, network: NetworkOptions) -> Self {
        Self { gate, variables: Arc::new(variables), network, runtime: tokio::runtime::Handle::current() }
    }

    pub fn chosen(&self, settings: &Settings) -> Option<ModelChoice> {
        ModelChoice::of(settings, &|name| self.variable(name))
    }

    pub fn list_models(&self, choice: ModelChoice, key: Option<Secret>) -> Pending<Vec<String>> {
        let setup = self.clone();
        self.spawn(async move { setup.connect(&choice, key).await?.model_names().await })
    }

    /// Sends what a task would send, and if the model answers, puts the key that was typed into the vault.
    pub fn try_model(&self, choice: ModelChoice, key: Option<Secret>, settings: Settings) -> Pending<()> {
        let setup = self.clone();
        self.spawn(async move {
            let model = Model::new(setup.connect(&choice, key.clone()).await?, &choice.name, &settings)?;
            let mut prompt = standing_prompt(&Value::Null, model.sees);
            prompt.messages.push(Message::User("Reply with the word ok.".to_owned()));
            model.answer(&prompt, &mut |_| {}).await.map_err(|error| error.message)?;
            let (Some(key), name) = (key, choice.key_name()?) else { return Ok(()) };
            let keep = |vault: &Vault| vault.change(|contents| drop(contents.api_keys.insert(name, key)));
            setup.gate.secrets().with_vault(keep).await.map_err(|_| {
                "The model answered, but its key cannot be kept: the vault is locked. Unlock it under Passwords, in \
                 the menu."
                    .to_owned()
            })
        })
    }

    pub(super) async fn connect(&self, choice: &ModelChoice, typed_key: Option<Secret>) -> Result<Server, String> {
        let secrets = self.gate.secrets();
        let key = match typed_key.or_else(|| choice.key_in_variables(&|name| self.variable(name))) {
            None if secrets.vault().stamp().is_some() => match secrets.with_vault(Vault::contents).await {
                Err(_) if choice.may_have_key() => {
                    return Err("The vault is locked, and the model's key is kept there. Unlock it under Passwords, \
                                in the menu."
                        .to_owned());
                }
                contents => contents.ok().and_then(|contents| choice.key_in(&contents.api_keys)),
            },
            key => key,
        };
        if let Some(key) = &key {
            secrets.register(key.clone());
        }
        Server::new(choice, key, &self.network)
    }

    fn spawn<T: Send + 'static>(&self, work: impl Future<Output = Result<T, String>> + Send + 'static) -> Pending<T> {
        let (outcome, main) = (Arc::new(Mutex::new(None)), self.gate.services.main.clone());
        let pending = Pending(outcome.clone());
        self.runtime.spawn(async move {
            let ended = work.await;
            *outcome.lock() = Some(ended);
            main.supervision.notify();
        });
        pending
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.variables.get(name).map(|secret| secret.expose().to_owned()).or_else(|| std::env::var(name).ok())
    }
}
