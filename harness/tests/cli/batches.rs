//! `run --batch` against a mock of OpenAI's and Anthropic's batch APIs.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::generating::{column, generate, stored};
use crate::interruption::wait_until;
use crate::lab::{Exit, GENERATOR, Lab, REPLIES};
use crate::mock::{Answer, Mock, Request};
use crate::providers::right;

const JOURNAL: &str = "experiments/e/replies/model.batches.json";
const PROVIDERS: [&str; 2] = ["openai", "anthropic"];

#[derive(Default)]
struct Account {
    is_openai: bool,
    /// Each file and each batch holds the ids of its calls.
    files: Vec<Vec<String>>,
    batches: Vec<(Vec<String>, Value)>,
    /// This many of the batches have ended.
    ended: usize,
    /// The first calls of the first batch fail with these messages.
    errors: Vec<&'static str>,
    /// With this, a batch starts but its sender is not told.
    withholds_answer: bool,
    /// With this, a request to start a batch gets this status, and starts none.
    refusal: Option<u16>,
    /// This many lines are lost from the results.
    lost_lines: usize,
    direct_calls: usize,
}

struct Service {
    account: Arc<Mutex<Account>>,
    _mock: Mock,
}

impl Service {
    fn new(lab: &Lab, provider: &str) -> Self {
        let account = Arc::new(Mutex::new(Account { is_openai: provider == "openai", ..Account::default() }));
        let shared = account.clone();
        let mock = Mock::new(move |_, request| {
            let answer = shared.lock().unwrap().answer(request);
            if request.path.ends_with("/batches") {
                wait_until("the answer may go", || !shared.lock().unwrap().withholds_answer);
            }
            answer
        });
        Self { account, _mock: mock.generating_for(lab.set("samples", 3), provider) }
    }

    fn with<T>(&self, action: impl FnOnce(&mut Account) -> T) -> T {
        action(&mut self.account.lock().unwrap())
    }

    fn end_batches(&self) {
        self.with(|account| account.ended = account.batches.len());
    }

    fn batch_sizes(&self) -> Vec<usize> {
        self.with(|account| account.batches.iter().map(|(calls, _)| calls.len()).collect())
    }
}

impl Account {
    fn answer(&mut self, request: &Request) -> Answer {
        let (path, query) = request.path.split_once('?').unwrap_or((&request.path, ""));
        let parts: Vec<&str> = path.trim_start_matches("/v1/").trim_start_matches("messages/").split('/').collect();
        let number = |id: &str| id.rsplit('_').next().unwrap().parse::<usize>().unwrap();
        match parts[..] {
            ["files"] => self.upload(&request.text),
            ["batches"] if query.is_empty() => self.start(&request.body),
            ["batches"] => {
                // Each page holds one batch, the newest first.
                let end = query.split_once("&after").map_or(self.batches.len(), |(_, after)| number(after));
                let page = Vec::from_iter(end.checked_sub(1).map(|index| self.status(index)));
                (200, json!({"data": page, "has_more": end > 1})).into()
            }
            ["batches", id] => (200, self.status(number(id))).into(),
            ["batches", id, "results"] => Answer::lines(self.results(number(id), |_| true)),
            ["files", id, "content"] => Answer::lines(self.results(number(id), |ok| ok == id.starts_with("output"))),
            _ => {
                self.direct_calls += 1;
                self.reply()
            }
        }
    }

    fn reply(&self) -> Answer {
        right(if self.is_openai { "openai" } else { "anthropic" })
    }

    fn upload(&mut self, form: &str) -> Answer {
        assert!(form.contains("name=\"purpose\"\r\n\r\nbatch") && form.contains(".jsonl\""));
        let lines = form.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let call = |line: Value| {
            assert_eq!([&line["method"], &line["url"]], ["POST", "/v1/chat/completions"]);
            call_id(&line, "body")
        };
        self.files.push(lines.map(call).collect());
        (200, json!({"id": format!("file_{}", self.files.len() - 1)})).into()
    }

    fn start(&mut self, order: &Value) -> Answer {
        if let Some(status) = self.refusal {
            return (status, json!({"error": {"message": "not now"}})).into();
        }
        let calls = match order["input_file_id"].as_str() {
            Some(file) => self.files[file["file_".len()..].parse::<usize>().unwrap()].clone(),
            None => order["requests"].as_array().unwrap().iter().map(|call| call_id(call, "params")).collect(),
        };
        self.batches.push((calls, order["metadata"].clone()));
        (200, self.status(self.batches.len() - 1)).into()
    }

