//! A plain client of the debugging port.

use std::collections::VecDeque;
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};
use tungstenite::client::IntoClientRequest;
use tungstenite::{HandshakeError, Message, WebSocket};

use crate::TestEnv;

pub struct Debugger {
    pub socket: WebSocket<TcpStream>,
    pub session: Option<Value>,
    events: VecDeque<Value>,
    sent: u64,
}

impl TestEnv {
    pub fn debugging_port(&self) -> u16 {
        let read =
            || std::fs::read_to_string(self.profile.join("DevToolsActivePort")).ok()?.lines().next()?.parse().ok();
        crate::eventually("the debugging port", read)
    }
}

impl Debugger {
    pub fn connect(env: &TestEnv) -> Self {
        Self::connect_with(env, &[]).unwrap()
    }

    /// A refusal gives its status.
    pub fn connect_with(env: &TestEnv, headers: &[(&'static str, &str)]) -> Result<Self, u16> {
        let port = env.debugging_port();
        let mut request = format!("ws://127.0.0.1:{port}/devtools/browser").into_client_request().unwrap();
        for (name, value) in headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        let stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        match tungstenite::client(request, stream) {
            Ok((socket, _)) => Ok(Self { socket, session: None, events: VecDeque::new(), sent: 0 }),
            Err(HandshakeError::Failure(tungstenite::Error::Http(response))) => Err(response.status().as_u16()),
            Err(error) => panic!("{error}"),
        }
    }

    /// Sends a method, and does not wait.
    pub fn post(&mut self, method: &str, params: Value) {
        self.sent += 1;
        let command = json!({"id": self.sent, "method": method, "params": params, "sessionId": self.session});
        self.socket.send(Message::text(command.to_string())).unwrap();
    }

    /// Gives the result, or the error's message.
    pub fn send(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.post(method, params);
        loop {
            let mut message = self.receive();
            if message["id"] == self.sent {
                return message["error"]["message"]
                    .as_str()
                    .map(str::to_owned)
                    .map_or(Ok(message["result"].take()), Err);
            }
            self.events.push_back(message);
        }
    }

    pub fn receive(&mut self) -> Value {
        serde_json::from_str(self.socket.read().unwrap().to_text().unwrap()).unwrap()
    }

    /// The parameters of the next event of this name.
    pub fn event(&mut self, method: &str) -> Value {
        loop {
            let mut message = self.events.pop_front().unwrap_or_else(|| self.receive());
            if message["method"] == method {
                return message["params"].take();
            }
        }
    }

    /// Later methods go to this tab.
    pub fn attach(&mut self, target: &str) -> Result<(), String> {
        self.session = None;
        self.session =
            Some(self.send("Target.attachToTarget", json!({"targetId": target, "flatten": true}))?["sessionId"].take());
        Ok(())
    }

    pub fn evaluate(&mut self, expression: &str) -> Value {
        let params = json!({"expression": expression, "awaitPromise": true, "returnByValue": true});
        self.send("Runtime.evaluate", params).unwrap()["result"]["value"].take()
    }
}
