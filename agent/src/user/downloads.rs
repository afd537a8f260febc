//! The files that the user saves from a page.

use std::time::Duration;

use url::Url;

use super::controller::UserController;
use crate::base::ids::TabId;
use crate::engine::{Command, GlobalCommand, RequestId, Script};
use crate::page::Page;
use crate::tabs::TabSet;

const PRINT_TIMEOUT: Duration = Duration::from_secs(30);

impl UserController {
    /// Downloads the target of a link, or an image.
    pub fn save_url(&self, id: TabId, url: Url) {
        let command = if matches!(url.scheme(), "http" | "https") {
            Command::SaveUrl(url)
        } else {
            // Only the page has the bytes of a blob, and its hooks save what such a link leads to.
            let link = serde_json::json!({"href": url, "download": ""});
            let source = format!("Object.assign(document.createElement('a'), {link}).click()");
            Command::Run(Script { frame: None, source, timeout: Duration::ZERO })
        };
        self.browser.engine.notify(id, command);
    }

    /// Saves the page as a PDF among the downloads. A PDF is saved as it is.
    pub fn save_as_pdf(&self, id: TabId) {
        let user = self.clone();
        self.runtime.spawn(async move {
            match user.pdf_of(id).await {
                Ok(save) => user.browser.engine.notify(id, save),
                Err(error) => user.announce(format!("The page was not printed. {}", error.message)),
            }
        });
    }

    async fn pdf_of(&self, id: TabId) -> crate::Result<Command> {
        let env = self.page_env();
        let page = Page::observe(&env, id, PRINT_TIMEOUT);
        if page.with_tab(|tab| tab.navigation.shows_pdf())? {
            return Ok(Command::SavePdf);
        }
        let title = page.with_tab(|tab| tab.navigation.title().replace(['/', '\\'], "-"))?;
        let name = format!("{}.pdf", if title.trim().is_empty() { "page" } else { &title });
        Ok(Command::SaveFile { name, bytes: page.print(crate::page::Paper::A4).await?.bytes })
    }

    pub fn cancel_download(&self, id: RequestId) {
        drop(self.browser.engine.global(GlobalCommand::CancelDownload(id)));
    }

    /// Empties the list. The files stay.
    pub fn clear_downloads(&self) {
        self.change(TabSet::forget_ended_downloads);
    }
}
