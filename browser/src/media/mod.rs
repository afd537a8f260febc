//! Audio and video, through GStreamer.
//!
//! A page's media is decoded in its own confined process. That process can neither write GStreamer's list of plugins
//! nor reach the sound system, so at its first use of media it gets a helper that does those two things. The helper
//! is given only raw samples.

mod backend;
mod helper;
mod sink;

use std::path::Path;
use std::process::Stdio;

pub use backend::install;
pub use helper::{FLAG, run};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

/// The one form in which samples travel.
const SAMPLES: &str = "audio/x-raw,format=S16LE,layout=interleaved,rate=48000,channels=2";
const CONFINED: [(&str, &str); 2] = [("GST_REGISTRY_UPDATE", "no"), ("GST_REGISTRY_FORK", "no")];

/// Tells the content processes where the list of plugins is. Must be called while the process has one thread.
pub fn prepare(folder: &Path) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    // SAFETY: no other thread exists yet to read the environment.
    unsafe {
        std::env::set_var("GST_REGISTRY", folder.join("plugins.bin"));
        CONFINED.into_iter().for_each(|(name, value)| std::env::set_var(name, value));
    }
    Ok(())
}

/// Waits for a content process to use media, and then connects it to a helper. `is_audible` says whether to play.
pub async fn serve(mut connection: BufReader<TcpStream>, is_audible: impl Fn() -> bool) -> std::io::Result<()> {
    if (&mut connection).take(1).read_line(&mut String::new()).await? == 0 {
        return Ok(());
    }
    let mut command = tokio::process::Command::new(crate::platform::own_program()?);
    command.arg(FLAG).args((!is_audible()).then_some(helper::MUTE)).stdin(Stdio::piped()).stdout(Stdio::piped());
    for (name, _) in CONFINED {
        command.env_remove(name);
    }
    let mut helper = command.kill_on_drop(true).spawn()?;
    let (mut stdin, mut stdout) =
        helper.stdin.take().zip(helper.stdout.take()).ok_or(std::io::ErrorKind::BrokenPipe)?;
    // The helper says that the list is written.
    connection.write_u8(stdout.read_u8().await?).await?;
    tokio::io::copy_buf(&mut connection, &mut stdin).await.map(drop)
}
