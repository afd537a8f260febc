//! Puts a whole call into words, for the user who is asked about it.

use std::time::Duration;

use serde_json::{Map, Value};

use super::audit_guard::{SECRET_NAMES, mask_fields};
use super::context::ToolContext;
use super::spec::CommonArgs;
use crate::Result;
use crate::base::text::shorten;
use crate::policy::{ApprovalRequest, Effect};

const MAX_DETAIL_CHARS: usize = 4000;

/// The request, and the label of the element that it names.
pub(super) async fn describe_call(
    context: &ToolContext,
    effect: Effect,
    arguments: &Value,
) -> Result<(ApprovalRequest, Option<String>)> {
    let spec = context.spec;
    let mut details = arguments.as_object().cloned().unwrap_or_default();
    details.retain(|argument, _| !["tabId", "timeoutMs", "maxChars"].contains(&argument.as_str()));
    let mut origin = context.origin_of(arguments);
    let mut label = None;
    if let Some(target_args) = spec.target_args
        && let Some(locator) = target_args.locator_in(arguments)
        && let Some(tab) = context.tabs().likely()
    {
        let page = context.observe(tab, Duration::ZERO);
        page.check_usable()?;
        // A target that is not there yet is named as the client gave it.
        if let Ok(located) = page.locate_now(&locator).await {
            target_args.remove_from(&mut details);
            origin = page.origin_of(&located.element.frame).await?;
            label = Some(located.label);
        }
    }

    let (name, details) = (spec.name, list_arguments(details));
    let what = match (spec.approval_verb, &label) {
        (Some(verb), Some(label)) => format!("{verb} {label} {details}"),
        (None, Some(label)) => format!("use {name} on {label} {details}"),
        (_, None) => format!("use {name} {details}"),
    };
    let kind = if effect == Effect::Browse { "browsing and filling in" } else { name };
    let kind = (spec.site_grant && spec.takes(CommonArgs::Tab)).then_some(kind);
    Ok((ApprovalRequest { effect, what: what.trim_end().to_owned(), origin, kind }, label))
}

fn list_arguments(arguments: Map<String, Value>) -> String {
    let mut arguments = Value::Object(arguments);
    mask_fields(&mut arguments, SECRET_NAMES);
    let pairs: Vec<_> =
        arguments.as_object().into_iter().flatten().map(|(name, value)| format!("{name}={value}")).collect();
    let text = pairs.join(" ");
    match text.chars().count().saturating_sub(MAX_DETAIL_CHARS) {
        0 => text,
        hidden => format!("{} and {hidden} characters more", shorten(&text, MAX_DETAIL_CHARS)),
    }
}
