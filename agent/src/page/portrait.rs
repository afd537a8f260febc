//! Finds an element again by its role and name, on a page that may have changed since.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Element, Page};
use crate::Result;
use crate::error::fail;
use crate::text::quote;

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Portrait {
    pub role: String,
    pub name: String,
    /// Its `name` or `id` attribute, and the words near it. They count only where role and name do not decide.
    pub field: String,
    pub around: String,
    /// How many elements had this role and name.
    pub among: usize,
}

impl std::fmt::Display for Portrait {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} {}", self.role, quote(if self.name.is_empty() { &self.field } else { &self.name }))
    }
}

impl Page<'_> {
    pub(super) async fn portray(&self, element: &Element) -> Result<Portrait> {
        self.ask_element(element, "portray", json!({})).await
    }

    /// The one element that fits, once it is there. It never settles for a near one.
    pub async fn find_portrayed(&self, wanted: &Portrait) -> Result<Element> {
        loop {
            let mut found = Vec::new();
            for (frame, answered) in self.ask_every_frame::<Vec<(u32, Portrait)>>("portrayed", json!(wanted)).await? {
                found.extend(answered.value.into_iter().map(|(id, portrait)| {
                    (Element { frame: frame.clone(), document: answered.document, id }, portrait)
                }));
            }
            let only = |fits: &dyn Fn(&Portrait) -> bool| {
                let mut fitting = found.iter().filter(|(_, portrait)| fits(portrait));
                fitting.next().filter(|_| fitting.next().is_none()).map(|(element, _)| element.clone())
            };
            // The last "Delete" of a list is not the one that was pressed among ten, and an id may count rows.
            let was_alone = wanted.among <= 1;
            let chosen = only(&|_| was_alone)
                .or_else(|| only(&|portrait| !wanted.around.is_empty() && portrait.around == wanted.around))
                .or_else(|| {
                    only(&|portrait| {
                        (was_alone || wanted.name.is_empty())
                            && !wanted.field.is_empty()
                            && portrait.field == wanted.field
                    })
                });
            match (chosen, found.len()) {
                (Some(element), _) => return Ok(element),
                _ if !self.time_left().is_zero() => self.next_change().await?,
                (None, 0) => fail!(NotFound, "The page has no {wanted}."),
                (None, count) => fail!(
                    Ambiguous,
                    "The page has {count} of {wanted}, and none can be told to be the one that was recorded."
                ),
            }
        }
    }
}
