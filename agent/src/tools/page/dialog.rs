use schemars::JsonSchema;
use serde::Deserialize;

use crate::Result;
use crate::base::error::fail;
use crate::base::text::quote;
use crate::engine::{Answer, Dialog, DialogKind};
use crate::gate::{CommonArgs, Replay, SkillInput, Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::page::{Action, LOAD_TIMEOUT, Page};
use crate::policy::{Activation, Effect, Trigger};
use crate::tabs::Frame;
use crate::tools::ACTION_TIMEOUT;
use crate::tools::report::finish;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct AnswerDialog {
    #[schemars(title = "True for OK, false for Cancel")]
    accept: bool,
    /// The answer to a prompt; for HTTP sign-in, user:password
    prompt_text: Option<String>,
}

impl Tool for AnswerDialog {
    const SPEC: Spec = Spec {
        name: "browser_dialog",
        description: "Answer the open confirm, prompt or HTTP sign-in dialog. Alerts are closed for you.",
        effect: Effect::Browse,
        common_args: &[CommonArgs::Tab],
        positional_args: &["accept", "promptText"],
        returns: "`changes`, and the next `dialog` if the page opens another.",
        example: r#"{"accept": true}"#,
        group: ToolGroup::Acting,
        typed_args: &["promptText"],
        site_grant: true,
        replay: Replay::ActionWithoutSecret,
        skill_inputs: &[SkillInput::Text("promptText")],
        empty_text_args: &["promptText"],
        is_core: true,
        ..Spec::DEFAULT
    };

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let page = Page::lock(context.env(), context.tabs().resolve()?, ACTION_TIMEOUT).await?;
        let Some(dialog) = page.with_tab(|tab| tab.prompts.dialog().cloned())? else {
            fail!(NotFound, "No dialog is open in tab {}. An action's result says when one is.", page.tab);
        };
        context.env().check_approved_document(page.tab)?;
        let label = format!("the dialog {}", quote(&dialog.message));
        let confirmation = (self.accept && dialog.kind != DialogKind::Auth)
            .then(|| Activation::new(Trigger::Confirmation, label, vec![dialog.message.clone()]));
        let answer = self.answer_to(dialog)?;
        if let Answer::SignIn { password, .. } = &answer {
            context.env().secret_typed(password.as_str().into());
        }
        let was_loading = page.with_tab(|tab| tab.navigation.is_loading())?;
        let mut action = Action::resume(page)?;
        if let Err(refusal) = action.authorize(None, confirmation.as_ref()).await {
            action.page.with_tab_mut(|tab| tab.prompts.mark_refused())?;
            return Err(refusal.into());
        }
        action.mark_dispatched();
        context.browser().tabs.update(|tabs| tabs.answer(action.page.tab, answer));

        let outcome = if was_loading {
            action.page.wait_for_navigation(context.env().timeout_or(LOAD_TIMEOUT)).await.map(drop)
        } else {
            action.settle(&Frame::TOP, false).await
        };
        finish(context, action, outcome.map(|()| ToolOutput::default())).await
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
