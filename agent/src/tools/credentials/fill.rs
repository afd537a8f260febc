use keyboard_types::NamedKey;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Result;
use crate::gate::{CommonArgs, Replay, SkillInput, Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::page::{Action, Chord};
use crate::policy::Effect;
use crate::rpc::ops;
use crate::tools::ACTION_TIMEOUT;
use crate::tools::report::finish;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct FillLogin {
    /// If the site has several
    username: Option<String>,
    #[serde(default)]
    #[schemars(title = "Press Enter afterwards")]
    submit: bool,
}

impl Tool for FillLogin {
    const SPEC: Spec = Spec {
        name: "credential_fill",
        description: "Fill the page's sign-in form from the vault; you never see the password. Call it again for each \
                      later step, such as a one-time code.",
        effect: Effect::HighRisk,
        common_args: &[CommonArgs::Tab],
        positional_args: &["username"],
        returns: "`username`, `filled` (any of `username`, `password` and `code`) and `changes`. Later steps in a tab \
                  go on with the same account. See [Security](security.md) for the pages that get no login.",
        example: r#"{"submit": true}"#,
        group: ToolGroup::Logins,
        authorizes_itself: true,
        replay: Replay::Action,
        skill_inputs: &[SkillInput::Text("username")],
        is_core: true,
        ..Spec::DEFAULT
    };

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let contents = context.secrets().with_vault(|vault| vault.contents()).await?;
        let mut action = Action::begin(context.page(ACTION_TIMEOUT).await?).await?;
        let outcome = async {
            action.remaining = self.submit.into();
            let filled = action.sign_in(&contents.logins, self.username.as_deref()).await?;
            // A form may send itself as soon as it is complete.
            if self.submit
                && action
                    .page
                    .give_focus(&filled.last_field, ops::FocusElement {})
                    .await
                    .is_ok_and(|has_focus| has_focus)
            {
                action.page.renew(ACTION_TIMEOUT);
                action.press_key(&Chord::named(NamedKey::Enter), 1).await?;
            } else if self.submit {
                action.page.warn("Enter was not pressed, since the field has gone or takes no focus.");
            }
            Ok(ToolOutput::default().with_meta("username", filled.username).with_meta("filled", filled.parts))
        };
        let outcome = outcome.await;
        finish(context, action, outcome).await
    }
}
