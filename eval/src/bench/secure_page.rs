//! A page as real sites serve one: over HTTPS and HTTP/2, with 60 subresources, from a server 30 ms away.

use std::io::Cursor;

use anyhow::{Context, ensure};
use hermes_tests::{Answer, Site};

use super::candidate::Candidate;
use super::pages::{Workload, article};
use super::sample::{ComparisonTable, Sample};
use super::session::Session;
use crate::browser::Program;
use crate::report::progress;

const LATENCY_MS: u64 = 30;
const STYLE_SHEETS: usize = 10;
const SCRIPTS: usize = 20;
const IMAGES: usize = 30;

/// The page says how many of its subresources have taken effect.
const COUNTING: &str = "<p id=loaded></p><script>onload = () => loaded.textContent = `Loaded ${modules.length + \
                        [...document.styleSheets].filter((sheet) => sheet.cssRules.length).length + \
                        [...document.images].filter((image) => image.naturalWidth).length}`</script>";

pub fn serve() -> anyhow::Result<Site> {
    let site = Site::start("https://localhost");
    let add = |path: &str, kind, caching, body: Vec<u8>| {
        let answer = Answer::new(200, body).header("content-type", kind).header("cache-control", caching);
        site.route(path, answer.after(LATENCY_MS))
    };
    let subresource = |path: String, kind, body| add(&path, kind, "max-age=3600", body);

    let (mut head, mut images) = ("<script>const modules = []</script>".to_owned(), String::new());
    for number in 0..STYLE_SHEETS {
        let rule = |at| format!(".part-{number}-{at} > a:hover {{ margin: {at}px; color: #{at:03} }}\n");
        let url = subresource(format!("/{number}.css"), "text/css", (0..200).map(rule).collect::<String>().into());
        head += &format!("<link rel=stylesheet href={url}>");
    }
    for number in 0..SCRIPTS {
        let method = |at| format!("step{at}(items) {{ return items.map((item) => item * {at} + {number}) }},\n");
        let source = format!("modules.push({{ {} }})", (0..300).map(method).collect::<String>());
        head += &format!(
            "<script src={}></script>",
            subresource(format!("/{number}.js"), "text/javascript", source.into())
        );
    }
    for number in 0..IMAGES {
        let picture = image::RgbImage::from_fn(320, 200, |x, y| image::Rgb([x as u8, y as u8, number as u8 * 8]));
        let mut png = Cursor::new(Vec::new());
        picture.write_to(&mut png, image::ImageFormat::Png)?;
        let url = subresource(format!("/{number}.png"), "image/png", png.into_inner());
        images += &format!("<img src={url} width=320 height=200 alt='Figure {number}'>");
    }
    let html = article(5).replacen("<nav>", &format!("{head}<nav>"), 1) + &images + COUNTING;
    add("/", "text/html", "no-cache", html.into());
    site.route("/favicon.ico", Answer::new(204, ""));
    Ok(site)
}

pub fn run<'c>(
    program: &Program,
    candidates: &'c [Candidate],
    workload: &Workload,
    rounds: u32,
) -> anyhow::Result<ComparisonTable<'c>> {
    let site = workload.secure_site();
    let loaded = format!("Loaded {}", STYLE_SHEETS + SCRIPTS + IMAGES);
    let scripts_served = || site.requests().iter().filter(|request| request.path.ends_with(".js")).count();
    let [mut first, mut second] = [(); 2].map(|()| vec![Sample::default(); candidates.len()]);
    let bar = progress(candidates.len() * rounds as usize, program.verbose);
    for _ in 0..rounds {
        for (place, candidate) in candidates.iter().enumerate() {
            let mut session = Session::start(candidate, program, workload)?;
            let mut visit = || session.time_visit(workload, &site.origin, &loaded).context(candidate.name.clone());
            first[place].add(visit()?);
            let served = scripts_served();
            second[place].add(visit()?);
            ensure!(scripts_served() == served, "{} has not used its cache.", candidate.name);
            bar.inc(1);
        }
    }
    let mut table = ComparisonTable::new("HTTPS, 60 subresources", candidates);
    table.add("First visit, ms", &first);
    table.add("Second visit, ms", &second);
    Ok(table)
}
