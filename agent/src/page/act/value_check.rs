//! Judges what a field holds against what was entered.

#[derive(Debug, PartialEq)]
pub(super) enum ValueMatch {
    Whole,
    Reformatted,
    Lost,
}

/// How much of `wanted` a field kept. An editor lays out white space in its own way.
pub(super) fn compare_value(wanted: &str, before: &str, now: &str, is_editor: bool) -> ValueMatch {
    let letters = |text: &str| text.to_lowercase().replace(|character: char| !character.is_alphanumeric(), "");
    let number = |text: &str| text.replace(',', "").trim().parse::<f64>().ok();
    if now == wanted || (is_editor && now.split_whitespace().eq(wanted.split_whitespace())) {
        ValueMatch::Whole
    } else if (!now.is_empty() && letters(now) == letters(wanted))
        || number(now).is_some_and(|now| Some(now) == number(wanted))
    {
        ValueMatch::Reformatted
    } else if now == before || is_subsequence(&letters(wanted), &letters(now)) || wanted.is_empty() {
        ValueMatch::Lost
    } else {
        ValueMatch::Reformatted
    }
}

/// Whether dropping characters from `whole` can give `rest`.
fn is_subsequence(whole: &str, rest: &str) -> bool {
    let mut whole = whole.chars();
    rest.chars().all(|kept| whole.any(|character| character == kept))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reformatted_value_is_told_from_a_lost_one() {
        for (wanted, before, now, kept) in [
            ("abc", "", "abc", ValueMatch::Whole),
            ("abc", "", "ABC", ValueMatch::Reformatted),
            ("5551234", "555-1234", "555-1234", ValueMatch::Reformatted),
            ("1.50", "", "1.5", ValueMatch::Reformatted),
            ("abc", "", "", ValueMatch::Lost),
            ("abcdef", "", "abc", ValueMatch::Lost),
            ("print(100)", "", "prnt(1)", ValueMatch::Lost),
            ("new", "old", "old", ValueMatch::Lost),
            ("", "old", "old", ValueMatch::Lost),
        ] {
            assert_eq!(compare_value(wanted, before, now, false), kept, "{wanted} → {now}");
        }
    }
}
