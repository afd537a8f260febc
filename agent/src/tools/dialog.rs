use schemars::JsonSchema;
use serde::Deserialize;

use super::{ACTION_TIMEOUT, Handler, Shared, Spec};
use crate::Result;
use crate::engine::{Answer, Dialog, DialogKind};
use crate::error::fail;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::page::{Action, Frame, Page};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct AnswerDialog {
    accept: bool,
    /// The answer to a prompt; for HTTP sign-in, user:password
    prompt_text: Option<String>,
}

impl Handler for AnswerDialog {
    const SPEC: Spec = Spec {
        name: "browser_dialog",
        description: "Answer the open confirm, prompt or HTTP sign-in dialog. Alerts are closed for you.",
        effect: Effect::Browse,
        shared: &[Shared::Tab],
        words: &["accept", "promptText"],
        returns: "`changes`, and the next `dialog` if the page opens another.",
    };

    async fn run(self, call: &Call) -> Result<Output> {
        let page = Page::take_as_is(call, call.tab()?, ACTION_TIMEOUT).await?;
        let Some(dialog) = page.look(|tab| tab.dialog().cloned())? else {
            fail!(NotFound, "No dialog is open in tab {}. An action's result says when one is.", page.tab);
        };
        call.check_approved_page(page.tab)?;
        let answer = self.answer_to(dialog)?;
        if let Answer::SignIn { password, .. } = &answer {
            call.note_secret(password.as_str().into());
        }
        let was_loading = page.look(|tab| tab.loading)?;
        let mut action = Action::resume(page)?;
        action.note_carried_out();
        call.browser.update(|state| state.answer(action.page.tab, answer));

        let outcome = match was_loading {
            true => action.page.arrive(call.timeout(super::LOAD_TIMEOUT)).await.map(drop),
            false => action.settle(&Frame::TOP, false).await,
        };
        action.finish(outcome.map(|()| Output::default())).await
    }
}

impl AnswerDialog {
    fn answer_to(self, dialog: Dialog) -> Result<Answer> {
        Ok(match (self.accept, dialog.kind, self.prompt_text) {
            (false, ..) => Answer::Dismiss,
            (true, DialogKind::Prompt, text) => Answer::Text(text.unwrap_or(dialog.suggestion)),
            (true, DialogKind::Auth, text) => match text.as_deref().and_then(|text| text.split_once(':')) {
                Some((username, password)) => {
                    Answer::SignIn { username: username.to_owned(), password: password.to_owned() }
                }
                None => fail!(InvalidArgs, "To sign in, give \"promptText\" as user:password."),
            },
            (true, ..) => Answer::Accept,
        })
    }
}
