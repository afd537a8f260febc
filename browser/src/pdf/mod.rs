//! Shows a PDF file as a page: a picture of each of its pages, with the text laid over it.
//!
//! The file is parsed by a confined process of its own. All that comes back is text, numbers and pictures.

mod process;
mod text;
mod viewer;

use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, bail};
use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use hermes_agent::base::text::random_hex;
pub use process::{FLAG, run};
use tokio::process::{Child, ChildStdin, ChildStdout};
use tokio_util::codec::{FramedRead, FramedWrite, LengthDelimitedCodec};
use url::Url;

/// A larger file is downloaded instead.
pub const MAX_BYTES: usize = 200 << 20;
const TIMEOUT: Duration = Duration::from_secs(60);
/// No server has this name. The engine answers for it.
const PICTURE_HOST: &str = "pdf.invalid";

pub struct PdfDocument {
    pub url: Url,
    pub name: String,
    pub bytes: Bytes,
    /// In the addresses of its pictures, so that no other page can ask for them.
    key: String,
    parser: tokio::sync::Mutex<Option<Parser>>,
}

struct Parser {
    requests: FramedWrite<ChildStdin, LengthDelimitedCodec>,
    answers: FramedRead<ChildStdout, LengthDelimitedCodec>,
    _process: Child,
}

pub fn is_picture(url: &Url) -> bool {
    url.host_str() == Some(PICTURE_HOST)
}

impl PdfDocument {
    pub fn new(url: Url, name: String, bytes: Bytes) -> Self {
        Self { url, name, bytes, key: random_hex(16), parser: Default::default() }
    }

    /// The page that shows the file, or that says why it cannot.
    pub async fn open(&self) -> String {
        let pages = async {
            let mut parser = Parser::start()?;
            let answer = parser.ask(self.bytes.clone()).await?;
            *self.parser.lock().await = Some(parser);
            serde_json::from_slice::<Result<Vec<text::Page>, String>>(&answer)?.map_err(anyhow::Error::msg)
        };
        match pages.await {
            Ok(pages) => viewer::page(&self.name, &format!("https://{PICTURE_HOST}/{}", self.key), &pages),
            Err(error) => viewer::refusal(&self.name, &error.to_string()),
        }
    }

    pub fn has_picture(&self, url: &Url) -> bool {
        url.path_segments().and_then(|mut segments| segments.next()) == Some(&self.key)
    }

    /// A PNG. The address ends with the page's number and the width in pixels.
    pub async fn picture(&self, url: &Url) -> anyhow::Result<Bytes> {
        let numbers = url.path().split('/').skip(2).map(str::parse).collect::<Result<Vec<u32>, _>>()?;
        let mut parser = self.parser.lock().await;
        // After a failure it may still owe an answer, which would be taken for the next page's.
        let mut running = parser.take().context("the parser has ended")?;
        let picture = running.ask(serde_json::to_vec(&numbers)?.into()).await?;
        *parser = Some(running);
        Ok(picture)
    }
}

impl Parser {
    fn start() -> anyhow::Result<Self> {
        let mut command = tokio::process::Command::new(crate::platform::own_program()?);
        command.arg(FLAG).env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.kill_on_drop(true).spawn()?;
        let (stdin, stdout) = process.stdin.take().zip(process.stdout.take()).context("both are piped")?;
        let codec = || LengthDelimitedCodec::builder().max_frame_length(MAX_BYTES).new_codec();
        Ok(Self {
            requests: FramedWrite::new(stdin, codec()),
            answers: FramedRead::new(stdout, codec()),
            _process: process,
        })
    }

    async fn ask(&mut self, request: Bytes) -> anyhow::Result<Bytes> {
        if request.len() > MAX_BYTES {
            bail!("it is larger than {} MB", MAX_BYTES >> 20);
        }
        let exchange = async {
            self.requests.send(request).await.ok()?;
            self.answers.next().await?.ok()
        };
        let answer = tokio::time::timeout(TIMEOUT, exchange).await.context("it takes too long to read")?;
        Ok(answer.context("it is damaged, or needs too much memory")?.freeze())
    }
}
