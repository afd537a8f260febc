//! Reads a page as lines, with its frames spliced in and a ref on whatever can be acted on.

use std::fmt::Write;
use std::time::Duration;

use futures_util::future::{BoxFuture, join_all};
use serde_json::json;

use super::diff;
use crate::page::handle::Page;
use crate::page::{MAX_FRAME_DEPTH, Result};
use crate::rpc::{PageRows, RowMode, ops};
use crate::tabs::{Baseline, Element, Frame};
use crate::{Code, Error};

/// A frame that does not answer by then is marked so, and the rest of the page is still read.
const FRAME_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct ReadOptions {
    pub mode: RowMode,
    pub interactive: bool,
    pub geometry: bool,
    pub on_screen: bool,
}

pub(crate) struct Line {
    pub depth: usize,
    pub text: String,
    pub element: Option<Element>,
}

pub(crate) struct Snapshot {
    pub document: u64,
    pub lines: Vec<Line>,
    origin: String,
    title: String,
}

impl Page<'_> {
    #[tracing::instrument(level = "debug", skip_all)]
    pub async fn read(&self, options: ReadOptions, scope: Option<&Element>) -> Result<Snapshot> {
        let frame = scope.map_or(Frame::TOP, |element| element.frame.clone());
        let mut snapshot = self.read_frame(frame, options, scope, true).await?;
        // Now as well as at the gate, or searching the lines would tell a secret letter by letter.
        let redactor = self.env.secrets.output_redactor();
        for line in &mut snapshot.lines {
            redactor.string(&mut line.text);
        }
        if scope.is_none() {
            // The engine's own notice of a title can come later than this.
            self.with_tab_mut(|tab| tab.navigation.set_title(&snapshot.title))?;
        }
        Ok(snapshot)
    }

    /// The whole snapshot, which the next diff then starts from.
    pub async fn snapshot(&self) -> Result<String> {
        let snapshot = self.read(ReadOptions::default(), None).await?;
        let text = self.render(&snapshot.lines)?;
        self.with_tab_mut(|tab| {
            let documents = tab.navigation.documents();
            tab.memory.set_baseline(Baseline { text: text.as_str().into(), document: snapshot.document, documents });
        })?;
        Ok(text)
    }

    pub fn render<'l>(&self, lines: impl IntoIterator<Item = &'l Line>) -> Result<String> {
        let mut text = String::new();
        for line in lines {
            text.extend(std::iter::repeat_n("  ", line.depth.min(40)));
            text += &line.text;
            if let Some(element) = &line.element {
                let _ = write!(text, " [e{}]", self.ref_of(element)?);
            }
            text.push('\n');
        }
        Ok(text)
    }

    pub fn ref_of(&self, element: &Element) -> Result<u32> {
        self.with_tab_mut(|tab| tab.memory.ref_of(element, &self.env.browser.ref_counter))
    }

    /// The difference from the last snapshot, or all of a new document. `None` if the page cannot be read now.
    pub async fn changes(&self) -> Result<Option<String>> {
        let before = self.with_tab(|tab| tab.memory.baseline().cloned())?;
        let now = match self.usable_snapshot().await {
            Ok(now) => now,
            Err(error) if error.code() == Code::DialogOpen => return Ok(None),
            Err(error) if error.code() == Code::TabCrashed || self.is_closed() => return Err(error),
            Err(error) => {
                let cause = Error::from(error).text();
                self.warn(format!("The action was carried out, but the page could not be read afterwards. {cause}"));
                return Ok(None);
            }
        };
        let document = self.with_tab(|tab| tab.memory.baseline().map(|baseline| baseline.document))?;
        Ok(Some(match before {
            Some(before) if Some(before.document) == document => diff::changes(&before.text, &now),
            _ => now,
        }))
    }

    /// As [`Self::snapshot`], for a tab that may have crashed or gone to a file since it was locked.
    pub async fn usable_snapshot(&self) -> Result<String> {
        self.check_usable()?;
        self.snapshot().await
    }

    fn read_frame<'a>(
        &'a self,
        frame: Frame,
        options: ReadOptions,
        scope: Option<&'a Element>,
        is_outermost: bool,
    ) -> BoxFuture<'a, Result<Snapshot>> {
        Box::pin(async move {
            self.find_declared_roots(&frame).await?;
            let ReadOptions { mode, interactive, geometry, on_screen } = options;
            let op = ops::Rows { mode, interactive, geometry, on_screen };
            let reply = if is_outermost {
                self.call_scoped(&frame, scope, op).await?
            } else {
                self.call_within(&frame, op, FRAME_TIMEOUT).await?
            };
            let (document, PageRows { rows, title, origin }) = (reply.document, reply.value);
            let element = |id| Element { frame: frame.clone(), document, id };

            let iframes = rows
                .iter()
                .filter(|(.., is_frame)| *is_frame)
                .map(|(_, _, id, _)| self.read_inside(element(*id), options));
            let mut insides = join_all(iframes.collect::<Vec<_>>()).await.into_iter();
            let mut lines = Vec::with_capacity(rows.len());
            for (depth, text, id, is_frame) in rows {
                let line = Line { depth, text, element: (id != 0).then(|| element(id)) };
                match is_frame.then(|| insides.next()).flatten() {
                    Some(inside) => splice(&mut lines, line, inside?),
                    None => lines.push(line),
                }
            }
            Ok(Snapshot { document, lines, origin, title })
        })
    }

    /// `None` for a frame that cannot be read, which does not spoil the page around it.
    async fn read_inside(&self, iframe: Element, options: ReadOptions) -> Result<Option<Snapshot>> {
        if iframe.frame.depth() >= MAX_FRAME_DEPTH {
            return Ok(None);
        }
        let inside = async { self.read_frame(self.enter(&iframe).await?, options, None, false).await };
        match inside.await {
            Err(error) if matches!(error.code(), Code::DialogOpen | Code::TabCrashed) => Err(error),
            outcome => Ok(outcome.ok()),
        }
    }
}

