//! Keeps the `<think>` block that some local models begin with out of a reply.

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

#[derive(Default)]
pub(super) struct ReplyText {
    /// What came while it was unclear whether the reply had begun.
    held: String,
    has_begun: bool,
}

impl ReplyText {
    /// The part of this piece, and of what was held back, that belongs to the reply.
    pub fn push(&mut self, piece: &str) -> String {
        if self.has_begun {
            return piece.to_owned();
        }
        self.held += piece;
        let start = self.held.trim_start();
        let reply = match start.strip_prefix(OPEN) {
            Some(thought) => thought.split_once(CLOSE).map_or("", |(_, reply)| reply.trim_start()),
            None if OPEN.starts_with(start) => "",
            None => start,
        };
        self.has_begun = !reply.is_empty();
        reply.to_owned()
    }
}

/// Some chat templates open the block in the prompt, so that only its end is in the reply.
pub(super) fn drop_unopened_thought(reply: &mut String) {
    if let Some((thought, rest)) = reply.split_once(CLOSE)
        && !thought.contains(OPEN)
        && thought.ends_with('\n')
    {
        *reply = rest.trim_start().to_owned();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_leading_thought_is_left_out() {
        for (sent, shown) in [
            ("\n<think>Hm. 1 < 2</think>\n\nDone.", "Done."),
            ("Hm.\n</think>\n\nDone.", "Done."),
            ("<b>The tag is `<think>\n</think>`.", "<b>The tag is `<think>\n</think>`."),
        ] {
            let mut text = ReplyText::default();
            let mut reply: String = sent.chars().map(|letter| text.push(&letter.to_string())).collect();
            drop_unopened_thought(&mut reply);
            assert_eq!(reply, shown);
        }
    }
}
