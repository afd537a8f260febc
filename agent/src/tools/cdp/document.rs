//! The Runtime, DOM and Accessibility domains, which `assets/page/devtools` answers in the top frame.

use serde_json::{Value, json};

use super::CdpCommand;
use crate::rpc::ops;
use crate::tabs::{Element, Frame};
use crate::tools::page::fill::Fill;
use crate::{Code, Result};

pub(super) const METHODS: &[&str] = &[
    "Runtime.evaluate",
    "Runtime.callFunctionOn",
    "Runtime.getProperties",
    "Runtime.releaseObject",
    "Runtime.releaseObjectGroup",
    "DOM.getDocument",
    "DOM.describeNode",
    "DOM.querySelector",
    "DOM.querySelectorAll",
    "DOM.getOuterHTML",
    "DOM.getAttributes",
    "DOM.getBoxModel",
    "DOM.getContentQuads",
    "DOM.getNodeForLocation",
    "DOM.resolveNode",
    "DOM.requestNode",
    "DOM.focus",
    "DOM.scrollIntoViewIfNeeded",
    "DOM.setOuterHTML",
    "DOM.setAttributeValue",
    "DOM.removeAttribute",
    "DOM.removeNode",
    "DOM.setFileInputFiles",
    "Accessibility.getFullAXTree",
];
/// With these a caller can put code into the page, or run a getter of it.
const TAINTING: [&str; 7] = [
    "Runtime.evaluate",
    "Runtime.callFunctionOn",
    "Runtime.getProperties",
    "DOM.setOuterHTML",
    "DOM.setAttributeValue",
    "DOM.removeAttribute",
    "DOM.removeNode",
];

pub(super) async fn answer(command: &CdpCommand<'_>) -> Result<Value> {
    let page = command.page().await?;
    let op = ops::Devtools {
        method: command.method.to_owned(),
        params: command.params.as_object().cloned().unwrap_or_default(),
    };
    if !TAINTING.contains(&command.method) {
        let reply = page.call(&Frame::TOP, op).await?;
        let Some(id) = reply.value["handle"].as_u64() else { return Ok(reply.value) };
        let input = page.ref_of(&Element { frame: Frame::TOP, document: reply.document, id: id as u32 })?;
        drop(page);
        return command
            .done_by::<Fill>(json!({"ref": format!("e{input}"), "value": command.required::<Vec<String>>("files")?}))
            .await;
    }
    let code = match command.method {
        "Runtime.evaluate" => command.required::<String>("expression")?,
        "Runtime.callFunctionOn" => command.required::<String>("functionDeclaration")?,
        _ => "null".to_owned(),
    };
    // The engine compiles an expression, whatever the page's policy. Statements and syntax errors need `eval`.
    let is_declaration = command.method == "Runtime.evaluate"
        && ["function", "class", "{"].iter().any(|start| code.trim_start().starts_with(start));
    let as_expression = format!("() => ({}\n)", code.trim_end().trim_end_matches(';'));
    if !is_declaration && let Some(reply) = page.call_with_code(&op, &as_expression).await? {
        return Ok(reply);
    }
    let reply = page.call_with_code(&op, &format!("() => (0, eval)({})", json!(code))).await?;
    reply.ok_or_else(|| Code::ScriptError.because("The script does not compile."))
}
