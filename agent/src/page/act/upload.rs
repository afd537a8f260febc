//! Uploads files by opening a control's picker and answering it.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use super::action::Action;
use crate::Code;
use crate::base::error::fail;
use crate::page::Result;
use crate::page::locate::target::Locator;
use crate::rpc::{FieldInfo, FieldKind, ops};
use crate::tabs::{Element, Tab, Upload};

/// How long a file picker may take to open, and its files to reach the page.
const PICKER_TIMEOUT: Duration = Duration::from_secs(2);

impl Action<'_> {
    /// Gives the names of the files that the page received.
    pub(super) async fn upload(
        &mut self,
        locator: &Locator,
        element: &Element,
        field: &FieldInfo,
        files: &[String],
    ) -> Result<Value> {
        let paths: Vec<_> =
            files.iter().map(|path| self.page.env.files.readable(path)).collect::<crate::Result<_>>()?;
        if paths.is_empty() {
            fail!(InvalidArgs, "\"value\" lists no file to upload.");
        }
        let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
        let what = format!("upload {} through {}", names.join(", "), field.label);
        self.authorize_high_risk("uploads", what, &element.frame).await?;

        self.page.with_tab_mut(|tab| tab.prompts.offer_files(paths))?;
        if field.kind == FieldKind::File {
            self.start_tracking(&element.frame).await?;
            self.page.call_on(element, ops::ExpectFiles {}).await?;
        } else {
            self.page.call(&element.frame, ops::ExpectFiles {}).await?;
            self.click_on_the_way(locator, &element.frame).await?;
        }
        let was_taken = |tab: &Tab| match tab.prompts.upload() {
            Some(Upload::Offered(_)) => None,
            upload => Some(matches!(upload, Some(Upload::Taken))),
        };
        let mut taken = self.page.until(PICKER_TIMEOUT, was_taken).await?;
        if taken.is_none() && field.kind != FieldKind::File {
            self.page.call_on(element, ops::DropFiles {}).await?;
            taken = self.page.until(PICKER_TIMEOUT, was_taken).await?;
        }
        let no_picker = || {
            Code::NotActionable.because(format!(
                "{} opened no file picker and took no drop, so nothing was uploaded. It may be disabled; or target \
                 the page's file input, hidden or not.",
                field.label
            ))
        };
        match taken {
            Some(true) => self.mark_dispatched(),
            Some(false) => fail!(ValueRejected, "{} takes one file, and {} were given.", field.label, names.len()),
            None => return Err(no_picker().into()),
        }

        let deadline = Instant::now() + PICKER_TIMEOUT;
        while Instant::now() < deadline {
            let received = self.page.call(&element.frame, ops::ReceivedFiles {}).await?;
            if received.value.as_ref().is_some_and(Vec::is_empty) {
                return Err(no_picker().into());
            }
            // A page that submits as soon as it has the files is gone already.
            if received.value.is_some() || received.document != element.document {
                self.settle(&element.frame, false).await?;
                return Ok(json!(received.value));
            }
            self.page.next_change().await?;
        }
        fail!(
            ValueRejected,
            "The picker was given the files, but the page never received them. Check that they can be read."
        )
    }
}
