//! The text of a snapshot, read back into nodes.

use std::sync::LazyLock;

use anyhow::Context;
use regex::Regex;

const QUOTED: &str = r#""(?:[^"\\]|\\.)*""#;

static LINE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        format!(r"^( *)([a-z]*)(?: ?({QUOTED}))?(?:.*? value=({QUOTED}))?.*?(?: box=([-\d,]+))?(?: \[(e\d+)\])?$");
    Regex::new(&pattern).expect("a constant pattern")
});

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    pub depth: usize,
    /// Empty for plain text, which is then the name.
    pub role: String,
    pub name: String,
    pub value: String,
    /// `x`, `y`, `width` and `height`.
    pub area: [f64; 4],
    pub reference: Option<String>,
}

impl Node {
    fn parse(line: &str) -> Option<Self> {
        let parts = LINE.captures(line)?;
        let quoted =
            |group| parts.get(group).and_then(|text| serde_json::from_str(text.as_str()).ok()).unwrap_or_default();
        let mut sides = parts.get(5).into_iter().flat_map(|area| area.as_str().split(',')).flat_map(str::parse);
        Some(Self {
            depth: parts[1].len() / 2,
            role: parts[2].to_owned(),
            name: quoted(3),
            value: quoted(4),
            area: std::array::from_fn(|_| sides.next().unwrap_or_default()),
            reference: parts.get(6).map(|reference| reference.as_str().to_owned()),
        })
    }

    /// The point that lies these shares of the way across and down its box.
    pub fn point(&self, across: f64, down: f64) -> (f64, f64) {
        let [x, y, width, height] = self.area;
        (x + width * across, y + height * down)
    }
}

pub struct Snapshot(pub Vec<Node>);

impl Snapshot {
    /// From a `browser_read` result, in which a blank line comes before the snapshot and the fence's end after it.
    pub fn parse(result: &str) -> Self {
        let lines = result.lines().skip_while(|line| !line.is_empty()).skip(1);
        Self(lines.take_while(|line| !line.starts_with("</")).filter_map(Node::parse).collect())
    }

    pub fn all(&self, role: &str) -> Vec<&Node> {
        self.0.iter().filter(|node| node.role == role).collect()
    }

    pub fn nth(&self, role: &str, index: usize) -> anyhow::Result<&Node> {
        self.all(role).get(index).copied().with_context(|| format!("The page has no {role} at index {index}"))
    }

    pub fn named(&self, role: &str, name: &str) -> anyhow::Result<&Node> {
        let found = self.all(role).into_iter().find(|node| node.name == name);
        found.with_context(|| format!("The page has no {role} named {name:?}"))
    }

    /// What follows the first node whose name passes `test`.
    pub fn after(&self, test: impl Fn(&str) -> bool) -> Self {
        Self(self.0.iter().skip_while(|node| !test(&node.name)).skip(1).cloned().collect())
    }

    /// Every name and text, on one line.
    pub fn text(&self) -> String {
        self.0.iter().map(|node| node.name.as_str()).filter(|name| !name.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_not_mistaken_for_a_value_or_a_ref() {
        let page = Snapshot::parse(
            "tabId: 1\n<page-1>\nurl: x\n\n\"Say [e9]\"\n  textbox \"a value=\\\"b\\\"\" required value=\"c\" \
             box=1,-2,3,4 [e5]\n</page-1>",
        );
        let text = Node { name: "Say [e9]".into(), ..Node::default() };
        let field = Node {
            depth: 1,
            role: "textbox".into(),
            name: "a value=\"b\"".into(),
            value: "c".into(),
            area: [1.0, -2.0, 3.0, 4.0],
            reference: Some("e5".into()),
        };
        assert_eq!(page.0, [text, field]);
    }
}
