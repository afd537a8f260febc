//! A proxy that speaks HTTP and SOCKS5 on one port, and carries only to this machine.

use std::sync::{Arc, Mutex};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use crate::RUNTIME;

pub struct Proxy {
    pub port: u16,
    carried: Arc<Mutex<Vec<String>>>,
}

impl Proxy {
    pub fn start() -> Self {
        let listener = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let proxy = Self { port: listener.local_addr().unwrap().port(), carried: Arc::default() };
        let carried = proxy.carried.clone();
        RUNTIME.spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(carry(BufReader::new(client), carried.clone()));
            }
        });
        proxy
    }

    /// What each connection asked for.
    pub fn carried(&self) -> String {
        self.carried.lock().unwrap().join("\n")
    }
}

async fn carry(mut client: BufReader<TcpStream>, carried: Arc<Mutex<Vec<String>>>) -> std::io::Result<()> {
    let (mut head, mut passed_on) = (String::new(), "");
    let port = if client.fill_buf().await?.first() == Some(&5) {
        let mut bytes = [0; 256];
        let methods = (client.read_u16().await? & 0xff) as usize;
        client.read_exact(&mut bytes[..methods]).await?;
        client.write_all(&[5, 0]).await?;
        let length = if client.read_u32().await? & 0xff == 3 { client.read_u8().await? as usize } else { 4 };
        client.read_exact(&mut bytes[..length]).await?;
        let port = client.read_u16().await?;
        head = format!("SOCKS {}:{port}", String::from_utf8_lossy(&bytes[..length]));
        client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await?;
        port
    } else {
        while !head.ends_with("\r\n\r\n") && client.read_line(&mut head).await? > 0 {}
        match head.starts_with("CONNECT") {
            true => client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?,
            false => passed_on = &head,
        }
        regex::Regex::new(r":(\d+)[/ ]").unwrap().captures(&head).unwrap()[1].parse().unwrap()
    };
    carried.lock().unwrap().push(head.clone());
    let mut server = TcpStream::connect(("127.0.0.1", port)).await?;
    server.write_all(passed_on.as_bytes()).await?;
    tokio::io::copy_bidirectional(&mut client, &mut server).await.map(drop)
}
