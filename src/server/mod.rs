//! Serves a site from memory on the loopback address, and tells its pages when to reload.

use std::hash::BuildHasher;
use std::io::{self, Cursor};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use foldhash::quality::FixedState;
use percent_encoding::percent_decode_str;
use tiny_http::{Header, Method, Request, Response, Server};

use crate::course::site::{Files, content_type};

const WORKERS: usize = 4;
/// The preview's own paths. A site has no hidden files, so these cannot collide with one.
const STATUS: &str = ".turnlint/status";
const SCRIPT: &str = ".turnlint/reload.js";
const NOT_FOUND: &str = include_str!("../../templates/site/preview/missing.html");
const RELOAD: &str = include_str!("../../templates/site/preview/reload.js");

#[derive(Clone, Default)]
struct State {
    /// The last successful build.
    files: Arc<Files>,
    /// A hash of `files`. Pages reload when it changes.
    build: String,
    report: String,
    failed: bool,
}

#[derive(Clone, Default)]
pub struct Preview(Arc<Mutex<State>>);

type Reply = Response<Cursor<Vec<u8>>>;

impl Preview {
    /// Stores a build's result, and returns true if it differs from the previous one.
    /// `files` is `None` for a failed build, which keeps the last successful site.
    pub fn update(&self, files: Option<Files>, report: &str) -> bool {
        let build = files.as_ref().map(|files| FixedState::default().hash_one(files));
        let mut state = self.state();
        let before = state.status();
        (state.report, state.failed) = (report.to_owned(), files.is_none());
        if let Some((files, build)) = files.zip(build) {
            (state.files, state.build) = (files.into(), format!("{build:x}"));
        }
        state.status() != before
    }

    /// Serves requests on background threads until the program ends. Port 0 picks a free port.
    pub fn listen(&self, port: u16) -> io::Result<SocketAddr> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let address = listener.local_addr()?;
        let server = Arc::new(Server::from_listener(listener, None).map_err(io::Error::other)?);
        for _ in 0..WORKERS {
            let (server, preview) = (server.clone(), self.clone());
            thread::spawn(move || {
                for request in server.incoming_requests() {
                    let state = preview.state().clone();
                    let reply = state.answer(&request);
                    // The browser may have disconnected.
                    let _ = request.respond(reply);
                }
            });
        }
        Ok(address)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn status(&self) -> String {
        serde_json::json!({ "build": self.build, "report": self.report, "failed": self.failed })
            .to_string()
    }

    fn answer(&self, request: &Request) -> Reply {
        let host = request.headers().iter().find(|header| header.field.equiv("Host"));
        if !host.is_some_and(|host| is_localhost(host.value.as_str())) {
            return reply(403, "", "The preview answers only at localhost.\n");
        }
        if !matches!(request.method(), Method::Get | Method::Head) {
            return with_header(
                reply(405, "", "The preview is read-only.\n"),
                "Allow",
                "GET, HEAD",
            );
        }
        let address = request.url().split('?').next().unwrap_or("");
        let path =
            percent_decode_str(address.strip_prefix('/').unwrap_or(address)).decode_utf8_lossy();
        let is_folder = path.is_empty() || path.ends_with('/');
        let path = if is_folder { format!("{path}index.html") } else { path.into_owned() };
        match (path.as_str(), self.files.get(&path)) {
            (STATUS, _) => reply(200, ".json", self.status()),
            (SCRIPT, _) => reply(200, SCRIPT, RELOAD),
            (_, Some(page)) if path.ends_with(".html") => {
                reply(200, &path, self.with_reload_script(page))
            }
            (_, Some(file)) => reply(200, &path, &file[..]),
            _ if self.files.contains_key(&format!("{path}/index.html")) => {
                with_header(reply(302, "", ""), "Location", &format!("{address}/"))
            }
            _ => reply(404, ".html", self.with_reload_script(NOT_FOUND.as_bytes())),
        }
    }

    /// Adds the script that reloads the page after a new build.
    fn with_reload_script(&self, page: &[u8]) -> Vec<u8> {
        let script = format!(r#"<script src="/{SCRIPT}" data-build="{}"></script>"#, self.build);
        let end = memchr::memmem::rfind(page, b"</body>").unwrap_or(page.len());
        [&page[..end], script.as_bytes(), &page[end..]].concat()
    }
}

/// True if the `Host` header names this machine. This stops DNS rebinding, in which another site's
/// page reaches this port under that site's host name.
fn is_localhost(host: &str) -> bool {
    let with_port = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    let name = with_port.map_or(host, |(name, _)| name);
    ["localhost", "127.0.0.1", "[::1]"].iter().any(|ours| ours.eq_ignore_ascii_case(name))
}

fn reply(status: u16, name: &str, body: impl Into<Vec<u8>>) -> Reply {
    let headers = [
        ("Content-Type", content_type(name)),
        ("Cache-Control", "no-store"),
        ("X-Content-Type-Options", "nosniff"),
        ("Cross-Origin-Resource-Policy", "same-origin"),
    ];
    let response =
        Response::from_data(body).with_status_code(status).with_chunked_threshold(usize::MAX);
    headers.into_iter().fold(response, |response, (name, value)| with_header(response, name, value))
}

fn with_header(mut response: Reply, name: &str, value: &str) -> Reply {
    if let Ok(header) = Header::from_bytes(name, value) {
        response.add_header(header);
    }
    response
}
