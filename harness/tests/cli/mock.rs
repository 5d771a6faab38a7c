//! A model server on loopback.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tiny_http::{Header, Response, Server};

use crate::lab::{GENERATOR, Lab};

pub struct Mock {
    server: Arc<Server>,
    requests: Arc<Mutex<Vec<Request>>>,
}

#[derive(Clone)]
pub struct Request {
    pub path: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    pub body: Value,
}

pub struct Answer {
    pub status: u16,
    pub body: String,
    pub header: (&'static str, String),
}

impl From<(u16, Value)> for Answer {
    fn from((status, body): (u16, Value)) -> Self {
        Self { status, body: body.to_string(), header: ("Retry-After", "0".to_owned()) }
    }
}

impl Answer {
    pub fn with(self, name: &'static str, value: &str) -> Self {
        Self { header: (name, value.to_owned()), ..self }
    }
}

impl Mock {
    /// Becomes the lab's generator, which takes one call at a time. `answer` gets each request's number, from 0.
    pub fn serving<A: Into<Answer>>(
        lab: &Lab,
        provider: &str,
        answer: impl Fn(usize) -> A + Send + Sync + 'static,
    ) -> Self {
        let mock = Self { server: Server::http("127.0.0.1:0").unwrap().into(), requests: Arc::default() };
        let (server, requests, answer) = (mock.server.clone(), mock.requests.clone(), Arc::new(answer));
        let url = format!("http://{}{}", server.server_addr(), if provider == "openai" { "/v1" } else { "" });
        let settings = "model = 'tiny'\ntemperature = 0.7\nmax_tokens = 99\nconcurrency = 1";
        let prices = "prices = {input = 1000, output = 2000}";
        lab.write(GENERATOR, format!("provider = '{provider}'\n{settings}\n{prices}\nurl = '{url}'\n"));
        std::thread::spawn(move || {
            for (count, mut request) in server.incoming_requests().enumerate() {
                let named = |header: &Header| (header.field.to_string().to_lowercase(), header.value.to_string());
                let (path, headers) = (request.url().to_owned(), request.headers().iter().map(named).collect());
                let body = serde_json::from_reader(request.as_reader()).unwrap();
                requests.lock().unwrap().push(Request { path, headers, body });
                let answer = answer.clone();
                std::thread::spawn(move || {
                    let Answer { status, body, header: (name, value) } = answer(count).into();
                    let response = Response::from_string(body).with_status_code(status);
                    let _ = request.respond(response.with_header(Header::from_bytes(name, value).unwrap()));
                });
            }
        });
        mock
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.server.unblock();
    }
}
