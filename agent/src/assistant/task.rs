//! The loop: ask the model, run the tools that it calls, and ask again until it has an answer.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures_util::future::BoxFuture;
use genai::chat::{ChatRequest, StopReason, StreamEnd};
use parking_lot::Mutex;
use regex::Regex;
use serde_json::{Value, json};

use super::context;
use super::context::{CHARS_PER_TOKEN, PLAN_TOOL};
use super::model::Model;
use super::transcript::{Chat, ChatEntry, Outcome, PlanItem, Step};
use super::turn::{ModelError, RetryPolicy};
use crate::Code;
use crate::base::text::{random_hex, shorten};
use crate::gate::ToolOutput;

const MAX_RETRIES: u32 = 4;
const MAX_RETRY_DELAY: Duration = Duration::from_secs(120);
const PAGE_CHARS: usize = 4000;
/// Among this many of the latest steps, the same call with the same result is warned of, and then ends the task.
const REPEAT_WINDOW: usize = 12;
const REPEATS_WARNED: usize = 3;
const REPEATS_ENDING: usize = 4;
const MAX_ENTRIES: usize = 2000;
/// What is kept of a result once the model no longer needs it whole.
const KEPT_CHARS: usize = 4000;
const KEPT_WHOLE: usize = 12;

/// Runs one tool through the gate.
pub type ToolRunner = Arc<dyn Fn(String, Value) -> BoxFuture<'static, crate::Result<ToolOutput>> + Send + Sync>;

