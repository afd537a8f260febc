//! The commands that only the patched Servo carries out. With the published one they do nothing.

use hermes_agent::engine::{Command, Responder};

use super::tab::ActiveView;
use super::worker::EngineContext;

#[cfg(servo_patched)]
pub fn send(context: &EngineContext, active: &ActiveView, command: Command, responder: Responder) {
    use hermes_agent::engine::{EngineError, Reply};
    use servo::{WebDriverCommandMsg, WebDriverScriptCommand as ToPage};
    use servo_base::generic_channel::channel;

    let send = |command| {
        context.servo.execute_webdriver_command(WebDriverCommandMsg::ScriptCommand(active.view.id().into(), command))
    };
    match command {
        Command::MarkText(text) => send(ToPage::MarkText(text)),
        Command::SetPrinting(is_printing) => send(ToPage::SetPrinting(is_printing)),
        Command::PromptToUnload => {
            let Some((sender, receiver)) = channel() else { return };
            send(ToPage::PromptToUnload(sender));
            let reply = move || receiver.recv().map(|may_leave| Reply::Value(may_leave.into()));
            tokio::task::spawn_blocking(move || responder.answer(reply().map_err(|_| EngineError::Gone)));
            return;
        }
        Command::TextBoxes => {
            let Some((sender, receiver)) = channel() else { return };
            send(ToPage::GetTextBoxes(sender));
            tokio::task::spawn_blocking(move || {
                let boxes = receiver.recv().map_err(|_| EngineError::Gone);
                let in_page =
                    boxes.map(|boxes| boxes.into_iter().map(|(text, area)| (text, area.cast_unit())).collect());
                responder.answer(in_page.map(Reply::TextBoxes))
            });
            return;
        }
        _ => {}
    }
    responder.done();
}

#[cfg(not(servo_patched))]
pub fn send(_: &EngineContext, _: &ActiveView, _: Command, responder: Responder) {
    responder.done();
}