    fn status(&self, index: usize) -> Value {
        let (calls, metadata) = &self.batches[index];
        let (id, now) = (format!("batch_{index}"), jiff::Timestamp::now());
        match (self.is_openai, index < self.ended) {
            (true, false) => {
                json!({"id": id, "status": "in_progress", "created_at": now.as_second(), "metadata": metadata})
            }
            (true, true) => {
                json!({"id": id, "status": "completed", "created_at": now.as_second(), "metadata": metadata,
                "request_counts": {"completed": calls.len().saturating_sub(self.errors.len())},
                "completed_at": 1_800_000_000, "output_file_id": format!("output_{index}"), "error_file_id": format!("errors_{index}")})
            }
            (false, false) => json!({"id": id, "processing_status": "in_progress", "created_at": now.to_string(),
                "request_counts": {"processing": calls.len(), "succeeded": 0}}),
            (false, true) => json!({"id": id, "processing_status": "ended", "created_at": now.to_string(),
                "ended_at": "2027-01-15T08:00:00.1Z", "request_counts": {"processing": 0, "succeeded": calls.len()}}),
        }
    }

    /// Results come in any order. `is_wanted` is told whether a call succeeded.
    fn results(&self, batch: usize, is_wanted: impl Fn(bool) -> bool) -> Vec<Value> {
        let reply: Value = serde_json::from_str(&self.reply().body).unwrap();
        let mut lines = Vec::new();
        for (index, id) in self.batches[batch].0.iter().enumerate().rev() {
            let error =
                self.errors.get(index).filter(|_| batch == 0).map(|message| json!({"error": {"message": message}}));
            if is_wanted(error.is_none()) {
                lines.push(match (self.is_openai, error) {
                    (true, None) => {
                        json!({"custom_id": id, "response": {"status_code": 200, "body": reply}, "error": null})
                    }
                    (true, Some(body)) => json!({"custom_id": id, "response": {"status_code": 400, "body": body}}),
                    (false, None) => json!({"custom_id": id, "result": {"type": "succeeded", "message": reply}}),
                    (false, Some(error)) => json!({"custom_id": id, "result": {"type": "errored", "error": error}}),
                });
            }
        }
        lines.truncate(lines.len().saturating_sub(self.lost_lines));
        lines
    }
}