/// What has just been added to the chat.
pub enum TaskProgress<'p> {
    Text(&'p str),
    /// As it begins, and again with its outcome.
    Step(&'p Step),
    Plan(&'p [PlanItem]),
    Notice(&'p str),
}

pub struct Task {
    pub model: Model,
    pub tools: ToolRunner,
    pub chat: Arc<Mutex<Chat>>,
    pub report: Box<dyn Fn(TaskProgress) + Send + Sync>,
}

impl Task {
    /// Carries out the request. An error says why it ended short of an answer. Dropping the future stops it.
    pub async fn run(&self, request: String) -> Result<(), String> {
        self.push(ChatEntry::Request { text: request, page: String::new() });
        self.chat.lock().plan.clear();
        let notes = self
            .call("browser_memory", json!({}))
            .await
            .map(|output| output.into_result_object()["notes"].take())
            .unwrap_or_default();
        let seen = self.current_page().await.unwrap_or_default();
        if let Some(ChatEntry::Request { page, .. }) = self.chat.lock().entries.last_mut() {
            *page = seen;
        }

        let base_request = context::base_request(&notes, self.model.sees);
        let mut room =
            (self.model.context_tokens * CHARS_PER_TOKEN).saturating_sub(json!(base_request).to_string().len());
        let (mut recent, mut taken) = (VecDeque::new(), 0);
        loop {
            let steps = self.next_steps(&base_request, &mut room).await?;
            if steps.is_empty() {
                return Ok(());
            }
            for step in steps {
                if taken == self.model.max_steps {
                    return Err(format!(
                        "The task was stopped at its limit of {taken} steps. Ask it to go on, or raise max_steps in \
                         the settings."
                    ));
                }
                taken += 1;
                self.run_step(step, room, &mut recent).await?;
            }
        }
    }

    async fn call(&self, tool: &str, arguments: Value) -> crate::Result<ToolOutput> {
        (self.tools)(tool.to_owned(), arguments).await
    }

    async fn current_page(&self) -> Option<String> {
        let tabs = self.call("browser_tabs", json!({})).await.ok()?;
        tabs.get("tabs")?.as_array()?.iter().find(|tab| tab["current"] == true && tab["url"] != "about:blank")?;
        Some(self.model.without_key(
            &self.call("browser_read", json!({"maxChars": PAGE_CHARS, "timeoutMs": 3000})).await.ok()?.to_fenced_text(),
        ))
    }

    /// Adds the model's next reply to the chat, and gives its calls.
    async fn next_steps(&self, base_request: &ChatRequest, room: &mut usize) -> Result<Vec<Step>, String> {
        for attempt in 0.. {
            let request = base_request.clone().append_messages(context::messages(&self.chat.lock(), *room));
            self.push(ChatEntry::Reply { text: String::new(), steps: Vec::new(), native: None });
            let on_text = |piece: &str| {
                if let Some(ChatEntry::Reply { text, .. }) = self.chat.lock().entries.last_mut() {
                    *text += piece;
                }
                (self.report)(TaskProgress::Text(piece));
            };
            let ModelError { message, retry } = match self.model.answer(request, on_text).await {
                Ok(end) => return self.complete_reply(end),
                Err(error) => error,
            };
            // No call of a reply that did not end is run, and its words are not sent back.
            self.chat.lock().entries.pop();
            let wait = match retry {
                RetryPolicy::Retry(wait) if attempt < MAX_RETRIES => wait.unwrap_or(Duration::from_secs(1 << attempt)),
                RetryPolicy::SendLess if attempt < MAX_RETRIES && *room > 0 => {
                    *room /= 3;
                    continue;
                }
                _ => return Err(message),
            };
            if wait > MAX_RETRY_DELAY {
                return Err(format!(
                    "{message} It asks for a wait of {} minutes; try again then.",
                    wait.as_secs().div_ceil(60)
                ));
            }
            self.notice(format!("{message} Trying again in {} s.", wait.as_secs()));
            tokio::time::sleep(wait).await;
        }
        unreachable!("the attempts are limited above")
    }

    fn complete_reply(&self, end: StreamEnd) -> Result<Vec<Step>, String> {
        let calls = end.captured_tool_calls().unwrap_or_default();
        // Some servers give every call the same id, or none.
        let is_valid = calls.iter().enumerate().all(|(at, call)| {
            call.fn_arguments.is_object()
                && !call.call_id.is_empty()
                && calls[..at].iter().all(|other| other.call_id != call.call_id)
        });
        let step = |call: &&genai::chat::ToolCall| Step {
            id: if is_valid { call.call_id.clone() } else { format!("call_{}", random_hex(6)) },
            tool: call.fn_name.clone(),
            arguments: if call.fn_arguments == "" || call.fn_arguments.is_null() {
                json!({})
            } else {
                call.fn_arguments.clone()
            },
            outcome: None,
        };
        let taken: Vec<_> = calls.iter().map(step).collect();

        let chat = &mut *self.chat.lock();
        let usage = end.captured_usage.unwrap_or_default();
        chat.tokens_in += u64::from(usage.prompt_tokens.unwrap_or(0).unsigned_abs());
        chat.tokens_out += u64::from(usage.completion_tokens.unwrap_or(0).unsigned_abs());
        let Some(ChatEntry::Reply { text, steps, native }) = chat.entries.last_mut() else { return Ok(taken) };
        steps.clone_from(&taken);
        if is_valid
            && !taken.is_empty()
            && let Some(content) = end.captured_content
        {
            let message =
                genai::chat::ChatMessage::assistant(content).with_reasoning_content(end.captured_reasoning_content);
            *native = Some(message.content);
        }
        match end.captured_stop_reason {
            _ if !taken.is_empty() => Ok(taken),
            Some(StopReason::MaxTokens(_)) => {
                Err("The model reached its limit on the length of an answer, so that one is not whole.".to_owned())
            }
            Some(StopReason::ContentFilter(_)) => Err("The provider's content filter ended the answer.".to_owned()),
            _ if text.trim().is_empty() => {
                Err("The model gave an empty answer. Try again, or choose a model that can use tools.".to_owned())
            }
            _ => Ok(taken),
        }
    }

    async fn run_step(&self, mut step: Step, room: usize, recent: &mut VecDeque<String>) -> Result<(), String> {
        static REF: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\[e\d+\]").expect("a constant"));
        (self.report)(TaskProgress::Step(&step));
        let result = match step.tool.as_str() {
            _ if !step.arguments.is_object() => Err(Code::InvalidArgs.because(format!(
                "The arguments are not a whole JSON object, so nothing was done: {}",
                shorten(&step.arguments.to_string(), 200)
            ))),
            PLAN_TOOL => self.update_plan(&step.arguments),
            tool => {
                let mut arguments = step.arguments.clone();
                // One result must not crowd out the request.
                let most = (room / 2).max(2000) as u64;
                if arguments["maxChars"].as_u64().unwrap_or(20_000) > most {
                    arguments["maxChars"] = most.into();
                }
                self.call(tool, arguments).await
            }
        };

        // A page that is loaded again has new refs, and is the same page.
        let fingerprint =
            format!("{} {} {}", step.tool, step.arguments, REF.replace_all(&json!(result).to_string(), ""));
        recent.push_front(fingerprint);
        recent.truncate(REPEAT_WINDOW);
        let repeats = recent.iter().filter(|earlier| **earlier == recent[0]).count();
        let mut outcome = match result {
            Ok(output) => Outcome {
                text: output.to_fenced_text(),
                is_error: false,
                image: if self.model.sees { output.image().map(str::to_owned) } else { None },
            },
            Err(error) => Outcome { text: error.to_fenced_text(), is_error: true, image: None },
        };
        outcome.text = self.model.without_key(&outcome.text);
        if repeats == REPEATS_WARNED {
            outcome.text += "\nYou have made this same call three times, with the same result. Do something else, or \
                             say what is in the way.";
        }
        step.outcome = Some(outcome);
        self.record_outcome(&step);
        (self.report)(TaskProgress::Step(&step));
        if repeats >= REPEATS_ENDING {
            Err(format!("The task was stopped: the model keeps repeating {} with the same result.", step.tool))
        } else {
            Ok(())
        }
    }

    /// Gives the first open step its outcome, and lets go of what older ones no longer need.
    fn record_outcome(&self, ended: &Step) {
        let mut chat = self.chat.lock();
        if let Some(step) = chat.steps_mut().find(|step| step.outcome.is_none()) {
            step.outcome.clone_from(&ended.outcome);
        }
        for outcome in chat.steps_mut().rev().filter_map(|step| step.outcome.as_mut()).skip(KEPT_WHOLE).take(1) {
            outcome.truncate();
        }
    }

    fn update_plan(&self, arguments: &Value) -> crate::Result<ToolOutput> {
        let plan: Vec<PlanItem> = serde_json::from_value(arguments["plan"].clone())
            .map_err(|error| Code::InvalidArgs.because(format!("\"plan\" is a list of step and status: {error}.")))?;
        self.chat.lock().plan.clone_from(&plan);
        (self.report)(TaskProgress::Plan(&plan));
        Ok(ToolOutput::default().with_meta("shown", true))
    }

    fn notice(&self, text: String) {
        self.push(ChatEntry::Notice { text: text.clone(), is_failure: false });
        (self.report)(TaskProgress::Notice(&text));
    }

    fn push(&self, entry: ChatEntry) {
        let entries = &mut self.chat.lock().entries;
        entries.drain(..entries.len().saturating_sub(MAX_ENTRIES));
        entries.push(entry);
    }
}

impl Outcome {
    /// Down to what is worth showing later. The fence around a page's text stays closed.
    pub(super) fn truncate(&mut self) {
        let end = self.text.rfind("\n</page-").map(|at| self.text[at..].to_owned()).unwrap_or_default();
        if self.text.chars().count() > KEPT_CHARS + end.len() + 1 {
            self.text = shorten(&self.text, KEPT_CHARS) + &end;
        }
        self.image = None;
    }
}
