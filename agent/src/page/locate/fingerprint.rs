//! Finds an element again by its role and name, on a page that may have changed since.

use crate::base::error::fail;
use crate::page::Result;
use crate::page::handle::Page;
use crate::rpc::ops;
use crate::storage::ElementFingerprint;
use crate::tabs::Element;

impl Page<'_> {
    /// The one element that fits, once it is there. It never settles for a near one.
    pub async fn find_by_fingerprint(&self, wanted: &ElementFingerprint) -> Result<Element> {
        loop {
            let mut found = Vec::new();
            let op = ops::FindByFingerprint { role: wanted.role.clone(), name: wanted.name.clone() };
            for (frame, reply) in self.call_in_every_frame(op).await? {
                found.extend(reply.value.into_iter().map(|(id, fingerprint)| {
                    (Element { frame: frame.clone(), document: reply.document, id }, fingerprint)
                }));
            }
            let only = |fits: &dyn Fn(&ElementFingerprint) -> bool| {
                let mut fitting = found.iter().filter(|(_, fingerprint)| fits(fingerprint));
                match (fitting.next(), fitting.next()) {
                    (Some((element, _)), None) => Some(element.clone()),
                    _ => None,
                }
            };
            // The last "Delete" of a list is not the one that was pressed among ten, and an id may count rows.
            let was_alone = wanted.among <= 1;
            let chosen = only(&|_| was_alone)
                .or_else(|| only(&|fingerprint| !wanted.around.is_empty() && fingerprint.around == wanted.around))
                .or_else(|| {
                    only(&|fingerprint| {
                        (was_alone || wanted.name.is_empty())
                            && !wanted.field.is_empty()
                            && fingerprint.field == wanted.field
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