/// Checks a call as the services do, and returns its id.
fn call_id(call: &Value, body_field: &str) -> String {
    let id = call["custom_id"].as_str().unwrap();
    assert!(id.len() <= 64 && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_'));
    assert!(call[body_field]["model"] == "tiny" && call[body_field].get("stream").is_none());
    id.to_owned()
}

fn batch(lab: &Lab) -> Exit {
    lab.nxlab("run experiments/e --batch")
}

#[test]
fn a_batch_is_sent_once_and_collected_by_a_later_run_at_half_the_price() {
    for provider in PROVIDERS {
        let lab = Lab::new();
        let service = Service::new(&lab, provider);
        batch(&lab).expect(3, &["sent batch batch_0", "awaited in batches: 3 from model"]);
        let journal = lab.read(JOURNAL);
        lab.is_refused(&["--batch to collect"]);
        generate(&lab).expect(3, &["3 from model"]);
        batch(lab.edit(GENERATOR, "max_tokens = 99", "max_tokens = 50000")).expect(3, &["3 from model"]);

        service.end_batches();
        assert_eq!(lab.run_with("--batch").verdicts(), ["right"; 3]);
        assert_eq!((service.batch_sizes(), service.with(|account| account.direct_calls)), (vec![3], 0));
        assert_eq!(column(&lab, "cost"), json!([0.05, 0.05, 0.05]));
        let reply = &stored(&lab)[0];
        let facts = json!([reply["batch"], reply["time"], reply["settings"]["max_tokens"]]);
        assert_eq!(facts, json!(["batch_0", "2027-01-15T08:00:00Z", 99]));
        assert!(!lab.path(JOURNAL).exists());

        // This is what a kill leaves, halfway through collecting.
        lab.write(JOURNAL, journal).write(REPLIES, format!("{reply}\n"));
        assert_eq!(lab.run_with("--batch").verdicts(), ["right"; 3]);
        assert_eq!((service.batch_sizes(), stored(&lab).len()), (vec![3], 3));
    }
}

#[test]
fn a_run_that_is_killed_before_it_hears_of_its_batch_does_not_pay_twice() {
    for provider in PROVIDERS {
        let lab = Lab::new();
        let service = Service::new(&lab, provider);
        service.with(|account| account.withholds_answer = true);
        let mut run = lab.command("run experiments/e --batch").spawn().unwrap();
        wait_until("the batch has started", || service.batch_sizes() == [3]);
        run.kill().and_then(|()| run.wait()).unwrap();
        service.with(|account| {
            account.withholds_answer = false;
            account.batches.push((["someone", "else-s", "calls"].map(String::from).into(), Value::Null));
        });
        batch(&lab).expect(3, &["3 from model"]);
        service.end_batches();
        assert_eq!(lab.run_with("--batch").verdicts(), ["right"; 3]);
        assert_eq!((service.batch_sizes(), &stored(&lab)[0]["batch"]), (vec![3, 3], &json!("batch_0")));
    }
}

#[test]
fn a_batch_that_never_started_is_sent_again() {
    for (provider, status) in [("openai", 400), ("openai", 504), ("anthropic", 504)] {
        let lab = Lab::new();
        let service = Service::new(&lab, provider);
        service.with(|account| account.refusal = Some(status));
        batch(&lab).expect(3, &["not now"]);
        // After a gateway's time-out nobody knows, so the batch is looked for. Here it is made old enough to have shown.
        assert_eq!(lab.path(JOURNAL).exists(), status == 504);
        if status == 504 {
            lab.edit(JOURNAL, "\"sent_at\":1", "\"sent_at\":");
        }
        service.with(|account| account.refusal = None);
        batch(&lab).expect(3, &["sent batch batch_0"]);
        assert_eq!(service.batch_sizes(), [3]);
    }
}

#[test]
fn of_the_calls_that_fail_in_a_batch_only_the_servers_faults_are_sent_again() {
    for provider in PROVIDERS {
        let lab = Lab::new();
        let service = Service::new(&lab, provider);
        service.with(|account| account.errors = vec!["Output blocked by content filtering policy", "Internal error"]);
        batch(&lab).expect(3, &[]);
        service.end_batches();
        batch(&lab).expect(3, &["answered 2 of 3 calls", "Internal error", "1 from model"]);
        service.end_batches();
        assert_eq!(lab.run_with("--batch").verdicts(), ["no_code", "right", "right"]);
        assert_eq!(service.batch_sizes(), [3, 1]);
    }
}

#[test]
fn a_batch_keeps_to_max_cost_and_to_its_server() {
    let lab = Lab::new();
    let service = Service::new(&lab, "openai");
    lab.edit(GENERATOR, "input = 1000, output = 2000", "input = 0, output = 10000");
    lab.nxlab("run experiments/e --batch --max-cost 1").expect(3, &["at most 1.49, in a batch", "0.990 is spent"]);
    lab.nxlab("run experiments/e --batch --max-cost 1").expect(3, &["0.990 is spent"]);
    assert_eq!(service.batch_sizes(), [2]);
    batch(lab.edit(GENERATOR, "/v1", "/v2")).expect(2, &["`url` has changed since a batch was sent"]);
    batch(lab.edit(GENERATOR, "/v2", "/v1").write(JOURNAL, "{")).expect(2, &["not a list of batches"]);
    assert_eq!(service.batch_sizes(), [2]);
}

#[test]
fn a_batch_whose_results_come_short_is_kept_and_holds_up_no_other_generator() {
    for provider in PROVIDERS {
        let lab = Lab::new();
        let service = Service::new(&lab, provider);
        batch(&lab).expect(3, &[]);
        service.end_batches();
        service.with(|account| account.lost_lines = 1);
        lab.write("generators/other.toml", "provider = 'command'\ncommand = ['echo', 'No.']");
        batch(lab.set("generators", "['model', 'other']")).expect(3, &["2 results for 3 calls"]);
        assert_eq!(lab.read("experiments/e/replies/other.jsonl").lines().count(), 3);
        service.with(|account| account.lost_lines = 0);
        batch(&lab).expect(0, &[]);
        assert_eq!((service.batch_sizes(), stored(&lab).len()), (vec![3], 3));
    }
}
