//! Taking requests from the extension, and from nothing else that a browser runs.

use std::io::Read;
use std::net::Ipv4Addr;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use oxhttp::Server;
use oxhttp::model::header::{HOST, ORIGIN};
use oxhttp::model::{Body, Method, Request, Response, StatusCode};

use super::problem::Problem;
use crate::support::cancel::Cancel;
use crate::support::error::{Result, cause, fail};
use crate::support::units::ByteSize;

/// The extension sends to all of these. The last is cph's, which is the likeliest to be wanted by another.
const USUAL_PORTS: [u16; 7] = [10043, 10042, 6174, 4244, 1327, 10045, 27121];
const LARGEST_REQUEST: ByteSize = ByteSize::mib(32);
const MOST_CONNECTIONS: usize = 16;
const PATIENCE: Duration = Duration::from_secs(10);
const CANCEL_POLL: Duration = Duration::from_millis(50);
const EXTENSION_SCHEMES: [&str; 3] =
    ["chrome-extension://", "moz-extension://", "safari-web-extension://"];
const OWN_HOSTS: [&str; 2] = ["localhost", "127.0.0.1"];

pub struct Listener {
    pub port: u16,
    messages: Receiver<Message>,
}

pub enum Message {
    /// The request is answered once the sender is told whether the problem was saved.
    Problem(Box<Problem>, Sender<bool>),
    /// With the reason.
    Refused(String),
}

impl Listener {
    pub fn start(port: Option<u16>) -> Result<Self> {
        let (sender, messages) = mpsc::channel();
        let mut obstacle = String::new();
        for port in port.map_or(USUAL_PORTS.into(), |port| vec![port]) {
            let sender = sender.clone();
            let server = Server::new(move |request| answer(request, &sender))
                .bind((Ipv4Addr::LOCALHOST, port))
                .with_global_timeout(PATIENCE)
                .with_max_concurrent_connections(MOST_CONNECTIONS);
            match server.spawn() {
                Ok(_) => return Ok(Self { port, messages }),
                Err(error) => obstacle = format!("cannot listen on port {port}: {}", cause(&error)),
            }
        }
        fail!("{obstacle}; give another with --port, and add that to the extension's custom ports")
    }

    /// Absent after Ctrl-C.
    pub fn next(&self, cancel: &Cancel) -> Option<Message> {
        let waits = std::iter::repeat_with(|| self.messages.recv_timeout(CANCEL_POLL).ok());
        waits.take_while(|_| !cancel.is_set()).flatten().next()
    }
}

fn answer(request: &mut Request<Body>, messages: &Sender<Message>) -> Response<Body> {
    let status = match problem_in(request) {
        Ok(problem) => {
            let (reply, is_saved) = mpsc::channel();
            let _ = messages.send(Message::Problem(problem.into(), reply));
            if is_saved.recv() == Ok(true) {
                StatusCode::OK
            } else {
                StatusCode::INTERNAL_SERVER_ERROR
            }
        }
        Err((status, why)) => {
            // Otherwise the server would read all the rest before it answered.
            *request.body_mut() = Body::empty();
            let _ = messages.send(Message::Refused(why));
            status
        }
    };
    let mut response = Response::new(Body::empty());
    *response.status_mut() = status;
    response
}

fn problem_in(request: &mut Request<Body>) -> Result<Problem, (StatusCode, String)> {
    let header =
        |name| Some(String::from_utf8_lossy(request.headers().get(name)?.as_bytes()).into_owned());
    // A browser names the sender of every POST, and no page can pass for an extension.
    let is_an_extension =
        |origin: &String| EXTENSION_SCHEMES.iter().any(|scheme| origin.starts_with(scheme));
    if let Some(origin) = header(ORIGIN).filter(|origin| !is_an_extension(origin)) {
        return Err((StatusCode::FORBIDDEN, format!("it came from the web page {origin}")));
    }
    // A page can also reach this machine under a name of its own.
    let is_own = |host: &String| OWN_HOSTS.contains(&host.split(':').next().unwrap_or_default());
    if let Some(host) = header(HOST).filter(|host| !is_own(host)) {
        return Err((StatusCode::FORBIDDEN, format!("it was meant for {host}")));
    }
    if request.method() != Method::POST {
        return Err((StatusCode::METHOD_NOT_ALLOWED, "it is not a POST".into()));
    }
    let too_large = (StatusCode::PAYLOAD_TOO_LARGE, format!("it is larger than {LARGEST_REQUEST}"));
    if request.body().len().is_some_and(|len| len > LARGEST_REQUEST.0) {
        return Err(too_large);
    }
    let mut json = Vec::new();
    let read = request.body_mut().take(LARGEST_REQUEST.0 + 1).read_to_end(&mut json);
    if read.map_err(|error| (StatusCode::BAD_REQUEST, cause(&error)))? as u64 > LARGEST_REQUEST.0 {
        return Err(too_large);
    }
    serde_json::from_slice(&json)
        .map_err(|error| (StatusCode::BAD_REQUEST, format!("it is no problem: {error}")))
}
