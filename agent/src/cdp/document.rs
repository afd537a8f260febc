//! The Runtime, DOM and Accessibility domains, which `assets/page/devtools` answers in the top frame.

use serde_json::{Value, json};

use super::Message;
use crate::Result;
use crate::engine::Fault;
use crate::page::{Element, Frame};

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
const TAMPERING: [&str; 7] = [
    "Runtime.evaluate",
    "Runtime.callFunctionOn",
    "Runtime.getProperties",
    "DOM.setOuterHTML",
    "DOM.setAttributeValue",
    "DOM.removeAttribute",
    "DOM.removeNode",
];

pub(super) async fn answer(message: &Message<'_>) -> Result<Value> {
    let page = message.page().await?;
    let arguments = json!({"method": message.method, "params": message.params});
    if !TAMPERING.contains(&message.method) {
        let answered = page.ask::<Value>(&Frame::TOP, "devtools", arguments).await?;
        let Some(id) = answered.value["handle"].as_u64() else { return Ok(answered.value) };
        let input = page.ref_of(&Element { frame: Frame::TOP, document: answered.document, id: id as u32 })?;
        drop(page);
        return message
            .done_by(
                "browser_fill",
                json!({"ref": format!("e{input}"), "value": message.required::<Vec<String>>("files")?}),
            )
            .await;
    }
    let code = match message.method {
        "Runtime.evaluate" => message.required::<String>("expression")?,
        "Runtime.callFunctionOn" => message.required::<String>("functionDeclaration")?,
        _ => "null".to_owned(),
    };
    // The engine compiles an expression, whatever the page's policy. Statements and faults need `eval`.
    let is_declaration = message.method == "Runtime.evaluate"
        && ["function", "class", "{"].iter().any(|start| code.trim_start().starts_with(start));
    let mut reply = Err(Fault::Syntax);
    if !is_declaration {
        reply = page
            .tamper("devtools", &arguments, &format!("() => ({}\n)", code.trim_end().trim_end_matches(';')))
            .await?;
    }
    if reply == Err(Fault::Syntax) {
        reply = page.tamper("devtools", &arguments, &format!("() => (0, eval)({})", json!(code))).await?;
    }
    Ok(page.open_envelope(reply)?.value)
}
