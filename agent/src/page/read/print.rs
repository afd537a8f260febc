//! Lays a page out on sheets of paper with its print styles, and takes a picture of each.

use std::time::Duration;

use super::pdf_file::{Paper, PdfFile};
use crate::base::error::fail;
use crate::base::geometry::{PageRect, overlap};
use crate::engine::{Command, Reply, Viewport};
use crate::page::Result;
use crate::page::handle::Page;
use crate::rpc::{Metrics, ops};
use crate::tabs::Frame;

/// The part of a sheet inside its margins, at twice the resolution of a screen.
const PIXEL_RATIO: f32 = 2.0;
const MAX_SHEETS: usize = 200;
/// A page that is wider than the paper is shrunk by at most this much.
const MAX_SHRINK: f32 = 2.0;
const RESIZE_POLL: Duration = Duration::from_millis(10);

pub(crate) struct Printed {
    pub bytes: Vec<u8>,
    pub sheets: usize,
}

/// Puts the page back on the screen as it was, also when the call is cancelled half way.
struct OnPaper<'p, 'c> {
    page: &'p Page<'c>,
}

impl Drop for OnPaper<'_, '_> {
    fn drop(&mut self) {
        self.page.set_paper(None);
    }
}

impl Page<'_> {
    pub async fn print(&self, paper: Paper) -> Result<Printed> {
        let before = self.metrics().await?.viewport();
        let printed = self.print_sheets(paper).await;
        // Scrolled only now, since the screen's layout has another height.
        self.metrics_at_width(before.width()).await?;
        self.notify(&Frame::TOP, ops::ScrollPageTo { x: before.min_x(), y: before.min_y(), shows_fixed: true });
        printed
    }

    async fn print_sheets(&self, paper: Paper) -> Result<Printed> {
        let sheet = paper.sheet();
        self.set_paper(Some(Viewport { width: sheet.0 as u32, height: sheet.1 as u32, scale: PIXEL_RATIO }));
        let _on_paper = OnPaper { page: self };
        self.metrics_at_width(sheet.0).await?;
        let _unfolded = self.unfold_pane().await?;
        let metrics = self.call(&Frame::TOP, ops::ScrollPageTo { x: 0.0, y: 0.0, shows_fixed: true }).await?.value;
        let mut texts = match self.command(Command::TextBoxes, self.reply_timeout()).await? {
            Ok(Reply::TextBoxes(texts)) => texts,
            Ok(_) => Vec::new(),
            Err(error) => return Err(self.explain(error)),
        };
        // What is covered in the picture must not be in the text under it.
        let (secrets, redactor) = (self.secret_areas().await?, self.env.secrets.output_redactor());
        texts.retain(|(text, area)| {
            !redactor.finds(text) && secrets.iter().all(|secret| overlap(*area, metrics.to_page(*secret)).is_none())
        });

        let width = metrics.page().width().clamp(sheet.0, sheet.0 * MAX_SHRINK);
        let areas = paginate(width, (width * sheet.1 / sheet.0).floor(), metrics.page().height(), &texts);
        if areas.len() > MAX_SHEETS {
            fail!(TooLarge, "The page would take more than {MAX_SHEETS} sheets, which is the most that are printed.");
        }
        let mut file = PdfFile::new(&self.with_tab(|tab| tab.navigation.title().to_owned())?, paper);
        for area in &areas {
            let picture = self.capture(metrics, *area, (sheet.0.max(sheet.1) * PIXEL_RATIO) as u32).await?;
            let on_sheet = texts.iter().filter(|(_, text)| area.contains(text.center()));
            file.add_sheet(picture, on_sheet);
        }
        Ok(Printed { bytes: file.finish(), sheets: areas.len() })
    }

    fn set_paper(&self, paper: Option<Viewport>) {
        let browser = &self.env.browser;
        browser.engine.notify(self.tab, Command::SetPrinting(paper.is_some()));
        browser.tabs.update(|tabs| {
            tabs.get_mut(self.tab).into_iter().for_each(|tab| tab.presentation.set_paper(paper));
            tabs.sync_views();
        });
    }

    /// A new size reaches the page some time after the engine has it.
    async fn metrics_at_width(&self, width: f32) -> Result<Metrics> {
        for _ in 0..100 {
            if (self.metrics().await?.viewport().width() - width).abs() < 1.0 {
                break;
            }
            tokio::time::sleep(RESIZE_POLL).await;
        }
        self.metrics().await
    }
}

/// Cuts the page into sheets, between its lines where it can.
fn paginate(width: f32, sheet_height: f32, height: f32, texts: &[(String, PageRect)]) -> Vec<PageRect> {
    let (mut sheets, mut top) = (Vec::new(), 0.0);
    while top < height - 1.0 && sheets.len() <= MAX_SHEETS {
        let mut bottom = top + sheet_height;
        let is_cut = |text: &&PageRect, at: f32| text.min_y() < at && at < text.max_y() - 1.0;
        while let Some(line) = texts.iter().map(|(_, text)| text).find(|text| is_cut(text, bottom)) {
            if line.min_y() < top + sheet_height * 0.75 {
                break;
            }
            bottom = line.min_y().floor();
        }
        sheets.push(euclid::rect(0.0, top, width, bottom.min(height) - top));
        top = bottom;
    }
    sheets
}
