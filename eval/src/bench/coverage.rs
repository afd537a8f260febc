//! Whether a short snapshot is short by leaving things out. What all the peers agree on is taken to be on the page.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

static CONTROL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^[\s\-']*(?:uid=\w+ )?(?:link|button|textbox|searchbox|checkbox|radio|combobox)\b")
        .expect("a constant")
});
/// The peers' own notation, which they share.
const NOTATION: [&str; 2] = ["level", "ref"];

#[derive(Default)]
pub struct Coverage {
    pub words: usize,
    pub controls: usize,
    pub lost_words: Vec<String>,
    pub lost_controls: usize,
}

impl Coverage {
    pub fn add(&mut self, ours: &str, peers: &[&str]) {
        let agreed = peers.iter().map(|peer| words(peer)).reduce(|all, next| &all & &next).unwrap_or_default();
        // Where markup splits a word, the peers show its parts and this browser the whole.
        let flat = ours.to_lowercase();
        self.words += agreed.len();
        self.lost_words.extend(agreed.into_iter().filter(|word| !flat.contains(word) && !NOTATION.contains(&&**word)));
        let controls = peers.iter().map(|peer| CONTROL.find_iter(peer).count()).min().unwrap_or(0);
        self.controls += controls;
        self.lost_controls += controls.saturating_sub(CONTROL.find_iter(ours).count());
    }
}

fn words(text: &str) -> HashSet<String> {
    text.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.len() > 2).map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_every_peer_shows_counts_as_lost() {
        let mut coverage = Coverage::default();
        let peers = [
            "- link \"Home\" [ref=e1]\n- button \"Save\"\n- generic",
            "uid=1_1 link \"Home\"\nuid=1_2 button \"Save\"",
        ];
        coverage.add("link \"Home\" [e1]\n\"a button\"", &peers);
        assert_eq!((coverage.lost_words, coverage.lost_controls, coverage.controls), (vec!["save".to_owned()], 1, 2));
    }
}
