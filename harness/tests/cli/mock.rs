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
    /// This is null unless `text` is JSON.
    pub body: Value,
    pub text: String,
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
    /// Server-sent events, with the comments and names that real servers put between them.
    pub fn stream(events: impl IntoIterator<Item = Value>) -> Self {
        let event = |data: Value| match data.as_str() {
            Some(text) => format!("data: {text}\r\n\r\n"),
            None => format!(": waiting\n\nevent: {}\ndata: {data}\n\n", data["type"].as_str().unwrap_or("message")),
        };
        let body = events.into_iter().map(event).collect();
        Self { status: 200, body, header: ("Content-Type", "text/event-stream; charset=utf-8".to_owned()) }
    }

    pub fn lines(values: impl IntoIterator<Item = Value>) -> Self {
        Self { body: values.into_iter().map(|value| value.to_string() + "\n").collect(), ..(200, Value::Null).into() }
    }

    pub fn with(self, name: &'static str, value: &str) -> Self {
        Self { header: (name, value.to_owned()), ..self }
    }
}

impl Mock {
    /// `answer` gets each request with its number, from 0.
    pub fn new<A: Into<Answer>>(answer: impl Fn(usize, &Request) -> A + Send + Sync + 'static) -> Self {
        let mock = Self { server: Server::http("127.0.0.1:0").unwrap().into(), requests: Arc::default() };
        let (server, requests, answer) = (mock.server.clone(), mock.requests.clone(), Arc::new(answer));
        std::thread::spawn(move || {
            for (count, mut incoming) in server.incoming_requests().enumerate() {
                let named = |header: &Header| (header.field.to_string().to_lowercase(), header.value.to_string());
                let (path, headers) = (incoming.url().to_owned(), incoming.headers().iter().map(named).collect());
                let text = std::io::read_to_string(incoming.as_reader()).unwrap();
                let request = Request { path, headers, body: serde_json::from_str(&text).unwrap_or_default(), text };
                requests.lock().unwrap().push(request.clone());
                let answer = answer.clone();
                std::thread::spawn(move || {
                    let Answer { status, body, header: (name, value) } = answer(count, &request).into();
                    let response = Response::from_data(body).with_status_code(status);
                    let _ = incoming.respond(response.with_header(Header::from_bytes(name, value).unwrap()));
                });
            }
        });
        mock
    }

    /// Becomes the lab's generator, which takes one call at a time. `answer` gets each request's number.
    pub fn serving<A: Into<Answer>>(
        lab: &Lab,
        provider: &str,
        answer: impl Fn(usize) -> A + Send + Sync + 'static,
    ) -> Self {
        Self::new(move |count, _| answer(count)).generating_for(lab, provider)
    }

    pub fn generating_for(self, lab: &Lab, provider: &str) -> Self {
        let url = format!("{}{}", self.address(), if provider == "openai" { "/v1" } else { "" });
        let settings = "model = 'tiny'\ntemperature = 0.7\nmax_tokens = 99\nconcurrency = 1";
        let prices = "prices = {input = 1000, output = 2000}";
        lab.write(GENERATOR, format!("provider = '{provider}'\n{settings}\n{prices}\nurl = '{url}'\n"));
        self
    }

    pub fn address(&self) -> String {
        format!("http://{}", self.server.server_addr())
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
