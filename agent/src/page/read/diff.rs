//! The snapshot lines that came, went or changed.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

/// What went matters less than what came, so a long run of it is counted rather than listed.
const MAX_GONE_IN_A_ROW: usize = 12;
/// Past this, the comparison settles for a correct but longer answer.
const TIME_LIMIT: Duration = Duration::from_millis(250);

pub(super) fn changes(before: &str, after: &str) -> String {
    let indented: Vec<_> = after.lines().collect();
    let [old, new] = [before, after].map(|text| text.lines().map(str::trim_start).collect::<Vec<_>>());
    let operations =
        similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + TIME_LIMIT));
    let hunks: Vec<_> = operations
        .iter()
        .map(|operation| operation.as_tag_tuple())
        .filter(|(tag, ..)| *tag != DiffTag::Equal)
        .collect();
    let went = by_ref(hunks.iter().flat_map(|(_, gone, _)| &old[gone.clone()]));
    let came = by_ref(hunks.iter().flat_map(|(_, _, added)| &new[added.clone()]));

    let mut text = String::new();
    for (_, gone, added) in hunks {
        let gone: Vec<_> = old[gone]
            .iter()
            .filter(|line| !ref_in(line).is_some_and(|reference| came.contains_key(reference)))
            .collect();
        text.extend(gone.iter().take(MAX_GONE_IN_A_ROW).map(|line| format!("- {line}\n")));
        if gone.len() > MAX_GONE_IN_A_ROW {
            text += &format!("- … and {} more lines\n", gone.len() - MAX_GONE_IN_A_ROW);
        }
        let margin = added.clone().map(|at| indented[at].len() - new[at].len()).min().unwrap_or(0);
        for at in added {
            match ref_in(new[at]).and_then(|reference| went.get(reference)) {
                Some(was) if *was != new[at] && was.replace(" focused [", " [") == new[at] => {}
                Some(_) => text += &format!("~ {}\n", &indented[at][margin..]),
                None => text += &format!("+ {}\n", &indented[at][margin..]),
            }
        }
    }
    text
}

fn by_ref<'a>(lines: impl Iterator<Item = &'a &'a str>) -> HashMap<&'a str, &'a str> {
    lines.filter_map(|line| Some((ref_in(line)?, *line))).collect()
}

fn ref_in(line: &str) -> Option<&str> {
    line.strip_suffix(']')?.rsplit_once(" [e").map(|(_, number)| number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_keeps_its_ref_has_changed() {
        let before = "\"Loading\"\ncheckbox \"Gift\" [e1]\nbutton \"Go\" focused [e2]\n";
        let after = "checkbox \"Gift\" checked focused [e1]\nbutton \"Go\" [e2]\nmain\n  \"Done\"\n";
        assert_eq!(
            changes(before, after),
            "- \"Loading\"\n~ checkbox \"Gift\" checked focused [e1]\n+ main\n+   \"Done\"\n"
        );
        assert_eq!(changes(before, before), "");
    }

    #[test]
    fn a_long_removal_is_counted() {
        let before: String = (0..100).map(|row| format!("\"{row}\"\n")).collect();
        assert!(changes(&before, "").ends_with("- \"11\"\n- … and 88 more lines\n"));
    }
}
