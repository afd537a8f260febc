//! The loop: ask the model, run the tools that it calls, and ask again until it has an answer.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use regex::Regex;
use serde_json::{Value, json};

use super::context;
use super::context::{CHARS_PER_TOKEN, PLAN_TOOL};
use super::provider::{Answer, Call, Ending, Message, Model, ModelError, Prompt, Reasoning, Recovery};
use super::reply_text::{ReplyText, drop_unopened_thought};
use super::transcript::{Chat, ChatEntry, Outcome, PlanItem, Step};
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
const SUPERSEDED: &str = "Not run, because the person sent a message first.";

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
        {
            let mut chat = self.chat.lock();
            chat.task_start = chat.entries.len();
            chat.push(ChatEntry::Request { text: request, page: String::new() });
            chat.plan.clear();
        }
        let seen = self.current_page().await.unwrap_or_default();
        if let Some(ChatEntry::Request { page, .. }) = self.chat.lock().entries.last_mut() {
            *page = seen;
        }
        self.resume().await
    }

    /// Goes on from where the chat stands.
    pub async fn resume(&self) -> Result<(), String> {
        let notes = self
            .call("browser_memory", json!({}))
            .await
            .map(|output| output.into_result_object()["notes"].take())
            .unwrap_or_default();
        {
            let mut chat = self.chat.lock();
            if std::mem::replace(&mut chat.signed_by, self.model.identity()) != chat.signed_by {
                chat.drop_signatures();
            }
        }
        let mut prompt = context::standing_prompt(&notes, self.model.sees);
        let standing = prompt.system.len() + json!(prompt.tools).to_string().len();
        let mut room = (self.model.context_tokens * CHARS_PER_TOKEN).saturating_sub(standing);
        let (mut recent, mut taken) = (VecDeque::new(), 0);
        loop {
            self.chat.lock().take_unread();
            let steps = self.next_steps(&mut prompt, &mut room).await?;
            if steps.is_empty() && self.chat.lock().unread.is_empty() {
                return Ok(());
            }
            for step in steps {
                if !self.chat.lock().unread.is_empty() {
                    self.chat.lock().fail_open_steps(SUPERSEDED);
                    break;
                }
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
        let read = json!({"onScreen": true, "maxChars": PAGE_CHARS, "timeoutMs": 3000});
        let seen = self.call("browser_read", read).await.ok()?.to_fenced_text();
        Some(self.model.without_key(&format!("What is on my screen. The page may go on above and below it.\n{seen}")))
    }

    /// Adds the model's next reply to the chat, and gives its calls.
    async fn next_steps(&self, prompt: &mut Prompt, room: &mut usize) -> Result<Vec<Step>, String> {
        for attempt in 0.. {
            prompt.messages = context::messages(&mut self.chat.lock(), *room);
            let reasoning = Reasoning::default();
            self.chat.lock().push(ChatEntry::Reply { text: String::new(), steps: Vec::new(), reasoning });
            let mut reply = ReplyText::default();
            let mut on_text = |piece: &str| {
                let piece = reply.push(piece);
                if let Some(ChatEntry::Reply { text, .. }) = self.chat.lock().entries.last_mut() {
                    *text += &piece;
                }
                (self.report)(TaskProgress::Text(&piece));
            };
            let ModelError { message, recovery } = match self.model.answer(prompt, &mut on_text).await {
                Ok(answer) => return self.complete_reply(answer),
                Err(error) => error,
            };
            // No call of a reply that did not end is run, and its words are not sent back.
            self.chat.lock().entries.pop();
            let wait = match recovery {
                _ if attempt == MAX_RETRIES => return Err(message),
                Recovery::Retry(wait) => wait.unwrap_or(Duration::from_secs(1 << attempt)),
                Recovery::SendLess if *room > 0 => {
                    *room = prompt.messages.iter().map(Message::size).sum::<usize>().min(*room) / 2;
                    continue;
                }
                Recovery::DropSignatures => {
                    self.chat.lock().drop_signatures();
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

    fn complete_reply(&self, answer: Answer) -> Result<Vec<Step>, String> {
        let Answer { calls, reasoning: mut thought, ending, tokens_in, tokens_out } = answer;
        // Some servers give every call the same id, or none.
        let is_valid = calls.iter().enumerate().all(|(at, call)| {
            call.arguments.is_object() && !call.id.is_empty() && calls[..at].iter().all(|other| other.id != call.id)
        });
        if !is_valid {
            thought.drop_signed_calls();
        }
        let chat = &mut *self.chat.lock();
        let step = |call: Call| Step {
            id: if is_valid { call.id } else { format!("call_{}", random_hex(6)) },
            tool: call.tool,
            elements: chat.elements_in(&call.arguments),
            arguments: if call.arguments == "" || call.arguments.is_null() { json!({}) } else { call.arguments },
            outcome: None,
        };
        let taken: Vec<_> = calls.into_iter().map(step).collect();

        chat.tokens_in += tokens_in;
        chat.tokens_out += tokens_out;
        let Some(ChatEntry::Reply { text, steps, reasoning }) = chat.entries.last_mut() else { return Ok(taken) };
        drop_unopened_thought(text);
        steps.clone_from(&taken);
        *reasoning = thought;
        match ending {
            _ if !taken.is_empty() => Ok(taken),
            Ending::TooLong => {
                Err("The model reached its limit on the length of an answer, so that one is not whole.".to_owned())
            }
            Ending::Filtered => Err("The provider's content filter ended the answer.".to_owned()),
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
                image: if self.model.sees { output.image().map(str::to_owned) } else { None },
                ..Outcome::new(output.to_fenced_text(), false)
            },
            Err(error) => Outcome::new(error.to_fenced_text(), true),
        };
        outcome.text = self.model.without_key(&outcome.text);
        if repeats == REPEATS_WARNED {
            outcome.text += "\nYou have made this same call three times, with the same result. Do something else, or \
                             say what is in the way.";
        }
        step.outcome = Some(outcome);
        if let Some(open) = self.chat.lock().steps_mut().find(|step| step.outcome.is_none()) {
            open.outcome.clone_from(&step.outcome);
        }
        (self.report)(TaskProgress::Step(&step));
        if repeats >= REPEATS_ENDING {
            Err(format!("The task was stopped: the model keeps repeating {} with the same result.", step.tool))
        } else {
            Ok(())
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
        self.chat.lock().push(ChatEntry::Notice { text: text.clone(), is_failure: false });
        (self.report)(TaskProgress::Notice(&text));
    }
}