/// Adds a frame's lines under its `<iframe>`'s line, or in its place if that line says nothing.
fn splice(lines: &mut Vec<Line>, mut iframe: Line, inside: Option<Snapshot>) {
    let mut depth = iframe.depth;
    if !iframe.text.is_empty() {
        match &inside {
            Some(inside) if inside.origin == "null" => {}
            Some(inside) => iframe.text += &format!(" origin={}", inside.origin),
            None => iframe.text += " unreadable",
        }
        lines.push(iframe);
        depth += 1;
    }
    lines.extend(
        inside.into_iter().flat_map(|inside| inside.lines).map(|line| Line { depth: line.depth + depth, ..line }),
    );
}

impl Snapshot {
    /// The lines that hold `wanted`, each with the lines it stands under and a few that stand under it.
    pub fn matching(&self, wanted: &str) -> Vec<&Line> {
        const CHILDREN_SHOWN: usize = 8;
        let wanted = wanted.to_lowercase();
        let quoted = json!(wanted).to_string();
        let mut keep = vec![false; self.lines.len()];
        let mut ancestors: Vec<usize> = Vec::new();
        for (at, line) in self.lines.iter().enumerate() {
            ancestors.retain(|ancestor| self.lines[*ancestor].depth < line.depth);
            let text = line.text.to_lowercase();
            if text.contains(&wanted) || text.contains(&quoted[1..quoted.len() - 1]) {
                // What is beside a match in a row or a list item is usually what was looked for.
                let record = ancestors
                    .iter()
                    .rev()
                    .take(2)
                    .copied()
                    .find(|above| ["row", "listitem"].contains(&self.lines[*above].text.as_str()));
                let top = record.unwrap_or(at);
                let under = self.lines[top + 1..]
                    .iter()
                    .take_while(|below| below.depth > self.lines[top].depth)
                    .take(CHILDREN_SHOWN)
                    .count();
                ancestors.iter().copied().chain([at]).chain(top..=top + under).for_each(|shown| keep[shown] = true);
            }
            ancestors.push(at);
        }
        self.lines.iter().zip(keep).filter_map(|(line, keep)| keep.then_some(line)).collect()
    }
}
