//! The PDF files that a tab shows, and the requests for the pictures of their pages.

use std::sync::Arc;

use bytes::Bytes;
use hermes_agent::engine::Event;
use http::{HeaderMap, HeaderValue, header};
use servo::{WebResourceLoad, WebResourceResponse};
use servo_base::generic_channel::GenericCallback;
use url::Url;

use super::EngineMessage;
use super::tab::Tab;
use super::worker::EngineContext;
use crate::pdf::PdfDocument;
use crate::proxy::Purpose;

/// Each has a process.
const MAX_OPEN: usize = 6;

pub struct OpenPdf {
    document: Arc<PdfDocument>,
    /// The tab's address when it came, which for a frame is the page around it.
    page: Option<Url>,
}

impl Tab {
    pub fn present_pdf(&mut self, context: &EngineContext, url: Url, bytes: Vec<u8>, html: GenericCallback<String>) {
        let document = Arc::new(PdfDocument::new(url.clone(), context.proxy.name_of_pdf(&url), bytes.into()));
        if self.pdfs.len() == MAX_OPEN {
            self.pdfs.remove(0);
        }
        let page = self.history.current().cloned();
        self.pdfs.push(OpenPdf { document: document.clone(), page });
        context.events.emit(self.id, Event::PdfShown(url));
        let saving = self.config.downloads_pdfs.then(|| self.download(context, &document));
        tokio::spawn(async move {
            let page = document.open().await;
            // So that the call which waits for the page reports the file too.
            if let Some(saving) = saving {
                saving.await.ok();
            }
            // The page may have been left meanwhile.
            let _ = html.send(page);
        });
    }

    pub fn save_pdf(&self, context: &EngineContext) {
        let shown = self.pdfs.iter().rfind(|pdf| self.history.current().is_some_and(|url| pdf.is_at(url)));
        if let Some(pdf) = shown {
            self.download(context, &pdf.document);
        }
    }

    fn download(&self, context: &EngineContext, pdf: &PdfDocument) -> tokio::task::JoinHandle<()> {
        context.proxy.save_file(self.request_info(Purpose::Subresource), pdf.url.clone(), &pdf.name, pdf.bytes.clone())
    }

    /// Servo keeps the pages beside the current one alive.
    pub fn close_distant_pdfs(&mut self) {
        let history = &self.history;
        self.pdfs.retain(|pdf| history.is_near(|url| pdf.is_at(url) || pdf.page.as_ref() == Some(url)));
    }

    /// The request waits here, since Servo's half of it cannot leave this thread.
    pub fn draw_pdf_picture(&mut self, context: &EngineContext, load: WebResourceLoad) {
        let (tab, number, url) = (self.id, context.next_number(), load.request().url.clone());
        let document = self.pdfs.iter().map(|pdf| pdf.document.clone()).find(|document| document.has_picture(&url));
        let Some(document) = document else { return load.intercept(WebResourceResponse::new(url)).cancel() };
        self.pdf_pictures.insert(number, load);
        let mailbox = context.mailbox.clone();
        tokio::spawn(async move {
            mailbox.post(EngineMessage::PdfPicture { tab, number, png: document.picture(&url).await.ok() });
        });
    }

    pub fn send_pdf_picture(&mut self, number: u64, png: Option<Bytes>) {
        let Some(load) = self.pdf_pictures.remove(&number) else { return };
        let headers = HeaderMap::from_iter([
            (header::CONTENT_TYPE, HeaderValue::from_static("image/png")),
            (header::CACHE_CONTROL, HeaderValue::from_static("no-store")),
        ]);
        let head = WebResourceResponse::new(load.request().url.clone()).headers(headers);
        let mut response = load.intercept(head);
        let Some(png) = png else { return response.cancel() };
        response.send_body_data(png.into());
        response.finish();
    }
}

impl OpenPdf {
    fn is_at(&self, url: &Url) -> bool {
        url[..url::Position::AfterQuery] == self.document.url[..url::Position::AfterQuery]
    }
}
