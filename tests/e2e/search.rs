use hermes_tests::*;
use serde_json::json;

#[test]
fn each_engines_markup_gives_its_results_and_no_ads() {
    let env = TestEnv::default();
    let browser = env.serve(&[]);
    for (engine, ad, result, end) in [
        (
            "duckduckgo",
            "<div class=serp__results><div class=result--ad><a class=result__a href=//ad.test>Ad</a></div>",
            "<div><h2><a class=result__a href='https://duckduckgo.com/l/?uddg=https%3A%2F%2Fa.test%2FN'>Title \
             N</a></h2><a class=result__snippet>About N</a></div>",
            "<p class=no-results>",
        ),
        (
            "google",
            "<div id=rso><div data-text-ad><a href=//ad.test><h3>Ad</h3></a></div>",
            "<div><a href='/url?q=https://a.test/N'><h3>Title N</h3>a.test</a><div class=VwiC3b>About N</div></div>",
            "<p id=botstuff>",
        ),
        (
            "bing",
            "<ol id=b_results><li class='b_ad b_algo'><h2><a href=//ad.test>Ad</a></h2>",
            "<li class=b_algo><h2><a href=https://a.test/N>Title N</a></h2><div class=b_caption><p>About N</div>",
            "<li class=b_no>",
        ),
        (
            "naver",
            "<div id=main_pack><div id=power_link_body><a class=link_tit href=//ad.test>Ad</a></div>",
            "<div><a href=https://a.test/N><span class=sds-comps-text-type-headline1>Title N</span></a><p \
             class=sds-comps-text-type-body1>About N</div>",
            "<p id=notfound>",
        ),
        (
            "baidu",
            "<div id=content_left><div class=c-container cmatchid=1><h3><a href=//ad.test>Ad</a></h3></div>",
            "<div class=c-container mu=https://a.test/N><h3><a href=/link?url=opaque>Title N</a></h3><p \
             class=c-abstract>About N</div>",
            "<p class=nors>",
        ),
        (
            "any other",
            "<nav><a href=/a>A long link in a menu</a><a href=/b>And another long one</a></nav><div class=hit><h3><a \
             href=//ad.test>Buy it</a></h3><small>Sponsored</small></div>",
            "<div class=hit><h3><a href=https://a.test/N>Title N</a></h3><p>About N</div>",
            "",
        ),
    ] {
        let results = |html: String| {
            browser.open(&env.site.page(&html)).ok();
            browser.call("extract_search_results", json!({})).ok()["results"].clone()
        };
        let expected = ["1", "2"].map(|number| {
            json!({
                "title": format!("Title {number}"),
                "url": format!("https://a.test/{number}"),
                "snippet": format!("About {number}"),
            })
        });
        assert_eq!(
            results(format!("{ad}{}{}", result.replace('N', "1"), result.replace('N', "2"))),
            json!(expected),
            "{engine}"
        );
        assert_eq!(results(format!("{ad}{end}")), json!([]), "{engine}");
    }
}

#[test]
fn an_engine_from_the_settings_is_searched_and_a_challenge_is_blocked() {
    let env = TestEnv::default();
    env.site.handle("/find", |request| match request.query.as_str() {
        "q=robot" => Answer::page("<div class=g-recaptcha></div>"),
        "q=busy" => Answer::page("Later").status(429),
        query => Answer::page(&format!("<p><a class=hit href=/one>{query}</a><i>Only</i>")),
    });
    let browser = env.serve(&[]);
    let settings = format!(
        "search_engine = 'wiki'\n[[engines]]\nname = 'wiki'\nurl = '{}/find?q={{query}}'\ntitle = '.hit'\nsnippet = \
         'i'",
        env.site.origin
    );
    std::fs::write(env.profile.join("settings.toml"), settings).unwrap();
    let search = |query: &str| browser.call("search", json!({"query": query}));
    assert_eq!(
        search("고 &x").ok()["results"],
        json!([{"title": "q=%EA%B3%A0%20%26x", "url": format!("{}/one", env.site.origin), "snippet": "Only"}])
    );
    search("robot").fails("blocked", "challenge");
    search("busy").fails("blocked", "429");
    browser.call("search", json!({"query": "a", "engine": "wikki"})).fails("invalid_args", "\"wiki\"");

    browser
        .call(
            "policy",
            json!({
                "action": "intercept.enable",
                "rules": [
                    {
                        "url": "https://search.naver.com/search.naver?query=cat",
                        "type": "mock",
                        "body": "<p id=main_pack><a class=link_tit href=/cat>Cat</a>",
                    },
                    {"url": "*", "type": "block"},
                ],
            }),
        )
        .ok();
    assert_eq!(browser.call("search", json!({"query": "cat", "engine": "naver"})).ok()["results"][0]["title"], "Cat");
}

#[test]
fn a_result_whose_link_is_opaque_names_its_site() {
    let env = TestEnv::default();
    let browser = env.show(
        "<div id=rso><div><a href='/goto?url=CAESb'><h3>Tides</h3><cite>https://www.sea.test › tables</cite></a></div>
        <div><a href='https://b.test/'><h3>Waves</h3><cite>b.test</cite></a></div></div>",
    );
    let results = browser.call("read", json!({"mode": "results"})).ok()["results"].take();
    assert_eq!((&results[0]["site"], results[1].get("site")), (&json!("www.sea.test"), None));
}
