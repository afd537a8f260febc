//! The page layer's own decisions, against an engine that answers from a list. What a page does is
//! tested on Servo, in `tests/e2e`.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::{Value, json};
use url::Url;

use super::act::action::{Action, Completion};
use super::act::pointer::MousePress;
use super::env::PageEnv;
use super::error::PageError;
use super::handle::Page;
use super::locate::target::Locator;
use crate::base::ids::{TabDocument, TabId, TabIds};
use crate::base::profile::Profile;
use crate::engine::{Command, Dialog, DialogKind, Engine, EngineError, Event, PageScript, Prompt, PromptId, Reply};
use crate::policy::{AllowedOrigins, ApprovalRequest, Authorizer, Effect, Mode};
use crate::redact::Secrets;
use crate::rpc::ops;
use crate::tabs::{Browser, Config, Element, Frame, TabSet};
use crate::vault::Vault;
use crate::{Code, Error};

const DOCUMENT: u64 = 7;
const TIMEOUT: Duration = Duration::from_secs(5);

type Outcome = std::result::Result<Value, EngineError>;

/// Each operation's answers, in order. The last one is repeated.
#[derive(Default)]
struct Answers {
    queued: HashMap<&'static str, VecDeque<Outcome>>,
    /// Every operation that was run, with "input" for a gesture.
    seen: Vec<String>,
}

impl Answers {
    fn next(&mut self, name: &str) -> Outcome {
        self.seen.push(name.to_owned());
        match self.queued.get_mut(name) {
            Some(queue) if queue.len() > 1 => queue.pop_front().unwrap(),
            Some(queue) => queue[0].clone(),
            None => value(Value::Null),
        }
    }
}

fn value(value: Value) -> Outcome {
    Ok(json!({"document": DOCUMENT, "value": value}).to_string().into())
}

fn failure(code: &str, message: &str) -> Outcome {
    Ok(json!({"document": DOCUMENT, "value": null, "error": {"code": code, "message": message}}).to_string().into())
}

fn hit(words: &str) -> Outcome {
    let activates = json!({"label": words, "trigger": "button", "words": [words], "icon": "", "surroundings": "", "isInDialog": false});
    value(json!({"point": {"x": 5, "y": 5}, "activates": activates, "sceneIsStale": false, "mayBeMoving": false}))
}

struct Fixture {
    env: PageEnv,
    tab: TabId,
    answers: Arc<Mutex<Answers>>,
    _profile: tempfile::TempDir,
}

impl Fixture {
    fn new(queued: impl IntoIterator<Item = (&'static str, Vec<Outcome>)>) -> Self {
        let settled = ("settle", vec![value(json!({"leaving": false, "pending": [], "errors": [], "messages": []}))]);
        let queued = [settled].into_iter().chain(queued).map(|(name, answers)| (name, answers.into())).collect();
        let answers = Arc::new(Mutex::new(Answers { queued, seen: Vec::new() }));
        let shared = answers.clone();
        let engine = Engine::new(move |request| {
            let reply = match &request.command {
                // The operation's name is the entry point's second argument.
                Command::Run(script) => shared.lock().next(script.source.split('"').nth(3).unwrap()).map(Reply::Value),
                Command::Input(_) => shared.lock().next("input").map(|_| Reply::Done),
                _ => Ok(Reply::Done),
            };
            request.responder.answer(reply);
        });
        let config = Config {
            mode: Mode::Auto,
            origins: AllowedOrigins::default(),
            files: Vec::new(),
            headed: false,
            has_proxy: false,
            page_script: PageScript::default(),
            tab_ids: TabIds::new(1, 1),
        };
        let browser = Browser::new(config, engine);
        let tab = browser.tabs.update(TabSet::open);
        let profile = tempfile::tempdir().unwrap();
        let secrets = Secrets::new(Vault::new(&Profile::open(profile.path()).unwrap(), None));
        Self { env: PageEnv::for_user(browser, secrets), tab, answers, _profile: profile }
    }

    fn page(&self, timeout: Duration) -> Page<'_> {
        Page::observe(&self.env, self.tab, timeout)
    }

    fn emit(&self, event: Event) {
        self.env.browser.events().emit(self.tab, event);
    }

    fn open_dialog(&self) {
        let dialog =
            Dialog { kind: DialogKind::Confirm, message: "Sure?".to_owned(), suggestion: String::new(), origin: None };
        self.emit(Event::Prompt { id: PromptId(1), prompt: Prompt::Dialog(dialog) });
    }

    fn count(&self, name: &str) -> usize {
        self.answers.lock().seen.iter().filter(|seen| *seen == name).count()
    }

    async fn click(&self, timeout: Duration) -> crate::Result<()> {
        let button = Locator::known(&Element { frame: Frame::TOP, document: DOCUMENT, id: 1 }, "the button");
        Action::resume(self.page(timeout))?.press(&button, &MousePress::click()).await?;
        Ok(())
    }
}

/// Says yes, and runs something while the user would be thinking.
struct SlowUser(Box<dyn Fn() + Send + Sync>);

impl Authorizer for SlowUser {
    fn would_ask(&self, _: Effect, _: &str) -> crate::Result<bool> {
        Ok(true)
    }

    fn authorize(&self, _: ApprovalRequest) -> BoxFuture<'_, crate::Result<bool>> {
        (self.0)();
        Box::pin(async { Ok(true) })
    }

    fn take_approved_document(&self) -> Option<TabDocument> {
        None
    }

    fn take_approval_of(&self, _: &str) -> bool {
        false
    }

    fn time_spent_asking(&self) -> Duration {
        Duration::ZERO
    }
}

