//! Judges what a field holds against what was entered.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Debug, PartialEq)]
pub(super) enum ValueMatch {
    Whole,
    Reformatted,
    Lost,
}

/// How much of `wanted` a field kept. An editor lays out white space in its own way.
pub(super) fn compare_value(wanted: &str, before: &str, now: &str, is_editor: bool) -> ValueMatch {
    if now == wanted || (is_editor && now.split_whitespace().eq(wanted.split_whitespace())) {
        return ValueMatch::Whole;
    }
    if wanted.trim().contains('\n') && words(now).len() < words(wanted).len() {
        return ValueMatch::Lost;
    }
    let (wanted_numbers, numbers) = (readings_as_number(wanted), readings_as_number(now));
    let is_kept = if !wanted_numbers.is_empty() && !numbers.is_empty() && letters(wanted).starts_with(char::is_numeric)
    {
        wanted_numbers.iter().any(|number| numbers.contains(number))
    } else {
        !now.is_empty() && (words(now) == words(wanted) || only_adds_to(wanted, before, now))
    };
    if is_kept { ValueMatch::Reformatted } else { ValueMatch::Lost }
}

/// What a field that held `before` should hold after `text` was typed at its caret, wherever that was.
pub(super) fn wanted_at_caret(text: &str, before: &str, now: &str) -> String {
    let [text, before, squeezed] = [text, before, now].map(without_whitespace);
    let fits = |(at, _): (usize, char)| {
        let (head, rest) = squeezed.split_at(at);
        rest.strip_prefix(&text).is_some_and(|tail| before.strip_prefix(head).is_some_and(|rest| rest.ends_with(tail)))
    };
    if text.is_empty() || squeezed.char_indices().any(fits) { now.to_owned() } else { before + &text }
}

pub(super) fn without_whitespace(text: &str) -> String {
    text.split_whitespace().collect()
}

pub(super) fn letters(text: &str) -> String {
    text.to_lowercase().replace(|character: char| !character.is_alphanumeric(), "")
}

/// Leading zeros do not count, so that `3/9/2027` is `03/09/2027`.
fn words(text: &str) -> Vec<String> {
    let words = text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word.trim_start_matches('0').to_lowercase()).collect()
}

/// Whether the page has only put something around the text, such as a country code or the rest of a suggestion.
fn only_adds_to(wanted: &str, before: &str, now: &str) -> bool {
    let [wanted, before, now] = [wanted, before, now].map(letters);
    let Some((head, tail)) = now.split_once(&wanted) else { return false };
    let repeats = |text: &str| !text.is_empty() && (head.contains(text) || tail.contains(text));
    now == wanted || (!wanted.is_empty() && now != before && !repeats(&wanted) && !repeats(&before))
}

/// The values of a text that is one number, with a point and with a comma as its decimal mark. It may have a unit.
fn readings_as_number(text: &str) -> Vec<f64> {
    static FORMS: LazyLock<[(Regex, char); 2]> = LazyLock::new(|| {
        [('.', ','), (',', '.')].map(|(decimal, group)| {
            let whole = format!("[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{2}})*(?:[{group}'\\s][0-9]{{3}})+|[0-9]{{0,15}}");
            let pattern = format!("^[^0-9.,-]*(-?)[^0-9.,]*((?:{whole})(?:[{decimal}][0-9]*)?)[^0-9]*$");
            (Regex::new(&pattern).expect("the pattern is a constant"), decimal)
        })
    });
    let read = |(form, decimal): &(Regex, char)| {
        let found = form.captures(text)?;
        let digits = found[2].replace(|character: char| !character.is_ascii_digit() && character != *decimal, "");
        format!("{}{}", &found[1], digits.replace(',', ".")).parse().ok()
    };
    // "1,000" can be read both ways, but "12.50" and "1250" only as themselves.
    FORMS.iter().filter_map(read).collect()
}

#[cfg(test)]
mod tests {
    use super::ValueMatch::{Lost, Reformatted, Whole};
    use super::*;

    #[test]
    fn a_reformatted_value_is_told_from_a_lost_one() {
        for (wanted, before, now, kept) in [
            ("abc", "", "abc", Whole),
            ("abc", "", "ABC", Reformatted),
            ("5551234", "555-1234", "555-1234", Reformatted),
            ("5551234567", "", "+1 (555) 123-4567", Reformatted),
            ("4111111111111111", "", "4111 1111 1111 1111", Reformatted),
            ("3/9/2027", "", "03/09/2027", Reformatted),
            ("Lon", "", "London", Reformatted),
            ("abc", "", "", Lost),
            ("abcdef", "", "abc", Lost),
            ("print(100)", "", "prnt(1)", Lost),
            ("new", "old", "old", Lost),
            ("new", "old words", "old wordsnew", Lost),
            ("twice", "", "twicetwice", Lost),
            ("First line", "", "irst lineF", Lost),
            ("one\ntwo", "", "onetwo", Lost),
            ("", "old", "old", Lost),
        ] {
            assert_eq!(compare_value(wanted, before, now, false), kept, "{wanted} → {now}");
        }
    }

    #[test]
    fn another_number_is_lost_however_it_is_written() {
        for (wanted, now) in
            [("1.50", "1.5"), ("2500", "$2,500.00"), ("2500", "2.500 €"), ("12.50", "12,50"), ("5", "5 kg")]
        {
            assert_eq!(compare_value(wanted, "", now, false), Reformatted, "{wanted} → {now}");
        }
        for (wanted, now) in
            [("12.50", "1250"), ("2500", "10002500"), ("2500", "$25.00"), ("-5", "5"), ("1.239", "1.24")]
        {
            assert_eq!(compare_value(wanted, "", now, false), Lost, "{wanted} → {now}");
        }
    }

    #[test]
    fn text_at_the_caret_may_stand_anywhere() {
        assert_eq!(wanted_at_caret("est", "Dear, welcome", "Dearest, welcome"), "Dearest, welcome");
        assert_eq!(wanted_at_caret("Hi", "Dear Ann", "Hi Ann"), "Hi Ann");
        assert_ne!(wanted_at_caret("est", "Dear", "Dears"), "Dears");
    }
}
