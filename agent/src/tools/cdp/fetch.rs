//! The Fetch domain, and the bodies of the Network domain.

use base64::prelude::{BASE64_STANDARD, Engine};
use heck::ToShoutySnakeCase;
use serde::Deserialize;
use serde_json::{Value, json};

use super::call::Call;
use crate::base::error::fail;
use crate::base::text::quote;
use crate::engine::{
    Bodies, Decision, Headers, HttpMessage, InspectCommand, ObservedResponse, PauseId, RequestChanges, RequestId,
    RequestPattern,
};
use crate::tools::network::log::{body_text, network_log};
use crate::{Code, Result};

pub(super) const METHODS: &[&str] = &["Network.getResponseBody"];
pub(super) const PORT_METHODS: &[&str] = &[
    "Network.getRequestPostData",
    "Fetch.enable",
    "Fetch.disable",
    "Fetch.continueRequest",
    "Fetch.continueResponse",
    "Fetch.continueWithAuth",
    "Fetch.failRequest",
    "Fetch.fulfillRequest",
    "Fetch.getResponseBody",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Pattern {
    url_pattern: Option<String>,
    resource_type: Option<String>,
    request_stage: String,
}

#[derive(Deserialize)]
struct Header {
    name: String,
    value: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SignIn {
    response: String,
    username: String,
    password: String,
}

pub(super) async fn answer(call: &Call<'_>) -> Result<Value> {
    match call.method {
        "Network.getResponseBody" => return response_body(call).await,
        "Network.getRequestPostData" => {
            let id = call.required::<String>("requestId")?;
            let text = call.with_session(|session, _| {
                session.network.posted(&id).map(|body| String::from_utf8_lossy(body).into_owned())
            })?;
            return text
                .map(|text| json!({"postData": text}))
                .ok_or_else(|| Code::NotFound.because("No post data available for the request"));
        }
        "Fetch.enable" => {
            let patterns = call.optional::<Vec<Pattern>>("patterns")?.unwrap_or_else(|| vec![Pattern::default()]);
            let patterns = patterns.into_iter().map(|pattern| RequestPattern {
                glob: pattern.url_pattern.unwrap_or("*".to_owned()),
                kind: pattern.resource_type,
                at_response: pattern.request_stage == "Response",
            });
            intercept(call, patterns.collect(), call.or_default("handleAuthRequests")?)?;
        }
        "Fetch.disable" => intercept(call, Vec::new(), false)?,
        _ => return decide(call),
    }
    Ok(json!({}))
}

fn intercept(call: &Call<'_>, patterns: Vec<RequestPattern>, pauses_sign_ins: bool) -> Result<()> {
    call.with_session(|session, _| {
        (session.network.patterns, session.network.pauses_sign_ins) = (patterns.clone(), pauses_sign_ins)
    })?;
    call.change_settings(|settings| {
        (settings.network.patterns, settings.network.pauses_sign_ins) = (patterns, pauses_sign_ins)
    })
}

fn decide(call: &Call<'_>) -> Result<Value> {
    let name = call.required::<String>("requestId")?;
    let pause = PauseId(name.strip_prefix("pause-").and_then(|number| number.parse().ok()).unwrap_or_default());
    let Some((_, response)) = call.with_session(|session, _| session.network.paused.get(&pause).cloned())? else {
        fail!(InvalidArgs, "Invalid InterceptionId.");
    };
    let decision = match call.method {
        "Fetch.getResponseBody" => {
            let (_, body) = response.ok_or_else(|| call.invalid("requestId", "is not paused at its response"))?;
            return Ok(json!({"body": BASE64_STANDARD.encode(body), "base64Encoded": true}));
        }
        "Fetch.continueRequest" => Decision::Continue(request_changes(call)?),
        "Fetch.failRequest" => {
            Decision::Fail(format!("net::ERR_{}", call.required::<String>("errorReason")?.to_shouty_snake_case()))
        }
        "Fetch.continueWithAuth" => match call.required("authChallengeResponse")? {
            SignIn { response, username, password } if response == "ProvideCredentials" => {
                Decision::SignIn { username, password }
            }
            _ => Decision::Continue(RequestChanges::default()),
        },
        _ => fulfilment(call, response.map(|(response, _)| response))?,
    };
    call.with_session(|session, _| session.network.paused.remove(&pause))?;
    call.inspect(InspectCommand::Decide { pause, decision })?;
    Ok(json!({}))
}

fn request_changes(call: &Call<'_>) -> Result<RequestChanges> {
    let url = call.optional::<url::Url>("url")?;
    if url.as_ref().is_some_and(|url| !matches!(url.scheme(), "http" | "https")) {
        return Err(call.invalid("url", "must be an http or https address"));
    }
    let method = call.optional::<String>("method")?;
    if method.as_ref().is_some_and(|method| method.parse::<http::Method>().is_err()) {
        return Err(call.invalid("method", "is no HTTP method"));
    }
    if call.or_default("interceptResponse")? {
        return call.refuse("pause the response of one request, which a pattern of Fetch.enable can");
    }
    Ok(RequestChanges { url, method, headers: headers(call, "headers")?, body: bytes(call, "postData")? })
}

fn fulfilment(call: &Call<'_>, paused: Option<ObservedResponse>) -> Result<Decision> {
    let (status, headers, body) =
        (call.optional("responseCode")?, headers(call, "responseHeaders")?, bytes(call, "body")?);
    if paused.is_some() && status.is_none() && headers.is_none() {
        return Ok(Decision::Continue(RequestChanges::default()));
    }
    let status =
        status.or(paused.as_ref().map(|response| response.status)).filter(|status| (200..1000).contains(status));
    let status = status.ok_or_else(|| Code::InvalidArgs.because("Invalid http status code or phrase"))?;
    let own = paused.map(|response| response.headers).unwrap_or_default();
    let mut headers = headers.unwrap_or(own.clone());
    // The client may have been shown the cookies masked, and gives them back so.
    if headers.iter().any(|(name, value)| name == "set-cookie" && value.contains(crate::redact::MASK)) {
        headers.retain(|(name, _)| name != "set-cookie");
        headers.extend(own.into_iter().filter(|(name, _)| name == "set-cookie"));
    }
    Ok(Decision::Fulfill { status, status_text: call.optional("responsePhrase")?, headers, body })
}

fn headers(call: &Call<'_>, field: &str) -> Result<Option<Headers>> {
    let check = |Header { name, value }| {
        if name.parse::<http::HeaderName>().is_err() || http::HeaderValue::from_bytes(value.as_bytes()).is_err() {
            return Err(call
                .invalid(field, &format!("has the header {}, whose name or value HTTP does not allow", quote(&name))));
        }
        Ok((name.to_lowercase(), value))
    };
    call.optional::<Vec<Header>>(field)?.map(|given| given.into_iter().map(check).collect()).transpose()
}

fn bytes(call: &Call<'_>, field: &str) -> Result<Option<Vec<u8>>> {
    let decode = |text: String| BASE64_STANDARD.decode(text).map_err(|_| call.invalid(field, "is not base64"));
    call.optional(field)?.map(decode).transpose()
}

/// `browser_cdp` has had no events to name a request by, so it takes an id of `browser_network`.
async fn response_body(call: &Call<'_>) -> Result<Value> {
    let id = call.required::<String>("requestId")?;
    let response: Option<HttpMessage> = if call.port.is_some() {
        call.with_session(|session, _| session.network.body(&id).map(|kept| kept.response.clone()))?
    } else {
        let id =
            id.parse().map(RequestId).map_err(|_| call.invalid("requestId", "is not an id from browser_network"))?;
        let entries = network_log(call.context, call.tab()?, Bodies::Of(id)).await?;
        entries.into_iter().find(|entry| entry.id == id && entry.status.is_some()).map(|entry| entry.response)
    };
    let Some(response) = response.filter(|response| !response.is_cut) else {
        fail!(
            NotFound,
            "No resource with given identifier found: the whole body of request {} is not kept.",
            quote(&id)
        );
    };
    // A client of the port wants the very bytes, and a model wants text.
    let text =
        if call.port.is_some() { str::from_utf8(&response.body).ok().map(str::to_owned) } else { body_text(&response) };
    let redactor = call.context.secrets().output_redactor();
    Ok(match text {
        Some(text) => json!({"body": text, "base64Encoded": false}),
        None if redactor.finds(&String::from_utf8_lossy(&response.body)) => {
            fail!(Denied, "That body holds a saved password.")
        }
        None => json!({"body": BASE64_STANDARD.encode(&response.body), "base64Encoded": true}),
    })
}