#[tokio::test]
async fn a_read_is_repeated_in_the_document_that_replaces_its_own() {
    let fixture = Fixture::new([("allText", vec![Err(EngineError::Gone), value(json!("new"))])]);
    assert_eq!(fixture.page(TIMEOUT).call(&Frame::TOP, ops::AllText {}).await.unwrap().value, "new");
}

#[tokio::test]
async fn a_replaced_document_is_told_from_a_removed_element() {
    let answers = vec![failure("document_replaced", ""), failure("stale_element", "it has left")];
    let fixture = Fixture::new([("isStill", answers)]);
    let (page, element) = (fixture.page(TIMEOUT), Element { frame: Frame::TOP, document: DOCUMENT, id: 1 });
    assert!(matches!(page.call_on(&element, ops::IsStill {}).await, Err(PageError::DocumentReplaced)));
    let error = Error::from(page.call_on(&element, ops::IsStill {}).await.unwrap_err());
    assert_eq!(error.to_string(), "stale_ref: The target is stale: it has left. Call browser_read for fresh refs.");
}

#[tokio::test]
async fn a_reply_of_the_wrong_shape_is_an_error() {
    let fixture = Fixture::new([("frames", vec![value(json!("no list"))])]);
    let error = fixture.page(TIMEOUT).call(&Frame::TOP, ops::Frames {}).await.err().unwrap();
    assert_eq!(error.code(), Code::ScriptError);
}

#[tokio::test]
async fn a_click_waits_for_its_element_and_is_sent_once() {
    let fixture = Fixture::new([("hitTest", vec![failure("not_actionable", "it is covered"), hit("More")])]);
    fixture.click(TIMEOUT).await.unwrap();
    assert_eq!([fixture.count("hitTest"), fixture.count("input"), fixture.count("settle")], [2, 1, 1]);
}

#[tokio::test]
async fn an_element_that_stays_covered_gets_no_input() {
    let fixture = Fixture::new([("hitTest", vec![failure("not_actionable", "it is covered")])]);
    let error = fixture.click(Duration::ZERO).await.unwrap_err();
    assert!(error.message.starts_with("it is covered, and stayed so for 0 ms"), "{error}");
    assert_eq!(fixture.count("input"), 0);
}

#[tokio::test]
async fn a_press_that_missed_is_repeated_and_one_that_nothing_saw_fails() {
    let verdicts =
        |verdicts: &[&str]| ("endPressGuard", verdicts.iter().map(|verdict| value(json!(verdict))).collect());
    let fixture = Fixture::new([("hitTest", vec![hit("More")]), verdicts(&["missed", "hit"])]);
    fixture.click(TIMEOUT).await.unwrap();
    assert_eq!(fixture.count("input"), 2);

    let fixture = Fixture::new([("hitTest", vec![hit("More")]), verdicts(&["unseen"])]);
    assert_eq!(fixture.click(TIMEOUT).await.unwrap_err().code, Code::NotActionable);
}

#[tokio::test]
async fn input_that_was_never_confirmed_is_no_success_and_is_not_repeated() {
    let fixture = Fixture::new([("hitTest", vec![hit("More")]), ("input", vec![Err(EngineError::Gone)])]);
    let error = fixture.click(TIMEOUT).await.unwrap_err();
    assert!(error.message.contains("may or may not have reached it"), "{error}");
    assert_eq!(fixture.count("input"), 1);
}

#[tokio::test]
async fn a_control_that_changes_while_the_user_is_asked_is_asked_about_again() {
    let mut fixture = Fixture::new([("hitTest", vec![hit("Pay 5"), hit("Pay 500")])]);
    let questions = Arc::new(Mutex::new(0));
    let counter = questions.clone();
    fixture.env.authorizer = Arc::new(SlowUser(Box::new(move || *counter.lock() += 1)));
    fixture.click(TIMEOUT).await.unwrap();
    assert_eq!((*questions.lock(), fixture.count("input")), (2, 1));
}

#[tokio::test]
async fn an_approval_does_not_outlast_its_document() {
    let mut fixture = Fixture::new([("hitTest", vec![hit("Pay now")])]);
    let (events, tab) = (fixture.env.browser.events(), fixture.tab);
    fixture.env.authorizer = Arc::new(SlowUser(Box::new(move || {
        let url = Url::parse("https://other.test/").unwrap();
        events.emit(tab, Event::NavigationStarted { url: url.clone() });
        events.emit(tab, Event::History { entries: vec![url], current: 0 });
    })));
    assert_eq!(fixture.click(TIMEOUT).await.unwrap_err().code, Code::Denied);
    assert_eq!(fixture.count("input"), 0);
}

#[tokio::test]
async fn a_dialog_is_a_result_only_once_the_whole_action_was_sent() {
    let fixture = Fixture::new([]);
    let mut action = Action::resume(fixture.page(TIMEOUT)).unwrap();
    fixture.open_dialog();
    action.remaining = 1;
    action.mark_dispatched();
    assert_eq!(action.conclude(action.page.check_usable()).err().unwrap().code(), Code::DialogOpen);
    action.remaining = 0;
    action.mark_dispatched();
    assert!(matches!(action.conclude(action.page.check_usable()), Ok(Completion::DialogOpened)));
}

#[tokio::test]
async fn a_crash_ends_a_wait_with_its_reason() {
    let fixture = Fixture::new([]);
    let page = fixture.page(TIMEOUT);
    let crash = async { fixture.emit(Event::Crashed { reason: "out of memory".to_owned() }) };
    let (outcome, ()) = tokio::join!(biased; page.until(Duration::MAX, |_| None::<()>), crash);
    assert!(Error::from(outcome.unwrap_err()).message.contains("crashed: out of memory"));
}
