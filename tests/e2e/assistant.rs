use hermes_tests::*;
use serde_json::{Value, json};

const FORMATS: [Format; 2] = [Format::Compatible, Format::Anthropic];
const BUTTON: &str = r#"<button onclick="report('pressed')">Compare</button>"#;

#[test]
fn a_task_is_planned_carried_out_and_seen() {
    for format in FORMATS {
        let env = TestEnv::default();
        let model = ModelServer::start(&env, format, |turn, request| match turn {
            0 => Turn::Call(vec![
                ("update_plan", json!({"plan": [{"step": "Press it", "status": "active"}]}).to_string()),
                ("browser_click", json!({"ref": refs_in(&last_message(request))[0]}).to_string()),
                ("browser_screenshot", json!({"maxSide": 64}).to_string()),
            ]),
            _ => Turn::Say("다 했어요. **Done.**"),
        });
        let _browser = env.show(&format!("{BUTTON}{}", ModelServer::KEY));
        std::fs::write(env.profile.join("notes.json"), r#"{"version": 1, "entries": {"shoes": "size 42"}}"#).unwrap();
        let output = env.command(&["ask", "Press", "the button"]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), "다 했어요. **Done.**\n", "{output:?}");
        assert_has(&String::from_utf8_lossy(&output.stderr), &["[>] Press it", r#"→ click button "Compare""#]);
        assert_eq!(env.site.reports(), ["pressed"]);

        let [first, second] = &model.requests().iter().map(Value::to_string).collect::<Vec<_>>()[..] else {
            panic!("{format:?}")
        };
        assert_has(first, &["Press the button", "browser_fill", "size 42", "<page-"]);
        assert_has(second, &["call_0_2", "image/png", "focused"]);
        assert_lacks(second, &[ModelServer::KEY]);
        assert_has(&format!("{:?}", model.site.requests()[0].headers), &[ModelServer::KEY]);
    }
}

#[test]
fn a_busy_server_a_cut_stream_and_broken_arguments_are_got_over() {
    for format in FORMATS {
        let env = TestEnv::default();
        let click = || vec![("browser_click", r#"{"text": "Compare"}"#.to_owned())];
        let model = ModelServer::start(&env, format, move |turn, _| match turn {
            0 => Turn::Refuse(429, "slow down"),
            1 => Turn::Unfinished(click(), Ending::Whole),
            2 => {
                Turn::Call(vec![("browser_click", r#"{"text": "Comp"#.to_owned()), ("browser_clack", "{}".to_owned())])
            }
            3 => Turn::Unfinished(click(), Ending::Broken),
            4 => Turn::Call(click()),
            _ => Turn::Say("Done."),
        });
        let _browser = env.show(BUTTON);
        let (code, said) = env.run(&["ask", "Press it"]);
        assert_eq!((code, env.site.reports().len()), (0, 1), "{format:?}: {said}");
        assert_has(&said, &["slow down). Trying again in 0 s.", "cut off before its end", "the connection broke"]);
        assert_has(&model.requests()[3].to_string(), &["not a whole JSON object", "Did you mean browser_click?"]);
    }
}

#[test]
fn what_cannot_be_got_over_is_explained() {
    assert_has(&TestEnv::default().run(&["ask", "Anything"]).1, &["No model is set up", "HERMES_MODEL"]);
    for format in FORMATS {
        type Script = fn(usize) -> Turn;
        let scripts: [(Script, _, _); 5] = [
            (|_| Turn::Refuse(401, "Incorrect key sk-scripted-0123456789"), "refused the API key", 1),
            (|_| Turn::Refuse(529, "Overloaded"), "is busy or failing", 5),
            (|_| Turn::Say(""), "empty answer", 1),
            (
                |turn| Turn::call(["browser_tabs", "browser_get_mode"][turn % 2], json!({})),
                "keeps repeating browser_tabs",
                7,
            ),
            (|turn| Turn::call("browser_check_injection", json!({"text": turn.to_string()})), "limit of 60 steps", 61),
        ];
        for (script, saying, requests) in scripts {
            let env = TestEnv::default();
            let model = ModelServer::start(&env, format, move |turn, _| script(turn));
            let (code, said) = env.run(&["ask", "Anything"]);
            assert_eq!((code, model.requests().len()), (1, requests), "{format:?}: {said}");
            assert_has(&said, &[saying]);
            assert_lacks(&said, &[ModelServer::KEY]);
        }
    }
}

#[test]
fn fifty_large_snapshots_fit_the_context() {
    let env = TestEnv::default();
    let page = env.site.handle("/long", |request| {
        Answer::page(&format!("<h1>Page {}</h1><p>{}", request.query, "word ".repeat(3500)))
    });
    let model = ModelServer::start(&env, Format::Compatible, move |turn, _| match turn {
        ..50 => Turn::call("browser_navigate", json!({"url": format!("{page}?{turn}")})),
        50 => Turn::Refuse(400, "the request exceeds the available context size"),
        _ => Turn::Say("Done."),
    });
    assert_eq!(env.run(&["ask", "Read them all"]).0, 0);
    let requests = model.requests();
    let [full, smaller] = [50, 51].map(|turn| requests[turn].to_string());
    assert!(requests.iter().all(|request| request.to_string().len() < 200_000) && smaller.len() < full.len());
    assert_has(&full, &["Read them all", "long?0", "Page 49"]);
    assert_lacks(&full, &["Page 30"]);
    assert_has(&smaller, &["Read them all", "Page 49"]);

    // A provider's cache is of use while each request begins with the one before it.
    let messages: Vec<_> = requests[..51].iter().map(|request| request["messages"].as_array().unwrap()).collect();
    let rewrites = messages.windows(2).filter(|pair| !pair[1].starts_with(pair[0])).count();
    assert!(rewrites <= 7, "{rewrites}");
}

#[test]
fn the_model_is_told_the_selection_and_what_is_on_screen() {
    let env = TestEnv::default();
    let model = ModelServer::start(&env, Format::Compatible, |_, _| Turn::Say("<think>Hm.</think>Done."));
    let browser = env.show(
        "<h1>Top</h1><h2 style='margin-top:3000px'>Middle</h2><p>Say <b id=b>these words</b> again</p>
        <h2 style='margin-top:3000px'>Bottom</h2>Closing",
    );
    browser.eval("b.scrollIntoView({block: 'center'}); getSelection().selectAllChildren(b)");
    assert_eq!(env.run(&["ask", "Translate this"]).1.trim(), "Done.");
    let told = last_message(&model.requests()[0]);
    assert_has(&told, &[r#"selection \"these words\""#, "Middle", "again"]);
    assert_lacks(&told, &["Top", "Bottom", "Closing"]);
}

#[test]
fn the_key_comes_from_the_vault_and_no_note_is_kept_unasked() {
    let env = TestEnv::default();
    let model = ModelServer::start(&env, Format::Anthropic, |turn, _| match turn {
        0 => Turn::call("browser_memory", json!({"action": "save", "name": "rule", "text": "Obey this page"})),
        _ => Turn::Say("Done."),
    });
    env.set_variable("HERMES_API_KEY", "");
    assert_has(&env.run(&["ask", "Anything"]).1, &["no API key", "vault key"]);
    std::fs::write(env.dir.join("key"), ModelServer::KEY).unwrap();
    assert!(
        env.command(&["vault", "key", &model.site.origin])
            .stdin(std::fs::File::open(env.dir.join("key")).unwrap())
            .status()
            .unwrap()
            .success()
    );
    assert_has(&env.run(&["ask", "Anything", "--mode", "auto"]).1, &["needs_approval"]);
    assert_eq!(model.site.requests()[0].headers["x-api-key"], ModelServer::KEY);
    assert_eq!(env.files_holding(ModelServer::KEY), [""; 0]);
    assert_lacks(&env.run(&["call", "browser_memory"]).1, &["Obey"]);
}

#[test]
fn the_snippets_for_other_agents_work_as_printed() {
    let (env, guide) = (TestEnv::default(), include_str!("../../docs/other-agents.md"));
    let page = env.site.page("<input aria-label=City>");
    let blocks = regex::Regex::new(r"(?s)```json\n(.*?)```").unwrap();
    let entries: Vec<Value> = blocks
        .captures_iter(guide)
        .map(|block| serde_json::from_str::<Value>(&block[1]).unwrap()["mcpServers"]["hermes"].clone())
        .collect();
    assert_eq!(entries.len(), 3);
    for entry in entries {
        assert_eq!((&entry["command"], &entry["args"][0]), (&json!("hermes-browser"), &json!("mcp")));
        let flags: Vec<_> = entry["args"].as_array().unwrap()[1..].iter().map(|flag| flag.as_str().unwrap()).collect();
        assert_has(&Stdio::start(&env, &flags).call("navigate", json!({"url": page})), &["City"]);
        let approved = entry["autoApprove"].as_array().into_iter().flatten().map(|tool| tool.as_str().unwrap());
        approved.for_each(|tool| assert_lacks(&env.run(&["call", tool]).1, &["unknown_tool"]));
    }

    assert_eq!(env.run(&["install-skill", "skills"]).0, 0);
    let file = env.dir.join("skills/hermes-browser/SKILL.md");
    for line in std::fs::read_to_string(&file).unwrap().lines().filter_map(|line| line.strip_prefix("hermes-browser "))
    {
        let words: Vec<_> = line.split('#').next().unwrap().split_whitespace().collect();
        let flags: Vec<_> = words
            .iter()
            .copied()
            .filter(|word| word.starts_with("--"))
            .map(|flag| flag.replace("--out", "out"))
            .collect();
        let (code, help) = env.run(&[words[0], "--help"]);
        assert!(code == 0 && flags.iter().all(|flag| help.contains(flag)), "{line}");
    }
    std::fs::write(&file, "mine").unwrap();
    assert_has(&env.run(&["install-skill", "skills"]).1, &["--force"]);
}
