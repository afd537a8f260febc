//! The built-in agent against a strict stand-in for each provider.

use hermes_tests::*;
use serde_json::{Value, json};

use crate::sidebar::{await_in_chat, open_sidebar};

fn add_setting(env: &TestEnv, line: &str) {
    let file = env.profile.join("settings.toml");
    std::fs::write(&file, std::fs::read_to_string(&file).unwrap() + line).unwrap();
}

fn one_call_then_done(turn: usize, _: &Value) -> Turn {
    if turn == 0 { Turn::call("browser_tabs", json!({})) } else { Turn::Say("Done.") }
}

#[test]
fn each_provider_takes_a_long_task_a_follow_up_and_a_reload() {
    let desktop = Desktop::start();
    for format in Format::ALL {
        let env = TestEnv::default();
        let page = env.site.handle("/long", |request| {
            Answer::page(&format!(
                "<body style=background:#f00><h1>Page {}</h1>{}",
                request.query,
                "word ".repeat(1400)
            ))
        });
        let start = page.clone();
        let model = ModelServer::start(&env, format, move |turn, _| match turn {
            0..5 => Turn::Call(vec![
                ("browser_navigate", json!({"url": format!("{page}?{turn}")}).to_string()),
                ("browser_eval", json!({"code": format!("document.body.style.color = '#f00'; {turn}")}).to_string()),
            ]),
            5 => Turn::Say("First done."),
            6 | 8 => Turn::call("browser_screenshot", json!({"maxSide": 64})),
            7 => Turn::Say("Second done."),
            _ => Turn::Say("Third done."),
        });
        add_setting(&env, "model_context_tokens = 16000\nmode = 'auto'\nrestore_tabs = false\n");
        for requests in [&["First", "Second"][..], &["Third"]] {
            let _browser = desktop.open(&env, &[&start]);
            open_sidebar(&desktop);
            for request in requests {
                desktop.write(&format!("{request}\n"));
                await_in_chat(&env, &format!("{request} done."));
            }
        }
        let requests: Vec<_> = model.requests().iter().map(Value::to_string).collect();
        assert!(requests.iter().any(|request| request.contains("dropped to save room")), "{format:?}");
        assert_has(requests.last().unwrap(), &["Second done.", "Third"]);
        // Only a compaction breaks a signature, and the request is then sent again without.
        let refusals = model.refusals();
        let may_refuse = |rule: &String| format == Format::Anthropic && rule.contains("Invalid `signature`");
        assert!(refusals.iter().all(may_refuse) && refusals.len() <= 3, "{format:?}: {refusals:?}");
    }
}

#[test]
fn reasoning_goes_back_once_and_caching_is_asked_for() {
    for (format, once, caching) in [
        (Format::Anthropic, r#""signature":"signed"#, "cache_control"),
        (Format::Responses, r#""encrypted_content":"signed"#, "prompt_cache_key"),
        (Format::Gemini, r#""thoughtSignature":"signed"#, ""),
        (Format::GeminiCompatible, r#""thought_signature":"signed"#, ""),
        (Format::DeepSeek, r#""reasoning_content":"Let me see.""#, ""),
        (Format::Ollama, r#""thinking":"Let me see.""#, ""),
    ] {
        let env = TestEnv::default();
        let model = ModelServer::start(&env, format, one_call_then_done);
        assert_eq!(env.run(&["ask", "Anything"]).0, 0, "{format:?}");
        let second = model.requests()[1].to_string();
        assert_eq!((second.matches(once).count(), second.contains(caching)), (1, true), "{format:?}");
    }
}

#[test]
fn no_providers_cut_answer_is_taken_as_whole() {
    for format in Format::ALL {
        let env = TestEnv::default();
        let _model = ModelServer::start(&env, format, |turn, _| match turn {
            0 => Turn::Unfinished(vec![("browser_tabs", "{}".to_owned())], Ending::Whole),
            _ => Turn::Say("Done."),
        });
        let (code, said) = env.run(&["ask", "Anything"]);
        assert!(code == 0 && said.contains("cut off") && !said.contains("→ tabs"), "{format:?}: {said}");
    }
}

#[test]
fn azures_address_keeps_its_query_and_a_server_with_no_key_is_sent_none() {
    let env = TestEnv::default();
    let model = ModelServer::start(&env, Format::Compatible, |_, _| Turn::Say("Done."));
    let address = model.site.origin.replace("http://", "") + "/v1/chat/completions?api-version=2025-01-01";
    env.set_variable("HERMES_BASE_URL", &address);
    assert_eq!(env.run(&["ask", "Anything"]).0, 0);
    env.set_variable("HERMES_API_KEY", "");
    assert_eq!(env.run(&["ask", "Anything"]).0, 0);
    let [with_key, without] = &model.site.requests()[..] else { panic!() };
    assert_eq!(with_key.query, "api-version=2025-01-01");
    assert_eq!(with_key.headers["api-key"], ModelServer::KEY);
    assert!(!without.headers.contains_key("authorization"));
}

#[test]
fn a_gateway_for_openai_that_has_no_responses_is_sent_chat_completions() {
    let env = TestEnv::default();
    let _model = ModelServer::start(&env, Format::Compatible, one_call_then_done);
    let file = env.profile.join("settings.toml");
    std::fs::write(&file, std::fs::read_to_string(&file).unwrap().replace("compatible", "openai")).unwrap();
    assert_has(&env.run(&["ask", "Anything"]).1, &["Done."]);
}

#[test]
fn the_model_is_reached_through_the_proxy_and_with_the_users_authority() {
    for scheme in ["http", "socks5"] {
        let (env, proxy) = (TestEnv::default(), Proxy::start());
        // Only the proxy knows where this name leads.
        let model =
            ModelServer::start_on(Site::start("https://far.test"), &env, Format::Compatible, one_call_then_done);
        std::fs::write(env.dir.join("ca.pem"), &model.site.pem).unwrap();
        let proxy_url = format!("{scheme}://127.0.0.1:{}", proxy.port);
        assert_has(&env.run(&["ask", "Anything", "--proxy", &proxy_url]).1, &["certificate", "--ca-file"]);
        env.run(&["stop"]);
        assert_has(&env.run(&["ask", "Anything", "--proxy", &proxy_url, "--ca-file", "ca.pem"]).1, &["Done."]);
    }
}
