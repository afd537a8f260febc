//! Judges what a field holds against what was entered.

#[derive(Debug, PartialEq)]
pub(super) enum Kept {
    Whole,
    Reformatted,
    Lost,
}

/// How much of `wanted` a field kept. An editor lays out white space in its own way.
pub(super) fn compare(wanted: &str, before: &str, now: &str, is_editor: bool) -> Kept {
    let essence = |text: &str| text.to_lowercase().replace(|character: char| !character.is_alphanumeric(), "");
    let number = |text: &str| text.replace(',', "").trim().parse::<f64>().ok();
    if now == wanted || (is_editor && now.split_whitespace().eq(wanted.split_whitespace())) {
        Kept::Whole
    } else if (!now.is_empty() && essence(now) == essence(wanted))
        || number(now).is_some_and(|now| Some(now) == number(wanted))
    {
        Kept::Reformatted
    } else if now == before || is_left_of(&essence(wanted), &essence(now)) || wanted.is_empty() {
        Kept::Lost
    } else {
        Kept::Reformatted
    }
}

/// Whether dropping characters from `whole` can give `rest`.
fn is_left_of(whole: &str, rest: &str) -> bool {
    let mut whole = whole.chars();
    rest.chars().all(|kept| whole.any(|character| character == kept))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reformatted_value_is_told_from_a_lost_one() {
        for (wanted, before, now, kept) in [
            ("abc", "", "abc", Kept::Whole),
            ("abc", "", "ABC", Kept::Reformatted),
            ("5551234", "555-1234", "555-1234", Kept::Reformatted),
            ("1.50", "", "1.5", Kept::Reformatted),
            ("abc", "", "", Kept::Lost),
            ("abcdef", "", "abc", Kept::Lost),
            ("print(100)", "", "prnt(1)", Kept::Lost),
            ("new", "old", "old", Kept::Lost),
            ("", "old", "old", Kept::Lost),
        ] {
            assert_eq!(compare(wanted, before, now, false), kept, "{wanted} → {now}");
        }
    }
}
