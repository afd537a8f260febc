//! The pages that are measured, on loopback.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use hermes_tests::Site;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::{large_pages, secure_page};
use crate::site::{self, Pages};

pub const ARTICLES: usize = 25;

const COUNTER: &str = "<!doctype html><title>Counter</title><label>Name <input></label><button \
                       onclick='count.textContent = `Count ${++count.dataset.n}`'>Add</button><p id=count \
                       data-n=0>Count 0";
const WORDS: &str = "river stone market evening signal harbour window letter garden engine winter north carries \
                     follows opens under beside quiet early narrow";

pub struct Workload {
    site: Site,
    secure_site: Site,
    /// Their paths on the site.
    articles: Vec<String>,
}

impl Workload {
    pub fn serve(folder: Option<&Path>) -> anyhow::Result<Self> {
        let mut pages = Pages::from([("/counter".to_owned(), COUNTER.to_owned())]);
        pages.extend(large_pages::all().into_iter().enumerate().map(|(at, page)| (format!("/large-{at}"), page.html)));
        pages.insert("/nesting".to_owned(), include_str!("nesting.html").to_owned());
        let generated = (0..ARTICLES).map(|number| (format!("/article-{number}"), article(number)));
        let articles = match folder {
            Some(folder) => saved_pages(folder)?,
            None => generated.clone().map(|(path, _)| path).collect(),
        };
        pages.extend(generated);
        let site = site::serve(pages, folder.into_iter().map(Path::to_owned).collect());
        Ok(Self { site, secure_site: secure_page::serve()?, articles })
    }

    pub fn origin(&self) -> &str {
        &self.site.origin
    }

    pub fn counter(&self) -> String {
        format!("{}/counter", self.origin())
    }

    pub fn secure_site(&self) -> &Site {
        &self.secure_site
    }

    /// By its place in [`large_pages::all`].
    pub fn large_page(&self, place: usize) -> String {
        format!("{}/large-{place}", self.origin())
    }

    /// Always as many: a folder with more is sampled evenly, and one with fewer is gone through again.
    pub fn articles(&self) -> impl Iterator<Item = String> {
        let count = self.articles.len();
        let place = move |number| if count >= ARTICLES { number * count / ARTICLES } else { number % count };
        (0..ARTICLES).map(move |number| format!("{}{}", self.origin(), self.articles[place(number)]))
    }
}

fn saved_pages(folder: &Path) -> anyhow::Result<Vec<String>> {
    let (mut left, mut found): (Vec<(PathBuf, String)>, _) = (vec![(folder.to_owned(), String::new())], Vec::new());
    while let Some((place, path)) = left.pop() {
        for entry in place.read_dir().with_context(|| format!("Cannot read the folder {}", place.display()))? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let path = format!("{path}/{}", utf8_percent_encode(&name, NON_ALPHANUMERIC));
            // A browser's "Save page" keeps frames and the like in such a folder.
            if entry.file_type()?.is_dir() && !name.ends_with("_files") {
                left.push((entry.path(), path));
            } else if [".html", ".htm"].iter().any(|ending| name.to_lowercase().ends_with(ending)) {
                found.push(path);
            }
        }
    }
    ensure!(!found.is_empty(), "{} holds no .html file.", folder.display());
    found.sort();
    Ok(found)
}

pub fn article(number: usize) -> String {
    let words: Vec<_> = WORDS.split(' ').collect();
    let phrase = |seed: usize, length: usize| {
        (0..length).map(|at| words[(number + seed * 7 + at * at) % words.len()]).collect::<Vec<_>>().join(" ")
    };
    let links =
        |count| (0..count).map(|at| format!("<li><a href=/topic-{at}>{}</a>", phrase(at, 2))).collect::<String>();
    let mut html = format!("<!doctype html><title>Article {number}</title><nav><ul>{}</ul></nav><main>", links(30));
    for part in 0..4 + number {
        let (heading, text, link) = (phrase(part, 4), phrase(part + 1, 40), phrase(part + 2, 3));
        let _ = write!(html, "<section><h2>{heading}</h2><p>{text} <a href=/note-{part}>{link}</a> <em>{text}</em>.");
        let _ = write!(html, "<table><tr><th>Year<th>Count<tr><td>{}<td>{part}</table></section>", 2000 + part);
    }
    html + &format!(
        "<form><label>Comment \
         <textarea></textarea></label><button>Preview</button></form></main><footer><ul>{}</ul></footer>",
        links(20)
    )
}
